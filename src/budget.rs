//! The fairness count: how many operations may succeed in one poll of a task before it must yield.

use std::cell::Cell;
use std::num::NonZeroU8;
use std::task::{Context, Poll};

thread_local! {
    /// `None` outside a runtime, where there is no limit.
    static LEFT: Cell<Option<u8>> = const { Cell::new(None) };
    static GRANT: Cell<Grant> = const { Cell::new(Grant(0)) };
    /// How many operations have been refused, and in which poll.
    static REFUSALS: Cell<(Grant, u32)> = const { Cell::new((Grant(0), 0)) };
}

const FULL: u8 = 128;

/// A caller that is refused this often in one poll is not going back to the loop: it is a nested
/// executor, say. It gets a new budget.
const MOST_REFUSALS: u32 = 4096;

/// Tells one poll of a task from the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Grant(u64);

impl Grant {
    /// One byte that tells most polls apart. It is scrambled, so that a task which is polled at a
    /// steady stride does not keep getting the same one.
    fn fingerprint(self) -> NonZeroU8 {
        let scrambled = self
            .0
            .wrapping_mul(self.0)
            .wrapping_mul(0x9e37_79b9_7f4a_7c15);
        NonZeroU8::new((scrambled >> 56) as u8).unwrap_or(NonZeroU8::MIN)
    }
}

/// The task poll that is under way, if this thread is in a runtime.
pub(crate) fn current_grant() -> Option<Grant> {
    LEFT.get().map(|_| GRANT.get())
}

/// Fills the budget for the poll that is about to start.
#[cfg(feature = "rt")]
#[inline]
pub(crate) fn grant() {
    LEFT.set(Some(FULL));
    GRANT.set(Grant(GRANT.get().0.wrapping_add(1)));
}

/// Lifts the limit when dropped.
#[cfg(feature = "rt")]
pub(crate) struct Limited;

#[cfg(feature = "rt")]
impl Drop for Limited {
    fn drop(&mut self) {
        LEFT.set(None);
    }
}

/// One operation's share in the budget. Having yielded, it succeeds in a later poll of its task
/// regardless, so it finishes even if a neighbour always spends the whole budget first.
#[derive(Debug, Default)]
pub(crate) struct Turnstile {
    yielded_in: Option<NonZeroU8>,
}

impl Turnstile {
    /// Call this just before the operation succeeds.
    #[inline]
    pub(crate) fn poll_pass(&mut self, cx: &Context<'_>) -> Poll<()> {
        if Self::is_shut() && self.refuses() {
            cx.waker().wake_by_ref();
            return Poll::Pending;
        }
        self.yielded_in = None;
        Self::spend();
        Poll::Ready(())
    }

    #[cold]
    fn refuses(&mut self) -> bool {
        let grant = GRANT.get();
        let this_poll = grant.fingerprint();
        if self
            .yielded_in
            .replace(this_poll)
            .is_some_and(|poll| poll != this_poll)
        {
            return false;
        }
        let (counted_in, count) = REFUSALS.get();
        let count = if counted_in == grant { count + 1 } else { 1 };
        REFUSALS.set((grant, count % MOST_REFUSALS));
        if count == MOST_REFUSALS {
            LEFT.set(Some(FULL));
        }
        count < MOST_REFUSALS
    }

    /// Whether the budget is spent.
    #[inline]
    pub(crate) fn is_shut() -> bool {
        LEFT.get() == Some(0)
    }

    /// Counts an operation that has succeeded without passing a turnstile.
    #[inline]
    pub(crate) fn spend() {
        LEFT.set(LEFT.get().map(|left| left.saturating_sub(1)));
    }
}
