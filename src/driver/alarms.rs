//! A driver's store of wakers, behind a log of changes.
//!
//! With many timers, a change costs three cache misses: the node and its two neighbours. Changes are
//! therefore logged, and applied in batches whose misses overlap. A waker goes straight into its node.
//! Nothing here runs foreign code: foreign wakers are handed back to the caller.

use std::sync::Arc;
use std::task::Waker;

use super::home::Home;
use super::inert::{InertWakers, Token};
use super::metrics::Metrics;
use super::pacer::Pacer;
use super::stamps::MAX_OWED;
use crate::clock::{self, Instant, Span};
use crate::slab::{Key, PAGE_LEN};
use crate::store::Store;

const LOG_LEN: usize = MAX_OWED;

#[derive(Clone, Copy)]
pub(super) enum When {
    At(Instant),
    /// Counted from the next reading of the clock: a forward stamp.
    After(Span),
}

#[derive(Clone, Copy)]
enum Change {
    At(Key, Instant),
    After(Key, Span),
    /// With the inert waker that is still in the node, if there is one.
    Release(Key, Option<Token>),
}

impl Change {
    #[inline]
    fn node(self) -> Key {
        let (Change::At(node, _) | Change::After(node, _) | Change::Release(node, _)) = self;
        node
    }
}

/// The log is empty whenever the driver is not its thread's current one.
pub(super) struct Alarms {
    store: Store<Option<Waker>>,
    log: Vec<Change>,
    logged_deadline: bool,
    logged_stamp: bool,
    home: Arc<Home>,
    pub(super) pacer: Pacer,
    /// The most nodes there have been at a stamping since unused stamps were last freed.
    stamped_peak: usize,
    fired: u64,
}

impl Alarms {
    pub(super) fn new(home: Arc<Home>) -> Self {
        Self {
            store: Store::default(),
            log: Vec::new(),
            logged_deadline: false,
            logged_stamp: false,
            home,
            pacer: Pacer::new(),
            stamped_peak: 0,
            fired: 0,
        }
    }

    #[inline]
    pub(super) fn insert(&mut self, waker: Option<Waker>) -> Key {
        self.store.insert(waker)
    }

    /// Takes back the node just released if it holds this same waker, as when a task goes from one
    /// timeout to the next.
    #[inline]
    pub(super) fn reclaim(&mut self, token: Token) -> Option<Key> {
        match self.log.last() {
            Some(&Change::Release(node, held)) if held == Some(token) => {
                self.log.pop();
                Some(node)
            }
            _ => None,
        }
    }

    #[inline]
    pub(super) fn waker(&mut self, node: Key) -> &mut Option<Waker> {
        self.store.payload(node)
    }

    #[inline]
    pub(super) fn schedule(&mut self, node: Key, when: When) {
        let change = match when {
            When::At(deadline) => {
                self.logged_deadline = true;
                self.pacer.note_armed(deadline, clock::latest());
                Change::At(node, deadline)
            }
            When::After(span) => {
                self.logged_stamp = true;
                self.home.owe_stamp(node, span);
                Change::After(node, span)
            }
        };
        self.record(change);
    }

    /// The node must hold no foreign waker.
    #[inline]
    pub(super) fn release(&mut self, node: Key, token: Option<Token>) {
        self.record(Change::Release(node, token));
    }

    #[inline]
    fn record(&mut self, change: Change) {
        if self.store.outgrows_cache() {
            self.store.prefetch(change.node());
        }
        self.log.push(change);
        if self.log.len() == LOG_LEN {
            self.flush();
        }
    }

    #[inline(never)]
    pub(super) fn flush(&mut self) {
        self.flush_at(if self.logged_stamp {
            clock::now()
        } else {
            clock::latest()
        });
    }

    /// If stamps are owed, `now` must have been read since the last change was logged.
    #[inline]
    fn flush_at(&mut self, now: Instant) {
        if !self.log.is_empty() {
            self.apply_log(now);
        }
    }

    fn apply_log(&mut self, now: Instant) {
        let Self {
            store, log, pacer, ..
        } = self;
        if store.outgrows_cache() {
            log.iter()
                .for_each(|change| store.prefetch_neighbours(change.node()));
        }
        if self.logged_stamp {
            self.home.pay_stamps(|paid| {
                for change in &*log {
                    if let Change::After(node, span) = *change {
                        paid.set(node, now.plus(span));
                        pacer.note_armed(now.plus(span), now);
                    }
                }
            });
            self.stamped_peak = self.stamped_peak.max(store.len());
        }
        // A stamp counts from a later reading than any logged deadline did. Scheduling it after them
        // keeps each duration in order, and so in one queue.
        let defer_stamps = self.logged_stamp && self.logged_deadline;
        for (change, ticket) in log.iter().zip(0..) {
            let (node, deadline) = match *change {
                Change::At(node, deadline) => (node, deadline),
                Change::After(node, span) if !defer_stamps => (node, now.plus(span)),
                Change::After(node, _) => {
                    store.set_aside(node, ticket);
                    continue;
                }
                Change::Release(node, _) => {
                    store.remove(node);
                    continue;
                }
            };
            store.schedule(node, deadline);
        }
        if defer_stamps {
            for (change, ticket) in log.iter().zip(0..) {
                match *change {
                    Change::After(node, span) if store.is_set_aside(node, ticket) => {
                        store.schedule(node, now.plus(span))
                    }
                    _ => {}
                }
            }
        }
        log.clear();
        (self.logged_deadline, self.logged_stamp) = (false, false);
        if self.stamped_peak > 2 * store.len() + PAGE_LEN {
            self.home
                .pay_stamps(|paid| paid.retain_pages(|page| store.is_page_in_use(page)));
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
        let mut fired = 0;
        while fired < limit {
            let Some(node) = self.store.pop_due(now) else {
                break;
            };
            fired += 1;
            match self.store.payload(node) {
                // An inert waker stays in its node, so the timer's token for it stays true.
                Some(waker) if inert.token(waker).is_some() && woken.is_empty() => {
                    waker.wake_by_ref()
                }
                Some(waker) if inert.token(waker).is_some() => woken.push(waker.clone()),
                foreign => woken.extend(foreign.take()),
            }
        }
        if fired > 0 {
            self.fired += fired as u64;
            self.pacer.note_fired(now);
        }
        fired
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
