//! A timer that is started again and again with one duration, as cheaply as its state allows.

use std::fmt;
use std::task::{Context, Poll};
use std::time::Duration;

use crate::budget::{self, Turnstile};
use crate::clock::{Instant, Span};
use crate::driver::Timer;

pub(super) struct Countdown {
    timer: Timer,
    span: Span,
    is_armed: bool,
}

impl Countdown {
    pub(super) fn stopped(span: Span) -> Self {
        Self {
            timer: Timer::never(),
            span,
            is_armed: false,
        }
    }

    pub(super) fn started(span: Span) -> Self {
        Self {
            timer: Timer::after(span),
            span,
            is_armed: false,
        }
    }

    pub(super) fn is_instant(&self) -> bool {
        self.span == Span::ZERO
    }

    /// Counts from now, whenever the next poll comes.
    #[inline]
    pub(super) fn restart(&mut self, cx: &Context<'_>) {
        if self.is_armed || budget::current_grant().is_none() {
            self.timer.reset_after(self.span);
        } else {
            // Once armed on a runtime, the loop's next reading of the clock serves instead of ours.
            self.timer = Timer::lazy(self.span);
            let _ = self.poll(cx);
        }
    }

    /// Like [`restart`](Self::restart), at the price of a reading of the clock.
    pub(super) fn restart_exactly(&mut self) {
        *self = Self::started(self.span);
    }

    /// The moment that it counts from.
    #[inline]
    pub(super) fn start(&self) -> Instant {
        self.timer.deadline().minus(self.span)
    }

    #[inline]
    pub(super) fn stop(&mut self) {
        *self = Self::stopped(self.span);
    }

    #[inline]
    pub(super) fn poll(&mut self, cx: &Context<'_>) -> Poll<()> {
        let poll = self.timer.poll(cx);
        self.is_armed = poll.is_pending();
        poll
    }

    /// Whether the last poll was pending only for want of budget.
    #[inline]
    pub(super) fn is_held_up(&self) -> bool {
        Turnstile::is_shut() && self.timer.is_elapsed()
    }
}

impl fmt::Debug for Countdown {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        Duration::from(self.span).fmt(f)
    }
}
