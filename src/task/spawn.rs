//! Starting a task on the runtime that is running.

use super::join_handle::JoinHandle;
use super::priority::Priority;
use super::scheduler;

/// Starts `future` as a task of the runtime that is running on this thread. It need not be `Send`.
///
/// The task is first polled after the caller yields. Dropping the handle detaches it.
///
/// # Panics
/// Outside a runtime, or past the limit of 4,000,000,000 tasks (4,194,304 on 32-bit targets).
///
/// # Examples
/// ```
/// # dueline::block_on(async {
/// let count = std::rc::Rc::new(std::cell::Cell::new(0));
/// let shared = count.clone();
/// dueline::spawn(async move { shared.set(7) }).await.unwrap();
/// assert_eq!(count.get(), 7);
/// # });
/// ```
#[inline]
#[track_caller]
pub fn spawn<F: Future + 'static>(future: F) -> JoinHandle<F::Output> {
    spawn_with_priority(Priority::NORMAL, future)
}

/// Like [`spawn`], for a task that runs ahead of or behind the others.
///
/// # Panics
/// As [`spawn`] does.
///
/// # Examples
/// ```
/// # dueline::block_on(async {
/// let ordinary = dueline::spawn(async {});
/// let urgent = dueline::spawn_with_priority(dueline::Priority::HIGH, async move {
///     ordinary.is_finished()
/// });
/// assert!(!urgent.await.unwrap());
/// # });
/// ```
#[inline]
#[track_caller]
pub fn spawn_with_priority<F: Future + 'static>(
    priority: Priority,
    future: F,
) -> JoinHandle<F::Output> {
    scheduler::running()
        .expect(
            "there is no runtime on this thread: spawn inside `dueline::block_on`, \
             or use `Runtime::spawn` or `Handle::spawn`",
        )
        .spawn(priority, future)
}
