//! The clock that a queue's deadlines are on, which need not be the calling thread's.

use crate::clock::{self, Instant};
use crate::driver::{self, HomeId, Timer};

pub(super) struct Timeline {
    /// Never armed. A timer can read its own clock from any thread, even once its driver has gone.
    witness: Timer,
    /// If the clock was the real one: whose. While that driver stays on it, there is no skew to measure.
    real_on: Option<HomeId>,
}

/// One moment, as read on two clocks that disagree.
#[derive(Clone, Copy)]
pub(super) struct Skew {
    pub(super) queue: Instant,
    thread: Instant,
}

impl Timeline {
    /// Holds nothing of any driver.
    pub(super) fn real() -> Self {
        Self {
            witness: Timer::real(Instant::LAST),
            real_on: None,
        }
    }

    #[inline]
    pub(super) fn of_this_thread() -> Self {
        Self {
            witness: Timer::fresh(Instant::LAST),
            real_on: driver_on_real_clock(),
        }
    }

    /// Whether this is the real clock, as followed by this thread's driver.
    #[inline]
    pub(super) fn is_real_here(&self) -> bool {
        self.real_on.is_some() && self.real_on == driver_on_real_clock()
    }

    /// `None` if this thread's clock agrees.
    #[inline]
    pub(super) fn skew(&self) -> Option<Skew> {
        if self.is_real_here() {
            return None;
        }
        self.measure_skew()
    }

    #[cold]
    fn measure_skew(&self) -> Option<Skew> {
        let before = clock::now();
        let queue = Instant::LAST.minus(self.witness.remaining()?);
        // If the witness is on this thread's clock, its reading has become the latest.
        let agrees = (before..=clock::latest()).contains(&queue);
        (!agrees).then(|| Skew {
            queue,
            thread: clock::now(),
        })
    }
}

#[inline]
fn driver_on_real_clock() -> Option<HomeId> {
    clock::current().is_real().then(driver::current_home)
}

impl Skew {
    pub(super) fn onto_queue(self, deadline: Instant) -> Instant {
        shift(deadline, self.thread, self.queue)
    }

    pub(super) fn onto_thread(self, deadline: Instant) -> Instant {
        shift(deadline, self.queue, self.thread)
    }
}

/// Unlike `Clock::translate`, it keeps overdue deadlines apart, and so in order.
fn shift(deadline: Instant, from: Instant, to: Instant) -> Instant {
    if deadline == Instant::NEVER {
        return deadline;
    }
    to.plus(deadline.since(from)).minus(from.since(deadline))
}
