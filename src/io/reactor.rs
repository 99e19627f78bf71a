//! The mio `Poll` that a runtime waits on.

use std::cell::RefCell;
use std::io;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Wake, Waker};
use std::time::Duration;

use mio::{Events, Poll, Token};

use super::parking::Parking;
use crate::ambient::{Ambient, Scope};
use crate::clock::Instant;
use crate::sys::PollAlarm;

const UNPARK: Token = Token(usize::MAX - 1);
const ALARM: Token = Token(usize::MAX - 2);

thread_local! {
    static CURRENT: Ambient<Rc<Reactor>> = const { Ambient::new() };
}

pub(crate) struct Reactor {
    poller: RefCell<Poller>,
    unparker: Arc<Unparker>,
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
            poller: RefCell::new(Poller {
                poll,
                events: Events::with_capacity(1024),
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

    pub(crate) fn enter(self: &Rc<Self>) -> Scope<Rc<Self>> {
        Scope::enter(&CURRENT, Rc::clone(self))
    }

    /// Whether there is any I/O to look at.
    #[inline]
    pub(crate) fn has_sources(&self) -> bool {
        false
    }

    /// Wakes the tasks whose I/O is ready, without blocking.
    pub(crate) fn poll_ready(&self) {
        self.poll(Some(Duration::ZERO));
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
        self.unparker.parking.unparked();
        may_block
    }

    fn poll(&self, timeout: Option<Duration>) {
        let Poller {
            poll,
            events,
            alarm,
        } = &mut *self.poller.borrow_mut();
        match poll.poll(events, timeout) {
            Err(error) if error.kind() == io::ErrorKind::Interrupted => return,
            polled => polled.expect("cannot poll for events"),
        }
        if events.iter().any(|event| event.token() == ALARM) {
            alarm.rang();
        }
    }
}
