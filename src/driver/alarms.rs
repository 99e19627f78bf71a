//! A driver's store of wakers, behind its journal.
//!
//! With many timers, a change costs three cache misses: the node and its two neighbours. Changes are
//! therefore journalled, and applied in batches whose misses overlap. A waker goes straight into its node.
//! Nothing here runs foreign code: foreign wakers are handed back to the caller.

use std::iter;
use std::sync::Arc;
use std::task::Waker;

use super::home::Home;
use super::inert::InertWakers;
use super::journal::Change;
use super::metrics::Metrics;
use super::pacer::Pacer;
use crate::clock::{self, Instant};
use crate::slab::{Key, PAGE_LEN};
use crate::store::Store;

/// Due timers are woken this many at a time, in a loop short enough for its cache misses to overlap.
const GROUP_LEN: usize = 128;

/// The journal is empty whenever the driver is not its thread's current one.
pub(super) struct Alarms {
    store: Store<Option<Waker>>,
    home: Arc<Home>,
    pub(super) pacer: Pacer,
    /// The most nodes there have been at a stamping since unused stamps were last freed.
    stamped_peak: usize,
    /// Popped and not yet woken. Empty between calls.
    group: Vec<Key>,
    fired: u64,
}

impl Alarms {
    pub(super) fn new(home: Arc<Home>) -> Self {
        Self {
            store: Store::default(),
            home,
            pacer: Pacer::new(),
            stamped_peak: 0,
            group: Vec::new(),
            fired: 0,
        }
    }

    #[inline]
    pub(super) fn insert(&mut self, waker: Option<Waker>) -> Key {
        self.store.insert(waker)
    }

    #[inline]
    pub(super) fn waker(&mut self, node: Key) -> &mut Option<Waker> {
        self.store.payload(node)
    }

    pub(super) fn flush(&mut self) {
        self.flush_at(if self.home.journal.owes_stamps() {
            clock::now()
        } else {
            clock::latest()
        });
    }

    /// If stamps are owed, `now` must have been read since the last change was journalled.
    #[inline]
    fn flush_at(&mut self, now: Instant) {
        if !self.home.journal.is_empty() {
            self.apply_journal(now);
        }
    }

    #[inline(never)]
    fn apply_journal(&mut self, now: Instant) {
        let (store, pacer, journal) = (&mut self.store, &mut self.pacer, &self.home.journal);
        if store.outgrows_cache() {
            journal.changes().for_each(|(node, _)| store.prefetch(node));
            journal
                .changes()
                .for_each(|(node, _)| store.prefetch_neighbours(node));
        }
        // A stamp counts from a later reading than any journalled deadline did. Scheduling it after
        // them keeps each duration in order, and so in one queue.
        let mut defer_stamps = false;
        if journal.owes_stamps() {
            defer_stamps = journal.pay_stamps(now);
            self.stamped_peak = self.stamped_peak.max(store.len());
        }
        for (ticket, (node, change)) in journal.changes().enumerate() {
            match change {
                Change::Stamped(_) if defer_stamps => store.set_aside(node, ticket as u32),
                Change::At(deadline) | Change::Stamped(deadline) => {
                    pacer.note_armed(deadline, now);
                    store.schedule(node, deadline);
                }
                Change::Release(_) => drop(store.remove(node)),
                Change::After(_) => unreachable!("the stamps have been paid"),
            }
        }
        if defer_stamps {
            for (ticket, (node, change)) in journal.changes().enumerate() {
                match change {
                    Change::Stamped(deadline) if store.is_set_aside(node, ticket as u32) => {
                        pacer.note_armed(deadline, now);
                        store.schedule(node, deadline);
                    }
                    _ => {}
                }
            }
        }
        journal.clear();
        if self.stamped_peak > 2 * store.len() + PAGE_LEN {
            journal.retain_stamps(|page| store.is_page_in_use(page));
            self.stamped_peak = store.len();
        }
    }

    /// Applies what other threads have posted. Returns the wakers of the timers they dropped.
    pub(super) fn collect_mail(&mut self) -> Vec<Waker> {
        self.flush();
        let mail = self.home.take_mail();
        for (node, deadline) in mail.resets() {
            self.pacer.note_armed(deadline, clock::now());
            self.store.schedule(node, deadline);
        }
        mail.released
            .iter()
            .filter_map(|&node| self.store.remove(node))
            .collect()
    }

    /// Fires up to `limit` due timers, and returns how many. The caller wakes those left in `woken`.
    #[inline]
    pub(super) fn fire(
        &mut self,
        now: Instant,
        limit: usize,
        inert: &InertWakers,
        woken: &mut Vec<Waker>,
    ) -> usize {
        self.flush_at(now);
        self.store.prefetch_due(now);
        let mut fired = 0;
        while fired < limit && self.pop_group(now, limit - fired) {
            fired += self.group.len();
            self.wake_group(inert, woken);
        }
        if fired > 0 {
            self.fired += fired as u64;
            self.pacer.note_fired(fired, now);
        }
        fired
    }

    /// Returns whether any timer was due.
    #[inline]
    fn pop_group(&mut self, now: Instant, limit: usize) -> bool {
        let due = iter::from_fn(|| self.store.pop_due(now));
        self.group.extend(due.take(limit.min(GROUP_LEN)));
        !self.group.is_empty()
    }

    #[inline]
    fn wake_group(&mut self, inert: &InertWakers, woken: &mut Vec<Waker>) {
        for node in self.group.drain(..) {
            match self.store.payload(node) {
                // An inert waker stays in its node, so the timer's token for it stays true.
                Some(waker) if inert.token(waker).is_some() && woken.is_empty() => {
                    waker.wake_by_ref()
                }
                Some(waker) if inert.token(waker).is_some() => woken.push(waker.clone()),
                foreign => woken.extend(foreign.take()),
            }
        }
    }

    pub(super) fn deadline(&mut self, node: Key) -> Instant {
        self.flush();
        self.store.deadline(node)
    }

    pub(super) fn next_deadline(&mut self) -> Instant {
        self.flush();
        self.store.next_deadline()
    }

    pub(super) fn metrics(&mut self) -> Metrics {
        self.flush();
        let mut metrics = Metrics {
            fired: self.fired,
            ..Metrics::default()
        };
        metrics.count(&mut self.store);
        metrics
    }

    /// Empties the store. Returns how many nodes it had, and their wakers in deadline order.
    pub(super) fn evict(&mut self) -> (usize, Vec<Waker>) {
        self.flush();
        let mut store = std::mem::take(&mut self.store);
        let mut wakers = Vec::new();
        while let Some(node) = store.pop_due(Instant::LAST) {
            wakers.extend(store.payload(node).take());
        }
        wakers.extend(store.payloads().filter_map(Option::take));
        (store.len(), wakers)
    }
}
