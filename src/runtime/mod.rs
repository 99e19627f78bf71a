//! The loop that joins tasks, timers and I/O, and the ways to reach it.

mod blocking;
mod builder;
mod event_loop;
mod handle;
mod join_set;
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
pub struct Runtime {
    event_loop: EventLoop,
}

impl Runtime {
    /// A runtime with the default settings.
    ///
    /// # Errors
    /// If the system refuses its file descriptors: three, on Linux.
    pub fn new() -> io::Result<Self> {
        Self::builder().build()
    }

    /// Settings for a runtime.
    pub fn builder() -> Builder {
        Builder::new()
    }

    /// Runs tasks until `future` completes. The tasks that are left wait for the next call.
    ///
    /// # Panics
    /// Inside a runtime. A panic of `future` or of an event's callback comes out of this call.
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
    #[track_caller]
    pub fn drain(&self) {
        let _running = self.event_loop.start();
        self.event_loop
            .run(&mut |_| Poll::Pending, EventLoop::is_drained);
    }

    /// Adds a task, which starts when the runtime next runs.
    #[track_caller]
    pub fn spawn<F: Future + 'static>(&self, future: F) -> JoinHandle<F::Output> {
        self.event_loop.scheduler.spawn(Priority::NORMAL, future)
    }

    /// A way to spawn on this runtime from any thread.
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
