//! The part of a driver that other threads can reach.
//!
//! Only a timer frees its node, so a node's key needs no generation, and a home outlives its driver
//! until every node has been given back.

use std::collections::HashMap;
use std::mem;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};
use std::task::Waker;

use super::journal::Journal;
use crate::clock::{Clock, Instant};
use crate::slab::Key;
use crate::sync::Mutex;
use crate::sync::atomic::{AtomicBool, AtomicUsize};
use crate::unwind;

pub(super) struct Home {
    state: Mutex<State>,
    has_mail: AtomicBool,
    pub(super) journal: Journal,
    holds: AtomicUsize,
}

struct State {
    clock: Clock,
    mail: Mail,
    status: Status,
}

enum Status {
    /// In an `Arc` because cloning a waker is foreign code, which must not run under the lock.
    Open {
        unpark: Arc<Waker>,
    },
    Closed {
        nodes_out: usize,
    },
}

/// What timers that are away from their driver have asked of it.
#[derive(Default)]
pub(super) struct Mail {
    /// Only a node's last reset is kept, so the mail cannot outgrow the timers.
    resets: HashMap<Key, (u64, Instant)>,
    resets_posted: u64,
    pub(super) released: Vec<Key>,
}

impl Mail {
    /// In the order they were posted.
    pub(super) fn resets(&self) -> impl Iterator<Item = (Key, Instant)> {
        let mut resets: Vec<_> = self.resets.iter().collect();
        resets.sort_unstable_by_key(|(_, (serial, _))| serial);
        resets
            .into_iter()
            .map(|(&node, &(_, deadline))| (node, deadline))
    }
}

/// Whether anything still refers to a home.
#[derive(Debug, PartialEq, Eq)]
#[must_use]
pub(super) enum Occupancy {
    InUse,
    /// With the clock that the driver had at its end.
    Vacated(Clock),
}

impl Home {
    pub(super) fn new(unpark: Waker) -> Self {
        let status = Status::Open {
            unpark: Arc::new(unpark),
        };
        let state = State {
            clock: Clock::Real,
            mail: Mail::default(),
            status,
        };
        Self {
            state: Mutex::new(state),
            has_mail: AtomicBool::new(false),
            journal: Journal::new(),
            holds: AtomicUsize::new(0),
        }
    }

    pub(super) fn clock(&self) -> Clock {
        self.state.lock().clock
    }

    pub(super) fn set_clock(&self, clock: Clock) {
        self.state.lock().clock = clock;
    }

    pub(super) fn unpark(&self) {
        let unpark = match &self.state.lock().status {
            Status::Open { unpark } => Arc::clone(unpark),
            Status::Closed { .. } => return,
        };
        // The caller may be half way through arming a timer.
        unwind::contain(move || unpark.wake_by_ref());
    }

    /// Returns `false` if the driver is gone, having woken the timer's task.
    pub(super) fn post_reset(&self, node: Key, deadline: Instant) -> bool {
        let mut state = self.state.lock();
        if matches!(state.status, Status::Closed { .. }) {
            return false;
        }
        let mail = &mut state.mail;
        mail.resets_posted += 1;
        mail.resets.insert(node, (mail.resets_posted, deadline));
        self.has_mail.store(true, Relaxed);
        drop(state);
        self.unpark();
        true
    }

    pub(super) fn post_release(&self, node: Key) -> Occupancy {
        let mut state = self.state.lock();
        if let Status::Closed { nodes_out } = &mut state.status {
            *nodes_out -= 1;
            return occupancy(*nodes_out, state.clock);
        }
        state.mail.released.push(node);
        self.has_mail.store(true, Relaxed);
        Occupancy::InUse
    }

    #[inline]
    pub(super) fn has_mail(&self) -> bool {
        self.has_mail.load(Relaxed)
    }

    pub(super) fn take_mail(&self) -> Mail {
        let mut state = self.state.lock();
        self.has_mail.store(false, Relaxed);
        mem::take(&mut state.mail)
    }

    /// Ends the driver, which had `nodes` nodes. It must then wake them all.
    pub(super) fn close(&self, nodes: usize) -> Occupancy {
        let mut state = self.state.lock();
        let nodes_out = nodes - mem::take(&mut state.mail).released.len();
        let open = mem::replace(&mut state.status, Status::Closed { nodes_out });
        let clock = state.clock;
        drop(state);
        drop(open);
        occupancy(nodes_out, clock)
    }

    /// The deadline of a node that was stamped forward.
    pub(super) fn stamp(&self, node: Key) -> Instant {
        self.journal.stamp(node, self.clock())
    }

    pub(super) fn add_hold(&self) {
        self.holds.fetch_add(1, Relaxed);
    }

    pub(super) fn remove_hold(&self) {
        if self.holds.fetch_sub(1, Release) == 1 && self.clock().is_paused() {
            self.unpark();
        }
    }

    #[cfg_attr(not(feature = "rt"), expect(dead_code))]
    pub(super) fn is_held(&self) -> bool {
        self.holds.load(Acquire) > 0
    }
}

fn occupancy(nodes_out: usize, clock: Clock) -> Occupancy {
    if nodes_out == 0 {
        Occupancy::Vacated(clock)
    } else {
        Occupancy::InUse
    }
}
