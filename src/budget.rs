//! The fairness count: how many operations may succeed in one poll of a task before it must yield.

use std::cell::Cell;
use std::task::{Context, Poll};

thread_local! {
    /// `None` outside a runtime, where there is no limit.
    static LEFT: Cell<Option<u8>> = const { Cell::new(None) };
    static GRANT: Cell<Grant> = const { Cell::new(Grant(0)) };
}

/// Tells one poll of a task from the next.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Grant(u64);

/// The task poll that is under way, if this thread is in a runtime.
pub(crate) fn current_grant() -> Option<Grant> {
    LEFT.get().map(|_| GRANT.get())
}

/// Fills the budget for the poll that is about to start.
#[cfg(feature = "rt")]
#[inline]
pub(crate) fn grant() {
    LEFT.set(Some(128));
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

/// One operation's share in the budget. Having yielded once it succeeds regardless, so it finishes
/// even if a neighbour in its task always spends the whole budget first.
#[derive(Debug, Default)]
pub(crate) struct Turnstile {
    yielded: bool,
}

impl Turnstile {
    /// Call this just before the operation succeeds.
    #[inline]
    pub(crate) fn poll_pass(&mut self, cx: &Context<'_>) -> Poll<()> {
        self.yielded = Self::is_shut() && !self.yielded;
        if self.yielded {
            cx.waker().wake_by_ref();
            return Poll::Pending;
        }
        Self::spend();
        Poll::Ready(())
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
