//! Serves timers from a store.
//!
//! A [`Timer`] reaches its node in one of three ways: with no lock on its thread's current driver
//! (`local`), through an inbox on any other driver (`home`), or under a shard's lock on the
//! background thread (`background`).

mod alarms;
mod background;
mod core;
mod current;
mod directory;
mod hold;
mod home;
mod host;
mod inert;
mod journal;
mod local;
#[cfg(all(test, dueline_loom))]
mod loom_tests;
mod metrics;
mod pacer;
mod shard;
mod stamps;
mod timer;

pub(crate) use self::core::Core;
pub(crate) use current::{core as current_core, home as current_home};
pub(crate) use directory::HomeId;
pub use hold::ClockHold;
pub(crate) use hold::Holdable;
pub use host::{Driver, EnterGuard};
#[cfg(feature = "rt")]
pub(crate) use inert::InertWakers;
pub use metrics::Metrics;
pub(crate) use timer::Timer;

/// The counts of the driver that this thread's timers use: its runtime's, its entered
/// [`Driver`]'s, or else the background thread's.
///
/// It takes time in proportion to the number of queues, not of timers. The background thread has a
/// heap for each of its shards, and reports their sum.
///
/// ```
/// # use dueline::time::{self, Duration, sleep};
/// # dueline::block_on(async {
/// for seconds in [30, 60, 90].repeat(1000) {
///     dueline::spawn(async move { sleep(Duration::from_secs(seconds)).await });
/// }
/// dueline::task::yield_now().await;
/// let metrics = time::metrics();
/// assert_eq!(metrics.timers, 3000);
/// assert!(metrics.heap_entries <= 3);
/// # });
/// ```
#[must_use]
pub fn metrics() -> Metrics {
    current_core().map_or_else(background::metrics, |core| core.metrics())
}
