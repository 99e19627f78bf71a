//! The set of free indexes, which gives out its lowest first.

const BITS: usize = u64::BITS as usize;

/// A bitmap with two summary levels above it: a bit is set there if the word below is not zero.
#[derive(Default)]
pub(super) struct Vacancies {
    words: Vec<u64>,
    groups: Vec<u64>,
    regions: Vec<u64>,
    /// Every word before this one is zero.
    cursor: usize,
}

impl Vacancies {
    #[inline]
    pub(super) fn take_lowest(&mut self) -> usize {
        if self.words.get(self.cursor).is_none_or(|&word| word == 0) {
            self.seek();
        }
        let word = &mut self.words[self.cursor];
        let index = self.cursor * BITS + word.trailing_zeros() as usize;
        *word &= *word - 1;
        if *word == 0 && clear(&mut self.groups, self.cursor) {
            clear(&mut self.regions, self.cursor / BITS);
        }
        index
    }

    #[inline]
    pub(super) fn put(&mut self, index: usize) {
        let word = index / BITS;
        if set(&mut self.words, index) && set(&mut self.groups, word) {
            set(&mut self.regions, word / BITS);
        }
        self.cursor = self.cursor.min(word);
    }

    /// Moves the cursor to the first word with a vacancy, adding a word if there is none.
    #[inline(never)]
    fn seek(&mut self) {
        if let Some(region) = self.regions.iter().position(|&bits| bits != 0) {
            let group = region * BITS + self.regions[region].trailing_zeros() as usize;
            self.cursor = group * BITS + self.groups[group].trailing_zeros() as usize;
        } else {
            self.cursor = self.words.len();
            self.words.push(0);
            self.groups.resize(self.words.len().div_ceil(BITS), 0);
            self.regions.resize(self.groups.len().div_ceil(BITS), 0);
            self.put(self.cursor * BITS);
            self.words[self.cursor] = u64::MAX;
        }
    }
}

/// Returns whether the bit's word was empty.
#[inline]
fn set(words: &mut [u64], bit: usize) -> bool {
    let word = &mut words[bit / BITS];
    std::mem::replace(word, *word | 1 << (bit % BITS)) == 0
}

/// Returns whether that emptied the bit's word.
#[inline]
fn clear(words: &mut [u64], bit: usize) -> bool {
    words[bit / BITS] &= !(1 << (bit % BITS));
    words[bit / BITS] == 0
}
