//! The mio `Poll` that a runtime waits on.

use std::cell::{Cell, RefCell};
use std::io;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Wake, Waker};
use std::time::Duration;

use mio::{Events, Poll, Token};

use super::parking::Parking;
use super::sources::Sources;
use crate::ambient::Scope;
use crate::clock::Instant;
use crate::sys::PollAlarm;
use crate::unwind::wake_all;

const UNPARK: Token = Token(usize::MAX - 1);
const ALARM: Token = Token(usize::MAX - 2);
const EVENTS_PER_POLL: usize = 1024;

pub(crate) struct Reactor {
    poller: RefCell<Poller>,
    unparker: Arc<Unparker>,
    sources: Arc<Sources>,
    /// Empty between turns, and kept for its capacity.
    to_wake: Cell<Vec<Waker>>,
}

struct Poller {
    poll: Poll,
    events: Events,
    alarm: PollAlarm,
}

struct Unparker {
    parking: Parking,
    interrupt: mio::Waker,
}

impl Wake for Unparker {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        if self.parking.notify() {
            self.interrupt.wake().expect("cannot wake the event loop");
        }
    }
}

impl Reactor {
    pub(crate) fn new() -> io::Result<Rc<Self>> {
        let poll = Poll::new()?;
        let interrupt = mio::Waker::new(poll.registry(), UNPARK)?;
        let alarm = PollAlarm::new(poll.registry(), ALARM)?;
        Ok(Rc::new(Self {
            sources: Sources::new(poll.registry())?,
            to_wake: Cell::default(),
            poller: RefCell::new(Poller {
                poll,
                events: Events::with_capacity(EVENTS_PER_POLL),
                alarm,
            }),
            unparker: Arc::new(Unparker {
                parking: Parking::new(),
                interrupt,
            }),
        }))
    }

    /// Ends the current or the next [`wait_until`](Self::wait_until), from any thread.
    pub(crate) fn unparker(&self) -> Waker {
        Waker::from(Arc::clone(&self.unparker))
    }

    pub(crate) fn enter(&self) -> Scope<Arc<Sources>> {
        self.sources.enter()
    }

    /// Whether there is any I/O to look at.
    #[inline]
    pub(crate) fn has_sources(&self) -> bool {
        self.sources.is_occupied()
    }

    /// Wakes the tasks whose I/O is ready, without blocking.
    pub(crate) fn poll_ready(&self) {
        loop {
            let more_may_wait = self.poll(Some(Duration::ZERO)) == EVENTS_PER_POLL;
            // A paused clock jumps if this wakes nobody, so no event may be left behind then.
            if self.dispatch() || !more_may_wait {
                return;
            }
        }
    }

    /// Blocks until I/O, an unpark, a signal or `deadline` on the real clock. Returns `false` if an
    /// unpark had come already, so that it did not look at I/O.
    pub(crate) fn wait_until(&self, deadline: Instant) -> bool {
        let may_block = self.unparker.parking.try_park();
        if may_block {
            let deadline = (deadline != Instant::NEVER).then_some(deadline.as_nanos());
            let timeout = self.poller.borrow_mut().alarm.set(deadline);
            self.poll(timeout.expect("cannot set the event loop's timer"));
        }
        // First, or a waker that unparks this loop would make a system call to do so.
        self.unparker.parking.unparked();
        self.dispatch();
        may_block
    }

    /// Collects events for `dispatch`, and counts them.
    fn poll(&self, timeout: Option<Duration>) -> usize {
        let Poller {
            poll,
            events,
            alarm,
        } = &mut *self.poller.borrow_mut();
        match poll.poll(events, timeout) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => events.clear(),
            polled => polled.expect("cannot poll for events"),
        }
        if events.iter().any(|event| event.token() == ALARM) {
            alarm.rang();
        }
        events.iter().count()
    }

    /// Returns whether it woke anyone.
    fn dispatch(&self) -> bool {
        let mut to_wake = self.to_wake.take();
        {
            let events = &mut self.poller.borrow_mut().events;
            self.sources.record(events, &mut to_wake);
            events.clear();
        }
        let woke = !to_wake.is_empty();
        wake_all(to_wake.drain(..));
        self.to_wake.set(to_wake);
        woke
    }
}

impl Drop for Reactor {
    fn drop(&mut self) {
        self.sources.close();
    }
}
