//! A store whose changes of order are logged, and applied in batches.
//!
//! Reading the clock or releasing a lock stalls the processor until earlier work is done, so only in
//! a batch can one change's cache misses overlap the next's.

use super::{Payload, Store};
use crate::clock::Instant;
use crate::slab::Key;

const BATCH: usize = 64;

#[derive(Clone, Copy)]
enum Change {
    Schedule(Key, Instant),
    Free(Key),
}

#[derive(Default)]
pub(crate) struct Batched<T: Payload> {
    store: Store<T>,
    log: Vec<Change>,
    has_logged_deadlines: bool,
}

impl<T: Payload> Batched<T> {
    /// The store with every change applied.
    #[inline]
    pub(crate) fn settled(&mut self) -> &mut Store<T> {
        if !self.log.is_empty() {
            self.apply_log();
        }
        &mut self.store
    }

    /// The store as it stands: its payloads are true, but not its order or its counts.
    #[inline]
    pub(crate) fn unsettled(&self) -> &Store<T> {
        &self.store
    }

    #[inline]
    pub(crate) fn payload(&mut self, key: Key) -> &mut T {
        self.store.payload(key)
    }

    #[inline]
    pub(crate) fn insert(&mut self, payload: T, deadline: Instant) -> Key {
        let key = self.store.insert(payload);
        self.record(Change::Schedule(key, deadline));
        key
    }

    /// [`Store::was_popped`] is false of the node from now on, settled or not.
    #[inline]
    pub(crate) fn reschedule(&mut self, key: Key, deadline: Instant) {
        if self.store.was_popped(key) {
            return self.settled().schedule(key, deadline);
        }
        if self.store.outgrows_cache() {
            self.store.prefetch_neighbours(key);
        }
        self.record(Change::Schedule(key, deadline));
    }

    #[inline]
    pub(crate) fn remove(&mut self, key: Key) -> T {
        if !self.store.outgrows_cache() {
            return self.settled().remove(key);
        }
        self.store.prefetch_neighbours(key);
        let payload = std::mem::take(self.store.payload(key));
        self.record(Change::Free(key));
        payload
    }

    #[inline]
    pub(crate) fn deadline(&mut self, key: Key) -> Instant {
        if self.has_logged_deadlines {
            self.apply_log();
        }
        self.store.deadline(key)
    }

    #[inline]
    fn record(&mut self, change: Change) {
        self.has_logged_deadlines |= matches!(change, Change::Schedule(..));
        self.log.push(change);
        if self.log.len() == BATCH {
            self.apply_log();
        }
    }

    #[inline(never)]
    fn apply_log(&mut self) {
        for &change in &self.log {
            match change {
                Change::Schedule(key, deadline) => self.store.schedule(key, deadline),
                Change::Free(key) => drop(self.store.remove(key)),
            }
        }
        self.log.clear();
        self.has_logged_deadlines = false;
    }
}
