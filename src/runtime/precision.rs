//! How punctual the loop is.

use std::cell::Cell;

use crate::clock::Span;

/// How much CPU a runtime spends on being punctual. No timer is early under either.
///
/// ```
/// # use dueline::time::{Duration, Instant, interval};
/// use dueline::{Precision, Runtime};
///
/// // Paces packets 100 µs apart.
/// Runtime::builder().precision(Precision::Exact).build()?.block_on(async {
///     let mut pace = interval(Duration::from_micros(100));
///     for _ in 0..10 {
///         assert!(pace.tick().await <= Instant::now());
///     }
/// });
/// # std::io::Result::Ok(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    /// A lone timer is as punctual as the kernel. When timers fall due densely, wake-ups are spaced:
    /// a timer may wait 1% longer, and 1 ms at most. The loop never spins.
    #[default]
    Balanced,
    /// The loop wakes ahead of each deadline and spins the rest, 1 ms at most. That brings lateness to
    /// about a microsecond, and keeps a core busy if deadlines are dense.
    Exact,
}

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
