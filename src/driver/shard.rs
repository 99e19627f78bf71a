//! One locked store of the background thread. Wakers are cloned, woken and dropped outside the lock.

use std::task::Waker;

use super::metrics::Metrics;
use super::pacer::Pacer;
use crate::clock::Instant;
use crate::slab::Key;
use crate::store::Batched;
use crate::sync::Mutex;

/// Aligned so that two shards never share a cache line.
#[repr(align(128))]
pub(super) struct Shard(Mutex<State>);

struct State {
    store: Batched<Option<Waker>>,
    pacer: Pacer,
    /// The background thread will look at this shard by then.
    promised: Instant,
    fired: u64,
}

/// Whether the background thread is waiting for too late a time.
#[derive(PartialEq, Eq)]
#[must_use]
pub(super) enum Unpark {
    Needed,
    NotNeeded,
}

impl State {
    #[inline]
    fn note_armed(&mut self, deadline: Instant, now: Instant) -> Unpark {
        self.pacer.note_armed(deadline, now);
        if deadline < self.promised {
            self.promised = deadline;
            Unpark::Needed
        } else {
            Unpark::NotNeeded
        }
    }
}

impl Shard {
    pub(super) fn new() -> Self {
        Self(Mutex::new(State {
            store: Batched::default(),
            pacer: Pacer::new(),
            promised: Instant::NEVER,
            fired: 0,
        }))
    }

    #[inline]
    pub(super) fn arm(
        &self,
        waker: Option<Waker>,
        deadline: Instant,
        now: Instant,
    ) -> (Key, Unpark) {
        let mut state = self.0.lock();
        let node = state.store.insert(waker, deadline);
        (node, state.note_armed(deadline, now))
    }

    #[inline]
    pub(super) fn reset(&self, node: Key, deadline: Instant, now: Instant) -> Unpark {
        let mut state = self.0.lock();
        state.store.reschedule(node, deadline);
        state.note_armed(deadline, now)
    }

    /// Frees the node and returns `true` if it has fired. Otherwise it will wake `waker`.
    #[inline]
    pub(super) fn finish_or_watch(&self, node: Key, waker: &Waker) -> bool {
        let mut clone = None;
        loop {
            let mut state = self.0.lock();
            if state.store.unsettled().was_popped(node) {
                state.store.remove(node);
                return true;
            }
            let known = state.store.payload(node);
            if clone.is_some() {
                std::mem::swap(known, &mut clone);
                return false;
            } else if known.as_ref().is_some_and(|known| known.will_wake(waker)) {
                return false;
            }
            drop(state);
            clone = Some(waker.clone());
        }
    }

    #[inline]
    pub(super) fn release(&self, node: Key) -> Option<Waker> {
        self.0.lock().store.remove(node)
    }

    /// Moves what is due at `now` to `due`, and returns when to look again.
    pub(super) fn fire(&self, now: Instant, due: &mut Vec<(Instant, Waker)>) -> Instant {
        /// The lock is let go this often, so that mass expiry does not hold up the shard's threads.
        const POPS_PER_LOCK: usize = 1024;
        loop {
            let state = &mut *self.0.lock();
            for _ in 0..POPS_PER_LOCK {
                let Some(node) = state.store.settled().pop_due(now) else {
                    state.promised = state.pacer.wake_time(state.store.settled().next_deadline());
                    return state.promised;
                };
                let deadline = state.store.deadline(node);
                due.extend(
                    state
                        .store
                        .payload(node)
                        .take()
                        .map(|waker| (deadline, waker)),
                );
                state.fired += 1;
                state.pacer.note_fired(1, now);
            }
        }
    }

    pub(super) fn count(&self, metrics: &mut Metrics) {
        let mut state = self.0.lock();
        metrics.count(state.store.settled());
        metrics.fired += state.fired;
    }
}
