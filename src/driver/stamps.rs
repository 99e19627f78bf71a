//! The deadlines that forward stamps came to, for threads that cannot read the store.

use crate::clock::Instant;
use crate::slab::{Key, PAGE_LEN};

/// The last stamp of each node, in pages that mirror the store's.
#[derive(Default)]
pub(super) struct Stamps {
    pages: Vec<Vec<Instant>>,
}

impl Stamps {
    #[inline]
    pub(super) fn set(&mut self, node: Key, deadline: Instant) {
        match self
            .pages
            .get_mut(node.page())
            .and_then(|page| page.get_mut(node.offset()))
        {
            Some(stamp) => *stamp = deadline,
            None => self.grow_and_set(node, deadline),
        }
    }

    #[cold]
    fn grow_and_set(&mut self, node: Key, deadline: Instant) {
        self.pages
            .resize_with(self.pages.len().max(node.page() + 1), Vec::new);
        let len = if node.page() == 0 {
            (node.offset() + 1).next_power_of_two()
        } else {
            PAGE_LEN
        };
        self.pages[node.page()].resize(len, deadline);
    }

    pub(super) fn get(&self, node: Key) -> Instant {
        self.pages[node.page()][node.offset()]
    }

    pub(super) fn retain_pages(&mut self, in_use: impl Fn(usize) -> bool) {
        for (number, page) in self.pages.iter_mut().enumerate() {
            if !in_use(number) {
                *page = Vec::new();
            }
        }
    }
}
