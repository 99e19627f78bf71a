//! Waiting for a deadline.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_core::FusedFuture;

use crate::clock::Instant;
use crate::driver::Timer;

/// Waits until `duration` has passed since this call. `Duration::MAX` means never.
///
/// # Cancel safety
/// Dropping the [`Sleep`] cancels the wait, and nothing else.
///
/// # Examples
/// ```
/// # use dueline::time::{Duration, Instant, sleep};
/// # dueline::block_on(async {
/// # dueline::time::pause();
/// let start = Instant::now();
/// sleep(Duration::from_secs(5)).await;
/// assert_eq!(start.elapsed(), Duration::from_secs(5));
/// # });
/// ```
#[inline]
pub fn sleep(duration: Duration) -> Sleep {
    Sleep(Timer::after(duration.into()))
}

/// Waits until `deadline`. One that is already past is ready on the first poll.
///
/// # Cancel safety
/// Dropping the [`Sleep`] cancels the wait, and nothing else.
///
/// # Examples
/// ```
/// # use dueline::time::{self, Duration, Instant};
/// # dueline::block_on(async {
/// # dueline::time::pause();
/// let deadline = Instant::now() + Duration::from_secs(5);
/// time::sleep_until(deadline).await;
/// assert_eq!(Instant::now(), deadline);
/// # });
/// ```
#[inline]
pub fn sleep_until(deadline: Instant) -> Sleep {
    Sleep(Timer::at(deadline))
}

/// A future that completes at a deadline, and never before it.
///
/// It is armed by its first poll, is served by the driver where it was last polled, and is cancelled
/// by dropping it. It allocates nothing of its own and needs no pinning. Once finished it stays ready
/// until it is reset.
///
/// # Panics
/// When polled, if the background thread is needed and the system will not start it.
///
/// # Cancel safety
/// Awaiting `&mut Sleep` can be cancelled: the deadline stands.
///
/// # Examples
/// ```
/// # use dueline::time::{Duration, sleep, timeout};
/// # dueline::block_on(async {
/// # dueline::time::pause();
/// let mut lease = sleep(Duration::from_secs(30));
/// assert!(timeout(Duration::from_secs(10), &mut lease).await.is_err());
/// assert_eq!(lease.remaining(), Duration::from_secs(20));
/// # });
/// ```
#[must_use = "futures do nothing unless polled"]
pub struct Sleep(Timer);

impl Sleep {
    /// A sleep that stays pending until it is reset.
    ///
    /// ```
    /// # use dueline::time::{self, Duration, timeout};
    /// # dueline::block_on(async {
    /// # dueline::time::pause();
    /// let mut flush = time::Sleep::never();
    /// assert!(timeout(Duration::from_secs(3600), &mut flush).await.is_err());
    /// flush.reset_after(Duration::from_secs(1));
    /// assert!(timeout(Duration::from_secs(2), &mut flush).await.is_ok());
    /// # });
    /// ```
    pub fn never() -> Self {
        Self(Timer::never())
    }

    /// When it completes. After [`reset_after`](Self::reset_after) this may read the clock.
    ///
    /// ```
    /// # use dueline::time::{self, Duration, Instant};
    /// let deadline = Instant::now() + Duration::from_secs(5);
    /// assert_eq!(time::sleep_until(deadline).deadline(), deadline);
    /// ```
    #[inline]
    #[must_use]
    pub fn deadline(&self) -> Instant {
        self.0.deadline()
    }

    /// The time left: zero once the deadline is reached, and `Duration::MAX` if it is "never".
    ///
    /// ```
    /// # use dueline::time::{self, Duration, sleep};
    /// # dueline::block_on(async {
    /// # dueline::time::pause();
    /// let lease = sleep(Duration::from_secs(30));
    /// time::advance(Duration::from_secs(10)).await;
    /// assert_eq!(lease.remaining(), Duration::from_secs(20));
    /// # });
    /// ```
    #[must_use]
    pub fn remaining(&self) -> Duration {
        self.0.remaining().map_or(Duration::MAX, Duration::from)
    }

    /// Whether it has been polled, and its deadline reached.
    ///
    /// ```
    /// # use dueline::time::{Duration, sleep};
    /// # dueline::block_on(async {
    /// let mut nap = sleep(Duration::ZERO);
    /// assert!(!nap.is_elapsed());
    /// (&mut nap).await;
    /// assert!(nap.is_elapsed());
    /// # });
    /// ```
    #[must_use]
    pub fn is_elapsed(&self) -> bool {
        self.0.is_elapsed()
    }

    /// Sets a new deadline. A task that is waiting is woken then, without polling again first.
    ///
    /// ```
    /// # use dueline::time::{Duration, Instant, sleep};
    /// # dueline::block_on(async {
    /// # dueline::time::pause();
    /// let sooner = Instant::now() + Duration::from_secs(1);
    /// let mut nap = sleep(Duration::from_secs(60));
    /// nap.reset(sooner);
    /// nap.await;
    /// assert_eq!(Instant::now(), sooner);
    /// # });
    /// ```
    #[inline]
    pub fn reset(&mut self, deadline: Instant) {
        self.0.reset(deadline);
    }

    /// Sets the deadline `duration` ahead: the cheap way to push back an idle timeout.
    ///
    /// While the sleep is pending in a runtime this reads no clock. It counts from the loop's next
    /// reading, which comes within a few polls: later than this call, never earlier.
    ///
    /// ```
    /// # use dueline::time::{Duration, Instant, sleep};
    /// # dueline::block_on(async {
    /// # dueline::time::pause();
    /// use futures::{StreamExt, select_biased};
    ///
    /// let messages = futures::stream::iter([10, 20, 45]);
    /// let messages = messages.then(|gap| sleep(Duration::from_secs(gap)));
    /// let mut messages = std::pin::pin!(messages.fuse());
    /// let start = Instant::now();
    /// let mut idle = sleep(Duration::from_secs(30));
    /// loop {
    ///     select_biased! {
    ///         _ = messages.next() => idle.reset_after(Duration::from_secs(30)),
    ///         () = idle => break,
    ///     }
    /// }
    /// assert_eq!(start.elapsed(), Duration::from_secs(10 + 20 + 30));
    /// # });
    /// ```
    #[inline]
    pub fn reset_after(&mut self, duration: Duration) {
        self.0.reset_after(duration.into());
    }
}

impl Future for Sleep {
    type Output = ();

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        self.0.poll(cx)
    }
}

impl FusedFuture for Sleep {
    #[inline]
    fn is_terminated(&self) -> bool {
        self.0.is_finished()
    }
}

impl fmt::Debug for Sleep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sleep")
            .field("deadline", &self.deadline())
            .finish_non_exhaustive()
    }
}
