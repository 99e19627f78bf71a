//! The backend that needs only std and mio.

use std::sync::LazyLock;
use std::time::Instant;

static EPOCH: LazyLock<Instant> = LazyLock::new(Instant::now);

#[inline]
pub(crate) fn monotonic_nanos() -> i64 {
    EPOCH.elapsed().as_nanos() as i64
}

#[inline]
pub(crate) fn is_surely_ahead(_nanos: i64) -> bool {
    false
}

pub(crate) fn std_anchor() -> (Instant, i64) {
    (*EPOCH, 0)
}

pub(crate) fn sharpen_timed_waits() {}

/// The `Poll`'s own timeout, which mio rounds up where it must round.
#[cfg(feature = "rt")]
pub(crate) struct PollAlarm;

#[cfg(feature = "rt")]
impl PollAlarm {
    pub(crate) fn new(_: &mio::Registry, _: mio::Token) -> std::io::Result<Self> {
        Ok(Self)
    }

    /// Returns the timeout that ends the next wait at `deadline`.
    pub(crate) fn set(
        &mut self,
        deadline: Option<i64>,
    ) -> std::io::Result<Option<std::time::Duration>> {
        // kqueue refuses very long timeouts.
        const LONGEST_WAIT: i64 = 365 * 86_400 * 1_000_000_000;
        let left = deadline.map(|nanos| {
            nanos
                .saturating_sub(monotonic_nanos())
                .clamp(0, LONGEST_WAIT)
        });
        Ok(left.map(|nanos| std::time::Duration::from_nanos(nanos.unsigned_abs())))
    }

    pub(crate) fn rang(&mut self) {}
}
