//! `Runtime::drain` runs until no task is left.

use std::future::pending;
use std::thread;

use dueline::time::{Instant, sleep};
use dueline::{spawn, spawn_blocking};
use futures::channel::oneshot;

use crate::support::wakers::Probe;
use crate::support::{HOUR, Log, ms, paused_runtime, runtime, watchdog};

#[test]
fn waits_for_tasks_that_tasks_spawn() {
    fn relay(legs: u32) {
        spawn(async move {
            sleep(HOUR).await;
            if legs > 1 {
                relay(legs - 1);
            }
        });
    }

    watchdog(|| {
        let runtime = paused_runtime();
        let start = runtime.block_on(async {
            relay(5);
            Instant::now()
        });
        runtime.drain();
        assert_eq!(runtime.block_on(async { start.elapsed() }), 5 * HOUR);
    });
}

#[test]
fn can_be_called_with_no_tasks_and_again_with_more() {
    watchdog(|| {
        let (log, runtime) = (Log::new(), runtime());
        for round in 0..3 {
            runtime.drain();
            assert_eq!(log.len(), round);
            runtime.spawn(log.when_run(()));
        }
    });
}

#[test]
fn waits_for_a_detached_blocking_task() {
    watchdog(|| {
        let (log, runtime) = (Log::new(), runtime());
        let done = log.clone();
        runtime.spawn(async {
            spawn_blocking(move || {
                thread::sleep(ms(20));
                done.push(());
            });
        });
        runtime.drain();
        assert_eq!(log.len(), 1);
    });
}

#[test]
fn waits_for_a_task_that_waits_for_another_thread() {
    watchdog(|| {
        let runtime = runtime();
        let (send, receive) = oneshot::channel();
        let task = runtime.spawn(receive);
        let sender = thread::spawn(|| {
            thread::sleep(ms(10));
            send.send(()).unwrap();
        });
        runtime.drain();
        assert!(task.is_finished());
        sender.join().unwrap();
    });
}

#[test]
fn runs_tasks_that_a_handle_spawned_beforehand() {
    watchdog(|| {
        let (log, runtime) = (Log::new(), runtime());
        let handle = runtime.handle();
        crate::support::elsewhere(|| drop(handle.spawn(log.when_run(()))));
        runtime.drain();
        assert_eq!(log.len(), 1);
    });
}

#[test]
fn is_not_kept_going_by_ended_tasks_or_stray_timers() {
    watchdog(|| {
        let runtime = runtime();
        let stray = runtime.block_on(async { [Probe::new().arm(sleep(HOUR))] });
        let aborted = runtime.spawn(pending::<()>());
        let panicked = runtime.spawn(async { panic!("a faulty task") });
        aborted.abort();
        runtime.drain();
        assert!(aborted.is_finished() && panicked.is_finished());
        assert!(!stray[0].is_elapsed());
    });
}
