//! The loop: a batch of polls, then timers, mail and I/O, then a wait if nothing is ready.

use std::cell::Cell;
use std::io;
use std::rc::Rc;
use std::task::{Context, Poll};

use super::handle::Handle;
use super::lead::Lead;
use super::precision::Precision;
use crate::budget;
use crate::clock::{self, Clock, Instant, Span};
use crate::driver::{Driver, Holdable, InertWakers};
use crate::io::Reactor;
use crate::task::{Next, Scheduler};

const LONGEST_BATCH: u64 = 64;

/// Batches are sized to take about this long, which bounds how late a busy loop fires a timer.
const BATCH_TIME: Span = Span::from_micros(50);

/// How often a busy loop looks at I/O.
const IO_PERIOD: Span = Span::from_micros(100);

/// On a running clock, mass expiry is spread over turns of this many timers.
const FIRED_PER_TURN: usize = 1024;

pub(super) struct EventLoop {
    pub(super) scheduler: Rc<Scheduler>,
    pub(super) handle: Handle,
    driver: Driver,
    reactor: Rc<Reactor>,
    /// `Some` under [`Precision::Exact`].
    lead: Option<Lead>,
    /// On the real clock.
    io_polled_at: Cell<Instant>,
}

impl EventLoop {
    pub(super) fn new(start_paused: bool, precision: Precision) -> io::Result<Self> {
        let reactor = Reactor::new()?;
        let scheduler = Scheduler::new(reactor.unparker())?;
        let (vtable, first, count) = scheduler.waker_range();
        let driver = Driver::for_runtime(
            reactor.unparker(),
            InertWakers {
                vtable: Some(vtable),
                first,
                count,
            },
        );
        if start_paused {
            let _entered = driver.enter();
            driver.core().pause();
        }
        Ok(Self {
            handle: Handle::new(scheduler.mailbox(), Holdable::of(driver.core())),
            scheduler,
            driver,
            reactor,
            lead: (precision == Precision::Exact).then(Lead::new),
            io_polled_at: Cell::new(Instant::EARLIEST),
        })
    }

    fn enter(&self) -> impl Sized + '_ {
        (
            self.scheduler.enter(),
            self.reactor.enter(),
            self.handle.enter(),
            self.driver.enter(),
        )
    }

    /// Makes this the thread's running loop, until the guard is dropped.
    #[track_caller]
    pub(super) fn start(&self) -> impl Sized + '_ {
        assert!(
            !Scheduler::is_any_running(),
            "cannot block inside a runtime: `.await` the future, or move this call into `spawn_blocking`"
        );
        (self.enter(), budget::Limited)
    }

    /// Runs until `main` is ready or `is_done`.
    pub(super) fn run(
        &self,
        main: &mut dyn FnMut(&mut Context<'_>) -> Poll<()>,
        is_done: fn(&Self) -> bool,
    ) {
        let waker = self.scheduler.main_waker();
        self.scheduler.collect_mail();
        waker.wake_by_ref();
        let mut batch = 1;
        let mut began = Clock::Real.read();
        loop {
            let mut polls = 0;
            while polls < batch {
                match self.scheduler.run_next() {
                    Next::Main if main(&mut Context::from_waker(&waker)).is_ready() => return,
                    Next::Main | Next::Polled => polls += 1,
                    Next::Idle => break,
                }
            }
            self.scheduler.merge_freed_tasks();
            let now = self.fire_timers();
            batch = next_batch(batch, polls, now.since(began));
            began = now;
            self.scheduler.collect_mail();
            if self.scheduler.has_ready() {
                self.poll_io_if_due(now);
            } else if is_done(self) {
                return;
            } else {
                self.idle();
                began = self.fire_timers();
                self.scheduler.collect_mail();
            }
        }
    }

    pub(super) fn is_drained(&self) -> bool {
        // A blocking task may spawn a task just before it ends, so the mail is read afterwards.
        !self.scheduler.has_tasks() && !self.handle.has_blocking_tasks() && {
            self.scheduler.collect_mail();
            !self.scheduler.has_tasks()
        }
    }

    /// Returns the real time.
    #[inline]
    fn fire_timers(&self) -> Instant {
        // A task may have left another driver entered.
        let _entered = self.driver.ensure_entered();
        let clock = clock::current();
        let (now, _) = self.driver.core().fire_due(if clock.is_paused() {
            usize::MAX
        } else {
            FIRED_PER_TURN
        });
        if clock.is_real() {
            now
        } else {
            Clock::Real.read()
        }
    }

    #[inline]
    fn poll_io_if_due(&self, now: Instant) {
        if self.reactor.has_sources() && now.since(self.io_polled_at.get()) >= IO_PERIOD {
            self.io_polled_at.set(now);
            self.reactor.poll_ready();
        }
    }

    /// Waits until there may be something to do.
    fn idle(&self) {
        let _entered = self.driver.ensure_entered();
        let timers = self.driver.core();
        self.scheduler.trim();
        let deadline = timers.next_deadline();
        if deadline <= clock::latest() || self.scheduler.has_ready() {
            return;
        }
        match (clock::current(), &self.lead) {
            (Clock::Paused(_), _) => self.jump_or_wait(deadline),
            (clock, None) => self.wait_until(clock.translate(timers.paced(deadline), Clock::Real)),
            (clock, Some(lead)) => self.wait_exactly(clock.translate(deadline, Clock::Real), lead),
        }
    }

    fn wait_until(&self, deadline: Instant) {
        if self.reactor.wait_until(deadline) {
            self.driver.core().note_wakeup();
            if self.reactor.has_sources() {
                self.io_polled_at.set(Clock::Real.read());
            }
        } else {
            self.poll_io_if_due(Clock::Real.read());
        }
    }

    fn wait_exactly(&self, deadline: Instant, lead: &Lead) {
        let early = if deadline == Instant::NEVER {
            deadline
        } else {
            deadline.minus(lead.get())
        };
        let now = Clock::Real.read();
        if now < early {
            self.wait_until(early);
            let woke = Clock::Real.read();
            if woke >= early {
                lead.learn(woke.since(early));
            }
        } else if deadline.since(now) > Span::from_micros(2) {
            // The spin goes round the whole loop, which keeps its code warm and its mail read.
            self.poll_io_if_due(now);
        } else {
            while Clock::Real.read() < deadline {}
        }
    }

    fn jump_or_wait(&self, deadline: Instant) {
        if deadline == Instant::NEVER || self.driver.core().is_held() {
            return self.wait_until(Instant::NEVER);
        }
        // A blocking task wakes its joiner before it lets go of the clock, so the mail is read last.
        if self.reactor.has_sources() {
            self.reactor.poll_ready();
        }
        self.scheduler.collect_mail();
        if self.driver.core().next_deadline() == deadline && !self.scheduler.has_ready() {
            self.driver.advance_to(deadline);
        }
    }
}

impl Drop for EventLoop {
    fn drop(&mut self) {
        let _entered = self.enter();
        self.scheduler.shut_down();
        self.handle.close();
    }
}

/// Shrinks at once when polls turn slow, and doubles while full batches are quick.
#[inline]
fn next_batch(batch: u64, polls: u64, took: Span) -> u64 {
    if took > BATCH_TIME {
        (polls * BATCH_TIME.as_nanos() / took.as_nanos()).max(1)
    } else if polls == batch && 2 * took.as_nanos() <= BATCH_TIME.as_nanos() {
        (2 * batch).min(LONGEST_BATCH)
    } else {
        batch
    }
}
