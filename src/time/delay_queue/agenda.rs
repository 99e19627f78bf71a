//! Keyed items in deadline order. It is handed the time, and knows nothing of wakers.
//!
//! Invariant: every item is scheduled in the store, and nothing else is.

use std::collections::HashMap;
use std::{iter, mem};

use super::Expired;
use super::key::{Key, Serial, Serials};
use crate::clock::{Instant, Span};
use crate::slab;
use crate::store::{Batched, Payload};

/// The most items in a queue. It leaves the store room for a sentinel or two beside each.
pub(super) const MAX_ITEMS: usize = (1 << 30) - 1;

/// Stands in for "never", which the store would leave unscheduled and so out of the order.
const PARKED: Instant = Instant::LAST;

struct Item<T> {
    serial: Serial,
    value: T,
}

impl<T> Payload for Option<Item<T>> {
    // Items come in any size, so more would waste memory.
    type Alignment = ();
}

pub(super) struct Agenda<T> {
    store: Batched<Option<Item<T>>>,
    len: usize,
    serials: Serials,
    /// Where compacting put the items that it moved.
    moved: HashMap<Serial, slab::Key>,
    reserved: usize,
}

impl<T> Default for Agenda<T> {
    fn default() -> Self {
        Self {
            store: Batched::default(),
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
        let slot = self
            .store
            .insert(Some(Item { serial, value }), deadline.min(PARKED));
        self.len += 1;
        Key { serial, slot }
    }

    #[inline]
    pub(super) fn prefetch(&self, key: Key) {
        self.store.unsettled().prefetch(key.slot);
    }

    /// Where the item is, unless the key is stale.
    #[inline]
    pub(super) fn find(&self, key: Key) -> Option<slab::Key> {
        match self.store.unsettled().get(key.slot) {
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
        self.store.reschedule(slot, deadline.min(PARKED));
    }

    #[inline]
    pub(super) fn remove(&mut self, slot: slab::Key) -> Expired<T> {
        let deadline = self.deadline(slot);
        let item = self.store.remove(slot);
        self.release(item, slot, deadline)
    }

    /// Removes the item that [`first_due`](Self::first_due) has just named.
    #[inline]
    pub(super) fn remove_first(&mut self, slot: slab::Key) -> Expired<T> {
        let store = self.store.settled();
        let deadline = store.deadline(slot);
        store.prefetch_next_but_one(slot);
        let item = store.remove(slot);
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
        unpark(self.store.deadline(slot))
    }

    /// The item that is due first, and when.
    pub(super) fn first(&mut self) -> Option<(Instant, Key)> {
        let (deadline, slot) = self.store.settled().first_by(PARKED)?;
        let serial = self.store.payload(slot).as_ref()?.serial;
        Some((unpark(deadline), Key { serial, slot }))
    }

    /// The first item, if it is due at `now`.
    #[inline]
    pub(super) fn first_due(&mut self, now: Instant) -> Option<slab::Key> {
        let limit = now.min(PARKED.minus(Span::from_nanos(1)));
        self.store.settled().first_by(limit).map(|(_, slot)| slot)
    }

    /// Replaces every deadline. `shift` must not put a later one before an earlier one.
    #[cold]
    pub(super) fn shift_deadlines(&mut self, shift: impl Fn(Instant) -> Instant) {
        let in_order: Vec<_> = iter::from_fn(|| self.store.settled().pop_due(PARKED)).collect();
        self.store.settled().sweep();
        for slot in in_order {
            let deadline = shift(unpark(self.store.deadline(slot)));
            self.store.reschedule(slot, deadline.min(PARKED));
        }
    }

    pub(super) fn capacity(&self) -> usize {
        self.store.unsettled().capacity().max(self.len)
    }

    pub(super) fn reserve_total(&mut self, items: usize) {
        self.reserved = self.reserved.max(items);
        self.store.settled().reserve_total(items);
    }

    pub(super) fn shrink_to_fit(&mut self) {
        self.reserved = 0;
        self.store.settled().shrink_to_fit();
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
        let mut old = mem::take(self.store.settled());
        self.moved = HashMap::with_capacity(self.len);
        while let Some(from) = old.pop_due(PARKED) {
            let deadline = old.deadline(from);
            let item = old.remove(from).expect("only items are scheduled");
            let serial = item.serial;
            let to = self.store.insert(Some(item), deadline);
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
