//! Small tools that the behaviour tests share.

#![allow(dead_code, reason = "each test binary uses its own subset")]

pub mod wakers;

use std::panic::{AssertUnwindSafe, catch_unwind, resume_unwind};
use std::sync::mpsc::{self, RecvTimeoutError};
use std::sync::{Arc, Mutex};
use std::task::Poll;
use std::thread;
use std::time::Duration;

/// How long a test waits for something that must happen. Only a hang takes this long.
pub const PATIENCE: Duration = secs(60);

/// A wait that no test on the real clock lives to see the end of.
pub const HOUR: Duration = secs(3600);

pub const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub const fn secs(seconds: u64) -> Duration {
    Duration::from_secs(seconds)
}

/// Runs `test` on a new thread, so that a lost wake-up is a failure instead of a hang.
#[track_caller]
pub fn watchdog<T: Send + 'static>(test: impl FnOnce() -> T + Send + 'static) -> T {
    let (running, ended) = mpsc::channel::<()>();
    let worker = thread::spawn(move || {
        let _running = running;
        test()
    });
    let outcome = ended.recv_timeout(PATIENCE);
    assert_eq!(
        outcome,
        Err(RecvTimeoutError::Disconnected),
        "the test hung"
    );
    worker.join().unwrap_or_else(|panic| resume_unwind(panic))
}

/// Runs `work` on a thread that has no driver, and waits for it.
pub fn elsewhere<T: Send>(work: impl FnOnce() -> T + Send) -> T {
    thread::scope(|scope| scope.spawn(work).join()).unwrap_or_else(|panic| resume_unwind(panic))
}

/// What `work` panics with.
#[track_caller]
pub fn panic_message<T>(work: impl FnOnce() -> T) -> String {
    let Err(payload) = catch_unwind(AssertUnwindSafe(work)) else {
        panic!("expected a panic");
    };
    match payload.downcast::<String>() {
        Ok(message) => *message,
        Err(payload) => (*payload.downcast::<&str>().expect("a textual panic")).to_owned(),
    }
}

/// Polls `future` once with the running task's own waker.
pub async fn poll_once<F: Future + Unpin>(future: &mut F) -> Poll<F::Output> {
    futures::poll!(future)
}

/// Lets the executor, whichever it is, run something else.
pub async fn yield_once() {
    std::future::poll_fn(|cx| {
        cx.waker().wake_by_ref();
        Poll::Ready(())
    })
    .await;
    futures::pending!();
}

/// Sleeps in short steps until `condition` holds.
pub async fn until(mut condition: impl FnMut() -> bool) {
    while !condition() {
        dueline::time::sleep(ms(1)).await;
    }
}

/// Calls its closure when it is dropped.
pub struct OnDrop<F: FnOnce()>(Option<F>);

pub fn on_drop<F: FnOnce()>(action: F) -> OnDrop<F> {
    OnDrop(Some(action))
}

impl<F: FnOnce()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        if let Some(action) = self.0.take() {
            action();
        }
    }
}

/// A record of what happened, in order. Clones write to the same record.
#[derive(Clone)]
pub struct Log<T>(Arc<Mutex<Vec<T>>>);

impl<T: Clone + Send + Sync + 'static> Log<T> {
    pub fn new() -> Self {
        Self(Arc::default())
    }

    pub fn push(&self, entry: T) {
        self.0.lock().unwrap().push(entry);
    }

    pub fn len(&self) -> usize {
        self.0.lock().unwrap().len()
    }

    /// Removes and returns the entries so far.
    pub fn take(&self) -> Vec<T> {
        std::mem::take(&mut self.0.lock().unwrap())
    }

    /// A waker that records `entry` each time it is woken.
    pub fn waker(&self, entry: T) -> std::task::Waker {
        let log = self.clone();
        wakers::calling(move || log.push(entry.clone()))
    }

    /// A value that records `entry` when it is dropped.
    pub fn on_drop(&self, entry: T) -> impl Send + Sync + use<T> {
        let log = self.clone();
        on_drop(move || log.push(entry))
    }

    /// A future that records `entry` when it is polled.
    pub fn when_run(&self, entry: T) -> impl Future<Output = ()> + Send + use<T> {
        let log = self.clone();
        async move { log.push(entry) }
    }
}

#[cfg(feature = "rt")]
pub fn runtime() -> dueline::Runtime {
    dueline::Runtime::new().unwrap()
}

#[cfg(feature = "rt")]
pub fn paused_runtime() -> dueline::Runtime {
    dueline::Runtime::builder()
        .start_paused(true)
        .build()
        .unwrap()
}
