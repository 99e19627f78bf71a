//! Dropping a runtime is safe whatever its tasks are doing.

use std::future::pending;
use std::thread;
use std::time::Instant as StdInstant;

use dueline::task::{JoinHandle, yield_now};
use dueline::time::{Instant, Sleep, interval_at, sleep};
use dueline::{Runtime, spawn};
use futures::executor::block_on;

use crate::support::wakers::Probe;
use crate::support::{HOUR, Log, ms, on_drop, panic_message, runtime, watchdog};

/// Spawns a task that sleeps while it holds `value`.
fn spawn_sleeper(runtime: &Runtime, value: impl Sized + 'static) -> JoinHandle<()> {
    runtime.spawn(async move {
        let _held = value;
        sleep(HOUR).await;
    })
}

#[test]
fn each_task_is_dropped_once_whatever_its_state() {
    watchdog(|| {
        let (log, runtime) = (Log::new(), runtime());
        let sleeping = spawn_sleeper(&runtime, log.on_drop("sleeping"));
        let aborted = spawn_sleeper(&runtime, log.on_drop("aborted"));
        runtime.block_on(yield_now());
        aborted.abort();
        let unstarted = spawn_sleeper(&runtime, log.on_drop("unstarted"));
        drop(runtime);

        let mut dropped = log.take();
        dropped.sort_unstable();
        assert_eq!(dropped, ["aborted", "sleeping", "unstarted"]);
        for task in [sleeping, aborted, unstarted] {
            assert!(block_on(task).unwrap_err().is_cancelled());
        }
    });
}

#[test]
fn block_on_drops_the_other_tasks_even_when_it_panics() {
    watchdog(|| {
        let log = Log::new();
        let guard = log.on_drop(());
        panic_message(|| {
            dueline::block_on(async {
                spawn(async {
                    let _guard = guard;
                    sleep(HOUR).await;
                });
                yield_now().await;
                panic!("the main future");
            })
        });
        assert_eq!(log.len(), 1);
    });
}

#[test]
fn waiting_joiner_is_woken() {
    let (probe, runtime) = (Probe::new(), runtime());
    let _task = probe.arm(runtime.spawn(pending::<()>()));
    drop(runtime);
    assert_eq!(probe.wakes(), 1);
}

#[test]
fn output_outlives_the_runtime() {
    let runtime = runtime();
    let task = runtime.spawn(async { 7 });
    runtime.drain();
    drop(runtime);
    assert_eq!(block_on(task).unwrap(), 7);
}

#[test]
fn panicking_destructors_do_not_save_the_other_tasks() {
    watchdog(|| {
        let (log, runtime) = (Log::new(), runtime());
        for _ in 0..3 {
            spawn_sleeper(&runtime, on_drop(|| panic!("a faulty destructor")));
            spawn_sleeper(&runtime, log.on_drop(()));
        }
        runtime.block_on(yield_now());
        drop(runtime);
        assert_eq!(log.len(), 3);
    });
}

#[test]
fn task_spawned_by_a_destructor_is_dropped_too() {
    watchdog(|| {
        let (log, runtime) = (Log::new(), runtime());
        let handle = runtime.handle();
        let [local, remote] = [(); 2].map(|()| std::future::ready(log.on_drop(())));
        let spawned = log.clone();
        let spawner = on_drop(move || {
            spawn(local);
            handle.spawn(remote);
            spawned.push(());
        });
        spawn_sleeper(&runtime, spawner);
        drop(runtime);
        assert_eq!(log.len(), 3);
    });
}

#[test]
fn destructors_may_abort_and_wake_other_tasks() {
    watchdog(|| {
        let (log, runtime) = (Log::new(), runtime());
        let mut previous = spawn_sleeper(&runtime, log.on_drop(()));
        for _ in 0..10 {
            let (wakes_on_drop, woken) = futures::channel::oneshot::channel::<()>();
            runtime.spawn(woken);
            let aborts_on_drop = on_drop(move || previous.abort());
            previous = spawn_sleeper(&runtime, (aborts_on_drop, wakes_on_drop, log.on_drop(())));
        }
        runtime.block_on(yield_now());
        drop(runtime);
        assert_eq!(log.len(), 11);
    });
}

#[test]
fn sleep_polled_during_shutdown_carries_on_afterwards() {
    watchdog(|| {
        let (send, receive) = std::sync::mpsc::channel::<Sleep>();
        let (probe, runtime) = (Probe::new(), runtime());
        let waker = probe.waker();
        let start = StdInstant::now();
        let starter = on_drop(move || {
            let mut timer = crate::support::wakers::armed(&waker, sleep(HOUR));
            timer.reset_after(ms(10));
            send.send(timer).unwrap();
        });
        spawn_sleeper(&runtime, starter);
        drop(runtime);
        probe.wait();
        block_on(receive.recv().unwrap());
        assert!(start.elapsed() >= ms(10));
    });
}

#[test]
fn interval_polled_during_shutdown_carries_on_afterwards() {
    watchdog(|| {
        let (send, receive) = std::sync::mpsc::channel();
        let (probe, runtime) = (Probe::new(), runtime());
        let waker = probe.waker();
        let starter = on_drop(move || {
            let mut ticks = interval_at(Instant::now() + HOUR, ms(2));
            drop(crate::support::wakers::armed(&waker, ticks.tick()));
            let start = Instant::now() + ms(10);
            ticks.reset_at(start);
            send.send((ticks, start)).unwrap();
        });
        spawn_sleeper(&runtime, starter);
        drop(runtime);
        probe.wait();
        let (mut ticks, start) = receive.recv().unwrap();
        for due in [start, start + ms(2)] {
            assert_eq!(block_on(ticks.tick()), due);
            assert!(Instant::now() >= due);
        }
    });
}

#[test]
fn runtime_can_be_dropped_inside_another() {
    watchdog(|| {
        let (log, inner) = (Log::new(), runtime());
        spawn_sleeper(&inner, log.on_drop(()));
        inner.block_on(yield_now());
        dueline::block_on(async {
            let neighbour = spawn(sleep(ms(2)));
            yield_now().await;
            drop(inner);
            assert_eq!(log.len(), 1);
            neighbour.await.unwrap();
            spawn(sleep(ms(1))).await.unwrap();
        });
    });
}

#[test]
fn wakes_may_race_with_shutdown() {
    watchdog(|| {
        for _ in 0..50 {
            let runtime = runtime();
            let (send, receive) = futures::channel::oneshot::channel();
            let task = runtime.spawn(receive);
            runtime.block_on(yield_now());
            thread::scope(|scope| {
                scope.spawn(|| send.send(()));
                drop(runtime);
            });
            assert!(block_on(task).unwrap_err().is_cancelled());
        }
    });
}
