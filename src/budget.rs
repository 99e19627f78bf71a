//! The fairness count: how many operations may succeed in one poll of a task before it must yield.

use std::cell::Cell;
use std::num::NonZeroU8;
use std::task::{Context, Poll};

thread_local! {
    /// `None` outside a runtime, where there is no limit.
    static LEFT: Cell<Option<u8>> = const { Cell::new(None) };
    static GRANT: Cell<Grant> = const { Cell::new(Grant(0)) };
    static REFUSALS: Cell<Refusals> = const { Cell::new(Refusals::none(Grant(0))) };
}

const FULL: u8 = 128;

/// A run of refusals in one poll, with no success between them.
///
/// A caller that keeps coming back to the same operation is not going back to the loop: it is a nested
/// executor, say. A long run alone does not show that, as a task may wait on any number of operations.
#[derive(Clone, Copy)]
struct Refusals {
    grant: Grant,
    count: u64,
    /// The address of one refused operation. Another is picked each time `count` doubles.
    watched: usize,
    returns_to_watched: u8,
}

impl Refusals {
    const fn none(grant: Grant) -> Self {
        Self {
            grant,
            count: 0,
            watched: 0,
            returns_to_watched: 0,
        }
    }

    /// Counts one more, and returns whether the caller is going round in circles.
    fn is_circling_after(&mut self, operation: usize) -> bool {
        const FEWEST: u64 = 4096;
        const MOST_RETURNS: u8 = 8;
        self.count += 1;
        if self.count >= FEWEST && self.count.is_power_of_two() {
            (self.watched, self.returns_to_watched) = (operation, 0);
        } else if operation == self.watched {
            self.returns_to_watched += 1;
        }
        self.returns_to_watched == MOST_RETURNS
    }
}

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
        let mut refusals = REFUSALS.replace(Refusals::none(grant));
        if self
            .yielded_in
            .replace(this_poll)
            .is_some_and(|poll| poll != this_poll)
        {
            return false;
        }
        if refusals.grant != grant {
            refusals = Refusals::none(grant);
        }
        if refusals.is_circling_after(std::ptr::from_mut(self).addr()) {
            LEFT.set(Some(FULL));
            return false;
        }
        REFUSALS.set(refusals);
        true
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
