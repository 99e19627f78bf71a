//! `spawn_blocking` and its pool of threads.

use std::collections::HashSet;
use std::sync::{Arc, RwLock, mpsc};
use std::thread;

use dueline::spawn_blocking;
use dueline::time::{Instant, sleep, timeout};
use futures::future::try_join_all;

use crate::support::{HOUR, Log, ms, until, watchdog};
use crate::{run, run_paused};

#[test]
fn closure_runs_on_another_thread_while_timers_carry_on() {
    run(async || {
        let (release, released) = mpsc::channel();
        let job = spawn_blocking(move || released.recv().map(|()| thread::current().id()));
        sleep(ms(2)).await;
        assert!(!job.is_finished());
        release.send(()).unwrap();
        assert_ne!(job.await.unwrap().unwrap(), thread::current().id());
    });
}

#[test]
fn closure_starts_without_another_turn_of_the_loop() {
    run(async || {
        let (send, receive) = mpsc::channel();
        spawn_blocking(move || send.send(7));
        assert_eq!(receive.recv(), Ok(7));
    });
}

#[test]
fn panic_reaches_the_handle_and_the_pool_carries_on() {
    run(async || {
        let error = spawn_blocking(|| std::panic::panic_any(7_u8))
            .await
            .unwrap_err();
        assert_eq!(error.into_panic().downcast_ref(), Some(&7_u8));
        assert_eq!(spawn_blocking(|| 8).await.unwrap(), 8);
    });
}

#[test]
fn idle_threads_are_reused() {
    run(async || {
        let mut threads = HashSet::new();
        for _ in 0..100 {
            threads.insert(spawn_blocking(|| thread::current().id()).await.unwrap());
        }
        assert!(threads.len() < 50, "{} threads", threads.len());
    });
}

#[test]
fn jobs_beyond_512_queue_and_can_be_aborted_there() {
    run(async || {
        let (started, gate) = (Log::new(), Arc::new(RwLock::new(())));
        let job = || {
            let (started, gate) = (started.clone(), Arc::clone(&gate));
            spawn_blocking(move || {
                started.push(());
                drop(gate.read());
            })
        };
        let (open, opening) = mpsc::channel::<()>();
        let (closed, closing) = mpsc::channel();
        let keeper = thread::spawn({
            let gate = Arc::clone(&gate);
            move || {
                let _closed = gate.write();
                closed.send(()).unwrap();
                opening.recv().unwrap();
            }
        });
        closing.recv().unwrap();

        let jobs: Vec<_> = (0..520).map(|_| job()).collect();
        let aborted = job();
        until(|| started.len() >= 512).await;
        sleep(ms(20)).await;
        assert_eq!(started.len(), 512);

        aborted.abort();
        open.send(()).unwrap();
        try_join_all(jobs).await.unwrap();
        assert!(aborted.await.unwrap_err().is_cancelled());
        assert_eq!(started.len(), 520);
        keeper.join().unwrap();
    });
}

#[test]
fn abort_does_not_stop_a_closure_that_has_started() {
    run(async || {
        let (started, starting) = mpsc::channel();
        let (release, released) = mpsc::channel();
        let job = spawn_blocking(move || {
            started.send(()).unwrap();
            released.recv().unwrap()
        });
        starting.recv().unwrap();
        job.abort();
        sleep(ms(1)).await;
        release.send(7).unwrap();
        assert_eq!(job.await.unwrap(), 7);
    });
}

#[test]
fn dropping_the_runtime_does_not_wait_for_a_closure() {
    watchdog(|| {
        let (started, starting) = mpsc::channel();
        let (echo, echoing) = mpsc::channel();
        let (echoed, hearing) = mpsc::channel();
        dueline::block_on(async {
            spawn_blocking(move || {
                started.send(()).unwrap();
                echoed.send(echoing.recv().unwrap())
            });
            starting.recv().unwrap();
        });
        echo.send(7).unwrap();
        assert_eq!(hearing.recv(), Ok(7));
    });
}

#[test]
fn running_closure_holds_a_paused_clock() {
    run_paused(async || {
        let start = Instant::now();
        assert!(
            timeout(ms(1), spawn_blocking(|| thread::sleep(ms(20))))
                .await
                .is_ok()
        );
        assert_eq!(Instant::now(), start);
    });
}

#[test]
fn paused_clock_moves_on_when_a_detached_closure_ends() {
    run_paused(async || {
        let log = Log::new();
        let done = log.clone();
        spawn_blocking(move || {
            thread::sleep(ms(10));
            done.push(());
        });
        sleep(HOUR).await;
        assert_eq!(log.len(), 1);
    });
}
