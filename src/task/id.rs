//! A task's name.

use std::fmt;
use std::num::NonZeroU64;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

/// Tells one task from every other in the process. It says nothing of the order of spawning.
///
/// ```
/// # dueline::block_on(async {
/// let (first, second) = (dueline::spawn(async {}), dueline::spawn(async {}));
/// assert_ne!(first.id(), second.id());
/// # });
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Id(NonZeroU64);

impl Id {
    pub(super) fn issue() -> Self {
        static ISSUED: AtomicU64 = AtomicU64::new(0);
        Self(NonZeroU64::MIN.saturating_add(ISSUED.fetch_add(1, Relaxed)))
    }
}

impl fmt::Display for Id {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
