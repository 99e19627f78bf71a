//! The thread that wakes wall-clock sleeps.
//!
//! The store's instants are nanoseconds since the Unix epoch here. The alarm is set only under the
//! lock, and always to the store's first deadline, so no setting can hide an earlier one.

use std::sync::LazyLock;
use std::task::Waker;
use std::thread;
use std::time::{Duration, SystemTime};

use parking_lot::Mutex;

use crate::clock::Instant;
use crate::slab::Key;
use crate::store::Store;
use crate::sys::{self, WallAlarm};
use crate::unwind;

const EPOCH: Instant = Instant::from_nanos(0);

/// Times past the year 2262 become "never".
pub(super) fn on_epoch_scale(time: SystemTime) -> Instant {
    match time.duration_since(SystemTime::UNIX_EPOCH) {
        Ok(after) => EPOCH + after,
        Err(before) => EPOCH - before.duration(),
    }
}

pub(super) struct Service {
    alarm: Box<dyn WallAlarm>,
    state: Mutex<State>,
}

#[derive(Default)]
struct State {
    sleepers: Store<Option<Waker>>,
    alarm_time: Option<Instant>,
    has_thread: bool,
}

impl Service {
    pub(super) fn system() -> &'static Self {
        static SYSTEM: LazyLock<Service> = LazyLock::new(|| Service::new(sys::wall_alarm()));
        &SYSTEM
    }

    pub(super) fn new(alarm: Box<dyn WallAlarm>) -> Self {
        Self {
            alarm,
            state: Mutex::default(),
        }
    }

    pub(super) fn now(&self) -> SystemTime {
        self.alarm.now()
    }

    /// Takes a place that waits for nothing yet.
    pub(super) fn enrol(&'static self) -> Enrolment {
        let mut state = self.state.lock();
        if !state.has_thread {
            let thread = thread::Builder::new().name("dueline-wall".into());
            if let Err(error) = thread.spawn(|| self.serve()) {
                drop(state);
                panic!("cannot start the thread for wall-clock sleeps: {error}");
            }
            state.has_thread = true;
        }
        Enrolment {
            service: self,
            key: state.sleepers.insert(None),
        }
    }

    fn serve(&self) {
        loop {
            self.alarm.wait();
            unwind::wake_all(self.take_due());
        }
    }

    fn take_due(&self) -> Vec<Waker> {
        let mut state = self.state.lock();
        let now = on_epoch_scale(self.now()).min(Instant::LAST);
        let mut due = Vec::new();
        while let Some(key) = state.sleepers.pop_due(now) {
            due.extend(state.sleepers.payload(key).take());
        }
        // The alarm may be spent though nothing was due, if the clock has been set back since.
        state.alarm_time = None;
        self.follow_first_deadline(&mut state);
        due
    }

    fn follow_first_deadline(&self, state: &mut State) {
        let first = state.sleepers.next_deadline();
        if state.alarm_time.replace(first) != Some(first) {
            // Rounded up, since Windows counts in ticks of 100 ns.
            let since_epoch = Duration::from_micros(first.since(EPOCH).as_nanos().div_ceil(1000));
            self.alarm
                .set((first != Instant::NEVER).then(|| SystemTime::UNIX_EPOCH + since_epoch));
        }
    }
}

/// One sleep's place in the service, given up when dropped.
pub(super) struct Enrolment {
    service: &'static Service,
    key: Key,
}

impl Enrolment {
    /// Has `waker` woken at `deadline`, which must be the same at every call.
    pub(super) fn wake_at(&self, deadline: SystemTime, waker: &Waker) {
        let waker = waker.clone();
        let mut state = self.service.state.lock();
        let replaced = state.sleepers.payload(self.key).replace(waker);
        // One that is still waiting keeps its place among equal deadlines.
        if replaced.is_none() {
            state.sleepers.schedule(self.key, on_epoch_scale(deadline));
            self.service.follow_first_deadline(&mut state);
        }
        drop(state);
        drop(replaced);
    }
}

impl Drop for Enrolment {
    fn drop(&mut self) {
        let mut state = self.service.state.lock();
        let waker = state.sleepers.remove(self.key);
        self.service.follow_first_deadline(&mut state);
        drop(state);
        drop(waker);
    }
}
