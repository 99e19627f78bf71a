//! A min-heap of FIFO queues of deadlines. It is handed the time, and reads no clock.
//!
//! A deadline joins the tail of the oldest queue whose *mark*, the latest deadline it was given, is
//! not after it. Timers of one duration therefore find one queue without the duration being known.
//!
//! Invariants:
//! 1. Deadlines in a queue never decrease, and none is after the queue's mark.
//! 2. Marks fall strictly from each queue to the next younger one.
//! 3. Of two equal deadlines, the one scheduled first is earlier in the same queue or in an older one.
//! 4. A queue has at most one heap entry, whose key is not after its head. Every queue with a node
//!    has one, but for the youngest: that is compared directly, so its front can take nodes too.

mod batched;
mod lists;
mod prefetch;
#[cfg(test)]
mod tests;

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::collections::binary_heap::PeekMut;

pub(crate) use batched::Batched;
pub(crate) use lists::Payload;
use lists::{List, Lists};

use crate::clock::Instant;
use crate::slab::Key;

/// Below this many queues, sweeping out the empty ones is not worth it.
const FEW_QUEUES: usize = 16;

/// A lower bound on a queue's head, then the queue's rank: its place in order of creation. They are
/// one number so that the heap compares them without a branch.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct HeapEntry(i128);

impl HeapEntry {
    #[inline]
    fn new(bound: Instant, rank: usize) -> Self {
        Self(i128::from(bound.as_nanos()) << 64 | rank as i128)
    }

    #[inline]
    fn bound(self) -> Instant {
        Instant::from_nanos((self.0 >> 64) as i64)
    }

    #[inline]
    fn rank(self) -> usize {
        self.0 as usize
    }
}

#[derive(Clone, Copy)]
struct Queue {
    list: List,
    in_heap: bool,
}

/// Nodes that carry a `T`, each of them scheduled for a deadline or not.
#[derive(Default)]
pub(crate) struct Store<T: Payload> {
    lists: Lists<T>,
    queues: Vec<Queue>,
    marks: Vec<Instant>,
    heap: BinaryHeap<Reverse<HeapEntry>>,
    scheduled: usize,
    queues_after_sweep: usize,
}

impl<T: Payload> Store<T> {
    /// Adds a node that is not scheduled.
    #[inline]
    pub(crate) fn insert(&mut self, payload: T) -> Key {
        self.lists.new_node(payload)
    }

    #[inline]
    pub(crate) fn remove(&mut self, key: Key) -> T {
        self.unschedule(key);
        let payload = self.lists.nodes.remove(key).payload;
        if self.queues.len() > 2 * self.scheduled + FEW_QUEUES {
            self.sweep();
        }
        payload
    }

    /// Gives the node a deadline, behind any equal ones. "Never" leaves it unscheduled.
    #[inline(always)]
    pub(crate) fn schedule(&mut self, key: Key, deadline: Instant) {
        if deadline == Instant::NEVER {
            return self.schedule_never(key);
        }
        let rank = match self.marks.first() {
            Some(&latest) if latest <= deadline => 0,
            _ => self.marks.partition_point(|&mark| mark > deadline),
        };
        let count = self.queues.len();
        let Some(queue) = self.queues.get_mut(rank) else {
            return self.schedule_below_all_marks(key, deadline);
        };
        self.marks[rank] = deadline;
        self.scheduled += usize::from(!self.lists.move_to_back(queue.list, key, deadline));
        if !queue.in_heap && rank + 1 < count {
            self.enter_heap(rank, deadline);
        }
    }

    #[inline(never)]
    fn schedule_never(&mut self, key: Key) {
        self.unschedule(key);
        self.lists.nodes[key].deadline = Instant::NEVER;
    }

    #[inline(never)]
    fn schedule_below_all_marks(&mut self, key: Key, deadline: Instant) {
        self.unschedule(key);
        self.scheduled += 1;
        if self.queues.len() > 2 * self.queues_after_sweep + FEW_QUEUES {
            self.sweep();
        }
        if let Some(youngest) = self.queues.len().checked_sub(1) {
            let list = self.queues[youngest].list;
            let (head, _) = self.lists.head(list);
            if deadline < head {
                if head == Instant::NEVER {
                    self.marks[youngest] = deadline;
                }
                return self.lists.push_front(list, key, deadline);
            }
            self.enter_heap(youngest, head);
        }
        let list = self.lists.new_list();
        self.lists.move_to_back(list, key, deadline);
        self.queues.push(Queue {
            list,
            in_heap: false,
        });
        self.marks.push(deadline);
    }

    #[inline(never)]
    fn enter_heap(&mut self, rank: usize, head: Instant) {
        self.queues[rank].in_heap = true;
        self.heap.push(Reverse(HeapEntry::new(head, rank)));
    }

    #[inline(always)]
    fn unschedule(&mut self, key: Key) {
        self.scheduled -= usize::from(self.lists.unlink(key));
    }

    /// Unschedules the node and leaves `ticket` on it, until it is next scheduled or removed.
    pub(crate) fn set_aside(&mut self, key: Key, ticket: u32) {
        self.unschedule(key);
        self.lists.nodes[key].prev = Key::from_index(ticket);
    }

    pub(crate) fn is_set_aside(&self, key: Key, ticket: u32) -> bool {
        let node = self.lists.nodes.get(key);
        node.is_some_and(|node| node.next == Key::NONE && node.prev.index() == ticket)
    }

    /// The node that is due first, if that is no later than `limit`.
    #[inline]
    pub(crate) fn first_by(&mut self, limit: Instant) -> Option<(Instant, Key)> {
        let mut first = self.lists.head(self.queues.last()?.list);
        // A cancel leaves its queue's key too early; it is put right here, once it matters.
        while let Some(mut top) = self.heap.peek_mut() {
            let (bound, rank) = (top.0.bound(), top.0.rank());
            if bound > first.0.min(limit) {
                break;
            }
            let queue = &mut self.queues[rank];
            let head = self.lists.head(queue.list);
            if head.0 == bound {
                first = head;
                break;
            } else if head.0 == Instant::NEVER {
                queue.in_heap = false;
                PeekMut::pop(top);
            } else {
                *top = Reverse(HeapEntry::new(head.0, rank));
            }
        }
        (first.0 <= limit).then_some(first)
    }

    /// The earliest deadline, or "never".
    pub(crate) fn next_deadline(&mut self) -> Instant {
        self.first_by(Instant::LAST)
            .map_or(Instant::NEVER, |(deadline, _)| deadline)
    }

    /// Unschedules the first node that is due at `now`. It keeps its deadline and payload.
    #[inline]
    pub(crate) fn pop_due(&mut self, now: Instant) -> Option<Key> {
        let (_, key) = self.first_by(now)?;
        self.prefetch_next_but_one(key);
        self.unschedule(key);
        Some(key)
    }

    /// Drops empty queues, joins neighbours that do not overlap, and rebuilds the heap.
    #[cold]
    pub(crate) fn sweep(&mut self) {
        let mut kept: Vec<Queue> = Vec::new();
        let mut marks = Vec::new();
        for (queue, &mark) in self.queues.iter().zip(&self.marks) {
            let tail = self.lists.tail_deadline(queue.list);
            match kept.last() {
                _ if tail == Instant::NEVER => drop(self.lists.nodes.remove(queue.list.0)),
                Some(older) if tail < self.lists.head(older.list).0 => {
                    self.lists.prepend(older.list, queue.list);
                }
                _ => {
                    kept.push(Queue {
                        list: queue.list,
                        in_heap: false,
                    });
                    marks.push(mark);
                }
            }
        }
        (self.queues, self.marks, self.heap) = (kept, marks, BinaryHeap::new());
        self.queues_after_sweep = self.queues.len();
        for rank in 0..self.queues.len().saturating_sub(1) {
            self.enter_heap(rank, self.lists.head(self.queues[rank].list).0);
        }
    }

    #[inline]
    pub(crate) fn payload(&mut self, key: Key) -> &mut T {
        &mut self.lists.nodes[key].payload
    }

    /// The payload at `key`, which is the default if no node is there.
    #[inline]
    pub(crate) fn get(&self, key: Key) -> Option<&T> {
        self.lists.nodes.get(key).map(|node| &node.payload)
    }

    /// The payload of every node, among any number of defaults.
    pub(crate) fn payloads(&mut self) -> impl Iterator<Item = &mut T> {
        self.lists.nodes.places().map(|node| &mut node.payload)
    }

    /// The deadline that the node was last given.
    #[inline]
    pub(crate) fn deadline(&self, key: Key) -> Instant {
        self.lists.nodes[key].deadline
    }

    /// Whether the node has been popped since it was last given a deadline.
    #[inline]
    pub(crate) fn was_popped(&self, key: Key) -> bool {
        let node = &self.lists.nodes[key];
        node.next == Key::NONE && node.deadline != Instant::NEVER
    }

    /// How many nodes there are, scheduled or not.
    #[inline]
    pub(crate) fn len(&self) -> usize {
        self.lists.nodes.len() - self.queues.len()
    }

    /// How many nodes fit in the memory held, if they need no further queue.
    pub(crate) fn capacity(&self) -> usize {
        self.lists.nodes.capacity().saturating_sub(self.sentinels())
    }

    /// Raises the capacity to `nodes` at least, until [`shrink_to_fit`](Self::shrink_to_fit).
    pub(crate) fn reserve_total(&mut self, nodes: usize) {
        if nodes > 0 {
            self.lists.nodes.reserve_total(nodes + self.sentinels());
        }
    }

    /// Counts the first queue's even before it exists.
    fn sentinels(&self) -> usize {
        self.queues.len().max(1)
    }

    /// Frees what it can without changing a key.
    pub(crate) fn shrink_to_fit(&mut self) {
        self.sweep();
        self.lists.nodes.shrink_to_fit();
    }

    pub(crate) fn scheduled(&self) -> usize {
        self.scheduled
    }

    pub(crate) fn queues(&self) -> usize {
        self.queues.len()
    }

    /// The youngest queue counts: it competes with the heap's top.
    pub(crate) fn heap_entries(&self) -> usize {
        self.heap.len() + usize::from(!self.queues.is_empty())
    }

    pub(crate) fn is_page_in_use(&self, page: usize) -> bool {
        self.lists.nodes.is_page_in_use(page)
    }
}
