//! Waiting for a task.

use std::fmt;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::pin::Pin;
use std::task::{Context, Poll, Waker, ready};

use triomphe::Arc;

use super::abort::AbortHandle;
use super::address::Address;
use super::id::Id;
use super::join_error::JoinError;
use super::outcome::Outcome;
use super::scheduler;
use crate::budget::Turnstile;
use crate::unwind;

/// A future for a task's output, or its panic. Dropping the handle detaches the task, which runs on.
///
/// It is `Send` if `T` is, and can be awaited under any executor.
///
/// # Cancel safety
/// Awaiting `&mut JoinHandle` can be cancelled without losing the output.
///
/// # Errors
/// It gives a [`JoinError`] if the task panicked, was aborted, or was dropped with its runtime.
///
/// # Panics
/// If it is polled again after it has completed.
///
/// # Examples
/// ```
/// # use dueline::time::{Duration, sleep, timeout};
/// # dueline::block_on(async {
/// # dueline::time::pause();
/// let mut task = dueline::spawn(async {
///     sleep(Duration::from_secs(8)).await;
///     7
/// });
/// assert!(timeout(Duration::from_secs(5), &mut task).await.is_err());
/// assert_eq!(task.await.unwrap(), 7);
/// # });
/// ```
pub struct JoinHandle<T> {
    /// `None` only while the handle is being dropped.
    outcome: Option<Arc<Outcome<T>>>,
    turnstile: Turnstile,
    taken: bool,
}

impl<T> JoinHandle<T> {
    #[inline]
    pub(super) fn new(outcome: Arc<Outcome<T>>) -> Self {
        Self {
            outcome: Some(outcome),
            turnstile: Turnstile::default(),
            taken: false,
        }
    }

    #[inline]
    fn outcome(&self) -> &Outcome<T> {
        self.outcome.as_ref().expect("the handle is alive")
    }

    #[inline]
    pub(super) fn place(&self, address: Address) {
        self.outcome().place_unshared(address);
    }

    /// Has the task dropped instead of polled again; the handle then gives a cancelled [`JoinError`].
    /// It does nothing to a task that has finished, or to a blocking task that has started.
    ///
    /// ```
    /// # dueline::block_on(async {
    /// let task = dueline::spawn(std::future::pending::<()>());
    /// task.abort();
    /// assert!(task.await.unwrap_err().is_cancelled());
    /// # });
    /// ```
    pub fn abort(&self) {
        self.outcome().control().abort();
    }

    /// A handle that can abort the task from anywhere.
    ///
    /// ```
    /// # dueline::block_on(async {
    /// let task = dueline::spawn(std::future::pending::<()>());
    /// let handle = task.abort_handle();
    /// dueline::spawn(async move { handle.abort() });
    /// assert!(task.await.unwrap_err().is_cancelled());
    /// # });
    /// ```
    #[must_use]
    pub fn abort_handle(&self) -> AbortHandle {
        self.outcome().control().clone()
    }

    /// Whether the task has ended, in any way, and its future has been dropped.
    ///
    /// ```
    /// # dueline::block_on(async {
    /// let task = dueline::spawn(async {});
    /// assert!(!task.is_finished());
    /// dueline::task::yield_now().await;
    /// assert!(task.is_finished());
    /// # });
    /// ```
    #[must_use]
    pub fn is_finished(&self) -> bool {
        self.outcome().is_finished()
    }

    /// The task's name.
    ///
    /// ```
    /// # dueline::block_on(async {
    /// let task = dueline::spawn(async {});
    /// let names = std::collections::HashMap::from([(task.id(), "janitor")]);
    /// assert_eq!(names[&task.id()], "janitor");
    /// # });
    /// ```
    #[must_use]
    pub fn id(&self) -> Id {
        self.outcome().control().id()
    }

    /// Polls without spending budget.
    #[inline]
    pub(crate) fn poll_outcome(&mut self, waker: &Waker) -> Poll<Result<T, JoinError>> {
        // Once the task has let go of the outcome, nobody else can reach it and it needs no lock.
        let ending = match self.outcome.as_mut().and_then(Arc::get_mut) {
            Some(outcome) => outcome.take_ending(),
            None => ready!(self.outcome().poll(waker)),
        };
        self.taken = true;
        Poll::Ready(ending.map_err(|panic| JoinError::new(self.id(), panic)))
    }
}

impl<T> Future for JoinHandle<T> {
    type Output = Result<T, JoinError>;

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        // Asking whether the task has finished takes its lock, so ask only when it could matter.
        if Turnstile::is_shut() && self.is_finished() {
            ready!(self.turnstile.poll_pass(cx));
        }
        let result = ready!(self.poll_outcome(cx.waker()));
        Turnstile::spend();
        Poll::Ready(result)
    }
}

impl<T> Drop for JoinHandle<T> {
    #[inline]
    fn drop(&mut self) {
        let Some(outcome) = self.outcome.take() else {
            return;
        };
        if self.taken {
            return release(outcome);
        }
        // Freeing the outcome now, not at the task's next poll, lets the next spawn reuse its memory.
        let shed = outcome.existing_control().is_none()
            && scheduler::shed(outcome.address(), Arc::as_ptr(&outcome).cast());
        unwind::contain(move || {
            if !shed {
                outcome.detach();
            }
            release(outcome);
        });
    }
}

/// The last owner needs no atomic write.
#[inline]
fn release<T>(outcome: Arc<Outcome<T>>) {
    drop(Arc::try_unwrap(outcome));
}

impl<T> Unpin for JoinHandle<T> {}
impl<T> UnwindSafe for JoinHandle<T> {}
impl<T> RefUnwindSafe for JoinHandle<T> {}

impl<T> fmt::Debug for JoinHandle<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JoinHandle")
            .field("id", &self.id())
            .finish()
    }
}
