//! The loop that joins tasks, timers and I/O, and the ways to reach it.

mod blocking;
mod builder;
mod event_loop;
mod handle;
mod join_set;
mod lead;
#[cfg(all(test, dueline_loom))]
mod loom_tests;
mod precision;

use std::pin::pin;
use std::task::{Context, Poll};
use std::{fmt, io};

pub use builder::Builder;
use event_loop::EventLoop;
pub use handle::{Handle, spawn_blocking};
pub use precision::Precision;

use crate::task::{JoinHandle, Priority};

/// Runs `future` on a new default [`Runtime`], and drops the other tasks when it completes.
///
/// # Panics
/// Inside a runtime, or if one cannot be built. A panic of `future` or of an event's callback comes
/// out of this call.
///
/// # Examples
/// ```
/// let answer = dueline::block_on(async { dueline::spawn(async { 6 * 7 }).await });
/// assert_eq!(answer.unwrap(), 42);
/// ```
#[track_caller]
pub fn block_on<F: IntoFuture>(future: F) -> F::Output {
    Runtime::new()
        .expect("cannot build a dueline runtime")
        .block_on(future)
}

/// A single-threaded executor with its own timers and I/O.
///
/// It runs only inside [`block_on`](Self::block_on) and [`drain`](Self::drain). A thread may own
/// several, and run one at a time. Dropping it drops its tasks and hands its timers on; blocking
/// tasks are neither stopped nor waited for.
///
/// It is not `Send`: to use several cores, build one on each thread.
///
/// ```
/// let threads = [1, 2].map(|core| {
///     std::thread::spawn(move || dueline::Runtime::new().unwrap().block_on(async { core * 10 }))
/// });
/// assert_eq!(threads.map(|thread| thread.join().unwrap()), [10, 20]);
/// ```
pub struct Runtime {
    event_loop: EventLoop,
}

impl Runtime {
    /// A runtime with the default settings.
    ///
    /// # Errors
    /// If the system refuses its file descriptors: four, on Linux. Also past the limit on runtimes
    /// alive at once, which is 1,023 on 32-bit targets.
    ///
    /// # Examples
    /// ```
    /// let runtime = dueline::Runtime::new()?;
    /// assert_eq!(runtime.block_on(async { 7 }), 7);
    /// # std::io::Result::Ok(())
    /// ```
    pub fn new() -> io::Result<Self> {
        Self::builder().build()
    }

    /// Settings for a runtime.
    ///
    /// ```
    /// # use dueline::time::Instant;
    /// let runtime = dueline::Runtime::builder().start_paused(true).build()?;
    /// runtime.block_on(async { assert_eq!(Instant::now(), Instant::now()) });
    /// # std::io::Result::Ok(())
    /// ```
    pub fn builder() -> Builder {
        Builder::new()
    }

    /// Runs tasks until `future` completes. The tasks that are left wait for the next call.
    ///
    /// # Panics
    /// Inside a runtime. A panic of `future` or of an event's callback comes out of this call.
    ///
    /// # Examples
    /// ```
    /// let runtime = dueline::Runtime::new()?;
    /// let mut task = None;
    /// runtime.block_on(async { task = Some(dueline::spawn(async { 7 })) });
    /// assert_eq!(runtime.block_on(task.unwrap())?, 7);
    /// # std::io::Result::Ok(())
    /// ```
    #[track_caller]
    pub fn block_on<F: IntoFuture>(&self, future: F) -> F::Output {
        let _running = self.event_loop.start();
        let mut future = pin!(future.into_future());
        let mut output = None;
        let mut main =
            |cx: &mut Context<'_>| future.as_mut().poll(cx).map(|ready| output = Some(ready));
        self.event_loop.run(&mut main, |_| false);
        output.expect("the loop ends only when the future has")
    }

    /// Runs until no task is left, blocking ones included, and no event is armed.
    ///
    /// # Panics
    /// Inside a runtime. A panic of an event's callback comes out of this call.
    ///
    /// # Examples
    /// ```
    /// # use dueline::time::{Duration, sleep};
    /// let runtime = dueline::Runtime::new()?;
    /// let task = runtime.spawn(sleep(Duration::from_millis(10)));
    /// runtime.drain();
    /// assert!(task.is_finished());
    /// # std::io::Result::Ok(())
    /// ```
    #[track_caller]
    pub fn drain(&self) {
        let _running = self.event_loop.start();
        self.event_loop
            .run(&mut |_| Poll::Pending, EventLoop::is_drained);
    }

    /// Adds a task, which starts when the runtime next runs.
    ///
    /// # Panics
    /// Past the limit on tasks, as [`spawn`](crate::spawn) does.
    ///
    /// # Examples
    /// ```
    /// let runtime = dueline::Runtime::new()?;
    /// let task = runtime.spawn(async { 7 });
    /// assert!(!task.is_finished());
    /// assert_eq!(runtime.block_on(task)?, 7);
    /// # std::io::Result::Ok(())
    /// ```
    #[track_caller]
    pub fn spawn<F: Future + 'static>(&self, future: F) -> JoinHandle<F::Output> {
        self.event_loop.scheduler.spawn(Priority::NORMAL, future)
    }

    /// A way to spawn on this runtime from any thread.
    ///
    /// ```
    /// let runtime = dueline::Runtime::new()?;
    /// let task = runtime.handle().spawn(async { 7 });
    /// assert_eq!(runtime.block_on(task)?, 7);
    /// # std::io::Result::Ok(())
    /// ```
    #[must_use]
    pub fn handle(&self) -> Handle {
        self.event_loop.handle.clone()
    }
}

impl fmt::Debug for Runtime {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Runtime").finish_non_exhaustive()
    }
}
