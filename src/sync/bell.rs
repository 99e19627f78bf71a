//! A waker for loom's checks.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Wake, Waker};

use loom::sync::Notify;

/// Counts its wakes, and lets a thread wait for one.
pub(crate) struct Bell {
    /// Out of loom's sight, so that counting adds no orderings to explore.
    rings: AtomicUsize,
    notify: Notify,
}

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        self.rings.fetch_add(1, Relaxed);
        self.notify.notify();
    }
}

impl Bell {
    pub(crate) fn new() -> Arc<Self> {
        Arc::new(Self {
            rings: AtomicUsize::new(0),
            notify: Notify::new(),
        })
    }

    pub(crate) fn waker(self: &Arc<Self>) -> Waker {
        Arc::clone(self).into()
    }

    /// How many of its wakers are alive.
    pub(crate) fn wakers(self: &Arc<Self>) -> usize {
        Arc::strong_count(self) - 1
    }

    pub(crate) fn rings(&self) -> usize {
        self.rings.load(Relaxed)
    }

    /// Blocks unless it has rung since the last wait. It may return spuriously.
    pub(crate) fn wait(&self) {
        self.notify.wait();
    }
}
