//! The stand-in for futures-timer's one type.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use crate::clock::{self, Clock, Instant};
use crate::driver::Timer;

/// A sleep that is always served by the background thread, on the real clock.
///
/// It has futures-timer's API, so a rename in Cargo.toml replaces that crate:
///
/// ```toml
/// futures-timer = { package = "dueline", path = "../dueline", default-features = false }
/// ```
///
/// It fires even while the thread's own runtime is blocked or paused.
///
/// # Panics
/// When polled, if the background thread is needed and the system will not start it.
///
/// # Cancel safety
/// Awaiting `&mut Delay` can be cancelled: the deadline stands.
///
/// # Examples
/// ```
/// # use dueline::time::{self, Duration};
/// # dueline::block_on(async {
/// time::pause();
/// let start = std::time::Instant::now();
/// dueline::Delay::new(Duration::from_millis(10)).await;
/// assert!(start.elapsed() >= Duration::from_millis(10));
/// # });
/// ```
#[must_use = "futures do nothing unless polled"]
pub struct Delay(Timer);

impl Delay {
    /// Waits until `duration` has passed since this call. `Duration::MAX` means never.
    ///
    /// ```
    /// # use dueline::time::{Duration, Instant};
    /// let start = Instant::now();
    /// futures::executor::block_on(dueline::Delay::new(Duration::from_millis(10)));
    /// assert!(start.elapsed() >= Duration::from_millis(10));
    /// ```
    #[inline]
    pub fn new(duration: Duration) -> Self {
        Self(Timer::real(real_now() + duration))
    }

    /// Starts the wait again. A task that is waiting is woken at its new end.
    ///
    /// ```
    /// # use dueline::time::{Duration, Instant};
    /// let mut delay = dueline::Delay::new(Duration::MAX);
    /// let start = Instant::now();
    /// delay.reset(Duration::from_millis(10));
    /// futures::executor::block_on(delay);
    /// assert!(start.elapsed() >= Duration::from_millis(10));
    /// ```
    #[inline]
    pub fn reset(&mut self, duration: Duration) {
        self.0.reset_real(real_now() + duration);
    }
}

#[inline]
fn real_now() -> Instant {
    if clock::current().is_real() {
        clock::now()
    } else {
        Clock::Real.read()
    }
}

impl Future for Delay {
    type Output = ();

    #[inline]
    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        self.0.poll_real(cx)
    }
}

impl fmt::Debug for Delay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Delay")
            .field("deadline", &self.0.deadline())
            .finish_non_exhaustive()
    }
}
