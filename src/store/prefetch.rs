//! Loads nodes ahead of their use, so that cache misses overlap. Nothing here changes the store.

use super::{Payload, Store};
use crate::clock::Instant;
use crate::slab::Key;

/// Below this many nodes they are all in cache, and prefetching is only overhead.
const FEW_NODES: usize = 8192;

/// How many of the heap's entries, from the top, are searched for queues that are due.
const TOP_OF_HEAP: usize = 511;

impl<T: Payload> Store<T> {
    #[inline]
    pub(crate) fn outgrows_cache(&self) -> bool {
        self.lists.nodes.len() > FEW_NODES
    }

    #[inline]
    pub(crate) fn prefetch(&self, key: Key) {
        self.lists.nodes.prefetch(key);
    }

    /// The nodes that taking this one out of its queue will write to.
    #[inline]
    pub(crate) fn prefetch_neighbours(&self, key: Key) {
        let node = &self.lists.nodes[key];
        self.prefetch(node.prev);
        self.prefetch(node.next);
    }

    /// The node that popping this one's successor will write to.
    #[inline]
    pub(crate) fn prefetch_next_but_one(&self, key: Key) {
        let nodes = &self.lists.nodes;
        nodes.prefetch(nodes[nodes[key].next].next);
    }

    /// The front of each queue that may be due at `now`, if there are many such queues.
    #[inline]
    pub(crate) fn prefetch_due(&self, now: Instant) {
        // When an entry this deep is due, so is a good part of the heap's top.
        let sample = self.heap.as_slice().get(15);
        if sample.is_some_and(|entry| entry.0.bound() <= now) && self.outgrows_cache() {
            self.prefetch_fronts(now);
        }
    }

    #[inline(never)]
    fn prefetch_fronts(&self, now: Instant) {
        let top = self.heap.as_slice().iter().take(TOP_OF_HEAP);
        let due = top.filter(|entry| entry.0.bound() <= now);
        let mut keys: Vec<Key> = due
            .map(|entry| self.queues[entry.0.rank()].list.0)
            .collect();
        // All the lists go forward a step together: from sentinel to head, to the second and third.
        for _ in 0..3 {
            for key in &mut keys {
                *key = self.lists.nodes[*key].next;
                self.prefetch(*key);
            }
        }
    }
}
