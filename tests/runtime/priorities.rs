//! Smaller priorities run first, at every poll.

use dueline::task::yield_now;
use dueline::time::{Instant, advance, sleep, sleep_until};
use dueline::{Priority, spawn, spawn_with_priority};
use futures::channel::oneshot;

use crate::support::{Log, ms, secs};
use crate::{run, run_paused, settle};

#[test]
fn every_level_runs_in_order_and_equals_in_spawn_order() {
    run_paused(async || {
        let mut levels: Vec<u8> = (0..=255).chain(0..=255).collect();
        fastrand::Rng::with_seed(5).shuffle(&mut levels);
        let mut expected: Vec<_> = levels.into_iter().zip(0..).collect();
        let log = Log::new();
        for &(level, serial) in &expected {
            spawn_with_priority(Priority(level), log.when_run((level, serial)));
        }
        settle().await;
        expected.sort();
        assert_eq!(log.take(), expected);
    });
}

#[test]
fn spawn_and_block_on_are_normal() {
    run_paused(async || {
        let log = Log::new();
        let Priority(normal) = Priority::NORMAL;
        spawn_with_priority(Priority::LOW, log.when_run("low"));
        spawn_with_priority(Priority(normal + 1), log.when_run("below"));
        spawn(log.when_run("spawned"));
        spawn_with_priority(Priority(normal - 1), log.when_run("above"));
        spawn_with_priority(Priority::HIGH, log.when_run("high"));
        yield_now().await;
        log.push("main");
        settle().await;
        assert_eq!(
            log.take(),
            ["high", "above", "spawned", "main", "below", "low"]
        );
    });
}

#[test]
fn woken_urgent_task_goes_ahead_of_those_already_queued() {
    run_paused(async || {
        let log = Log::new();
        let (ring, bell) = oneshot::channel();
        let urgent = log.when_run("urgent");
        spawn_with_priority(Priority::HIGH, async {
            bell.await.unwrap();
            urgent.await;
        });
        spawn(async { ring.send(()) });
        spawn(log.when_run("queued"));
        settle().await;
        assert_eq!(log.take(), ["urgent", "queued"]);
    });
}

#[test]
fn yielding_does_not_let_a_lower_priority_in() {
    run_paused(async || {
        let log = Log::new();
        spawn_with_priority(Priority::LOW, log.when_run("low"));
        for _ in 0..500 {
            yield_now().await;
        }
        assert_eq!(log.len(), 0);
        settle().await;
        assert_eq!(log.take(), ["low"]);
    });
}

#[test]
fn tasks_whose_timers_tie_run_by_priority() {
    run_paused(async || {
        let log = Log::new();
        let deadline = Instant::now() + secs(1);
        for (priority, count) in [(Priority::LOW, 1000), (Priority::HIGH, 1)] {
            for _ in 0..count {
                let record = log.when_run(priority);
                spawn_with_priority(priority, async move {
                    sleep_until(deadline).await;
                    record.await;
                });
            }
            settle().await;
        }
        sleep(secs(2)).await;
        let order = log.take();
        assert_eq!((order[0], order.len()), (Priority::HIGH, 1001));
    });
}

#[test]
fn advance_does_not_wait_for_a_lower_priority() {
    run_paused(async || {
        let log = Log::new();
        for priority in [Priority::LOW, Priority::NORMAL, Priority::HIGH] {
            let (timer, record) = (sleep(secs(1)), log.when_run(priority));
            spawn_with_priority(priority, async {
                timer.await;
                record.await;
            });
        }
        settle().await;
        advance(secs(1)).await;
        assert_eq!(log.take(), [Priority::HIGH, Priority::NORMAL]);
    });
}

#[test]
fn timers_fire_while_an_urgent_task_never_rests() {
    run(async || {
        let urgent = spawn_with_priority(Priority::HIGH, async {
            let spinner = spawn_with_priority(Priority::HIGH, async {
                loop {
                    yield_now().await;
                }
            });
            sleep(ms(3)).await;
            spinner.abort();
        });
        assert!(urgent.await.is_ok());
    });
}
