//! Giving other tasks a turn.

use std::future::poll_fn;
use std::task::Poll;

use crate::budget::Turnstile;

/// Sends this task to the back of its priority's queue.
///
/// Tasks of lower priority get no turn from it. Under another executor it wakes the task and returns
/// `Pending` once.
///
/// # Cancel safety
/// Dropping the future loses nothing.
///
/// # Examples
/// ```
/// # dueline::block_on(async {
/// let other = dueline::spawn(async {});
/// dueline::task::yield_now().await;
/// assert!(other.is_finished());
/// # });
/// ```
#[inline]
pub fn yield_now() -> impl Future<Output = ()> + Send + Sync + Unpin {
    let mut yielded = false;
    poll_fn(move |cx| {
        if std::mem::replace(&mut yielded, true) {
            return Poll::Ready(());
        }
        cx.waker().wake_by_ref();
        Poll::Pending
    })
}

/// Spends one unit of the task's budget, and yields only if none is left.
///
/// A task has 128 units for each poll, and each of dueline's operations spends one as it succeeds.
/// Call this in a long loop that awaits none of them. Outside a runtime it never yields.
///
/// # Cancel safety
/// Dropping the future loses nothing.
///
/// # Examples
/// ```
/// # dueline::block_on(async {
/// let other = dueline::spawn(async {});
/// for _ in 0..1000 {
///     dueline::task::consume_budget().await;
/// }
/// assert!(other.is_finished());
/// # });
/// ```
#[inline]
pub fn consume_budget() -> impl Future<Output = ()> + Send + Sync + Unpin {
    let mut turnstile = Turnstile::default();
    poll_fn(move |cx| turnstile.poll_pass(cx))
}
