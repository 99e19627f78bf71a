//! The clock that a thread follows.

mod instant;

use std::cell::Cell;

pub use instant::Instant;
pub(crate) use instant::Span;

use crate::sys;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Clock {
    Real,
    /// Resumed after a pause: it runs at the real pace, this many nanoseconds ahead.
    Shifted(i64),
    Paused(Instant),
}

impl Clock {
    /// The running clock that now reads `at`.
    pub(crate) fn running_from(at: Instant) -> Self {
        Clock::Shifted(at.as_nanos().saturating_sub(sys::monotonic_nanos()))
    }

    #[inline(always)]
    pub(crate) fn read(self) -> Instant {
        match self {
            Clock::Real => Instant::from_nanos(sys::monotonic_nanos()),
            Clock::Shifted(ahead) => read_shifted(ahead),
            Clock::Paused(at) => at,
        }
    }

    #[inline]
    pub(crate) fn is_real(self) -> bool {
        matches!(self, Clock::Real)
    }

    #[inline]
    pub(crate) fn is_paused(self) -> bool {
        matches!(self, Clock::Paused(_))
    }

    /// The deadline on `other` that has as long to go as `deadline` has on this clock.
    #[inline]
    pub(crate) fn translate(self, deadline: Instant, other: Clock) -> Instant {
        if self == other || deadline == Instant::NEVER {
            return deadline;
        }
        // This clock is read first, so the error is late.
        let remaining = deadline.since(self.read());
        other.read().plus(remaining)
    }
}

#[cold]
fn read_shifted(ahead: i64) -> Instant {
    Instant::from_nanos(sys::monotonic_nanos().saturating_add(ahead)).min(Instant::LAST)
}

thread_local! {
    static CLOCK: Cell<Clock> = const { Cell::new(Clock::Real) };
    static LATEST: Cell<Instant> = const { Cell::new(Instant::EARLIEST) };
    static GLANCES: Cell<u8> = const { Cell::new(0) };
}

#[inline]
pub(crate) fn current() -> Clock {
    CLOCK.get()
}

pub(crate) fn follow(clock: Clock) {
    CLOCK.set(clock);
    now();
}

#[inline(always)]
pub(crate) fn now() -> Instant {
    let now = CLOCK.get().read();
    LATEST.set(now);
    now
}

/// This thread's last reading: a lower bound on the time.
#[inline]
pub(crate) fn latest() -> Instant {
    LATEST.get()
}

/// Like [`latest`], but every 256th is a true reading, so that a loop which only polls sees time pass.
#[inline]
pub(crate) fn glance() -> Instant {
    let glances = GLANCES.get().wrapping_add(1);
    GLANCES.set(glances);
    if glances == 0 { refresh() } else { latest() }
}

#[inline(never)]
fn refresh() -> Instant {
    now()
}

/// Whether the clock has reached `deadline`. If so, [`latest`] has too.
#[inline(always)]
pub(crate) fn has_reached(deadline: Instant) -> bool {
    let is_far = || current().is_real() && sys::is_surely_ahead(deadline.as_nanos());
    deadline <= latest() || (!is_far() && deadline <= refresh())
}
