//! Cancelling a task through its `JoinHandle` or an `AbortHandle`.

use std::cell::OnceCell;
use std::future::pending;
use std::rc::Rc;

use dueline::spawn;
use dueline::task::AbortHandle;
use dueline::time::{Instant, metrics, sleep};

use crate::support::{HOUR, Log, elsewhere, ms, on_drop, runtime, watchdog};
use crate::{run, run_paused, settle};

#[test]
fn aborted_task_is_dropped_with_its_timer() {
    run_paused(async || {
        let log = Log::new();
        let guard = log.on_drop(());
        let task = spawn(async move {
            let _guard = guard;
            sleep(HOUR).await;
        });
        settle().await;
        let start = Instant::now();
        task.abort();
        let error = task.await.unwrap_err();
        assert!(error.is_cancelled() && !error.is_panic());
        assert_eq!((log.len(), metrics().timers, Instant::now()), (1, 0, start));
    });
}

#[test]
fn task_aborted_before_it_starts_never_runs() {
    run(async || {
        let log = Log::new();
        let task = spawn(log.when_run(()));
        task.abort();
        task.abort();
        assert!(task.await.unwrap_err().is_cancelled());
        assert_eq!(log.len(), 0);
    });
}

#[test]
fn aborting_a_finished_task_keeps_its_output() {
    run_paused(async || {
        let task = spawn(async { 7 });
        settle().await;
        task.abort();
        assert_eq!(task.await.unwrap(), 7);
    });
}

#[test]
fn abort_handle_outlives_the_join_handle() {
    run_paused(async || {
        let abort = spawn(pending::<()>()).abort_handle();
        settle().await;
        assert!(!abort.is_finished());
        abort.clone().abort();
        settle().await;
        assert!(abort.is_finished());
    });
}

#[test]
fn dropping_an_abort_handle_does_not_abort() {
    run_paused(async || {
        let task = spawn(sleep(HOUR));
        drop(task.abort_handle());
        assert!(task.await.is_ok());
    });
}

#[test]
fn abort_handle_does_not_keep_an_unclaimed_output() {
    run_paused(async || {
        let log = Log::new();
        let _abort = spawn(std::future::ready(log.on_drop(()))).abort_handle();
        settle().await;
        assert_eq!(log.len(), 1);
    });
}

#[test]
fn stale_abort_handle_never_cancels_a_later_task() {
    run_paused(async || {
        let stale = spawn(async {}).abort_handle();
        settle().await;
        let later = spawn(sleep(HOUR));
        stale.abort();
        elsewhere(|| stale.abort());
        assert!(later.await.is_ok());
    });
}

#[test]
fn abort_from_another_thread_wakes_a_parked_runtime() {
    run(async || {
        let task = spawn(sleep(HOUR));
        let abort = task.abort_handle();
        let aborter = std::thread::spawn(move || {
            std::thread::sleep(ms(5));
            abort.abort();
        });
        assert!(task.await.unwrap_err().is_cancelled());
        aborter.join().unwrap();
    });
}

#[test]
fn task_that_aborts_itself_stops_at_its_next_wait() {
    run_paused(async || {
        let (log, own) = (Log::new(), Rc::new(OnceCell::<AbortHandle>::new()));
        let (steps, abort) = (log.clone(), Rc::clone(&own));
        let task = spawn(async move {
            abort.get().unwrap().abort();
            steps.push("before");
            sleep(HOUR).await;
            steps.push("after");
        });
        own.set(task.abort_handle()).unwrap();
        assert!(task.await.unwrap_err().is_cancelled());
        assert_eq!(log.take(), ["before"]);
    });
}

#[test]
fn destructor_of_an_aborted_task_may_spawn_and_sleep() {
    run_paused(async || {
        let log = Log::new();
        let cleanup = log.when_run(());
        let guard = on_drop(|| {
            let timer = sleep(ms(1));
            spawn(async {
                timer.await;
                cleanup.await;
            });
        });
        let task = spawn(async {
            let _guard = guard;
            sleep(HOUR).await;
        });
        settle().await;
        task.abort();
        sleep(ms(2)).await;
        assert_eq!(log.len(), 1);
    });
}

#[test]
fn destructor_that_panics_on_abort_is_reported_as_a_panic() {
    run_paused(async || {
        let task = spawn(async {
            let _guard = on_drop(|| panic!("a faulty destructor"));
            pending::<()>().await;
        });
        settle().await;
        task.abort();
        assert!(task.await.unwrap_err().is_panic());
    });
}

#[test]
fn abort_after_the_runtime_is_gone_does_nothing() {
    watchdog(|| {
        let abort = runtime().spawn(pending::<()>()).abort_handle();
        abort.abort();
        assert!(abort.is_finished());
    });
}
