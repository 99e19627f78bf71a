//! Reaching a runtime from any thread.

use std::fmt;
use std::sync::Arc;

use super::blocking::Pool;
use crate::ambient::{Ambient, Scope};
use crate::driver::Holdable;
use crate::task::{self, JoinHandle, Mailbox};

thread_local! {
    static CURRENT: Ambient<Handle> = const { Ambient::new() };
}

/// Runs `job` on another thread, where it may block.
///
/// Threads start on demand, 512 at most for each runtime, and further jobs queue. A job runs even if
/// its runtime is dropped first. A paused clock does not jump while one is unfinished.
///
/// # Panics
/// Outside a runtime and its blocking tasks, or if the system will not start even one thread.
///
/// # Examples
/// ```
/// # dueline::block_on(async {
/// let sum = dueline::spawn_blocking(|| (1..=100).sum::<u32>());
/// assert_eq!(sum.await.unwrap(), 5050);
/// # });
/// ```
#[track_caller]
pub fn spawn_blocking<T: Send + 'static>(
    job: impl FnOnce() -> T + Send + 'static,
) -> JoinHandle<T> {
    Handle::current().spawn_blocking(job)
}

/// Spawns on a [`Runtime`](crate::Runtime) from any thread. It does not keep the runtime alive.
///
/// ```
/// let runtime = dueline::Runtime::new()?;
/// let handle = runtime.handle();
/// let task = std::thread::spawn(move || handle.spawn(async { 7 })).join().unwrap();
/// assert_eq!(runtime.block_on(task)?, 7);
/// # std::io::Result::Ok(())
/// ```
#[derive(Clone)]
pub struct Handle(Arc<Pool>);

impl Handle {
    pub(super) fn new(mailbox: &Arc<Mailbox>, clock: Holdable) -> Self {
        Self(Arc::new(Pool::new(Arc::clone(mailbox), clock)))
    }

    /// The handle of the runtime that is running this task, or this blocking task.
    ///
    /// # Panics
    /// Anywhere else.
    ///
    /// # Examples
    /// ```
    /// # dueline::block_on(async {
    /// let job = dueline::spawn_blocking(|| dueline::Handle::current().spawn(async { 7 }));
    /// assert_eq!(job.await.unwrap().await.unwrap(), 7);
    /// # });
    /// ```
    #[must_use]
    #[track_caller]
    pub fn current() -> Self {
        Self::try_current().expect("there is no runtime on this thread: call this inside `dueline::block_on`, or use `Runtime::handle`")
    }

    /// Like [`current`](Self::current), but `None` outside a runtime.
    ///
    /// ```
    /// assert!(dueline::Handle::try_current().is_none());
    /// dueline::block_on(async { assert!(dueline::Handle::try_current().is_some()) });
    /// ```
    #[must_use]
    pub fn try_current() -> Option<Self> {
        CURRENT.with(Ambient::get)
    }

    /// Starts `future` as a task on the runtime's thread. If the runtime is gone, it is cancelled.
    ///
    /// ```
    /// let runtime = dueline::Runtime::new()?;
    /// let handle = runtime.handle();
    /// assert_eq!(runtime.block_on(handle.spawn(async { 7 }))?, 7);
    /// drop(runtime);
    /// assert!(dueline::block_on(handle.spawn(async {})).unwrap_err().is_cancelled());
    /// # std::io::Result::Ok(())
    /// ```
    pub fn spawn<F>(&self, future: F) -> JoinHandle<F::Output>
    where
        F: Future<Output: Send> + Send + 'static,
    {
        let (task, handle) = task::send_task(future);
        self.0.mailbox.spawn(task);
        handle
    }

    /// Like [`spawn_blocking`], on this runtime. If the runtime is gone, the job is cancelled.
    ///
    /// # Panics
    /// If the system will not start even one thread.
    ///
    /// # Examples
    /// ```
    /// let runtime = dueline::Runtime::new()?;
    /// let job = runtime.handle().spawn_blocking(|| 6 * 7);
    /// assert_eq!(futures::executor::block_on(job)?, 42);
    /// # std::io::Result::Ok(())
    /// ```
    #[track_caller]
    pub fn spawn_blocking<T: Send + 'static>(
        &self,
        job: impl FnOnce() -> T + Send + 'static,
    ) -> JoinHandle<T> {
        let (task, handle) = task::send_task(async move { job() });
        self.0.submit(task, || {
            let handle = self.clone();
            move || {
                let _current = handle.enter();
                handle.0.work();
            }
        });
        handle
    }

    pub(super) fn enter(&self) -> Scope<Self> {
        Scope::enter(&CURRENT, self.clone())
    }

    pub(super) fn has_blocking_tasks(&self) -> bool {
        self.0.is_busy()
    }

    pub(super) fn close(&self) {
        self.0.close();
    }
}

impl fmt::Debug for Handle {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Handle").finish_non_exhaustive()
    }
}
