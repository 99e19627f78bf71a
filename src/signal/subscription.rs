//! Keeps a signal caught for as long as anyone wants it.

use std::collections::btree_map::{BTreeMap, Entry};
use std::io;

use parking_lot::Mutex;

use super::SignalKind;
use crate::sys::signal::{Catchable, Trap};

/// Traps are set and dropped under this lock, so ours is never taken for the earlier handling.
static CAUGHT: Mutex<BTreeMap<Catchable, Caught>> = Mutex::new(BTreeMap::new());

struct Caught {
    subscriptions: usize,
    _trap: Trap,
}

/// One listener's claim on a signal. It belongs to no runtime.
#[derive(Debug)]
pub(crate) struct Subscription {
    signal: Catchable,
    deliveries_seen: usize,
}

impl Subscription {
    pub(crate) fn new(kind: SignalKind) -> io::Result<Self> {
        let signal = Catchable::new(kind.as_raw_value())?;
        // Read first, so that a signal which comes just as the trap is set counts as news.
        let deliveries_seen = signal.deliveries();
        match CAUGHT.lock().entry(signal) {
            Entry::Occupied(caught) => caught.into_mut().subscriptions += 1,
            Entry::Vacant(free) => {
                free.insert(Caught {
                    subscriptions: 1,
                    _trap: Trap::set(signal)?,
                });
            }
        }
        Ok(Self {
            signal,
            deliveries_seen,
        })
    }

    pub(super) fn has_news(&self) -> bool {
        self.signal.deliveries() != self.deliveries_seen
    }

    pub(super) fn catch_up(&mut self) {
        self.deliveries_seen = self.signal.deliveries();
    }
}

impl Drop for Subscription {
    fn drop(&mut self) {
        if let Entry::Occupied(mut caught) = CAUGHT.lock().entry(self.signal) {
            caught.get_mut().subscriptions -= 1;
            if caught.get().subscriptions == 0 {
                caught.remove();
            }
        }
    }
}
