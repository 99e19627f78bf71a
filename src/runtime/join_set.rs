//! The ways to add to a [`JoinSet`] that need more of the runtime than its tasks.

use super::{Handle, spawn_blocking};
use crate::task::{AbortHandle, JoinSet};

impl<T: Send + 'static> JoinSet<T> {
    /// Starts `future` on the runtime of `handle`, from any thread, as a member of the set.
    ///
    /// ```
    /// # dueline::block_on(async {
    /// let mut set = dueline::task::JoinSet::new();
    /// set.spawn_on(async { 7 }, &dueline::Handle::current());
    /// assert_eq!(set.join_all().await, [7]);
    /// # });
    /// ```
    pub fn spawn_on<F>(&mut self, future: F, handle: &Handle) -> AbortHandle
    where
        F: Future<Output = T> + Send + 'static,
    {
        self.insert(handle.spawn(future))
    }

    /// Runs `job` on the current runtime's blocking pool, as a member of the set. Once it has
    /// started it cannot be aborted.
    ///
    /// # Panics
    /// As [`spawn_blocking`](crate::spawn_blocking) does.
    ///
    /// # Examples
    /// ```
    /// # dueline::block_on(async {
    /// let mut set = dueline::task::JoinSet::new();
    /// set.spawn_blocking(|| 6 * 7);
    /// assert_eq!(set.join_all().await, [42]);
    /// # });
    /// ```
    #[track_caller]
    pub fn spawn_blocking<F>(&mut self, job: F) -> AbortHandle
    where
        F: FnOnce() -> T + Send + 'static,
    {
        self.insert(spawn_blocking(job))
    }

    /// Like [`spawn_blocking`](Self::spawn_blocking), on the runtime of `handle` and from any thread.
    ///
    /// # Panics
    /// If the system will not start even one thread.
    ///
    /// # Examples
    /// ```
    /// # dueline::block_on(async {
    /// let mut set = dueline::task::JoinSet::new();
    /// set.spawn_blocking_on(|| 6 * 7, &dueline::Handle::current());
    /// assert_eq!(set.join_all().await, [42]);
    /// # });
    /// ```
    #[track_caller]
    pub fn spawn_blocking_on<F>(&mut self, job: F, handle: &Handle) -> AbortHandle
    where
        F: FnOnce() -> T + Send + 'static,
    {
        self.insert(handle.spawn_blocking(job))
    }
}
