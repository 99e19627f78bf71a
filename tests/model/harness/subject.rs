//! The real timers, of every kind, behind one face.

use std::pin::Pin;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use dueline::time::{self, Instant, Interval, Sleep, Timeout};
use futures::FutureExt;
use futures::future::FusedFuture;

use super::tape::{Recipe, When};

pub enum Subject {
    Sleep(Sleep),
    Timeout(Timeout<Work>),
    Interval(Interval),
}

/// The future inside a timeout.
#[derive(Default)]
pub struct Work {
    pub is_done: bool,
}

impl Future for Work {
    type Output = ();

    fn poll(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
        if self.is_done {
            Poll::Ready(())
        } else {
            Poll::Pending
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Outcome {
    Slept,
    Fulfilled,
    TimedOut,
    Ticked(Instant),
}

/// What a timer says about itself.
#[derive(Debug, PartialEq)]
pub enum View {
    Sleep {
        deadline: Instant,
        remaining: Duration,
        is_elapsed: bool,
        is_terminated: bool,
    },
    Timeout,
    Interval(Instant),
}

impl Subject {
    pub fn new(recipe: Recipe) -> Self {
        let at = |when: When| when.counted_from(Instant::now());
        let work = Work::default();
        match recipe {
            Recipe::Sleep(When::Ahead(Duration::MAX)) => Self::Sleep(Sleep::never()),
            Recipe::Sleep(When::After(duration)) => Self::Sleep(time::sleep(duration)),
            Recipe::Sleep(when) => Self::Sleep(time::sleep_until(at(when))),
            Recipe::Timeout(When::After(limit)) => Self::Timeout(time::timeout(limit, work)),
            Recipe::Timeout(when) => Self::Timeout(time::timeout_at(at(when), work)),
            Recipe::LazyTimeout(limit) => Self::Timeout(time::lazy_timeout(limit, work)),
            Recipe::Interval(start, period, missed) => {
                let mut interval = match start {
                    When::After(Duration::ZERO) => time::interval(period),
                    _ => time::interval_at(at(start), period),
                };
                interval.set_missed_tick_behavior(missed);
                Self::Interval(interval)
            }
        }
    }

    pub fn poll(&mut self, waker: &Waker) -> Poll<Outcome> {
        let cx = &mut Context::from_waker(waker);
        match self {
            Self::Sleep(sleep) => sleep.poll_unpin(cx).map(|()| Outcome::Slept),
            Self::Timeout(timeout) => timeout
                .poll_unpin(cx)
                .map(|result| result.map_or(Outcome::TimedOut, |()| Outcome::Fulfilled)),
            Self::Interval(interval) => interval.poll_tick(cx).map(Outcome::Ticked),
        }
    }

    /// Returns `false` for a timeout, which cannot be reset.
    pub fn reset(&mut self, when: When) -> bool {
        let deadline = || when.counted_from(Instant::now());
        match (self, when) {
            (Self::Sleep(sleep), When::After(duration)) => sleep.reset_after(duration),
            (Self::Sleep(sleep), _) => sleep.reset(deadline()),
            (Self::Interval(interval), When::After(duration)) => interval.reset_after(duration),
            (Self::Interval(interval), _) => interval.reset_at(deadline()),
            (Self::Timeout(_), _) => return false,
        }
        true
    }

    pub fn view(&self) -> View {
        match self {
            Self::Sleep(sleep) => View::Sleep {
                deadline: sleep.deadline(),
                remaining: sleep.remaining(),
                is_elapsed: sleep.is_elapsed(),
                is_terminated: sleep.is_terminated(),
            },
            Self::Timeout(_) => View::Timeout,
            Self::Interval(interval) => View::Interval(interval.deadline()),
        }
    }
}
