//! The tasks that are ready, by priority.

use std::collections::{BTreeMap, VecDeque};

use super::bit_set::BitSet;
use super::priority::Priority;
use crate::slab::Key;

/// A slot is queued at most once, and is not reused while it is.
#[derive(Default)]
pub(super) struct RunQueue {
    /// The slots that have a task and are not queued: the only ones that a wake affects.
    wakeable: BitSet,
    normal: VecDeque<Key>,
    /// The other priorities. None of these queues is empty.
    ranked: BTreeMap<Priority, VecDeque<Key>>,
    /// By slot, as far as the last one that was ever not normal.
    priorities: Vec<Priority>,
    /// The last of `ranked` to empty, kept for its capacity.
    spare: VecDeque<Key>,
}

impl RunQueue {
    /// Queues a new task.
    #[inline]
    pub(super) fn admit(&mut self, slot: Key, priority: Priority) {
        let index = slot.index() as usize;
        if priority != Priority::NORMAL && index >= self.priorities.len() {
            self.priorities.resize(index + 1, Priority::NORMAL);
        }
        if let Some(known) = self.priorities.get_mut(index) {
            *known = priority;
        }
        self.push(slot);
    }

    #[inline]
    pub(super) fn wake(&mut self, slot: Key) {
        if self.wakeable.remove(slot) {
            self.push(slot);
        }
    }

    #[inline]
    fn push(&mut self, slot: Key) {
        match self.priorities.get(slot.index() as usize) {
            None | Some(&Priority::NORMAL) => self.normal.push_back(slot),
            Some(&priority) => self.push_ranked(slot, priority),
        }
    }

    #[inline(never)]
    fn push_ranked(&mut self, slot: Key, priority: Priority) {
        self.ranked
            .entry(priority)
            .or_insert_with(|| std::mem::take(&mut self.spare))
            .push_back(slot);
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<Key> {
        let slot = if self.ranked.is_empty() {
            self.normal.pop_front()
        } else {
            self.pop_ranked()
        }?;
        self.wakeable.insert(slot);
        Some(slot)
    }

    #[inline(never)]
    fn pop_ranked(&mut self) -> Option<Key> {
        let mut first = self.ranked.first_entry()?;
        if *first.key() > Priority::NORMAL && !self.normal.is_empty() {
            return self.normal.pop_front();
        }
        let slot = first.get_mut().pop_front();
        if first.get().is_empty() {
            self.spare = first.remove();
        }
        slot
    }

    /// Makes the slot deaf to wakes. Returns `false` if it is queued, and so cannot be freed yet.
    #[inline]
    pub(super) fn retire(&mut self, slot: Key) -> bool {
        self.wakeable.remove(slot)
    }

    /// The slot that is likely to run `distance` polls from now.
    #[inline]
    pub(super) fn upcoming(&self, distance: usize) -> Option<Key> {
        self.normal.get(distance).copied()
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.normal.is_empty() && self.ranked.is_empty()
    }

    /// Gives back the room that a spike took.
    pub(super) fn shrink_for(&mut self, tasks: usize) {
        for queue in [&mut self.normal, &mut self.spare] {
            if queue.capacity() > 4 * tasks + 4096 {
                queue.shrink_to(tasks);
            }
        }
    }
}
