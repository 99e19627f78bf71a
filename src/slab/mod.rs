//! A slab in pages: growing never copies more than one page, and an emptied page is freed.
//!
//! New items take the lowest free index, so after a spike the upper pages drain.

#[cfg(test)]
mod tests;
mod vacancies;

use std::mem;
use std::ops::{Index, IndexMut};

use vacancies::Vacancies;

pub(crate) const PAGE_LEN: usize = 4096;

/// The most items that a slab holds. The indexes above it are left for markers.
pub(crate) const MAX_LEN: usize = 4_000_000_000;

/// The place of an item. It is given out again once the item is removed.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Key(u32);

impl Key {
    /// Names no item.
    pub(crate) const NONE: Key = Key(u32::MAX);

    #[inline]
    pub(crate) const fn from_index(index: u32) -> Self {
        Self(index)
    }

    #[inline]
    pub(crate) const fn index(self) -> u32 {
        self.0
    }

    #[inline]
    pub(crate) const fn page(self) -> usize {
        self.0 as usize / PAGE_LEN
    }

    #[inline]
    pub(crate) const fn offset(self) -> usize {
        self.0 as usize % PAGE_LEN
    }
}

/// A free place holds `T::default()`.
pub(crate) struct Slab<T> {
    /// The first page while it is the only one, where an item is reached in one step. Otherwise empty.
    lone: Vec<T>,
    /// Empty while there is a lone page.
    pages: Vec<Page<T>>,
    vacancies: Vacancies,
    len: usize,
    /// Pages below this one stay allocated when empty.
    reserved_pages: usize,
    /// The last page freed, kept so that a count hovering at a page's edge does not allocate.
    spare: Vec<T>,
}

struct Page<T> {
    items: Vec<T>,
    live: usize,
}

impl<T> Default for Page<T> {
    fn default() -> Self {
        Self {
            items: Vec::new(),
            live: 0,
        }
    }
}

impl<T> Default for Slab<T> {
    fn default() -> Self {
        Self {
            lone: Vec::new(),
            pages: Vec::new(),
            vacancies: Vacancies::default(),
            len: 0,
            reserved_pages: 1,
            spare: Vec::new(),
        }
    }
}

impl<T: Default> Slab<T> {
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.len
    }

    /// The caller checks `len` against its own limit, which is at most [`MAX_LEN`].
    #[inline]
    pub(crate) fn insert(&mut self, item: T) -> Key {
        let key = Key(self.vacancies.take_lowest() as u32);
        let items = if self.pages.is_empty() && key.page() == 0 {
            &mut self.lone
        } else {
            if self
                .pages
                .get(key.page())
                .is_none_or(|page| page.items.capacity() == 0)
            {
                self.open_page(key.page());
            }
            let page = &mut self.pages[key.page()];
            page.live += 1;
            &mut page.items
        };
        match items.get_mut(key.offset()) {
            // The default owns nothing, and not reading it spares a cache miss.
            Some(place) => mem::forget(mem::replace(place, item)),
            None => items.push(item),
        }
        self.len += 1;
        key
    }

    #[cold]
    fn open_page(&mut self, number: usize) {
        if self.pages.is_empty() {
            let items = mem::take(&mut self.lone);
            self.pages.push(Page {
                items,
                live: self.len,
            });
        }
        if number == self.pages.len() {
            self.pages.push(Page::default());
        }
        self.pages[number].items = mem::take(&mut self.spare);
        self.pages[number].items.reserve_exact(PAGE_LEN);
    }

    #[inline]
    pub(crate) fn remove(&mut self, key: Key) -> T {
        let item = mem::take(&mut self[key]);
        self.vacancies.put(key.0 as usize);
        self.len -= 1;
        if let Some(page) = self.pages.get_mut(key.page()) {
            page.live -= 1;
            if page.live == 0 && key.page() >= self.reserved_pages {
                self.close_page(key.page());
            }
        }
        item
    }

    #[cold]
    fn close_page(&mut self, number: usize) {
        self.spare = mem::take(&mut self.pages[number].items);
        self.spare.clear();
        let last_open = self
            .pages
            .iter()
            .rposition(|page| page.items.capacity() > 0);
        self.pages.truncate(last_open.unwrap_or(0) + 1);
        if self.pages.len() == 1 {
            self.lone = self.pages.remove(0).items;
        }
    }

    /// No item has this index, or a higher one.
    #[cfg(feature = "rt")]
    pub(crate) fn end(&self) -> usize {
        self.pages.len().max(1) * PAGE_LEN
    }

    /// How many items fit in the pages that are allocated.
    pub(crate) fn capacity(&self) -> usize {
        let pages = self
            .pages
            .iter()
            .map(|page| &page.items)
            .chain([&self.lone]);
        pages.map(|items| items.capacity().min(PAGE_LEN)).sum()
    }

    /// Allocates the lowest `places`, and keeps them until [`shrink_to_fit`](Self::shrink_to_fit).
    pub(crate) fn reserve_total(&mut self, places: usize) {
        let pages = places.div_ceil(PAGE_LEN);
        self.reserved_pages = self.reserved_pages.max(pages);
        let first = self
            .pages
            .first_mut()
            .map_or(&mut self.lone, |page| &mut page.items);
        first.reserve(places.min(PAGE_LEN).saturating_sub(first.len()));
        for number in 1..pages {
            if self
                .pages
                .get(number)
                .is_none_or(|page| page.items.capacity() == 0)
            {
                self.open_page(number);
            }
        }
    }

    /// Frees what it can without moving an item.
    pub(crate) fn shrink_to_fit(&mut self) {
        self.reserved_pages = 1;
        for number in 1..self.pages.len() {
            if self.pages.get(number).is_some_and(|page| page.live == 0) {
                self.close_page(number);
            }
        }
        self.spare = Vec::new();
        if self.len == 0 {
            self.lone.clear();
        }
        self.lone.shrink_to_fit();
    }

    /// What is at `key`, which may be a free place.
    #[inline(always)]
    pub(crate) fn get(&self, key: Key) -> Option<&T> {
        let paged = || self.pages.get(key.page())?.items.get(key.offset());
        self.lone.get(key.0 as usize).or_else(paged)
    }

    /// Every place, free ones among them.
    pub(crate) fn places(&mut self) -> impl Iterator<Item = &mut T> {
        let paged = self.pages.iter_mut().flat_map(|page| &mut page.items);
        self.lone.iter_mut().chain(paged)
    }

    #[inline]
    pub(crate) fn prefetch(&self, key: Key) {
        if let Some(item) = self.get(key) {
            crate::sys::prefetch(std::ptr::from_ref(item).cast());
        }
    }

    pub(crate) fn is_page_in_use(&self, number: usize) -> bool {
        number == 0 || self.pages.get(number).is_some_and(|page| page.live > 0)
    }
}

impl<T> Index<Key> for Slab<T> {
    type Output = T;

    #[inline(always)]
    fn index(&self, key: Key) -> &T {
        match self.lone.get(key.0 as usize) {
            Some(item) => item,
            None => &self.pages[key.page()].items[key.offset()],
        }
    }
}

impl<T> IndexMut<Key> for Slab<T> {
    #[inline(always)]
    fn index_mut(&mut self, key: Key) -> &mut T {
        match self.lone.get_mut(key.0 as usize) {
            Some(item) => item,
            None => &mut self.pages[key.page()].items[key.offset()],
        }
    }
}
