//! When a `Sleep` finishes.

use std::thread;
use std::time::{Duration, Instant as StdInstant};

use dueline::time::{Instant, Sleep, sleep, sleep_until};
use futures::future::{FusedFuture, join_all, select};

use crate::hosts::Spawner;
use crate::support::{HOUR, ms, poll_once, secs, yield_once};

on_every_host!(
    is_never_early(spawner),
    is_never_early_when_polled_all_the_time,
    is_never_early_after_a_slow_poll,
    reset_after_is_never_early_after_a_slow_poll,
    reset_after_reports_the_deadline_it_keeps,
    has_reached_its_deadline_when_it_finishes,
    counts_from_its_creation,
    past_deadline_is_ready_on_the_first_poll,
    reset_into_the_past_is_ready_on_the_next_poll,
    stays_finished_until_it_is_reset,
    is_not_finished_before_its_first_poll,
    postponed_sleep_outlasts_its_first_deadline,
    short_sleep_cuts_a_long_wait_short,
    finishes_beside_a_task_that_never_rests(spawner),
);

#[cfg(target_os = "linux")]
on_every_host!(is_not_rounded_up_to_a_millisecond);

async fn is_never_early(spawner: Spawner) {
    let mut random = fastrand::Rng::with_seed(1);
    let sleepers = (0..200).map(|_| {
        let duration = Duration::from_nanos(random.u64(..10_000_000));
        spawner.spawn(async move {
            for _ in 0..3 {
                let start = StdInstant::now();
                sleep(duration).await;
                assert!(start.elapsed() >= duration);
            }
        })
    });
    join_all(sleepers).await;
}

async fn is_never_early_when_polled_all_the_time() {
    for micros in [1, 50, 999, 1_001, 2_500] {
        let duration = Duration::from_micros(micros);
        let start = StdInstant::now();
        let mut timer = sleep(duration);
        while poll_once(&mut timer).await.is_pending() {
            yield_once().await;
        }
        assert!(start.elapsed() >= duration);
    }
}

async fn is_never_early_after_a_slow_poll() {
    sleep(ms(1)).await;
    thread::sleep(ms(15));
    let start = StdInstant::now();
    sleep(ms(10)).await;
    assert!(start.elapsed() >= ms(10));
}

async fn reset_after_is_never_early_after_a_slow_poll() {
    for first in [ms(5), HOUR] {
        let mut timer = sleep(first);
        let _ = poll_once(&mut timer).await;
        thread::sleep(ms(15));
        let start = StdInstant::now();
        timer.reset_after(ms(10));
        timer.await;
        assert!(start.elapsed() >= ms(10));
    }
}

async fn reset_after_reports_the_deadline_it_keeps() {
    let mut timer = sleep(HOUR);
    assert!(poll_once(&mut timer).await.is_pending());
    let before = Instant::now();
    timer.reset_after(ms(5));
    let deadline = timer.deadline();
    assert!((before + ms(5)..=Instant::now() + ms(5)).contains(&deadline));
    (&mut timer).await;
    assert_eq!(timer.deadline(), deadline);
    assert!(Instant::now() >= deadline);
}

async fn has_reached_its_deadline_when_it_finishes() {
    let deadline = Instant::now() + ms(3);
    let mut timer = sleep_until(deadline);
    (&mut timer).await;
    assert!(Instant::now() >= deadline);
    assert!(StdInstant::now() >= deadline.into());
    assert_eq!(timer.deadline(), deadline);
    assert_eq!(timer.remaining(), Duration::ZERO);
}

async fn counts_from_its_creation() {
    let before = Instant::now();
    let mut timer = sleep(HOUR);
    let after = Instant::now();
    thread::sleep(ms(5));
    assert!(poll_once(&mut timer).await.is_pending());
    assert!((before + HOUR..=after + HOUR).contains(&timer.deadline()));
    assert!(timer.remaining() <= HOUR - ms(5));
}

async fn past_deadline_is_ready_on_the_first_poll() {
    thread::sleep(ms(2));
    assert!(poll_once(&mut sleep_until(Instant::now())).await.is_ready());
    assert!(poll_once(&mut sleep(Duration::ZERO)).await.is_ready());
    for age in [ms(1), secs(1), HOUR, Duration::MAX] {
        assert!(
            poll_once(&mut sleep_until(Instant::now() - age))
                .await
                .is_ready()
        );
    }
}

async fn reset_into_the_past_is_ready_on_the_next_poll() {
    let mut timer = sleep(HOUR);
    assert!(poll_once(&mut timer).await.is_pending());
    timer.reset(Instant::now());
    assert!(poll_once(&mut timer).await.is_ready());
}

async fn stays_finished_until_it_is_reset() {
    let mut timer = sleep(ms(1));
    for _ in 0..3 {
        (&mut timer).await;
        assert!(timer.is_elapsed() && timer.is_terminated());
        assert!(poll_once(&mut timer).await.is_ready());

        timer.reset_after(HOUR);
        assert!(!timer.is_elapsed() && !timer.is_terminated());
        assert!(poll_once(&mut timer).await.is_pending());
        timer.reset(Instant::now() + ms(1));
    }
}

async fn is_not_finished_before_its_first_poll() {
    for timer in [
        sleep(Duration::ZERO),
        sleep_until(Instant::now() - HOUR),
        Sleep::never(),
    ] {
        assert!(!timer.is_elapsed() && !timer.is_terminated());
    }
}

async fn postponed_sleep_outlasts_its_first_deadline() {
    let mut timer = sleep(ms(5));
    let _ = poll_once(&mut timer).await;
    timer.reset_after(HOUR);
    sleep(ms(15)).await;
    assert!(!timer.is_elapsed());
    assert!(poll_once(&mut timer).await.is_pending());
}

async fn short_sleep_cuts_a_long_wait_short() {
    let mut long = sleep(HOUR);
    for _ in 0..20 {
        select(&mut long, sleep(Duration::from_micros(200))).await;
    }
    assert!(!long.is_elapsed());
}

async fn finishes_beside_a_task_that_never_rests(spawner: Spawner) {
    let _busy = spawner.spawn(async {
        loop {
            yield_once().await;
        }
    });
    let start = StdInstant::now();
    sleep(ms(5)).await;
    assert!(start.elapsed() >= ms(5));
}

/// A loaded machine makes any one wait late, so this tries until a few in a row are prompt.
#[cfg(target_os = "linux")]
async fn is_not_rounded_up_to_a_millisecond() {
    let mut prompt_in_a_row = 0;
    while prompt_in_a_row < 3 {
        let start = StdInstant::now();
        sleep(Duration::from_micros(200)).await;
        let is_prompt = start.elapsed() < Duration::from_micros(900);
        prompt_in_a_row = if is_prompt { prompt_in_a_row + 1 } else { 0 };
    }
}
