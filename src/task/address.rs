//! Task wakers, which are plain numbers.
//!
//! A waker owns nothing and points to nothing. One that outlives its task costs at most a spurious
//! poll of whichever task has that address by then.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::task::{RawWaker, RawWakerVTable, Waker};

use parking_lot::RwLock;

use super::mailbox::Mailbox;
use super::scheduler;
use crate::slab::{Key, MAX_LEN};

const SLOT_BITS: u32 = if usize::BITS < 64 { 22 } else { 32 };

pub(super) const MAX_SLOTS: usize = if usize::BITS < 64 {
    1 << SLOT_BITS
} else {
    MAX_LEN
};

/// The last number is left out, for [`Address::NONE`].
const MAX_RUNTIMES: usize = usize::MAX >> SLOT_BITS;

struct Registry {
    mailboxes: BTreeMap<RuntimeId, Arc<Mailbox>>,
    next: RuntimeId,
}

static REGISTRY: RwLock<Registry> = RwLock::new(Registry {
    mailboxes: BTreeMap::new(),
    next: RuntimeId(0),
});

/// Names a runtime while it lives. Names go round in turn, so that the wakers a dropped runtime leaves
/// behind do not poll the next runtime's tasks.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct RuntimeId(usize);

impl RuntimeId {
    pub(super) fn register(mailbox: Arc<Mailbox>) -> std::io::Result<Self> {
        let registry = &mut *REGISTRY.write();
        if registry.mailboxes.len() == MAX_RUNTIMES {
            return Err(std::io::Error::other(format!(
                "too many runtimes: the limit is {MAX_RUNTIMES} at once"
            )));
        }
        let mut id = registry.next;
        while registry.mailboxes.contains_key(&id) {
            id = id.successor();
        }
        registry.next = id.successor();
        registry.mailboxes.insert(id, mailbox);
        Ok(id)
    }

    fn successor(self) -> Self {
        Self((self.0 + 1) % MAX_RUNTIMES)
    }

    pub(super) fn deregister(self) {
        REGISTRY.write().mailboxes.remove(&self);
    }
}

/// A runtime, and a slot in it.
#[derive(Clone, Copy)]
pub(super) struct Address(pub(super) usize);

impl Address {
    /// Of a task that no runtime has placed.
    pub(super) const NONE: Self = Self(usize::MAX);

    #[inline]
    pub(super) fn new(runtime: RuntimeId, slot: Key) -> Self {
        Self(runtime.0 << SLOT_BITS | slot.index() as usize)
    }

    #[inline]
    pub(super) fn runtime(self) -> RuntimeId {
        RuntimeId(self.0 >> SLOT_BITS)
    }

    #[inline]
    pub(super) fn slot(self) -> Key {
        Key::from_index((self.0 & ((1 << SLOT_BITS) - 1)) as u32)
    }

    #[inline]
    #[allow(unsafe_code)]
    pub(super) fn waker(self) -> Waker {
        // SAFETY: the vtable's functions read the data as a number and never dereference it. They are
        // safe functions, right for any number on any thread.
        unsafe { Waker::new(std::ptr::without_provenance(self.0), &VTABLE) }
    }

    #[inline]
    pub(super) fn wake(self) {
        if !scheduler::wake_if_running(self) {
            self.post();
        }
    }

    #[inline(never)]
    fn post(self) {
        if let Some(mailbox) = REGISTRY.read().mailboxes.get(&self.runtime()) {
            mailbox.wake(self.slot());
        }
    }
}

pub(super) static VTABLE: RawWakerVTable =
    RawWakerVTable::new(|data| RawWaker::new(data, &VTABLE), wake, wake, |_| {});

fn wake(data: *const ()) {
    Address(data.addr()).wake();
}
