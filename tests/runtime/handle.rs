//! Spawning from other threads through a `Handle`.

use std::thread;

use dueline::Handle;
use dueline::time::sleep;
use futures::channel::oneshot;
use futures::executor::block_on;

use crate::run;
use crate::support::{Log, elsewhere, ms, runtime, watchdog};

#[test]
fn task_runs_on_the_parked_runtimes_thread() {
    run(async || {
        let handle = Handle::current();
        let (report, reported) = oneshot::channel();
        let client = thread::spawn(move || {
            thread::sleep(ms(5));
            let task = handle.spawn(async {
                sleep(ms(1)).await;
                thread::current().id()
            });
            report.send(block_on(task).unwrap()).unwrap();
        });
        assert_eq!(reported.await.unwrap(), thread::current().id());
        client.join().unwrap();
    });
}

#[test]
fn tasks_from_many_threads_each_run_once() {
    watchdog(|| {
        let (log, runtime) = (Log::new(), runtime());
        let handle = runtime.handle();
        thread::scope(|scope| {
            for first in [0, 500, 1000, 1500] {
                let (log, handle) = (&log, &handle);
                scope.spawn(move || {
                    (first..first + 500).for_each(|n| drop(handle.spawn(log.when_run(n))))
                });
            }
            runtime.block_on(crate::support::until(|| log.len() >= 2000));
        });
        let mut ran = log.take();
        ran.sort_unstable();
        assert_eq!(ran, Vec::from_iter(0..2000));
    });
}

#[test]
fn spawns_on_its_own_runtime_from_inside_another() {
    watchdog(|| {
        let (log, first, second) = (Log::new(), runtime(), runtime());
        second.block_on(async { drop(first.handle().spawn(log.when_run(()))) });
        second.drain();
        assert_eq!(log.len(), 0);
        first.drain();
        assert_eq!(log.len(), 1);
    });
}

#[test]
fn task_can_be_aborted_before_it_arrives() {
    run(async || {
        let (log, handle) = (Log::new(), Handle::current());
        let task = elsewhere(|| handle.spawn(log.when_run(())));
        task.abort();
        assert!(task.await.unwrap_err().is_cancelled());
        assert_eq!(log.len(), 0);
    });
}

#[test]
fn task_spawned_as_the_runtime_goes_is_cancelled_and_dropped() {
    watchdog(|| {
        for _ in 0..50 {
            let (log, runtime) = (Log::new(), runtime());
            let handle = runtime.handle();
            let spawn = || {
                let guard = log.on_drop(());
                handle.spawn(async { drop(guard) })
            };
            let tasks = thread::scope(|scope| {
                let before = spawn();
                let during = scope.spawn(spawn);
                drop(runtime);
                [before, during.join().unwrap(), spawn()]
            });
            assert_eq!(log.len(), 3);
            assert!(
                tasks
                    .into_iter()
                    .all(|task| block_on(task).unwrap_err().is_cancelled())
            );
        }
    });
}

#[test]
fn handle_of_a_dropped_runtime_never_spawns_on_a_later_one() {
    watchdog(|| {
        let stale = runtime().handle();
        let outcome = dueline::block_on(async { stale.spawn(async {}).await });
        assert!(outcome.unwrap_err().is_cancelled());
    });
}
