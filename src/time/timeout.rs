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
#[inline]
pub fn timeout<F: IntoFuture>(duration: Duration, future: F) -> Timeout<F::IntoFuture> {
    Timeout {
        timer: Timer::after(duration.into()),
        future: future.into_future(),
    }
}

/// Gives `future` until `deadline`.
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
    #[must_use = "futures do nothing unless polled"]
    pub struct Timeout<F> {
        #[pin]
        future: F,
        timer: Timer,
    }
}

impl<F> Timeout<F> {
    /// The inner future.
    pub fn get_ref(&self) -> &F {
        &self.future
    }

    /// The inner future.
    pub fn get_mut(&mut self) -> &mut F {
        &mut self.future
    }

    /// Cancels the limit and returns the inner future.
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
