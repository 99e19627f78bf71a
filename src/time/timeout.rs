//! A time limit on a future.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use pin_project_lite::pin_project;

use super::error::Elapsed;
use crate::clock::Instant;
use crate::driver::Timer;

/// Gives `future` until `duration` has passed since this call. `Duration::MAX` means no limit.
///
/// The limit is checked only when `future` yields, so it cannot stop one that blocks.
///
/// # Errors
/// The future gives [`Elapsed`] if the time runs out first.
///
/// # Cancel safety
/// That of `future`: see [`Timeout`].
///
/// # Examples
/// ```
/// # use dueline::time::{Duration, sleep, timeout};
/// # dueline::block_on(async {
/// # dueline::time::pause();
/// let limit = Duration::from_secs(5);
/// assert_eq!(timeout(limit, async { 7 }).await, Ok(7));
/// assert!(timeout(limit, sleep(Duration::from_secs(6))).await.is_err());
/// # });
/// ```
#[inline]
pub fn timeout<F: IntoFuture>(duration: Duration, future: F) -> Timeout<F::IntoFuture> {
    Timeout {
        timer: Timer::after(duration.into()),
        future: future.into_future(),
    }
}

/// Gives `future` until `deadline`.
///
/// # Errors
/// The future gives [`Elapsed`] if the time runs out first.
///
/// # Cancel safety
/// That of `future`: see [`Timeout`].
///
/// # Examples
/// ```
/// # use dueline::time::{self, Duration, Instant, sleep};
/// # dueline::block_on(async {
/// # dueline::time::pause();
/// // One deadline covers both steps.
/// let deadline = Instant::now() + Duration::from_secs(5);
/// let step = || sleep(Duration::from_secs(3));
/// assert!(time::timeout_at(deadline, step()).await.is_ok());
/// assert!(time::timeout_at(deadline, step()).await.is_err());
/// # });
/// ```
#[inline]
pub fn timeout_at<F: IntoFuture>(deadline: Instant, future: F) -> Timeout<F::IntoFuture> {
    Timeout {
        timer: Timer::at(deadline),
        future: future.into_future(),
    }
}

/// Like [`timeout`], but counting from the future's first `Pending`.
///
/// It costs nothing if the future is ready at once. In a runtime it reads no clock even if not: it
/// counts from the loop's next reading, which is later, never earlier.
///
/// # Errors
/// The future gives [`Elapsed`] if the time runs out first.
///
/// # Cancel safety
/// That of `future`: see [`Timeout`].
///
/// # Examples
/// ```
/// # use dueline::time::{self, Duration, Instant, sleep};
/// # dueline::block_on(async {
/// # dueline::time::pause();
/// let start = Instant::now();
/// let reply = time::lazy_timeout(Duration::from_secs(5), std::future::pending::<()>());
/// sleep(Duration::from_secs(60)).await;
/// assert!(reply.await.is_err());
/// assert_eq!(start.elapsed(), Duration::from_secs(65));
/// # });
/// ```
#[inline]
pub fn lazy_timeout<F: IntoFuture>(duration: Duration, future: F) -> Timeout<F::IntoFuture> {
    Timeout {
        timer: Timer::lazy(duration.into()),
        future: future.into_future(),
    }
}

pin_project! {
    /// A future with a time limit: its output, or [`Elapsed`].
    ///
    /// The inner future is polled first, so one that is ready wins even after the deadline.
    ///
    /// # Cancel safety
    /// As cancel safe as the inner future, which is dropped with it. To keep that future past the limit,
    /// pass `&mut future` or use [`into_inner`](Self::into_inner).
    ///
    /// # Examples
    /// ```
    /// # use dueline::time::{Duration, sleep, timeout};
    /// # dueline::block_on(async {
    /// # dueline::time::pause();
    /// let mut job = dueline::spawn(sleep(Duration::from_secs(8)));
    /// assert!(timeout(Duration::from_secs(5), &mut job).await.is_err());
    /// assert!(timeout(Duration::from_secs(5), &mut job).await.is_ok());
    /// # });
    /// ```
    #[must_use = "futures do nothing unless polled"]
    pub struct Timeout<F> {
        #[pin]
        future: F,
        timer: Timer,
    }
}

impl<F> Timeout<F> {
    /// The inner future.
    ///
    /// ```
    /// # use dueline::time::{self, Duration, timeout};
    /// let limited = timeout(Duration::from_secs(5), time::Sleep::never());
    /// assert_eq!(limited.get_ref().remaining(), Duration::MAX);
    /// ```
    pub fn get_ref(&self) -> &F {
        &self.future
    }

    /// The inner future.
    ///
    /// ```
    /// # use dueline::time::{self, Duration, timeout};
    /// # dueline::block_on(async {
    /// let mut limited = timeout(Duration::from_secs(5), time::Sleep::never());
    /// limited.get_mut().reset_after(Duration::ZERO);
    /// assert!(limited.await.is_ok());
    /// # });
    /// ```
    pub fn get_mut(&mut self) -> &mut F {
        &mut self.future
    }

    /// Cancels the limit and returns the inner future.
    ///
    /// ```
    /// # use dueline::time::{Duration, sleep, timeout};
    /// # dueline::block_on(async {
    /// # dueline::time::pause();
    /// let mut limited = timeout(Duration::from_secs(5), sleep(Duration::from_secs(8)));
    /// assert!((&mut limited).await.is_err());
    /// assert_eq!(limited.into_inner().remaining(), Duration::from_secs(3));
    /// # });
    /// ```
    pub fn into_inner(self) -> F {
        self.future
    }
}

impl<F: Future> Future for Timeout<F> {
    type Output = Result<F::Output, Elapsed>;

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        match this.future.poll(cx) {
            Poll::Ready(output) => Poll::Ready(Ok(output)),
            Poll::Pending => this.timer.poll(cx).map(|()| Err(Elapsed(()))),
        }
    }
}

impl<F: fmt::Debug> fmt::Debug for Timeout<F> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Timeout")
            .field("future", &self.future)
            .field("deadline", &self.timer.deadline())
            .finish()
    }
}
