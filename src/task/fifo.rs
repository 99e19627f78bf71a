//! A queue of task slots. It is two vectors that swap, which takes fewer steps than a ring.

use crate::slab::Key;

#[derive(Default)]
pub(super) struct Fifo {
    leaving: Vec<Key>,
    /// How many of `leaving` have left.
    left: usize,
    arriving: Vec<Key>,
}

impl Fifo {
    #[inline]
    pub(super) fn push(&mut self, slot: Key) {
        self.arriving.push(slot);
    }

    #[inline]
    pub(super) fn pop(&mut self) -> Option<Key> {
        if self.left >= self.leaving.len() {
            self.leaving.clear();
            self.left = 0;
            std::mem::swap(&mut self.leaving, &mut self.arriving);
        }
        let slot = *self.leaving.get(self.left)?;
        self.left += 1;
        Some(slot)
    }

    /// The slot that is `distance` from the front, unless it arrived lately.
    #[inline]
    pub(super) fn upcoming(&self, distance: usize) -> Option<Key> {
        self.leaving.get(self.left + distance).copied()
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.left == self.leaving.len() && self.arriving.is_empty()
    }

    pub(super) fn capacity(&self) -> usize {
        self.leaving.capacity() + self.arriving.capacity()
    }

    pub(super) fn shrink_to(&mut self, slots: usize) {
        self.leaving.drain(..std::mem::take(&mut self.left));
        self.leaving.shrink_to(slots);
        self.arriving.shrink_to(slots);
    }
}
