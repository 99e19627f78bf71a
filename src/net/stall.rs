//! The timeout of one direction of a stream.
//!
//! All waiters share one timer, whose waker wakes them all, so that it does not matter which of them
//! gives up. Ending a count wakes them too: one that is still waiting starts the next.

use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Context, Poll, Waker};
use std::time::Duration;

use parking_lot::Mutex;

use crate::driver::Timer;

/// Measures how long a stream has gone without progress.
pub(super) struct StallTimer {
    /// Changed only under the lock. It spares the lock to an operation that did not have to wait.
    counting: AtomicBool,
    count: Mutex<Count>,
    waiters: Waker,
}

#[derive(Default)]
struct Count {
    limit: Option<Duration>,
    /// Taken out to be polled, since that may run foreign code.
    timer: Option<Timer>,
    /// Tells whoever took the timer whether its count has ended meanwhile.
    round: u64,
    /// Whether a waiter found the timer taken. It may have been woken by that very timer.
    missed: bool,
}

impl StallTimer {
    pub(super) fn new(waiters: Waker) -> Self {
        Self {
            counting: false.into(),
            count: Mutex::default(),
            waiters,
        }
    }

    pub(super) fn limit(&self) -> Option<Duration> {
        self.count.lock().limit
    }

    pub(super) fn set_limit(&self, limit: Option<Duration>) {
        self.count.lock().limit = limit;
        self.end_count();
    }

    #[inline]
    pub(super) fn note_progress(&self) {
        if self.counting.load(Relaxed) {
            self.end_count();
        }
    }

    /// Starts counting, if need be. The caller must be among the waiters already.
    pub(super) fn poll_expired(&self) -> Poll<()> {
        let Some((mut timer, round)) = self.take_timer() else {
            return Poll::Pending;
        };
        let expired = timer.poll(&Context::from_waker(&self.waiters)).is_ready();
        let mut count = self.count.lock();
        if count.round != round {
            return Poll::Pending;
        }
        if !expired {
            count.timer = Some(timer);
            if std::mem::take(&mut count.missed) {
                drop(count);
                self.waiters.wake_by_ref();
            }
            return Poll::Pending;
        }
        drop(count);
        self.end_count();
        Poll::Ready(())
    }

    /// `None` if there is no limit, or if another thread is seeing to it.
    fn take_timer(&self) -> Option<(Timer, u64)> {
        let mut count = self.count.lock();
        let limit = count.limit?;
        if self.counting.load(Relaxed) {
            count.missed = count.timer.is_none();
            return Some((count.timer.take()?, count.round));
        }
        self.counting.store(true, Relaxed);
        Some((Timer::lazy(limit.into()), count.round))
    }

    fn end_count(&self) {
        let mut count = self.count.lock();
        self.counting.store(false, Relaxed);
        count.round += 1;
        let timer = count.timer.take();
        drop(count);
        drop(timer);
        self.waiters.wake_by_ref();
    }
}
