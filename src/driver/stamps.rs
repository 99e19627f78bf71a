//! Forward stamps, as other threads see them.
//!
//! A timer that is stamped forward does not know its own deadline. If it leaves its thread, it finds
//! either its duration among the stamps still owed, or its deadline among those paid.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use crate::clock::{Instant, Span};
use crate::slab::{Key, PAGE_LEN};
use crate::sync::atomic::{AtomicU32, AtomicU64, AtomicUsize};

/// The most stamps that can be owed at once.
pub(super) const MAX_OWED: usize = 128;

/// The driver's thread appends without a lock. Clearing and searching both hold the home's lock, so
/// no entry changes under a search.
pub(super) struct Owed {
    entries: Box<[(AtomicU32, AtomicU64)]>,
    len: AtomicUsize,
}

impl Owed {
    pub(super) fn new() -> Self {
        let entries = (0..MAX_OWED)
            .map(|_| (AtomicU32::new(0), AtomicU64::new(0)))
            .collect();
        Self {
            entries,
            len: AtomicUsize::new(0),
        }
    }

    #[inline]
    pub(super) fn push(&self, node: Key, span: Span) {
        let len = self.len.load(Relaxed);
        let entry = &self.entries[len];
        entry.0.store(node.index(), Relaxed);
        entry.1.store(span.as_nanos(), Relaxed);
        self.len.store(len + 1, Release);
    }

    pub(super) fn clear(&self) {
        self.len.store(0, Relaxed);
    }

    pub(super) fn find(&self, node: Key) -> Option<Span> {
        let entries = &self.entries[..self.len.load(Acquire)];
        let (_, span) = entries
            .iter()
            .rfind(|(index, _)| index.load(Relaxed) == node.index())?;
        Some(Span::from_nanos(span.load(Relaxed)))
    }
}

/// The last stamp of each node, in pages that mirror the store's.
#[derive(Default)]
pub(super) struct Paid {
    pages: Vec<Vec<Instant>>,
}

impl Paid {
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
