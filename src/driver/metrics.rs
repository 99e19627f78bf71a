//! What a driver reports about itself.

use crate::store::{Payload, Store};

/// A driver's counts, from [`metrics`](crate::time::metrics).
///
/// ```
/// # use dueline::time::{self, Duration, sleep};
/// # dueline::block_on(async {
/// # dueline::time::pause();
/// sleep(Duration::from_secs(5)).await;
/// let time::Metrics { timers, fired, .. } = time::metrics();
/// assert_eq!((timers, fired), (0, 1));
/// # });
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Metrics {
    /// Timers that are armed: polled, and waiting for a deadline other than "never".
    pub timers: usize,
    /// The FIFO queues that hold them.
    pub queues: usize,
    /// Entries in the min-heap: at most one for each duration, when timers are armed in the order
    /// in which they were made.
    pub heap_entries: usize,
    /// How many timers the driver has fired.
    pub fired: u64,
    /// How many times it has come back from a blocking wait. For a [`Driver`](crate::time::Driver),
    /// that is each turn after one that let the host park.
    pub wakeups: u64,
}

impl Metrics {
    pub(super) fn count<T: Payload>(&mut self, store: &mut Store<T>) {
        store.sweep();
        self.timers += store.scheduled();
        self.queues += store.queues();
        self.heap_entries += store.heap_entries();
    }
}
