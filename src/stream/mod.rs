//! Timing adaptors for any [`Stream`]: see [`TimeExt`].
//!
//! They work under any executor and follow a paused clock. Each is fused, is `Unpin` if its stream
//! is, and keeps what it has taken from that stream in itself, so a cancelled `next()` loses
//! nothing. In a dueline runtime they make their task yield now and then, even if the stream is
//! always ready.
//!
//! ```
//! use dueline::{stream::TimeExt, time::Duration};
//! use futures::{StreamExt, stream};
//!
//! let batches = stream::iter(1..=3).chunks_timeout(2, Duration::from_secs(1));
//! assert_eq!(futures::executor::block_on(batches.collect::<Vec<_>>()), [vec![1, 2], vec![3]]);
//! ```

mod accessors;
mod chunks_timeout;
mod countdown;
mod debounce;
mod source;
mod throttle;
mod timeout;

use std::time::Duration;

use futures_core::Stream;

pub use chunks_timeout::ChunksTimeout;
pub use debounce::Debounce;
pub use throttle::Throttle;
pub use timeout::Timeout;

/// Adds timeouts, rate limits and batching to every [`Stream`].
///
/// # Cancel safety
/// Calling `next()` on any of these adaptors is cancel safe: no item is lost and no wait starts
/// again. Dropping the adaptor itself drops the items it holds.
///
/// # Examples
/// ```
/// # use dueline::{stream::TimeExt, time::Duration};
/// # use futures::{StreamExt, stream};
/// # futures::executor::block_on(async {
/// let batches = stream::iter(1..=3)
///     .chunks_timeout(2, Duration::from_secs(1))
///     .throttle(Duration::from_millis(1));
/// assert_eq!(batches.collect::<Vec<_>>().await, [vec![1, 2], vec![3]]);
/// # });
/// ```
pub trait TimeExt: Stream + Sized {
    /// Reports each silence of `limit` as one [`Elapsed`](crate::time::error::Elapsed) error, and
    /// carries on.
    ///
    /// The limit counts from this call, then from each item. An item that is ready is always
    /// delivered, however late.
    ///
    /// ```
    /// use dueline::{stream::TimeExt, time::Duration};
    /// use futures::{StreamExt, stream};
    ///
    /// # futures::executor::block_on(async {
    /// let stalls = stream::iter(["hello"]).chain(stream::pending());
    /// let mut messages = stalls.timeout(Duration::from_millis(10));
    /// assert_eq!(messages.next().await, Some(Ok("hello")));
    /// assert!(messages.next().await.unwrap().is_err());
    /// # });
    /// ```
    fn timeout(self, limit: Duration) -> Timeout<Self> {
        Timeout::new(self, limit.into())
    }

    /// Leaves at least `gap` between items, and drops none.
    ///
    /// The first item is not delayed. The stream is not polled during a gap, so its end is seen
    /// one gap after its last item. The consumer's work counts towards the gap, except that in a
    /// runtime the first stretch of over a millisecond without yielding is added to it.
    ///
    /// ```
    /// use dueline::{stream::TimeExt, time::{Duration, Instant}};
    /// use futures::{StreamExt, stream};
    ///
    /// # futures::executor::block_on(async {
    /// let start = Instant::now();
    /// let requests = stream::iter(1..=3).throttle(Duration::from_millis(5));
    /// assert_eq!(requests.collect::<Vec<_>>().await, [1, 2, 3]);
    /// assert!(start.elapsed() >= Duration::from_millis(10));
    /// # });
    /// ```
    fn throttle(self, gap: Duration) -> Throttle<Self> {
        Throttle::new(self, gap.into())
    }

    /// Yields the last item of each burst, after `quiet` with no newer one or when the stream ends.
    ///
    /// An item counts from when the adaptor takes it from the stream. Once it has waited out
    /// `quiet` it is delivered, even if a newer one is ready by the time the adaptor is polled.
    ///
    /// ```
    /// use dueline::{stream::TimeExt, time::Duration};
    /// use futures::{StreamExt, stream};
    ///
    /// # futures::executor::block_on(async {
    /// let typed = stream::iter(["d", "du", "due"]).chain(stream::pending());
    /// let mut searches = typed.debounce(Duration::from_millis(10));
    /// assert_eq!(searches.next().await, Some("due"));
    /// # });
    /// ```
    fn debounce(self, quiet: Duration) -> Debounce<Self> {
        Debounce::new(self, quiet.into())
    }

    /// Gathers items into chunks. A chunk goes out when it has `max_size` items, `limit` after its
    /// first item, or when the stream ends. None is empty.
    ///
    /// # Panics
    /// If `max_size` is zero.
    ///
    /// # Examples
    /// ```
    /// use dueline::{stream::TimeExt, time::Duration};
    /// use futures::{StreamExt, stream};
    ///
    /// # futures::executor::block_on(async {
    /// let rows = stream::iter(1..=3).chain(stream::pending());
    /// let mut batches = rows.chunks_timeout(2, Duration::from_millis(10));
    /// assert_eq!(batches.next().await, Some(vec![1, 2]));
    /// assert_eq!(batches.next().await, Some(vec![3]));
    /// # });
    /// ```
    #[track_caller]
    fn chunks_timeout(self, max_size: usize, limit: Duration) -> ChunksTimeout<Self> {
        assert!(max_size > 0, "`max_size` must be non-zero");
        ChunksTimeout::new(self, max_size, limit.into())
    }
}

impl<S: Stream> TimeExt for S {}
