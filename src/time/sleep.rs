//! Waiting for a deadline.

use std::fmt;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_core::FusedFuture;

use crate::clock::Instant;
use crate::driver::Timer;

/// Waits until `duration` has passed since this call. `Duration::MAX` means never.
#[inline]
pub fn sleep(duration: Duration) -> Sleep {
    Sleep(Timer::after(duration.into()))
}

/// Waits until `deadline`. One that is already past is ready on the first poll.
#[inline]
pub fn sleep_until(deadline: Instant) -> Sleep {
    Sleep(Timer::at(deadline))
}

/// A future that completes at a deadline, and never before it.
///
/// It is armed by its first poll, is served by the driver where it was last polled, and is cancelled
/// by dropping it. It allocates nothing of its own and needs no pinning. Once finished it stays ready
/// until it is reset.
#[must_use = "futures do nothing unless polled"]
pub struct Sleep(Timer);

impl Sleep {
    /// A sleep that stays pending until it is reset.
    pub fn never() -> Self {
        Self(Timer::never())
    }

    /// When it completes. After [`reset_after`](Self::reset_after) this may read the clock.
    #[inline]
    #[must_use]
    pub fn deadline(&self) -> Instant {
        self.0.deadline()
    }

    /// The time left: zero once the deadline is reached, and `Duration::MAX` if it is "never".
    #[must_use]
    pub fn remaining(&self) -> Duration {
        self.0.remaining().map_or(Duration::MAX, Duration::from)
    }

    /// Whether it has been polled, and its deadline reached.
    #[must_use]
    pub fn is_elapsed(&self) -> bool {
        self.0.is_elapsed()
    }

    /// Sets a new deadline. A task that is waiting is woken then, without polling again first.
    #[inline]
    pub fn reset(&mut self, deadline: Instant) {
        self.0.reset(deadline);
    }

    /// Sets the deadline `duration` ahead: the cheap way to push back an idle timeout.
    ///
    /// While the sleep is pending in a runtime this reads no clock. It counts from the loop's next
    /// reading, which comes within a few polls: later than this call, never earlier.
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
