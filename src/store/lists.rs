//! Circular doubly linked lists of nodes in one slab, each list closed by a sentinel node.

use std::mem;
use std::task::Waker;

use crate::clock::Instant;
use crate::slab::{Key, MAX_LEN, Slab};

/// What a node carries. Its default fills the places that hold no node, and must own nothing.
pub(crate) trait Payload: Default {
    /// Nodes are aligned as this type is.
    type Alignment;
}

/// A waker's node is half a cache line. Aligned to that, it never takes two misses to read.
impl Payload for Option<Waker> {
    type Alignment = HalfLine;
}

#[repr(align(32))]
pub(crate) struct HalfLine;

#[repr(C)]
pub(super) struct Node<T: Payload> {
    alignment: [T::Alignment; 0],
    pub(super) deadline: Instant,
    /// Free for other use while the node is in no list.
    pub(super) prev: Key,
    /// `Key::NONE` while the node is in no list.
    pub(super) next: Key,
    pub(super) payload: T,
}

impl<T: Payload> Node<T> {
    #[inline]
    fn unlinked(payload: T) -> Self {
        Self {
            alignment: [],
            deadline: Instant::NEVER,
            prev: Key::NONE,
            next: Key::NONE,
            payload,
        }
    }
}

impl<T: Payload> Default for Node<T> {
    #[inline]
    fn default() -> Self {
        Self::unlinked(T::default())
    }
}

/// A list, named by its sentinel. A sentinel's deadline is "never", so an empty list's head is too.
#[derive(Clone, Copy)]
pub(super) struct List(pub(super) Key);

#[derive(Default)]
pub(super) struct Lists<T: Payload> {
    pub(super) nodes: Slab<Node<T>>,
}

impl<T: Payload> Lists<T> {
    #[inline]
    pub(super) fn new_node(&mut self, payload: T) -> Key {
        assert!(
            self.nodes.len() < MAX_LEN,
            "too many timers: the limit is {MAX_LEN}"
        );
        self.nodes.insert(Node::unlinked(payload))
    }

    pub(super) fn new_list(&mut self) -> List {
        let sentinel = self.new_node(T::default());
        self.join(sentinel, sentinel);
        List(sentinel)
    }

    /// The first node and its deadline.
    #[inline(always)]
    pub(super) fn head(&self, list: List) -> (Instant, Key) {
        let head = self.nodes[list.0].next;
        (self.nodes[head].deadline, head)
    }

    pub(super) fn tail_deadline(&self, list: List) -> Instant {
        self.nodes[self.nodes[list.0].prev].deadline
    }

    /// Takes the node from the list that it is in, if any. Returns whether it was in one.
    #[inline(always)]
    pub(super) fn move_to_back(&mut self, list: List, key: Key, deadline: Instant) -> bool {
        let node = &mut self.nodes[key];
        let (prev, next) = (node.prev, mem::replace(&mut node.next, list.0));
        node.deadline = deadline;
        if next != Key::NONE {
            self.join(prev, next);
        }
        let tail = mem::replace(&mut self.nodes[list.0].prev, key);
        self.join(tail, key);
        next != Key::NONE
    }

    /// The node must be in no list.
    pub(super) fn push_front(&mut self, list: List, key: Key, deadline: Instant) {
        let head = mem::replace(&mut self.nodes[list.0].next, key);
        self.nodes[head].prev = key;
        let node = &mut self.nodes[key];
        (node.deadline, node.prev, node.next) = (deadline, list.0, head);
    }

    /// Takes the node out of its list. Returns whether it was in one.
    #[inline(always)]
    pub(super) fn unlink(&mut self, key: Key) -> bool {
        let node = &mut self.nodes[key];
        let (prev, next) = (node.prev, node.next);
        (node.prev, node.next) = (Key::NONE, Key::NONE);
        if next != Key::NONE {
            self.join(prev, next);
        }
        next != Key::NONE
    }

    /// Moves the nodes of `front`, which has some, ahead of those of `back`, and ends `front`.
    pub(super) fn prepend(&mut self, back: List, front: List) {
        let Node {
            prev: last,
            next: first,
            ..
        } = self.nodes.remove(front.0);
        self.join(last, self.nodes[back.0].next);
        self.join(back.0, first);
    }

    #[inline(always)]
    fn join(&mut self, prev: Key, next: Key) {
        self.nodes[prev].next = next;
        self.nodes[next].prev = prev;
    }
}
