//! What the workloads ask of an event loop and its timers.

use std::mem::ManuallyDrop;
use std::ops::Add;
use std::pin::Pin;
use std::time::Duration;

use super::fallback::{Guarded, Rebuilt};

pub trait EventLoop: 'static {
    /// Runs a workload. The loop is not torn down: the process is about to end.
    fn run<F: Future + 'static>(self, workload: F) -> F::Output;

    /// Gives the loop a turn.
    fn turn() -> impl Future;

    /// Waits until the loop, and any thread behind it, has done the work that it put off.
    fn settle() -> impl Future;
}

/// An event loop with tasks.
pub trait Runtime: 'static {
    type Time: Timers;

    fn block_on<F: Future>(&mut self, future: F) -> F::Output;

    fn spawn<F: Future + 'static>(future: F) -> impl Future<Output = F::Output>;

    fn spawn_detached(future: impl Future<Output = ()> + 'static);

    fn yield_now() -> impl Future {
        futures_lite::future::yield_now()
    }

    /// Lifts the limit, if any, on how much one poll of `future` may do.
    fn without_budget<F: Future>(future: F) -> impl Future<Output = F::Output> {
        future
    }
}

impl<R: Runtime> EventLoop for R {
    fn run<F: Future + 'static>(self, workload: F) -> F::Output {
        // As a task, because in most runtimes the waker of `block_on` is the slow one.
        ManuallyDrop::new(self).block_on(async { R::spawn(R::without_budget(workload)).await })
    }

    fn turn() -> impl Future {
        R::yield_now()
    }

    fn settle() -> impl Future {
        // No driver can fire this timer before it has dealt with the changes queued ahead of it.
        R::Time::sleep(Duration::from_millis(1))
    }
}

/// Timers that count from now.
pub trait Timers: 'static {
    fn sleep(duration: Duration) -> impl Future;

    fn timeout<F: Future>(
        duration: Duration,
        future: F,
    ) -> impl Future<Output = Result<F::Output, impl Sized>> {
        Guarded::new(future, Self::sleep(duration))
    }

    /// A timeout that may count from the future's first `Pending`.
    fn lazy_timeout<F: Future>(
        duration: Duration,
        future: F,
    ) -> impl Future<Output = Result<F::Output, impl Sized>> {
        Self::timeout(duration, future)
    }

    fn idle_timer(duration: Duration) -> impl IdleTimer {
        Rebuilt::new(Self::sleep, duration)
    }
}

/// A sleep that can be put off.
pub trait IdleTimer: Future {
    /// By the cheapest call there is.
    fn reset_after(self: Pin<&mut Self>, duration: Duration);

    /// By reading the clock, which is what every peer's cheapest call does anyway.
    fn reset_from_now(self: Pin<&mut Self>, duration: Duration) {
        self.reset_after(duration);
    }
}

/// Timers that are given an instant.
pub trait Deadlines: Timers {
    type Instant: Copy + Ord + Add<Duration, Output = Self::Instant>;

    fn now() -> Self::Instant;

    fn sleep_until(deadline: Self::Instant) -> impl Future;

    fn timeout_at<F: Future>(
        deadline: Self::Instant,
        future: F,
    ) -> impl Future<Output = Result<F::Output, impl Sized>> {
        Guarded::new(future, Self::sleep_until(deadline))
    }

    fn interval_at(start: Self::Instant, period: Duration) -> impl Ticker;
}

pub trait Ticker {
    fn next_tick(&mut self) -> impl Future;
}

/// Timers that call a function.
pub trait Callbacks: EventLoop {
    /// A duration, in the form that the loop is quickest with.
    type Delay: Copy;
    type Timer;

    /// False where a timer counts from a stale reading of the clock.
    const NEVER_EARLY: bool;

    fn delay(duration: Duration) -> Self::Delay;

    /// Arms a timer that cleans up after itself.
    fn once(delay: Self::Delay, callback: fn());

    fn arm(delay: Self::Delay, callback: fn()) -> Self::Timer;

    fn rearm(timer: &Self::Timer, delay: Self::Delay);

    fn discard(timer: Self::Timer);
}
