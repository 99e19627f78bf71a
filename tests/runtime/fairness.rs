//! A due timer finishes however the code around it is scheduled.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::Poll;
use std::time::{Duration, Instant as StdInstant};

use dueline::spawn;
use dueline::task::{consume_budget, yield_now};
use dueline::time::{self, Instant, lazy_timeout, sleep, timeout};
use futures::future::{LocalBoxFuture, join_all, select_all};
use futures::{FutureExt, StreamExt};

use crate::support::{HOUR, Log, ms, watchdog};
use crate::{run, run_paused};

/// Loops that never end, each over one operation that is always ready.
fn endless_loops() -> Vec<LocalBoxFuture<'static, ()>> {
    fn repeat<F: Future + 'static>(operation: fn() -> F) -> LocalBoxFuture<'static, ()> {
        Box::pin(async move {
            loop {
                operation().await;
            }
        })
    }

    let overdue_ticks = time::interval_at(Instant::now() - HOUR, Duration::from_nanos(1));
    let rearming = async {
        let mut timer = sleep(HOUR);
        loop {
            timer.reset_after(Duration::ZERO);
            (&mut timer).await;
        }
    };
    vec![
        repeat(consume_budget),
        repeat(yield_now),
        repeat(|| sleep(Duration::ZERO)),
        repeat(|| timeout(Duration::ZERO, std::future::pending::<()>())),
        overdue_ticks.for_each(|_| async {}).boxed_local(),
        rearming.boxed_local(),
    ]
}

#[test]
fn timeout_elapses_around_an_always_ready_loop() {
    run(async || {
        for (eager, lazy) in endless_loops().into_iter().zip(endless_loops()) {
            let start = StdInstant::now();
            assert!(timeout(ms(3), eager).await.is_err());
            assert!(lazy_timeout(ms(3), lazy).await.is_err());
            assert!(start.elapsed() >= ms(6));
        }
    });
}

#[test]
fn other_tasks_get_turns_beside_an_always_ready_loop() {
    run(async || {
        for endless in endless_loops() {
            let hog = spawn(endless);
            spawn(sleep(ms(2))).await.unwrap();
            hog.abort();
            assert!(hog.await.unwrap_err().is_cancelled());
        }
    });
}

#[test]
fn timers_fire_beside_an_endless_chain_of_spawns() {
    fn spawn_successor() {
        spawn(async { spawn_successor() });
    }

    run(async || {
        spawn_successor();
        assert!(timeout(ms(2), sleep(HOUR)).await.is_err());
    });
}

#[test]
fn wakes_from_other_threads_are_heard_beside_a_busy_task() {
    run(async || {
        let _hog = spawn(endless_loops().remove(0));
        assert_eq!(dueline::spawn_blocking(|| 7).await.unwrap(), 7);
    });
}

#[test]
fn sleep_finishes_for_a_caller_that_never_returns_to_the_loop() {
    run(async || {
        let start = StdInstant::now();
        let mut timer = sleep(ms(2));
        poll_fn(|cx| {
            while Pin::new(&mut timer).poll(cx).is_pending() {}
            Poll::Ready(())
        })
        .await;
        timer.reset_after(ms(2));
        while (&mut timer).now_or_never().is_none() {}
        assert!(start.elapsed() >= ms(4));
    });
}

#[test]
fn race_of_many_finished_sleeps_lets_other_tasks_run() {
    run(async || {
        let race = async {
            let mut finished: Vec<_> = (0..200).map(|_| sleep(Duration::ZERO)).collect();
            loop {
                select_all(&mut finished).await;
            }
        };
        assert!(timeout(ms(20), race).await.is_err());
    });
}

#[test]
fn spent_budget_does_not_hang_a_nested_executor() {
    run(async || {
        let ticks = time::interval_at(Instant::now() - HOUR, ms(1));
        assert_eq!(futures::executor::block_on(ticks.take(1000).count()), 1000);
    });
}

#[test]
fn more_due_sleeps_than_the_budget_finish_in_one_task() {
    run_paused(async || {
        let start = Instant::now();
        join_all((0..2000).map(|_| sleep(ms(1)))).await;
        assert_eq!(start.elapsed(), ms(1));
    });
}

#[test]
fn consume_budget_yields_only_now_and_then() {
    run(async || {
        let log = Log::new();
        spawn(log.when_run(()));
        let mut spent = 0;
        while log.len() == 0 {
            consume_budget().await;
            spent += 1;
        }
        assert!((32..=256).contains(&spent), "yielded after {spent}");
    });
}

#[test]
fn there_is_no_budget_outside_a_runtime() {
    watchdog(|| {
        dueline::block_on(async { while consume_budget().now_or_never().is_some() {} });
        assert!((0..1000).all(|_| sleep(Duration::ZERO).now_or_never().is_some()));
    });
}

#[test]
fn timeout_elapses_around_a_loop_over_any_number_of_finished_sleeps() {
    for count in [4096, 5000, 20_000] {
        run(async move || {
            let mut finished: Vec<_> = (0..count).map(|_| sleep(Duration::ZERO)).collect();
            let endless = poll_fn(|cx| {
                loop {
                    let polls = finished.iter_mut().map(|timer| timer.poll_unpin(cx));
                    if polls.filter(Poll::is_ready).count() == 0 {
                        return Poll::<()>::Pending;
                    }
                }
            });
            assert!(timeout(ms(20), endless).await.is_err());
        });
    }
}

#[test]
fn spent_budget_does_not_hang_a_nested_executor_with_many_sleeps() {
    run(async || {
        let mut finished: Vec<_> = (0..5000).map(|_| sleep(Duration::ZERO)).collect();
        for _ in 0..500 {
            futures::executor::block_on(select_all(&mut finished));
            while sleep(Duration::ZERO).now_or_never().is_none() {}
        }
        assert!(finished.iter().any(time::Sleep::is_elapsed));
    });
}
