//! What the loop has heard about a source.
//!
//! Events are edges, so readiness is kept until an operation disproves it. It is only a hint: a
//! stale event costs one system call. Each event also counts a tick, so that an operation on another
//! thread cannot erase an event that came after it began.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::{AcqRel, Acquire, Release};
use std::task::Waker;

use mio::event::Event;
use parking_lot::Mutex;

use super::waiters::Waiters;
use crate::sys::source::Direction;
use crate::unwind::wake_all;

const READY: u32 = 1;
/// A close, an error or urgent data lies ahead, and will bring no event of its own.
const EVENTFUL: u32 = 1 << 1;
/// The runtime is gone.
const ORPHANED: u32 = 1 << 2;
const TICK: u32 = 1 << 3;

/// The state of a [`Half`] at one moment.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Snapshot(u32);

impl Snapshot {
    pub(super) fn is_ready(self) -> bool {
        self.0 & READY != 0
    }

    pub(super) fn is_eventful(self) -> bool {
        self.0 & EVENTFUL != 0
    }

    pub(super) fn is_orphaned(self) -> bool {
        self.0 & ORPHANED != 0
    }
}

/// The readiness of one direction.
pub(super) struct Half {
    state: AtomicU32,
    waiters: Mutex<Waiters>,
}

impl Default for Half {
    /// Ready, so that a new source is tried without waiting for a turn of the loop.
    fn default() -> Self {
        Self {
            state: READY.into(),
            waiters: Mutex::default(),
        }
    }
}

impl Half {
    #[inline]
    pub(super) fn snapshot(&self) -> Snapshot {
        Snapshot(self.state.load(Acquire))
    }

    /// Forgets readiness, unless an event has come since `seen`.
    #[inline]
    pub(super) fn clear(&self, seen: Snapshot) {
        let _ = self
            .state
            .compare_exchange(seen.0, seen.0 & !(READY | EVENTFUL), AcqRel, Acquire);
    }

    /// Has `waker` woken by the next event. Returns false if one has come since `seen`.
    pub(super) fn wait(&self, seen: Snapshot, waker: &Waker) -> bool {
        let waker = waker.clone();
        let mut to_wake = Vec::new();
        let mut waiters = self.waiters.lock();
        let unchanged = self.snapshot() == seen;
        let _spare = if unchanged {
            waiters.add(waker, &mut to_wake)
        } else {
            Some(waker)
        };
        drop(waiters);
        wake_all(to_wake);
        unchanged
    }

    #[cfg(feature = "net")]
    pub(super) fn set_ready(&self) {
        let mut to_wake = Vec::new();
        self.raise(READY, &mut to_wake);
        wake_all(to_wake);
    }

    #[cfg(feature = "net")]
    pub(super) fn take_waiters(&self, to_wake: &mut Vec<Waker>) {
        self.waiters.lock().take_all(to_wake);
    }

    fn raise(&self, flags: u32, to_wake: &mut Vec<Waker>) {
        let mut waiters = self.waiters.lock();
        // The lock keeps other raises out. A `clear` that this overwrites only leaves a stale hint.
        let raised = self.snapshot().0.wrapping_add(TICK) | flags;
        self.state.store(raised, Release);
        waiters.take_all(to_wake);
    }
}

#[derive(Default)]
pub(super) struct Readiness {
    read: Half,
    write: Half,
}

impl Readiness {
    #[inline]
    pub(super) fn half(&self, direction: Direction) -> &Half {
        match direction {
            Direction::Read => &self.read,
            Direction::Write => &self.write,
        }
    }

    pub(super) fn record(&self, event: &Event, to_wake: &mut Vec<Waker>) {
        let mut report = |half: &Half, ready: bool, eventful: bool| {
            // An error may come alone, and concerns both halves.
            if eventful || event.is_error() {
                half.raise(READY | EVENTFUL, to_wake);
            } else if ready {
                half.raise(READY, to_wake);
            }
        };
        report(
            &self.read,
            event.is_readable(),
            event.is_read_closed() || event.is_priority(),
        );
        report(&self.write, event.is_writable(), event.is_write_closed());
    }

    pub(super) fn orphan(&self, to_wake: &mut Vec<Waker>) {
        self.read.raise(ORPHANED, to_wake);
        self.write.raise(ORPHANED, to_wake);
    }
}
