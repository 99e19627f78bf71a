//! When an event fires, and which calls it is owed. Nothing here runs a callback.

use std::mem;
use std::task::Context;
use std::time::Duration;

use super::Cause;
use crate::clock::Span;
use crate::driver::Timer;

/// What becomes of an event that fires.
#[derive(Clone, Copy)]
pub(super) enum Repeat {
    Never,
    /// Its next timeout counts from the last one's deadline, so that lateness does not add up.
    FromDeadline,
    /// Its next timeout counts from now.
    FromFiring,
}

pub(super) struct Schedule {
    /// Running only while `is_armed` and there is a `timeout`.
    timer: Timer,
    timeout: Option<Span>,
    repeat: Repeat,
    is_armed: bool,
    owed: Owed,
    /// Manual calls that have not yet joined a round.
    activations: usize,
}

/// The calls left in this round. A round has one of each kind at most, so none starves another.
#[derive(Default, PartialEq)]
struct Owed {
    source: Option<Cause>,
    timeout: bool,
    manual: bool,
}

impl Schedule {
    #[inline]
    pub(super) fn new(repeat: Repeat) -> Self {
        let owed = Owed::default();
        Self {
            timer: Timer::never(),
            timeout: None,
            repeat,
            is_armed: false,
            owed,
            activations: 0,
        }
    }

    #[inline]
    pub(super) fn is_armed(&self) -> bool {
        self.is_armed
    }

    #[inline]
    pub(super) fn is_pending(&self) -> bool {
        self.is_armed || self.activations > 0 || self.owed != Owed::default()
    }

    #[inline]
    fn is_timing(&self) -> bool {
        self.is_armed && self.timeout.is_some()
    }

    pub(super) fn remaining(&self) -> Option<Duration> {
        self.is_timing()
            .then(|| self.timer.remaining().map_or(Duration::MAX, Duration::from))
    }

    #[inline]
    pub(super) fn arm(&mut self, timeout: Option<Span>) {
        self.timer = timeout.map_or_else(Timer::never, Timer::after);
        self.timeout = timeout;
        self.is_armed = true;
        self.owed.timeout = false;
    }

    /// Moves a running timeout, which keeps its waker. Returns false if there is none.
    #[inline]
    pub(super) fn try_reschedule(&mut self, timeout: Span) -> bool {
        if !self.is_timing() || self.timer.is_finished() {
            return false;
        }
        self.timer.reset_after(timeout);
        self.timeout = Some(timeout);
        self.owed.timeout = false;
        true
    }

    pub(super) fn activate(&mut self) {
        self.activations = self.activations.saturating_add(1);
    }

    #[inline]
    pub(super) fn cancel(&mut self) {
        *self = Self::new(self.repeat);
    }

    /// Whether a round can start without the source. If not, the timeout will wake `cx`.
    #[inline]
    pub(super) fn poll_is_due(&mut self, cx: &Context<'_>) -> bool {
        self.activations > 0 || self.poll_has_timed_out(cx)
    }

    #[inline]
    fn poll_has_timed_out(&mut self, cx: &Context<'_>) -> bool {
        self.is_timing() && self.timer.poll(cx).is_ready()
    }

    /// Gathers the calls that are due, and disarms or repeats the event before any is made.
    /// Returns whether there are any.
    #[inline]
    pub(super) fn start_round(&mut self, source: Option<Cause>, cx: &Context<'_>) -> bool {
        let timeout = self.poll_has_timed_out(cx);
        self.owed = Owed {
            source,
            timeout,
            manual: self.activations > 0,
        };
        self.activations = self.activations.saturating_sub(1);
        if source.is_some() || timeout {
            match (self.repeat, self.timeout) {
                (Repeat::Never, _) => (self.is_armed, self.timer) = (false, Timer::never()),
                (Repeat::FromDeadline, Some(period)) => {
                    self.timer.reset(self.timer.deadline().plus(period))
                }
                (Repeat::FromFiring, Some(timeout)) => self.timer.reset_after(timeout),
                (_, None) => {}
            }
            // Now, so that it stays ahead of equal deadlines that the callback arms.
            self.poll_has_timed_out(cx);
        }
        self.owed != Owed::default()
    }

    #[inline]
    pub(super) fn next_call(&mut self) -> Option<Cause> {
        let Owed {
            source,
            timeout,
            manual,
        } = &mut self.owed;
        source
            .take()
            .or_else(|| mem::take(timeout).then_some(Cause::Timeout))
            .or_else(|| mem::take(manual).then_some(Cause::Manual))
    }
}
