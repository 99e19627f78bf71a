//! Exactly when a `Sleep` finishes.

use std::time::Duration;

use dueline::time::{Instant, Sleep, advance, sleep, sleep_until};
use futures::future::{FusedFuture, join_all};

use crate::hosts::Spawner;
use crate::support::wakers::{Probe, armed};
use crate::support::{HOUR, Log, ms, poll_once, secs};

on_every_paused_host!(
    takes_exactly_its_duration,
    past_deadline_takes_no_time,
    counts_from_its_creation,
    remaining_counts_down,
    reset_moves_the_deadline_either_way,
    reset_after_counts_from_the_call,
    the_last_of_many_resets_counts,
    assigning_never_disarms,
    is_elapsed_once_it_has_fired,
    cancelled_sleep_does_not_draw_the_clock,
    reset_after_takes_its_turn_among_ties,
    each_task_wakes_at_its_own_deadline(spawner),
);

async fn takes_exactly_its_duration() {
    for duration in [
        Duration::ZERO,
        Duration::from_nanos(1),
        ms(1),
        secs(1),
        24 * 365 * 30 * HOUR,
    ] {
        let start = Instant::now();
        sleep(duration).await;
        assert_eq!(start.elapsed(), duration);
    }
}

async fn past_deadline_takes_no_time() {
    let start = Instant::now();
    sleep_until(start).await;
    sleep_until(start - HOUR).await;
    assert_eq!(Instant::now(), start);
}

async fn counts_from_its_creation() {
    let start = Instant::now();
    let timer = sleep(ms(100));
    advance(ms(60)).await;
    timer.await;
    assert_eq!(start.elapsed(), ms(100));
}

async fn remaining_counts_down() {
    let mut timer = sleep(ms(100));
    assert_eq!(timer.remaining(), ms(100));
    assert!(poll_once(&mut timer).await.is_pending());
    advance(ms(60)).await;
    assert_eq!(timer.remaining(), ms(40));
    advance(ms(60)).await;
    assert_eq!(timer.remaining(), Duration::ZERO);
}

async fn reset_moves_the_deadline_either_way() {
    for duration in [secs(1), secs(10), secs(100)] {
        let deadline = Instant::now() + duration;
        let mut timer = sleep(secs(10));
        assert!(poll_once(&mut timer).await.is_pending());
        timer.reset(deadline);
        assert_eq!(timer.deadline(), deadline);
        timer.await;
        assert_eq!(Instant::now(), deadline);
    }
}

async fn reset_after_counts_from_the_call() {
    let start = Instant::now();
    let mut timer = sleep(secs(10));
    assert!(poll_once(&mut timer).await.is_pending());
    for _ in 0..5 {
        advance(secs(9)).await;
        timer.reset_after(secs(10));
    }
    timer.await;
    assert_eq!(start.elapsed(), secs(55));
}

async fn the_last_of_many_resets_counts() {
    let start = Instant::now();
    let mut timer = sleep(HOUR);
    assert!(poll_once(&mut timer).await.is_pending());
    for n in 0..500 {
        timer.reset_after(ms(n));
        timer.reset(start + secs(500 - n));
    }
    timer.await;
    assert_eq!(start.elapsed(), secs(1));
}

async fn assigning_never_disarms() {
    let probe = Probe::new();
    let mut timer = probe.arm(sleep(secs(1)));
    assert_eq!(timer.remaining(), secs(1));
    timer = Sleep::never();
    sleep(HOUR).await;
    assert_eq!(probe.wakes(), 0);
    assert!(poll_once(&mut timer).await.is_pending());
}

async fn is_elapsed_once_it_has_fired() {
    let mut timer = Probe::new().arm(sleep(secs(1)));
    assert!(!timer.is_elapsed());
    sleep(secs(2)).await;
    assert!(timer.is_elapsed());
    // `select!` skips a terminated future, so it must not be one until it has been seen to finish.
    assert!(!timer.is_terminated());
    assert!(poll_once(&mut timer).await.is_ready());
    assert!(timer.is_terminated());
}

async fn cancelled_sleep_does_not_draw_the_clock() {
    let start = Instant::now();
    drop(Probe::new().arm(sleep(HOUR)));
    sleep(secs(1)).await;
    crate::support::yield_once().await;
    assert_eq!(start.elapsed(), secs(1));
}

async fn reset_after_takes_its_turn_among_ties() {
    let log = Log::new();
    let [mut a, mut b] = ["a", "b"].map(|name| armed(&log.waker(name), sleep(HOUR)));
    b.reset_after(secs(1));
    let _c = armed(&log.waker("c"), sleep(secs(1)));
    a.reset(Instant::now() + secs(1));
    sleep(secs(2)).await;
    assert_eq!(log.take(), ["b", "c", "a"]);
}

async fn each_task_wakes_at_its_own_deadline(spawner: Spawner) {
    let mut random = fastrand::Rng::with_seed(3);
    let sleepers = (0..1000).map(|_| {
        let duration = ms(random.u64(..200));
        spawner.spawn(async move {
            let start = Instant::now();
            sleep(duration).await;
            assert_eq!(start.elapsed(), duration);
        })
    });
    join_all(sleepers).await;
}
