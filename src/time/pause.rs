//! The paused clock, for tests and simulators.

use std::future::poll_fn;
use std::rc::Rc;
use std::task::Poll;
use std::time::Duration;

use crate::budget;
use crate::driver::{self, ClockHold, Core, Holdable};

#[track_caller]
fn current_driver() -> Rc<Core> {
    driver::current_core().expect("this thread has no clock of its own: call this inside `dueline::block_on`, or with a `dueline::time::Driver` entered")
}

/// Stops the clock of this thread's runtime or [`Driver`](super::Driver).
///
/// A paused clock is exact. In a runtime it jumps to the next deadline whenever no task can run, no
/// blocking task is running and no [`ClockHold`] lives.
///
/// # Panics
/// If the thread has neither, or the clock is already paused.
///
/// # Examples
/// ```
/// # use dueline::time::{self, Duration, Instant, sleep};
/// # dueline::block_on(async {
/// time::pause();
/// let start = Instant::now();
/// sleep(Duration::from_secs(86_400)).await; // Takes no real time.
/// assert_eq!(start.elapsed(), Duration::from_secs(86_400));
/// # });
/// ```
#[track_caller]
pub fn pause() {
    current_driver().pause();
}

/// Lets a paused clock run on from the time that it shows.
///
/// # Panics
/// If the thread has no runtime or [`Driver`](super::Driver), or the clock is not paused.
///
/// # Examples
/// ```
/// # use dueline::time::{self, Duration, Instant};
/// # dueline::block_on(async {
/// time::pause();
/// let start = Instant::now();
/// time::advance(Duration::from_secs(3600)).await;
/// time::resume();
/// assert!(start.elapsed() >= Duration::from_secs(3600));
/// # });
/// ```
#[track_caller]
pub fn resume() {
    current_driver().resume();
}

/// Moves the paused clock forward in one jump, and wakes the timers that are then due.
///
/// In a runtime, the tasks that it woke have been polled when it returns, those of lower priority aside.
///
/// # Panics
/// If the thread has no runtime or [`Driver`](super::Driver), or the clock is not paused.
///
/// # Cancel safety
/// The clock moves at the first poll, and stays there if the future is then dropped.
///
/// # Examples
/// ```
/// # use dueline::time::{self, Duration, sleep};
/// # dueline::block_on(async {
/// time::pause();
/// let lease = dueline::spawn(sleep(Duration::from_secs(30)));
/// time::advance(Duration::from_secs(29)).await;
/// assert!(!lease.is_finished());
/// time::advance(Duration::from_secs(1)).await;
/// assert!(lease.is_finished());
/// # });
/// ```
pub async fn advance(duration: Duration) {
    {
        let driver = current_driver();
        driver.advance_to(driver.paused_at() + duration);
    }
    // This task may have been queued ahead of those just woken, so it goes round the queue twice. Only
    // a new poll of the task counts as a round, as combinators poll again within one. The polls are
    // bounded too, for an executor that is blocking inside the task.
    let mut grant = budget::current_grant();
    let (mut rounds_left, mut polls_left) = (2, if grant.is_some() { 64 } else { 1 });
    poll_fn(|cx| {
        if grant != budget::current_grant() {
            grant = budget::current_grant();
            rounds_left -= 1;
        }
        if rounds_left == 0 || polls_left == 0 {
            return Poll::Ready(());
        }
        polls_left -= 1;
        cx.waker().wake_by_ref();
        Poll::Pending
    })
    .await;
}

/// Keeps this thread's paused clock from jumping ahead while a test waits for real I/O.
///
/// It has no effect while the clock runs, or on a thread with no runtime.
///
/// ```
/// # use dueline::time::{self, Duration, timeout};
/// # dueline::block_on(async {
/// time::pause();
/// let _hold = time::hold_clock();
/// let (reply, answer) = futures::channel::oneshot::channel();
/// std::thread::spawn(move || reply.send("pong"));
/// assert_eq!(timeout(Duration::from_secs(5), answer).await, Ok(Ok("pong")));
/// # });
/// ```
pub fn hold_clock() -> ClockHold {
    ClockHold::new(
        driver::current_core()
            .map(|core| Holdable::of(&core))
            .as_ref(),
    )
}
