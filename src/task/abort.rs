//! Aborting a task, whatever its output type.

use std::fmt;
use std::sync::Arc;
use std::sync::atomic::Ordering::{Acquire, Release, SeqCst};
use std::sync::atomic::{AtomicBool, AtomicUsize};

use super::address::Address;
use super::id::Id;

/// Can abort a task, but not wait for it. Dropping it leaves the task running.
///
/// ```
/// # dueline::block_on(async {
/// let task = dueline::spawn(std::future::pending::<()>());
/// let handle = task.abort_handle();
/// std::thread::spawn(move || handle.abort());
/// assert!(task.await.unwrap_err().is_cancelled());
/// # });
/// ```
#[derive(Clone)]
pub struct AbortHandle(Arc<Control>);

/// Abort is a flag here, never a slot number, so a late one cannot hit the slot's next task.
struct Control {
    id: Id,
    address: AtomicUsize,
    aborted: AtomicBool,
    finished: AtomicBool,
}

impl AbortHandle {
    pub(super) fn new(address: Address, finished: bool) -> Self {
        Self(Arc::new(Control {
            id: Id::issue(),
            address: AtomicUsize::new(address.0),
            aborted: AtomicBool::new(false),
            finished: AtomicBool::new(finished),
        }))
    }

    /// Has the task dropped instead of polled again. It does nothing to a task that has finished, or
    /// to a blocking task that has started.
    ///
    /// ```
    /// # dueline::block_on(async {
    /// let task = dueline::spawn(async { 7 });
    /// dueline::task::yield_now().await;
    /// task.abort_handle().abort(); // Too late.
    /// assert_eq!(task.await.unwrap(), 7);
    /// # });
    /// ```
    pub fn abort(&self) {
        // Sequentially consistent with `place`: either the first poll sees the flag, or this wakes it.
        if !self.0.aborted.swap(true, SeqCst) && !self.is_finished() {
            Address(self.0.address.load(SeqCst)).wake();
        }
    }

    /// Whether the task has ended, in any way, and its future has been dropped.
    ///
    /// ```
    /// # dueline::block_on(async {
    /// let handle = dueline::spawn(async {}).abort_handle();
    /// assert!(!handle.is_finished());
    /// dueline::task::yield_now().await;
    /// assert!(handle.is_finished());
    /// # });
    /// ```
    #[must_use]
    pub fn is_finished(&self) -> bool {
        self.0.finished.load(Acquire)
    }

    /// The task's name.
    ///
    /// ```
    /// # dueline::block_on(async {
    /// let task = dueline::spawn(async {});
    /// assert_eq!(task.abort_handle().id(), task.id());
    /// # });
    /// ```
    #[must_use]
    pub fn id(&self) -> Id {
        self.0.id
    }

    pub(super) fn place(&self, address: Address) {
        self.0.address.store(address.0, SeqCst);
    }

    #[inline]
    pub(super) fn is_aborted(&self) -> bool {
        self.0.aborted.load(SeqCst)
    }

    pub(super) fn set_finished(&self) {
        self.0.finished.store(true, Release);
    }
}

impl fmt::Debug for AbortHandle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("AbortHandle")
            .field("id", &self.id())
            .finish()
    }
}
