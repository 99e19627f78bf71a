//! The changes that a driver has yet to apply to its store.
//!
//! Only the driver's thread appends, and it takes no lock to do so. Other threads come here for one
//! thing: a timer that is stamped forward does not know its own deadline, and may have left its thread.
//!
//! Invariant: an `After` entry is read for its span, or changed, only under the lock of `stamps`.

use std::sync::atomic::Ordering::{Acquire, Relaxed, Release};

use super::inert::Token;
use super::stamps::Stamps;
use crate::clock::{Clock, Instant, Span};
use crate::slab::Key;
use crate::sync::Mutex;
use crate::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize};

const CAPACITY: usize = 128;

/// The last entries are for releases alone. In `timer = sleep(d)` the release comes between the new
/// timer's reading of the clock and its arming, and stamps paid there would put it out of order.
const KEPT_FOR_RELEASES: usize = 8;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Change {
    At(Instant),
    /// Counted from the next reading of the clock: a forward stamp that is owed.
    After(Span),
    /// A forward stamp that has had its reading.
    Stamped(Instant),
    /// With the inert waker that is still in the node, if there is one.
    Release(Option<Token>),
}

/// A node and its change, in words that another thread may read.
#[derive(Default)]
struct Entry {
    kind_and_node: AtomicU64,
    value: AtomicU64,
}

impl Entry {
    #[inline]
    fn set(&self, node: Key, change: Change) {
        let (kind, value) = match change {
            Change::At(deadline) => (0, deadline.as_nanos() as u64),
            Change::After(span) => (1, span.as_nanos()),
            Change::Stamped(deadline) => (2, deadline.as_nanos() as u64),
            Change::Release(token) => (3, Token::to_bits(token).into()),
        };
        self.kind_and_node
            .store(kind << 32 | u64::from(node.index()), Relaxed);
        self.value.store(value, Relaxed);
    }

    #[inline]
    fn get(&self) -> (Key, Change) {
        let (kind_and_node, value) = (self.kind_and_node.load(Relaxed), self.value.load(Relaxed));
        let change = match kind_and_node >> 32 {
            0 => Change::At(Instant::from_nanos(value as i64)),
            1 => Change::After(Span::from_nanos(value)),
            2 => Change::Stamped(Instant::from_nanos(value as i64)),
            _ => Change::Release(Token::from_bits(value as u32)),
        };
        (Key::from_index(kind_and_node as u32), change)
    }
}

pub(super) struct Journal {
    entries: [Entry; CAPACITY],
    len: AtomicUsize,
    owes_stamps: AtomicBool,
    stamps: Mutex<Stamps>,
}

impl Journal {
    pub(super) fn new() -> Self {
        Self {
            entries: std::array::from_fn(|_| Entry::default()),
            len: AtomicUsize::new(0),
            owes_stamps: AtomicBool::new(false),
            stamps: Mutex::new(Stamps::default()),
        }
    }

    /// Whether the journal must be applied once `change` is pushed.
    #[inline]
    pub(super) fn is_filled_by(&self, change: Change) -> bool {
        let is_release = matches!(change, Change::Release(_));
        self.len.load(Relaxed) >= CAPACITY - 1 - if is_release { 0 } else { KEPT_FOR_RELEASES }
    }

    #[inline]
    pub(super) fn push(&self, node: Key, change: Change) {
        let len = self.len.load(Relaxed);
        self.write(&self.entries[len % CAPACITY], node, change);
        self.len.store(len + 1, Release);
    }

    /// If the last change releases a node that holds this waker, puts `change` in its place. That is
    /// the case when a task goes from one timeout to the next.
    #[inline(always)]
    pub(super) fn reclaim(&self, token: Token, change: Change) -> Option<Key> {
        let last = self.entries.get(self.len.load(Relaxed).wrapping_sub(1))?;
        let (node, released) = last.get();
        (released == Change::Release(Some(token))).then(|| {
            self.write(last, node, change);
            node
        })
    }

    #[inline]
    fn write(&self, entry: &Entry, node: Key, change: Change) {
        if matches!(change, Change::After(_)) {
            self.owes_stamps.store(true, Relaxed);
        }
        entry.set(node, change);
    }

    #[inline]
    fn entries(&self) -> &[Entry] {
        &self.entries[..self.len.load(Acquire)]
    }

    #[inline]
    pub(super) fn changes(&self) -> impl Iterator<Item = (Key, Change)> {
        self.entries().iter().map(Entry::get)
    }

    #[inline]
    pub(super) fn is_empty(&self) -> bool {
        self.len.load(Relaxed) == 0
    }

    #[inline]
    pub(super) fn owes_stamps(&self) -> bool {
        self.owes_stamps.load(Relaxed)
    }

    /// Turns every `After` into `Stamped`. Returns whether they belong after the `At`s: there is one,
    /// and no other thread has had an earlier reading, which an `At` could tie with.
    pub(super) fn pay_stamps(&self, now: Instant) -> bool {
        let mut stamps = self.stamps.lock();
        let (mut has_deadline, mut was_read) = (false, false);
        for entry in self.entries() {
            match entry.get() {
                (node, Change::After(span)) => _ = pay(entry, node, now.plus(span), &mut stamps),
                // Again, over any earlier stamp of the same node.
                (node, Change::Stamped(deadline)) => {
                    stamps.set(node, deadline);
                    was_read = true;
                }
                (_, Change::At(_)) => has_deadline = true,
                (_, Change::Release(_)) => {}
            }
        }
        self.owes_stamps.store(false, Relaxed);
        has_deadline && !was_read
    }

    /// No stamp may be owed.
    pub(super) fn clear(&self) {
        self.len.store(0, Relaxed);
    }

    /// The deadline of a node that was stamped forward, from any thread. If the stamp is still owed,
    /// this takes its reading.
    pub(super) fn stamp(&self, node: Key, clock: Clock) -> Instant {
        let mut stamps = self.stamps.lock();
        let entries = self.entries().iter().map(|entry| (entry, entry.get()));
        match entries.rev().find(|(_, (changed, _))| *changed == node) {
            Some((entry, (_, Change::After(span)))) => {
                pay(entry, node, clock.read().plus(span), &mut stamps)
            }
            _ => stamps.get(node),
        }
    }

    /// Frees the stamps of pages that hold no node.
    pub(super) fn retain_stamps(&self, is_page_in_use: impl Fn(usize) -> bool) {
        self.stamps.lock().retain_pages(is_page_in_use);
    }
}

#[inline]
fn pay(entry: &Entry, node: Key, deadline: Instant, stamps: &mut Stamps) -> Instant {
    entry.set(node, Change::Stamped(deadline));
    stamps.set(node, deadline);
    deadline
}
