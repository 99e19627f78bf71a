//! Keyed items in deadline order. It is handed the time, and knows nothing of wakers.
//!
//! Changes to the order are logged and applied in batches. Reading the clock stalls the processor
//! until earlier work is done, so only in a batch can one change's cache misses overlap the next's.
//!
//! Invariants, once the log is applied: every item is scheduled in the store, and nothing else is.

use std::collections::HashMap;
use std::{iter, mem};

use super::Expired;
use super::key::{Key, Serial, Serials};
use crate::clock::{Instant, Span};
use crate::slab;
use crate::store::Store;

/// The most items in a queue. It leaves the store room for a sentinel or two beside each.
pub(super) const MAX_ITEMS: usize = (1 << 30) - 1;

const BATCH: usize = 64;

/// Stands in for "never", which the store would leave unscheduled and so out of the order.
const PARKED: Instant = Instant::LAST;

struct Item<T> {
    serial: Serial,
    value: T,
}

#[derive(Clone, Copy)]
enum Change {
    Schedule(slab::Key, Instant),
    Free(slab::Key),
}

pub(super) struct Agenda<T> {
    store: Store<Option<Item<T>>>,
    log: Vec<Change>,
    has_logged_deadlines: bool,
    len: usize,
    serials: Serials,
    /// Where compacting put the items that it moved.
    moved: HashMap<Serial, slab::Key>,
    reserved: usize,
}

impl<T> Default for Agenda<T> {
    fn default() -> Self {
        Self {
            store: Store::default(),
            log: Vec::new(),
            has_logged_deadlines: false,
            len: 0,
            serials: Serials::default(),
            moved: HashMap::new(),
            reserved: 0,
        }
    }
}

impl<T> Agenda<T> {
    pub(super) fn len(&self) -> usize {
        self.len
    }

    /// The caller keeps the length within [`MAX_ITEMS`].
    #[inline]
    pub(super) fn insert(&mut self, value: T, deadline: Instant) -> Key {
        let serial = self.serials.draw();
        let slot = self.store.insert(Some(Item { serial, value }));
        self.len += 1;
        self.record(Change::Schedule(slot, deadline.min(PARKED)));
        Key { serial, slot }
    }

    #[inline]
    pub(super) fn prefetch(&self, key: Key) {
        self.store.prefetch(key.slot);
    }

    /// Where the item is, unless the key is stale.
    #[inline]
    pub(super) fn find(&self, key: Key) -> Option<slab::Key> {
        match self.store.get(key.slot) {
            Some(Some(item)) if item.serial == { key.serial } => Some(key.slot),
            _ => self.find_moved(key.serial),
        }
    }

    #[cold]
    fn find_moved(&self, serial: Serial) -> Option<slab::Key> {
        self.moved.get(&serial).copied()
    }

    #[inline]
    pub(super) fn reschedule(&mut self, slot: slab::Key, deadline: Instant) {
        self.prefetch_neighbours(slot);
        self.record(Change::Schedule(slot, deadline.min(PARKED)));
    }

    #[inline]
    pub(super) fn remove(&mut self, slot: slab::Key) -> Expired<T> {
        let deadline = self.deadline(slot);
        if !self.store.outgrows_cache() {
            self.apply_log();
            let item = self.store.remove(slot);
            return self.release(item, slot, deadline);
        }
        self.store.prefetch_neighbours(slot);
        let item = self.store.payload(slot).take();
        self.record(Change::Free(slot));
        self.release(item, slot, deadline)
    }

    /// Removes the item that [`first_due`](Self::first_due) has just named.
    #[inline]
    pub(super) fn remove_first(&mut self, slot: slab::Key) -> Expired<T> {
        let deadline = self.store.deadline(slot);
        self.store.prefetch_next_but_one(slot);
        let item = self.store.remove(slot);
        self.release(item, slot, deadline)
    }

    #[inline]
    fn release(&mut self, item: Option<Item<T>>, slot: slab::Key, deadline: Instant) -> Expired<T> {
        let Item { serial, value } = item.expect("the slot holds an item");
        self.len -= 1;
        if !self.moved.is_empty() {
            self.forget_move(serial);
        }
        Expired {
            value,
            deadline,
            key: Key { serial, slot },
        }
    }

    #[cold]
    fn forget_move(&mut self, serial: Serial) {
        self.moved.remove(&serial);
        if self.moved.is_empty() {
            self.moved.shrink_to_fit();
        }
    }

    #[inline]
    pub(super) fn deadline(&mut self, slot: slab::Key) -> Instant {
        if self.has_logged_deadlines {
            self.apply_log();
        }
        unpark(self.store.deadline(slot))
    }

    /// The item that is due first, and when.
    pub(super) fn first(&mut self) -> Option<(Instant, Key)> {
        self.apply_log();
        let (deadline, slot) = self.store.first_by(PARKED)?;
        let serial = self.store.payload(slot).as_ref()?.serial;
        Some((unpark(deadline), Key { serial, slot }))
    }

    /// The first item, if it is due at `now`.
    #[inline]
    pub(super) fn first_due(&mut self, now: Instant) -> Option<slab::Key> {
        self.apply_log();
        let limit = now.min(PARKED.minus(Span::from_nanos(1)));
        self.store.first_by(limit).map(|(_, slot)| slot)
    }

    #[inline]
    fn prefetch_neighbours(&self, slot: slab::Key) {
        if self.store.outgrows_cache() {
            self.store.prefetch_neighbours(slot);
        }
    }

    #[inline]
    fn record(&mut self, change: Change) {
        self.has_logged_deadlines |= matches!(change, Change::Schedule(..));
        self.log.push(change);
        if self.log.len() == BATCH {
            self.apply_batch();
        }
    }

    #[inline]
    fn apply_log(&mut self) {
        if !self.log.is_empty() {
            self.apply_batch();
        }
    }

    #[inline(never)]
    fn apply_batch(&mut self) {
        for &change in &self.log {
            match change {
                Change::Schedule(slot, deadline) => self.store.schedule(slot, deadline),
                Change::Free(slot) => drop(self.store.remove(slot)),
            }
        }
        self.log.clear();
        self.has_logged_deadlines = false;
    }

    /// Replaces every deadline. `shift` must not put a later one before an earlier one.
    #[cold]
    pub(super) fn shift_deadlines(&mut self, shift: impl Fn(Instant) -> Instant) {
        self.apply_log();
        let in_order: Vec<_> = iter::from_fn(|| self.store.pop_due(PARKED)).collect();
        self.store.sweep();
        for slot in in_order {
            let deadline = shift(unpark(self.store.deadline(slot)));
            self.store.schedule(slot, deadline.min(PARKED));
        }
    }

    pub(super) fn capacity(&self) -> usize {
        self.store.capacity().max(self.len)
    }

    pub(super) fn reserve_total(&mut self, items: usize) {
        self.apply_log();
        self.reserved = self.reserved.max(items);
        self.store.reserve_total(items);
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.apply_log();
        self.reserved = 0;
        self.store.shrink_to_fit();
        self.moved.shrink_to_fit();
    }

    /// Takes all the items out, and leaves the room that was reserved.
    pub(super) fn take(&mut self) -> Self {
        let taken = mem::take(self);
        self.reserve_total(taken.reserved);
        taken
    }

    /// Moves the items to the lowest slots of a new store.
    pub(super) fn compact(&mut self) {
        self.apply_log();
        let mut old = mem::take(&mut self.store);
        self.moved = HashMap::with_capacity(self.len);
        while let Some(from) = old.pop_due(PARKED) {
            let deadline = old.deadline(from);
            let item = old.remove(from).expect("only items are scheduled");
            let serial = item.serial;
            let to = self.store.insert(Some(item));
            self.store.schedule(to, deadline);
            self.moved.insert(serial, to);
        }
        self.shrink_to_fit();
    }
}

#[inline]
fn unpark(deadline: Instant) -> Instant {
    if deadline == PARKED {
        Instant::NEVER
    } else {
        deadline
    }
}
