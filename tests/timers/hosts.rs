//! The executors that the shared tests run under.

use std::pin::pin;
use std::task::Poll;
use std::thread;

use dueline::time::{self, Driver};
use futures::channel::mpsc::{UnboundedSender, unbounded};
use futures::future::{BoxFuture, RemoteHandle, select};
use futures::task::SpawnExt;
use futures::{FutureExt, StreamExt};

use crate::support::wakers::{Probe, calling, poll_with};

/// Makes a `#[test]` of each async function for each executor, on the real clock.
/// Write `name(spawner)` for a function that takes a [`Spawner`].
macro_rules! on_every_host {
    ($($test:ident $(($spawner:ident))?),* $(,)?) => {$(
        mod $test {
            #[cfg(feature = "rt")]
            host_test!(runtime, $test $($spawner)?);
            host_test!(driver, $test $($spawner)?);
            host_test!(futures_executor, $test $($spawner)?);
            host_test!(async_executor, $test $($spawner)?);
            host_test!(tokio_threads, $test $($spawner)?);
        }
    )*};
}

/// The same, for each host that has a paused clock.
macro_rules! on_every_paused_host {
    ($($test:ident $(($spawner:ident))?),* $(,)?) => {$(
        mod $test {
            #[cfg(feature = "rt")]
            host_test!(paused_runtime, $test $($spawner)?);
            host_test!(simulator, $test $($spawner)?);
        }
    )*};
}

macro_rules! host_test {
    ($host:ident, $test:ident $($spawner:ident)?) => {
        #[test]
        fn $host() {
            crate::support::watchdog(|| {
                crate::hosts::$host(|_spawner| {
                    $(let $spawner = _spawner;)?
                    Box::pin(super::$test($($spawner)?))
                })
            });
        }
    };
}

type Task = BoxFuture<'static, ()>;
type Test = fn(Spawner) -> Task;

/// Starts tasks on the executor under test.
#[derive(Clone)]
pub struct Spawner(UnboundedSender<Task>);

impl Spawner {
    /// Dropping the handle cancels the task; awaiting it passes on the task's panic.
    pub fn spawn<F>(&self, future: F) -> RemoteHandle<F::Output>
    where
        F: Future<Output: Send> + Send + 'static,
    {
        let (task, handle) = future.remote_handle();
        self.0.unbounded_send(task.boxed()).unwrap();
        handle
    }
}

/// Runs `test` as a task, passing it and every task it starts to `spawn`.
async fn serve(test: Test, spawn: impl Fn(Task)) {
    let (sender, tasks) = unbounded();
    let spawner = Spawner(sender);
    let outcome = spawner.spawn(test(spawner.clone()));
    select(outcome, pin!(tasks.for_each(|task| async { spawn(task) }))).await;
}

async fn serve_on_async_executor(test: Test) {
    let executor = async_executor::Executor::new();
    executor
        .run(serve(test, |task| executor.spawn(task).detach()))
        .await;
}

#[cfg(feature = "rt")]
pub fn runtime(test: Test) {
    dueline::block_on(serve(test, |task| drop(dueline::spawn(task))));
}

#[cfg(feature = "rt")]
pub fn paused_runtime(test: Test) {
    crate::support::paused_runtime().block_on(serve(test, |task| drop(dueline::spawn(task))));
}

pub fn driver(test: Test) {
    block_on_driver(serve_on_async_executor(test));
}

pub fn futures_executor(test: Test) {
    let mut pool = futures::executor::LocalPool::new();
    let spawner = pool.spawner();
    pool.run_until(serve(test, |task| spawner.spawn(task).unwrap()));
}

pub fn async_executor(test: Test) {
    futures::executor::block_on(serve_on_async_executor(test));
}

pub fn tokio_threads(test: Test) {
    let runtime = tokio::runtime::Builder::new_multi_thread()
        .worker_threads(3)
        .build()
        .unwrap();
    runtime.block_on(serve(test, |task| drop(tokio::spawn(task))));
}

/// A paused `Driver` whose host jumps to the next deadline when no task is ready.
pub fn simulator(test: Test) {
    let ready = Probe::new();
    let driver = Driver::new(Probe::new().waker());
    let _entered = driver.enter();
    time::pause();
    let mut tasks = pin!(serve_on_async_executor(test));
    loop {
        let wakes = ready.wakes();
        if ready.poll(&mut tasks).is_ready() {
            return;
        }
        driver.turn();
        while ready.wakes() == wakes {
            driver.advance_to(driver.next_deadline().expect("the simulation is stuck"));
        }
    }
}

/// The smallest executor that hosts a `Driver`.
pub fn block_on_driver<T>(future: impl Future<Output = T>) -> T {
    let host = thread::current();
    let unpark = calling(move || host.unpark());
    let driver = Driver::new(unpark.clone());
    let _entered = driver.enter();
    let mut future = pin!(future);
    loop {
        if let Poll::Ready(output) = poll_with(&unpark, &mut future) {
            return output;
        }
        match driver.turn() {
            Some(wait) => thread::park_timeout(wait),
            None => thread::park(),
        }
    }
}
