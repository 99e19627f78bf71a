//! How early an exact loop wakes.

use std::cell::Cell;

use crate::clock::Span;

/// How far ahead of a deadline an exact loop wakes: a little more than recent wake-ups were late.
pub(super) struct Lead(Cell<Span>);

impl Lead {
    const LEAST: Span = Span::from_micros(20);
    const MOST: Span = Span::from_micros(1000);

    pub(super) fn new() -> Self {
        Self(Cell::new(Span::from_micros(200)))
    }

    pub(super) fn get(&self) -> Span {
        self.0.get()
    }

    /// Rises at once and falls slowly, so that it covers the tail and not just the median.
    pub(super) fn learn(&self, latency: Span) {
        let needed = latency.min(Self::MOST).as_nanos() * 3 / 2;
        let decayed = self.get().as_nanos() * 63 / 64;
        self.0
            .set(Span::from_nanos(needed.max(decayed)).clamp(Self::LEAST, Self::MOST));
    }
}
