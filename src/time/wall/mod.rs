//! Sleeps that follow the wall clock.

mod service;
#[cfg(test)]
mod tests;

use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::SystemTime;
use std::{fmt, mem};

use futures_core::FusedFuture;

use self::service::{Enrolment, Service, on_epoch_scale};
use crate::budget::Turnstile;
use crate::clock::{self, Clock, Instant, Span};
use crate::driver::{self, Timer};

/// Waits until the system's wall clock reads `deadline`.
///
/// Unlike [`sleep`](super::sleep) it counts time spent suspended, and it follows the clock when
/// that is set forward or back. It does not wake a suspended machine. Linux tells it of such changes
/// at once; elsewhere, or if no descriptor is free at first use, it notices within a second. It
/// works under any executor: one thread, started on first use, serves all these sleeps.
///
/// On a [paused](super::pause) clock it is an ordinary sleep for the time that was left at this
/// call. Pausing does not affect [`SystemTime::now`].
///
/// # Panics
/// When polled, if the system refuses to start that thread.
///
/// # Cancel safety
/// Dropping the future cancels the wait, and nothing else.
///
/// # Examples
/// ```
/// use std::time::{Duration, SystemTime};
///
/// # futures::executor::block_on(async {
/// let expiry = SystemTime::now() + Duration::from_millis(10);
/// dueline::time::sleep_until_wall(expiry).await;
/// assert!(SystemTime::now() >= expiry);
/// # });
/// ```
pub fn sleep_until_wall(deadline: SystemTime) -> WallSleep {
    WallSleep::new(Service::system(), deadline)
}

/// The future that [`sleep_until_wall`] returns. It is `Send`, `Sync` and `Unpin`, and stays ready
/// once it has finished.
///
/// ```
/// use dueline::time::sleep_until_wall;
/// use futures::FutureExt;
///
/// let mut long_ago = sleep_until_wall(std::time::SystemTime::UNIX_EPOCH);
/// assert_eq!((&mut long_ago).now_or_never(), Some(()));
/// assert_eq!(long_ago.now_or_never(), Some(()));
/// ```
#[must_use = "futures do nothing unless polled"]
pub struct WallSleep {
    deadline: SystemTime,
    service: &'static Service,
    enrolment: Option<Enrolment>,
    /// The same wait on the thread's driver, which takes over if that driver's clock is paused.
    understudy: Timer,
    /// The thread's clock at the last poll.
    clock: Clock,
    turnstile: Turnstile,
    is_finished: bool,
}

impl WallSleep {
    fn new(service: &'static Service, deadline: SystemTime) -> Self {
        Self {
            deadline,
            service,
            enrolment: None,
            understudy: timer_for(deadline, service.now()),
            clock: clock::current(),
            turnstile: Turnstile::default(),
            is_finished: false,
        }
    }

    fn poll_due(&mut self, cx: &Context<'_>) -> Poll<()> {
        let clock = clock::current();
        let previous = mem::replace(&mut self.clock, clock);
        if clock.is_paused() {
            self.enrolment = None;
            return self.understudy.poll(cx);
        }
        if clock != previous {
            self.keep_time_left_by_pause();
        }
        loop {
            let now = self.service.now();
            if now >= self.deadline {
                return self.turnstile.poll_pass(cx);
            }
            if driver::current_core().is_none() || self.understudy.poll(cx).is_pending() {
                break;
            }
            // The wall clock has been set back.
            self.understudy = timer_for(self.deadline, now);
        }
        let enrolment = self.enrolment.get_or_insert_with(|| self.service.enrol());
        enrolment.wake_at(self.deadline, cx.waker());
        Poll::Pending
    }

    #[cold]
    fn keep_time_left_by_pause(&mut self) {
        self.enrolment = None;
        let left = self.understudy.remaining();
        if let Some(deadline) = left.and_then(|left| self.service.now().checked_add(left.into())) {
            self.deadline = deadline;
        }
    }
}

/// A timer on the thread's clock for `deadline`, given that the wall clock reads `now`.
fn timer_for(deadline: SystemTime, now: SystemTime) -> Timer {
    const GRAIN: i64 = 1_000_000;
    let left = Span::from(deadline.duration_since(now).unwrap_or_default());
    if left == Span::ZERO || clock::current().is_paused() {
        return Timer::after(left);
    }
    // The two clocks' offset is rounded up, so that jitter in reading them does not reorder sleeps.
    let start = Instant::now();
    let lead = on_epoch_scale(now)
        .as_nanos()
        .wrapping_sub(start.as_nanos());
    let rounding = Span::from_nanos(lead.rem_euclid(GRAIN).unsigned_abs());
    Timer::at(start.plus(left).plus(rounding))
}

impl Future for WallSleep {
    type Output = ();

    fn poll(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        if self.is_finished {
            return self.turnstile.poll_pass(cx);
        }
        ready!(self.poll_due(cx));
        self.is_finished = true;
        self.enrolment = None;
        self.understudy = Timer::never();
        Poll::Ready(())
    }
}

impl FusedFuture for WallSleep {
    fn is_terminated(&self) -> bool {
        self.is_finished
    }
}

impl fmt::Debug for WallSleep {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("WallSleep")
            .field("deadline", &self.deadline)
            .finish_non_exhaustive()
    }
}
