//! A set of task slots.

use crate::slab::Key;

#[derive(Default)]
pub(super) struct BitSet(Vec<u64>);

impl BitSet {
    /// Returns whether `slot` was absent.
    #[inline]
    pub(super) fn insert(&mut self, slot: Key) -> bool {
        let (word, bit) = place(slot);
        if word >= self.0.len() {
            self.grow(word);
        }
        let was_absent = self.0[word] & bit == 0;
        self.0[word] |= bit;
        was_absent
    }

    #[cold]
    fn grow(&mut self, word: usize) {
        self.0.resize(word + 1, 0);
    }

    /// Returns whether `slot` was present.
    #[inline]
    pub(super) fn remove(&mut self, slot: Key) -> bool {
        let (word, bit) = place(slot);
        self.0.get_mut(word).is_some_and(|word| {
            let was_present = *word & bit != 0;
            *word &= !bit;
            was_present
        })
    }
}

#[inline]
fn place(slot: Key) -> (usize, u64) {
    (
        (slot.index() / u64::BITS) as usize,
        1 << (slot.index() % u64::BITS),
    )
}
