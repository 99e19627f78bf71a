//! The handle behind every kind of timer.
//!
//! Invariants:
//! 1. The timer's deadline is the truth, and its node is only an alarm. `Stamped` is the exception.
//! 2. The deadline is on the clock of `home`. A pending timer has a node there. A fresh one has a node
//!    only if that clock is not the real one, to keep the clock readable after its driver has gone.
//! 3. `token` is set only while the node holds that very waker and no mail about it is on its way.

use std::sync::Arc;
use std::task::{Context, Poll, Waker, ready};

use super::directory::{self, HomeId};
use super::home::Home;
use super::inert::Token;
use super::journal::Change;
use super::{background, current, local};
use crate::budget::Turnstile;
use crate::clock::{self, Clock, Instant, Span};
use crate::slab::Key;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Phase {
    /// Counts from its first poll. Until then `deadline` holds its duration, past `EARLIEST`.
    Lazy,
    /// Has a deadline, and has not been polled since.
    Fresh,
    Pending,
    /// Pending, and `deadline` is a lower bound: the driver gives the node the true one.
    Stamped,
    /// Pending, and the node's deadline may still be in the driver's inbox.
    Posted,
    Finished,
}

pub(crate) struct Timer {
    deadline: Instant,
    node: Key,
    token: Option<Token>,
    home: HomeId,
    phase: Phase,
    turnstile: Turnstile,
}

// A timer that is returned through memory is written in pieces and read whole, which stalls the
// processor. So constructors are small and inlined, and what they call returns in registers.
impl Timer {
    #[inline(always)]
    fn new(deadline: Instant, home: HomeId, phase: Phase) -> Self {
        Self {
            deadline,
            node: Key::NONE,
            token: None,
            home,
            phase,
            turnstile: Turnstile::default(),
        }
    }

    #[inline(always)]
    pub(crate) fn after(span: Span) -> Self {
        #[inline(never)]
        fn start(span: Span) -> (Instant, Key) {
            (clock::now().plus(span), clock_witness())
        }
        let (deadline, node) = start(span);
        Self::fresh_with(deadline, node)
    }

    #[inline(always)]
    pub(crate) fn at(deadline: Instant) -> Self {
        #[inline(never)]
        fn start(deadline: Instant) -> Key {
            // For the reading that it takes if the deadline may be past: the first poll goes by that.
            clock::has_reached(deadline);
            clock_witness()
        }
        Self::fresh_with(deadline, start(deadline))
    }

    /// Counts from its first poll, or from the driver's next reading of the clock after that.
    #[inline]
    pub(crate) fn lazy(span: Span) -> Self {
        Self::new(Instant::EARLIEST.plus(span), HomeId::NOWHERE, Phase::Lazy)
    }

    pub(crate) fn never() -> Self {
        Self::real(Instant::NEVER)
    }

    /// Like [`at`](Self::at), but a deadline that has only just passed may wait for the next turn.
    #[inline(always)]
    pub(crate) fn fresh(deadline: Instant) -> Self {
        Self::fresh_with(deadline, clock_witness())
    }

    #[inline(always)]
    fn fresh_with(deadline: Instant, node: Key) -> Self {
        let mut timer = Self::new(deadline, current::home(), Phase::Fresh);
        timer.node = node;
        timer
    }

    /// With a deadline on the real clock.
    #[inline]
    pub(crate) fn real(deadline: Instant) -> Self {
        Self::new(deadline, HomeId::NOWHERE, Phase::Fresh)
    }

    /// Inline is only what most polls come to: a timer that is not due, under the same task as before.
    #[inline]
    pub(crate) fn poll(&mut self, cx: &Context<'_>) -> Poll<()> {
        let token = current::token(cx.waker());
        let is_waiting_here = self.deadline > clock::glance() && self.home == current::home();
        if is_waiting_here && token.is_some() && self.token == token {
            return Poll::Pending;
        }
        self.arm_or_poll(cx, token, is_waiting_here)
    }

    #[inline(never)]
    fn arm_or_poll(
        &mut self,
        cx: &Context<'_>,
        token: Option<Token>,
        is_waiting_here: bool,
    ) -> Poll<()> {
        match self.phase {
            Phase::Fresh if is_waiting_here && token.is_some() && self.node == Key::NONE => {
                self.phase = Phase::Pending;
                self.arm_here(cx.waker(), token, Change::At(self.deadline))
            }
            Phase::Lazy if self.deadline != Instant::EARLIEST && current::stamps_forward() => {
                let span = self.deadline.since(Instant::EARLIEST);
                (self.deadline, self.home) = (clock::latest().plus(span), current::home());
                self.phase = Phase::Stamped;
                self.arm_here(cx.waker(), token, Change::After(span))
            }
            _ => self.poll_in_full(cx, token),
        }
    }

    #[inline(never)]
    fn poll_in_full(&mut self, cx: &Context<'_>, token: Option<Token>) -> Poll<()> {
        if self.phase == Phase::Lazy {
            *self = Self::after(self.deadline.since(Instant::EARLIEST));
        }
        if self.phase == Phase::Finished {
            self.finish(cx)
        } else if current::home() == HomeId::NOWHERE {
            if self.home.is_driver() {
                self.move_here();
            }
            self.poll_real(cx)
        } else {
            self.poll_here(cx, token)
        }
    }

    #[inline]
    fn poll_here(&mut self, cx: &Context<'_>, token: Option<Token>) -> Poll<()> {
        if self.home != current::home() {
            self.move_here();
        } else if self.phase == Phase::Posted {
            self.catch_up_with_mail();
        } else if self.phase == Phase::Stamped && self.deadline <= clock::latest() {
            (self.deadline, self.phase) = (local::deadline(self.node), Phase::Pending);
        }
        if self.deadline <= clock::latest() {
            return self.finish(cx);
        }
        if self.node == Key::NONE {
            let pending = self.arm_here(cx.waker(), token, Change::At(self.deadline));
            self.phase = Phase::Pending;
            return pending;
        }
        // Cleared first, in case the old waker's destructor panics.
        self.token = None;
        local::watch(self.node, cx.waker());
        self.token = token;
        if self.phase == Phase::Fresh {
            self.phase = Phase::Pending;
            local::record(self.node, Change::At(self.deadline));
        }
        Poll::Pending
    }

    #[inline(always)]
    fn arm_here(&mut self, waker: &Waker, token: Option<Token>, change: Change) -> Poll<()> {
        self.token = token;
        self.node = match token {
            Some(token) => local::arm_inert(waker, token, change),
            None => local::arm(waker, change),
        };
        Poll::Pending
    }

    /// Polls a [`real`](Self::real) timer on the background thread, whatever driver this thread has.
    #[inline]
    pub(crate) fn poll_real(&mut self, cx: &Context<'_>) -> Poll<()> {
        if self.phase == Phase::Pending {
            if !(clock::current().is_real() && self.deadline <= clock::latest()) {
                if !background::shard(self.home).finish_or_watch(self.node, cx.waker()) {
                    return Poll::Pending;
                }
                (self.node, self.phase) = (Key::NONE, Phase::Fresh);
            }
        } else if self.phase == Phase::Fresh && !background::has_reached(self.deadline) {
            (self.home, self.node) = background::arm(Some(cx.waker().clone()), self.deadline);
            self.phase = Phase::Pending;
            return Poll::Pending;
        }
        self.finish(cx)
    }

    #[inline]
    fn finish(&mut self, cx: &Context<'_>) -> Poll<()> {
        ready!(self.turnstile.poll_pass(cx));
        self.phase = Phase::Finished;
        self.release();
        Poll::Ready(())
    }

    /// Leaves the old home for this thread's, keeping the time that remains.
    #[cold]
    fn move_here(&mut self) {
        let deadline = self.clock().translate(self.deadline(), clock::current());
        clock::now();
        *self = Self::fresh(deadline);
    }

    #[cold]
    fn catch_up_with_mail(&mut self) {
        self.phase = Phase::Pending;
        local::collect_mail();
        clock::now();
    }

    #[inline]
    fn is_pending(&self) -> bool {
        matches!(self.phase, Phase::Pending | Phase::Stamped | Phase::Posted)
    }

    #[inline]
    fn is_pending_here(&self) -> bool {
        matches!(self.phase, Phase::Pending | Phase::Stamped) && self.home == current::home()
    }

    #[inline]
    pub(crate) fn reset(&mut self, deadline: Instant) {
        clock::has_reached(deadline);
        self.set_deadline(deadline);
    }

    #[inline]
    pub(crate) fn reset_after(&mut self, span: Span) {
        if self.is_pending_here() && span != Span::ZERO && current::stamps_forward() {
            (self.deadline, self.phase) = (clock::latest().plus(span), Phase::Stamped);
            local::record(self.node, Change::After(span));
        } else {
            self.reset_from_now(span);
        }
    }

    #[inline(never)]
    fn reset_from_now(&mut self, span: Span) {
        self.set_deadline(clock::now().plus(span));
    }

    #[inline]
    fn set_deadline(&mut self, deadline: Instant) {
        if self.is_pending_here() {
            (self.deadline, self.phase) = (deadline, Phase::Pending);
            local::record(self.node, Change::At(deadline));
        } else {
            self.set_deadline_in_full(deadline);
        }
    }

    #[inline(never)]
    fn set_deadline_in_full(&mut self, deadline: Instant) {
        if !self.is_pending() {
            *self = Self::fresh(deadline);
        } else if !self.home.is_driver() {
            self.reset_real(clock::current().translate(deadline, Clock::Real));
        } else if self.home == current::home() {
            self.catch_up_with_mail();
            self.set_deadline(deadline);
        } else {
            let home = self.home_of_node();
            let there = clock::current().translate(deadline, home.clock());
            (self.deadline, self.phase, self.token) = (there, Phase::Posted, None);
            if !home.post_reset(self.node, there) {
                *self = Self::fresh(deadline);
            }
        }
    }

    /// Resets a [`real`](Self::real) timer.
    #[inline]
    pub(crate) fn reset_real(&mut self, deadline: Instant) {
        if self.phase == Phase::Pending {
            (self.home, self.node) = background::reset(self.home, self.node, deadline);
            self.deadline = deadline;
        } else {
            *self = Self::real(deadline);
        }
    }

    /// The deadline, on the timer's own clock.
    #[inline]
    pub(crate) fn deadline(&self) -> Instant {
        match self.phase {
            Phase::Lazy => clock::now().plus(self.deadline.since(Instant::EARLIEST)),
            Phase::Stamped if self.home == current::home() => local::deadline(self.node),
            Phase::Stamped => self.home_of_node().stamp(self.node),
            _ => self.deadline,
        }
    }

    /// `None` if the deadline is "never".
    pub(crate) fn remaining(&self) -> Option<Span> {
        if self.is_finished() {
            return Some(Span::ZERO);
        }
        let deadline = self.deadline();
        // A reading that this thread keeps, so that a poll agrees with it.
        let clock = self.clock();
        let now = if clock == clock::current() {
            clock::now()
        } else {
            clock.read()
        };
        (deadline != Instant::NEVER).then(|| deadline.since(now))
    }

    #[inline]
    pub(crate) fn is_finished(&self) -> bool {
        self.phase == Phase::Finished
    }

    pub(crate) fn is_elapsed(&self) -> bool {
        self.is_finished() || (self.is_pending() && self.remaining() == Some(Span::ZERO))
    }

    fn clock(&self) -> Clock {
        if self.phase == Phase::Lazy || self.home == current::home() {
            clock::current()
        } else if self.home.is_driver() {
            directory::clock_of(self.home)
        } else {
            Clock::Real
        }
    }

    fn home_of_node(&self) -> Arc<Home> {
        directory::find(self.home).expect("a home lasts until its nodes are back")
    }

    #[inline]
    fn release(&mut self) {
        let node = std::mem::replace(&mut self.node, Key::NONE);
        if node == Key::NONE {
            return;
        }
        let token = self.token.take();
        if self.home == current::home() && self.phase != Phase::Posted {
            local::release(node, token);
        } else {
            release_elsewhere(self.home, node);
        }
    }
}

/// The node that a fresh timer needs, if any: see invariant 2.
#[inline(always)]
fn clock_witness() -> Key {
    if clock::current().is_real() {
        Key::NONE
    } else {
        local::reserve_idle()
    }
}

#[inline(never)]
fn release_elsewhere(id: HomeId, node: Key) {
    if !id.is_driver() {
        return drop(background::shard(id).release(node));
    }
    if let Some(home) = directory::find(id) {
        directory::remove_if_vacated(id, home.post_release(node));
    }
    // On the driver's own thread, the waker need not wait for a turn.
    if let Some(core) = current::owned(id) {
        core.collect_mail();
    }
}

impl Drop for Timer {
    #[inline]
    fn drop(&mut self) {
        self.release();
    }
}
