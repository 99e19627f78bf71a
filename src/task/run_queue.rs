//! The tasks that are ready, by priority.

use std::collections::{BTreeMap, VecDeque};
use std::mem;

use super::fifo::Fifo;
use super::priority::Priority;
use crate::slab::Key;

/// What a wake does to a slot.
#[derive(Clone, Copy, PartialEq, Eq)]
enum OnWake {
    /// It is queued already, or has no task.
    Nothing,
    QueueNormal,
    QueueRanked,
}

/// A slot is queued at most once, and is not reused while it is.
#[derive(Default)]
pub(super) struct RunQueue {
    /// By slot.
    on_wake: Vec<OnWake>,
    normal: Fifo,
    /// The other priorities. None of these queues is empty.
    ranked: BTreeMap<Priority, VecDeque<Key>>,
    /// By slot, for the ranked ones.
    priorities: Vec<Priority>,
    /// The last of `ranked` to empty, kept for its capacity.
    spare: VecDeque<Key>,
}

impl RunQueue {
    /// Makes a new task's slot wakeable.
    #[inline]
    pub(super) fn admit(&mut self, slot: Key, priority: Priority) {
        let on_wake = if priority == Priority::NORMAL {
            OnWake::QueueNormal
        } else {
            put(&mut self.priorities, slot, priority, Priority::NORMAL);
            OnWake::QueueRanked
        };
        put(&mut self.on_wake, slot, on_wake, OnWake::Nothing);
    }

    #[inline]
    pub(super) fn wake(&mut self, slot: Key) {
        match self.take_on_wake(slot) {
            OnWake::QueueNormal => self.normal.push(slot),
            OnWake::QueueRanked => self.push_ranked(slot),
            OnWake::Nothing => {}
        }
    }

    #[inline]
    fn take_on_wake(&mut self, slot: Key) -> OnWake {
        let on_wake = self.on_wake.get_mut(slot.index() as usize);
        on_wake.map_or(OnWake::Nothing, |on_wake| {
            mem::replace(on_wake, OnWake::Nothing)
        })
    }

    #[cold]
    fn push_ranked(&mut self, slot: Key) {
        self.ranked
            .entry(self.priorities[slot.index() as usize])
            .or_insert_with(|| mem::take(&mut self.spare))
            .push_back(slot);
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<Key> {
        if !self.ranked.is_empty() {
            if let Some(slot) = self.pop_ranked() {
                return Some(slot);
            }
        }
        let slot = self.normal.pop()?;
        self.on_wake[slot.index() as usize] = OnWake::QueueNormal;
        Some(slot)
    }

    /// `None` if a normal task comes first.
    #[cold]
    fn pop_ranked(&mut self) -> Option<Key> {
        let mut first = self.ranked.first_entry()?;
        if *first.key() > Priority::NORMAL && !self.normal.is_empty() {
            return None;
        }
        let slot = first.get_mut().pop_front()?;
        if first.get().is_empty() {
            self.spare = first.remove();
        }
        self.on_wake[slot.index() as usize] = OnWake::QueueRanked;
        Some(slot)
    }

    /// Makes the slot deaf to wakes. Returns `false` if it is queued, and so cannot be freed yet.
    #[inline]
    pub(super) fn retire(&mut self, slot: Key) -> bool {
        self.take_on_wake(slot) != OnWake::Nothing
    }

    /// The slot that is likely to run `distance` polls from now.
    #[inline]
    pub(super) fn upcoming(&self, distance: usize) -> Option<Key> {
        self.normal.upcoming(distance)
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.normal.is_empty() && self.ranked.is_empty()
    }

    /// Gives back the room that a spike took. `places` is one past the highest slot that may be in use.
    pub(super) fn shrink_for(&mut self, tasks: usize, places: usize) {
        let is_wasteful = |capacity, needed| capacity > 4 * needed + 4096;
        if is_wasteful(self.normal.capacity() / 2 + self.spare.capacity(), tasks) {
            self.normal.shrink_to(tasks);
            self.spare.shrink_to(tasks);
        }
        if is_wasteful(self.on_wake.len(), places) {
            self.on_wake.truncate(places);
            self.on_wake.shrink_to_fit();
            self.priorities.truncate(places);
            self.priorities.shrink_to_fit();
        }
    }
}

#[inline]
fn put<T: Copy>(by_slot: &mut Vec<T>, slot: Key, value: T, filler: T) {
    let index = slot.index() as usize;
    if index >= by_slot.len() {
        by_slot.resize(index + 64, filler);
    }
    by_slot[index] = value;
}
