//! Holds the slab to a plain map, as it goes from one page to many and back.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use super::*;

/// A slab beside what it should hold. No item is zero, which marks a free place.
#[derive(Default)]
struct Checked {
    slab: Slab<u64>,
    items: BTreeMap<u32, u64>,
    freed: BTreeSet<u32>,
    inserted: u64,
}

impl Checked {
    fn insert(&mut self, count: usize) {
        for _ in 0..count {
            self.inserted += 1;
            let lowest = self.freed.pop_first().unwrap_or(self.items.len() as u32);
            assert_eq!(self.slab.insert(self.inserted), Key(lowest));
            self.items.insert(lowest, self.inserted);
        }
        self.check();
    }

    fn remove_if(&mut self, mut is_unwanted: impl FnMut(Key) -> bool) {
        self.items.retain(|&index, item| {
            let goes = is_unwanted(Key(index));
            if goes {
                assert_eq!(self.slab.remove(Key(index)), *item);
                self.freed.insert(index);
            }
            !goes
        });
        self.check();
    }

    fn check(&mut self) {
        let slab = &mut self.slab;
        assert_eq!(slab.len(), self.items.len());
        assert!(slab.capacity() >= slab.len());
        assert!(slab.pages.is_empty() || (slab.lone.is_empty() && slab.pages.len() > 1));
        for (&index, item) in &self.items {
            let key = Key(index);
            assert_eq!((&slab[key], slab.get(key)), (item, Some(item)));
            assert!(slab.is_page_in_use(key.page()));
            #[cfg(feature = "rt")]
            assert!((index as usize) < slab.end());
        }
        for page in &slab.pages {
            let live = page.items.iter().filter(|&&item| item != 0).count();
            assert_eq!(page.live, live);
        }
        let held = slab.places().map(|item| *item).filter(|&item| item != 0);
        assert!(held.eq(self.items.values().copied()));
        assert_eq!(slab.get(Key::NONE), None);
    }
}

#[test]
fn goes_from_one_page_to_many_and_back() {
    let mut checked = Checked::default();
    for _ in 0..3 {
        checked.insert(PAGE_LEN - checked.slab.len());
        assert!(checked.slab.pages.is_empty());
        checked.insert(2 * PAGE_LEN + 1);
        assert_eq!(checked.slab.capacity(), 4 * PAGE_LEN);
        checked.remove_if(|key| key.page() > 0 || key.offset() % 2 == 0);
        assert!(checked.slab.pages.is_empty());
        assert_eq!(checked.slab.capacity(), PAGE_LEN);
    }
}

#[test]
fn survivor_keeps_only_its_own_page() {
    let mut checked = Checked::default();
    checked.insert(4 * PAGE_LEN);
    checked.remove_if(|key| (key.page(), key.offset()) != (3, 7));
    assert_eq!(checked.slab.capacity(), 2 * PAGE_LEN);
    assert!(!checked.slab.is_page_in_use(1) && !checked.slab.is_page_in_use(2));
    checked.insert(4 * PAGE_LEN);
}

#[test]
fn reserved_pages_stay_until_shrink_to_fit() {
    for held in [0, 5, PAGE_LEN, PAGE_LEN + 5] {
        let mut checked = Checked::default();
        checked.insert(held);
        checked.slab.reserve_total(3 * PAGE_LEN);
        assert_eq!(checked.slab.capacity(), 3 * PAGE_LEN);
        checked.insert(4 * PAGE_LEN);
        checked.remove_if(|_| true);
        assert_eq!(checked.slab.capacity(), 3 * PAGE_LEN);
        checked.slab.shrink_to_fit();
        assert_eq!(checked.slab.capacity(), 0);
        checked.insert(PAGE_LEN + 1);
    }
}

#[test]
fn agrees_with_a_map_under_random_changes() {
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut checked = Checked::default();
        for _ in 0..50 {
            let page = random.usize(..4);
            match random.u8(..7) {
                0 => checked.insert(random.usize(..10)),
                1 => checked.insert(random.usize(..2 * PAGE_LEN)),
                2 => checked.remove_if(|key| key.page() == page),
                3 => checked.remove_if(|key| key.page() >= page),
                4 => checked.remove_if(|_| random.bool()),
                5 => {
                    let places = random.usize(1..=(page + 1) * PAGE_LEN);
                    checked.slab.reserve_total(places);
                    assert!(checked.slab.capacity() >= places);
                }
                _ => checked.slab.shrink_to_fit(),
            }
        }
        checked.check();
    }
}

#[test]
fn drops_each_item_once() {
    let item = Rc::new(());
    let mut slab = Slab::default();
    for round in 1..=2 {
        let keys: Vec<_> = (0..2 * PAGE_LEN)
            .map(|_| slab.insert(Some(Rc::clone(&item))))
            .collect();
        keys[10..].iter().for_each(|&key| drop(slab.remove(key)));
        assert_eq!(Rc::strong_count(&item), 1 + 10 * round);
    }
    drop(slab);
    assert_eq!(Rc::strong_count(&item), 1);
}
