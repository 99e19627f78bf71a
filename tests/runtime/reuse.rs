//! A task that goes from one timer to the next takes over the last one's place in the driver.
//! These run on the real clock, where `reset_after` and `lazy_timeout` count from a later reading.

use std::future::pending;
use std::time::{Duration, Instant as StdInstant};

use dueline::spawn;
use dueline::task::yield_now;
use dueline::time::{Instant, Sleep, lazy_timeout, metrics, sleep, sleep_until, timeout};
use fastrand::Rng;
use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt};

use crate::run;
use crate::support::wakers::{Probe, armed};
use crate::support::{HOUR, Log, elsewhere, ms, poll_once, until};

/// The ways to give a timer its deadline.
#[derive(Clone, Copy, Debug)]
enum Way {
    Timeout,
    Lazy,
    Reset,
    ResetAfter,
}

const WAYS: [Way; 4] = [Way::Timeout, Way::Lazy, Way::Reset, Way::ResetAfter];

/// An armed timer, or a finished one if the machine stalled.
async fn arm(way: Way, duration: Duration) -> BoxFuture<'static, ()> {
    let mut timer = match way {
        Way::Timeout => timeout(duration, pending::<()>()).map(drop).boxed(),
        Way::Lazy => lazy_timeout(duration, pending::<()>()).map(drop).boxed(),
        Way::Reset | Way::ResetAfter => {
            let mut timer = waiting(Sleep::never()).await;
            match way {
                Way::Reset => timer.reset(Instant::now() + duration),
                _ => timer.reset_after(duration),
            }
            return timer.boxed();
        }
    };
    if poll_once(&mut timer).await.is_ready() {
        return async {}.boxed();
    }
    timer
}

async fn waiting(mut timer: Sleep) -> Sleep {
    assert!(poll_once(&mut timer).await.is_pending());
    timer
}

fn pairs() -> impl Iterator<Item = (Way, Way)> {
    WAYS.into_iter()
        .flat_map(|first| WAYS.map(|next| (first, next)))
}

#[test]
fn next_timer_does_not_inherit_an_earlier_deadline() {
    run(async || {
        for (first, next) in pairs() {
            let fired = metrics().fired;
            drop(arm(first, ms(1)).await);
            let _next = arm(next, HOUR).await;
            std::thread::sleep(ms(2));
            yield_now().await;
            let now = metrics();
            assert_eq!((now.timers, now.fired), (1, fired), "{first:?}, {next:?}");
        }
    });
}

#[test]
fn next_timer_does_not_inherit_a_later_deadline() {
    run(async || {
        for (first, next) in pairs() {
            drop(arm(first, HOUR).await);
            let start = StdInstant::now();
            arm(next, ms(2)).await.await;
            assert!(start.elapsed() >= ms(2), "{first:?}, then {next:?}");
            assert_eq!(metrics().timers, 0);
        }
    });
}

#[test]
fn next_timer_wakes_its_own_task_whoever_armed_the_last() {
    run(async || {
        for way in WAYS {
            let probe = Probe::new();
            let of_another_task = spawn(waiting(sleep(HOUR))).await.unwrap();
            for last in [of_another_task, probe.arm(sleep(HOUR))] {
                drop(last);
                arm(way, ms(1)).await.await;
            }
            assert!(probe.wakes() == 0 && !probe.is_held());
        }
    });
}

#[test]
fn next_timer_has_its_own_deadline_on_another_thread() {
    run(async || {
        for way in WAYS {
            drop(arm(way, ms(1)).await);
            let mut next = waiting(Sleep::never()).await;
            let start = Instant::now();
            next.reset_after(HOUR);
            let deadline = elsewhere(|| next.deadline());
            assert!((start + HOUR..=Instant::now() + HOUR).contains(&deadline));
            assert_eq!(next.deadline(), deadline);
        }
    });
}

#[test]
fn next_timer_goes_behind_its_ties() {
    run(async || {
        let (log, tie) = (Log::new(), Instant::now() + HOUR);
        let first = waiting(sleep_until(tie)).await;
        let _second = armed(&log.waker("second"), sleep_until(tie));
        drop(first);
        let third = waiting(sleep_until(tie)).await;
        let _third = armed(&log.waker("third"), third);
        dueline::time::pause();
        dueline::time::advance(HOUR).await;
        assert_eq!(log.take(), ["second", "third"]);
    });
}

#[test]
fn mixed_changes_in_one_poll_lose_no_timer_and_fire_none_early() {
    run(async || {
        let tasks = (0..200).map(|seed| {
            spawn(async move {
                let mut random = Rng::with_seed(seed);
                for _ in 0..10 {
                    let mut held = Vec::new();
                    // Some polls make more changes than the driver applies at once.
                    for _ in 0..random.usize(..100) {
                        let duration = random.choice([ms(1), ms(3), HOUR]).unwrap();
                        let way = random.choice(WAYS).unwrap();
                        let not_before = StdInstant::now() + duration;
                        let timer = arm(way, duration).await;
                        if duration != HOUR && random.u8(..8) == 0 {
                            held.push((timer, not_before));
                        }
                    }
                    for (timer, not_before) in held {
                        timer.await;
                        assert!(StdInstant::now() >= not_before, "early, with seed {seed}");
                    }
                }
            })
        });
        for task in tasks.collect::<Vec<_>>() {
            task.await.unwrap();
        }
        let left = metrics();
        assert_eq!((left.timers, left.queues, left.heap_entries), (0, 0, 0));
    });
}

#[test]
fn mixed_changes_keep_to_one_heap_entry_for_each_duration() {
    const TASKS: usize = 300;
    run(async || {
        let (rounds, done) = futures::channel::mpsc::unbounded();
        for seed in 0..TASKS {
            let rounds = rounds.clone();
            spawn(async move {
                let mut random = Rng::with_seed(seed as u64);
                let mut timer = None;
                loop {
                    drop(timer.take());
                    let (way, duration) = (random.choice(WAYS).unwrap(), HOUR * random.u32(1..=3));
                    timer = Some(arm(way, duration).await);
                    rounds.unbounded_send(()).unwrap();
                    yield_now().await;
                }
            });
        }
        let mut done = done.chunks(5 * TASKS).take(20);
        while done.next().await.is_some() {
            let now = metrics();
            assert!(now.timers == TASKS && now.heap_entries <= 3, "{now:?}");
        }
    });
}

#[test]
fn timer_after_one_that_fired_is_woken_too() {
    run(async || {
        for way in WAYS {
            let fired_unseen = arm(way, ms(1)).await;
            until(|| metrics().timers == 0).await;
            drop(fired_unseen);
            let start = StdInstant::now();
            arm(way, ms(2)).await.await;
            assert!(start.elapsed() >= ms(2));
        }
    });
}

#[test]
fn replacing_and_resetting_sleeps_of_one_duration_takes_one_heap_entry() {
    run(async || {
        let mut timers = Vec::new();
        for _ in 0..1000 {
            timers.push(waiting(sleep(HOUR)).await);
        }
        let mut random = Rng::with_seed(8);
        for timer in &mut timers {
            if random.bool() {
                timer.reset_after(HOUR);
            } else {
                *timer = sleep(HOUR);
                assert!(poll_once(timer).await.is_pending());
            }
        }
        assert_eq!(metrics().heap_entries, 1);
    });
}
