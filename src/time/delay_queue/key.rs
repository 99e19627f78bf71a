//! Names for items, none of them ever given out twice.

use std::hash::{Hash, Hasher};
use std::num::NonZeroU64;

use parking_lot::Mutex;

use crate::slab;

/// Names one item of a [`DelayQueue`](super::DelayQueue).
///
/// It goes stale when the item leaves the queue. A stale key never names another item, in this
/// queue or any other.
///
/// ```
/// use dueline::time::{DelayQueue, Duration};
///
/// let mut queue = DelayQueue::new();
/// let stale = queue.insert("old", Duration::from_secs(1));
/// queue.remove(&stale);
/// assert_ne!(queue.insert("new", Duration::from_secs(1)), stale);
/// assert!(queue.try_remove(&stale).is_none());
/// ```
#[derive(Clone, Copy, Debug)]
// Callers keep a key for each item, so padding would be paid for many times over.
#[repr(Rust, packed(4))]
pub struct Key {
    pub(super) serial: Serial,
    /// Where the item was when the key was made. Compacting moves items, so keys compare without it.
    pub(super) slot: slab::Key,
}

impl PartialEq for Key {
    #[inline]
    fn eq(&self, other: &Self) -> bool {
        ({ self.serial }) == { other.serial }
    }
}

impl Eq for Key {}

impl Hash for Key {
    #[inline]
    fn hash<H: Hasher>(&self, state: &mut H) {
        { self.serial }.hash(state);
    }
}

/// Tells an item from every other in the process.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub(super) struct Serial(NonZeroU64);

/// One queue's supply of serials. It draws them in blocks, so that queues seldom share a lock.
#[derive(Default)]
pub(super) struct Serials {
    last: u64,
}

impl Serials {
    const BLOCK: u64 = 1 << 16;

    #[inline]
    pub(super) fn draw(&mut self) -> Serial {
        if self.last % Self::BLOCK == 0 {
            self.claim_block();
        }
        let serial = NonZeroU64::MIN.saturating_add(self.last);
        self.last = serial.get();
        Serial(serial)
    }

    #[cold]
    fn claim_block(&mut self) {
        // Not an atomic: some targets have none of 64 bits.
        static CLAIMED: Mutex<u64> = Mutex::new(0);
        let mut claimed = CLAIMED.lock();
        self.last = *claimed;
        *claimed += Self::BLOCK;
    }
}
