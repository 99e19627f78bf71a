//! One driver's state, on its own thread.

use std::cell::{Cell, RefCell};
use std::sync::Arc;
use std::task::Waker;

use super::alarms::Alarms;
use super::directory::{self, HomeId};
use super::home::Home;
use super::inert::InertWakers;
use super::metrics::Metrics;
use crate::clock::{self, Clock, Instant, Span};
use crate::unwind;

/// The methods that read or set the clock need this to be the thread's current driver.
pub(crate) struct Core {
    pub(super) id: HomeId,
    pub(super) home: Arc<Home>,
    pub(super) inert: InertWakers,
    pub(super) alarms: RefCell<Alarms>,
    pub(super) clock: Cell<Clock>,
    /// The host will turn the driver by then. A timer that is due earlier must unpark it.
    pub(super) promised: Cell<Instant>,
    wakeups: Cell<u64>,
}

impl Core {
    pub(super) fn new(unpark: Waker, inert: InertWakers, promised: Instant) -> Self {
        let home = Arc::new(Home::new(unpark));
        Self {
            id: directory::add(Arc::clone(&home)),
            alarms: RefCell::new(Alarms::new(Arc::clone(&home))),
            home,
            inert,
            clock: Cell::new(Clock::Real),
            promised: Cell::new(promised),
            wakeups: Cell::new(0),
        }
    }

    #[inline]
    pub(super) fn collect_mail(&self) {
        if self.home.has_mail() {
            self.open_mail();
        }
    }

    #[cold]
    #[inline(never)]
    fn open_mail(&self) {
        let released = self.alarms.borrow_mut().collect_mail();
        released
            .into_iter()
            .for_each(|waker| unwind::contain(|| drop(waker)));
    }

    pub(super) fn flush(&self) {
        self.alarms.borrow_mut().flush();
    }

    /// Reads the clock and wakes up to `limit` due timers. Returns the reading, and whether any was due.
    #[inline]
    pub(crate) fn fire_due(&self, limit: usize) -> (Instant, bool) {
        self.collect_mail();
        let now = clock::now();
        let mut woken = Vec::new();
        let fired = self
            .alarms
            .borrow_mut()
            .fire(now, limit, &self.inert, &mut woken);
        unwind::wake_all(woken);
        (now, fired > 0)
    }

    /// The earliest deadline, or "never".
    pub(crate) fn next_deadline(&self) -> Instant {
        self.collect_mail();
        self.alarms.borrow_mut().next_deadline()
    }

    /// When to wake for the earliest deadline, if wake-ups are to be spaced.
    #[cfg(feature = "rt")]
    pub(crate) fn paced(&self, earliest: Instant) -> Instant {
        self.alarms.borrow_mut().pacer.wake_time(earliest)
    }

    /// Whether a [`ClockHold`](super::ClockHold) lives.
    #[cfg(feature = "rt")]
    pub(crate) fn is_held(&self) -> bool {
        self.home.is_held()
    }

    pub(crate) fn note_wakeup(&self) {
        self.wakeups.set(self.wakeups.get() + 1);
    }

    pub(super) fn metrics(&self) -> Metrics {
        self.collect_mail();
        Metrics {
            wakeups: self.wakeups.get(),
            ..self.alarms.borrow_mut().metrics()
        }
    }

    /// Wakes the host, unless it is sure to turn the driver anyway.
    #[cold]
    pub(super) fn unpark(&self) {
        if self.promised.replace(Instant::EARLIEST) != Instant::EARLIEST {
            self.home.unpark();
        }
    }

    /// Notes that the host of a paused clock needs unparking only for a timer that is due already.
    pub(super) fn promise_nothing(&self) {
        self.promised.set(clock::latest().plus(Span::from_nanos(1)));
    }

    fn set_clock(&self, clock: Clock) {
        self.clock.set(clock);
        self.home.set_clock(clock);
        clock::follow(clock);
    }

    #[track_caller]
    pub(crate) fn pause(&self) {
        assert!(!self.clock.get().is_paused(), "the clock is already paused");
        self.flush();
        self.set_clock(Clock::Paused(clock::now()));
    }

    #[track_caller]
    pub(crate) fn resume(&self) {
        self.set_clock(Clock::running_from(self.paused_at()));
        self.unpark();
    }

    /// Moves the paused clock forward to `target`, and wakes all that is due.
    #[track_caller]
    pub(crate) fn advance_to(&self, target: Instant) {
        self.set_clock(Clock::Paused(target.clamp(self.paused_at(), Instant::LAST)));
        if self.promised.get() != Instant::EARLIEST {
            self.promise_nothing();
        }
        self.fire_due(usize::MAX);
    }

    #[track_caller]
    pub(crate) fn paused_at(&self) -> Instant {
        match self.clock.get() {
            Clock::Paused(at) => at,
            _ => panic!("the clock is not paused: call `dueline::time::pause()` first"),
        }
    }

    /// Hands the timers on: each is woken, and finds a new home when it is polled.
    pub(super) fn close(&self) {
        self.collect_mail();
        let (nodes, wakers) = self.alarms.borrow_mut().evict();
        directory::remove_if_vacated(self.id, self.home.close(nodes));
        unwind::wake_all(wakers);
    }
}
