//! Which waker a timer calls, and when it lets go of it.

use std::future::pending;
use std::sync::Arc;
use std::time::Duration;

use dueline::time::{Instant, Sleep, interval_at, lazy_timeout, sleep, timeout};
use futures::StreamExt;
use futures::future::join;
use futures::stream::FuturesUnordered;

use crate::hosts::Spawner;
use crate::support::wakers::Probe;
use crate::support::{HOUR, ms, poll_once, until};

on_every_host!(
    only_the_latest_waker_is_woken,
    sleep_moved_to_another_task_wakes_that_task(spawner),
    interval_moved_to_another_task_wakes_that_task(spawner),
    task_takes_its_sleep_back_from_another_waker,
    reset_wakes_without_another_poll,
    reset_wakes_a_task_without_another_poll(spawner),
    sleep_reset_after_firing_unseen_wakes_again,
    dropped_sleep_never_wakes,
    dropping_releases_the_waker,
    finishing_releases_the_waker,
    cancelled_timeouts_release_what_they_captured,
    sleeps_finish_inside_futures_unordered,
);

async fn only_the_latest_waker_is_woken() {
    let (first, latest) = (Probe::new(), Probe::new());
    let mut timer = latest.arm(first.arm(sleep(HOUR)));
    timer.reset_after(ms(1));
    until(|| latest.wakes() > 0).await;
    assert_eq!((first.wakes(), latest.wakes()), (0, 1));
    assert!(!first.is_held());
}

async fn sleep_moved_to_another_task_wakes_that_task(spawner: Spawner) {
    let mut timer = sleep(ms(20));
    let deadline = timer.deadline();
    let _ = poll_once(&mut timer).await;
    spawner.spawn(timer).await;
    assert!(Instant::now() >= deadline);
}

async fn interval_moved_to_another_task_wakes_that_task(spawner: Spawner) {
    let start = Instant::now() + ms(20);
    let mut ticks = interval_at(start, ms(1));
    let _ = poll_once(&mut ticks.next()).await;
    assert!(spawner.spawn(async move { ticks.tick().await }).await >= start);
}

async fn task_takes_its_sleep_back_from_another_waker() {
    let borrower = Probe::new();
    let mut timer = sleep(HOUR);
    assert!(poll_once(&mut timer).await.is_pending());
    let mut timer = borrower.arm(timer);
    assert!(poll_once(&mut timer).await.is_pending());
    timer.reset_after(ms(2));
    timer.await;
    assert_eq!(borrower.wakes(), 0);
}

const RESETS: [fn(&mut Sleep); 4] = [
    |timer| timer.reset_after(ms(1)),
    |timer| timer.reset_after(Duration::ZERO),
    |timer| timer.reset(Instant::now() + ms(1)),
    |timer| timer.reset(Instant::now() - HOUR),
];

async fn reset_wakes_without_another_poll() {
    for reset in RESETS {
        let probe = Probe::new();
        let mut timer = probe.arm(sleep(HOUR));
        reset(&mut timer);
        until(|| probe.wakes() > 0).await;
        assert!(probe.poll(&mut timer).is_ready());
    }
}

async fn reset_wakes_a_task_without_another_poll(spawner: Spawner) {
    for reset in RESETS {
        let task = spawner.spawn(async move {
            let mut timer = sleep(HOUR);
            assert!(poll_once(&mut timer).await.is_pending());
            reset(&mut timer);
            futures::pending!();
            timer.await;
        });
        task.await;
    }
}

async fn sleep_reset_after_firing_unseen_wakes_again() {
    for reset in RESETS {
        let mut timer = sleep(ms(1));
        let _ = poll_once(&mut timer).await;
        sleep(ms(3)).await;
        reset(&mut timer);
        timer.await;
    }
}

async fn dropped_sleep_never_wakes() {
    let probe = Probe::new();
    let mut timer = probe.arm(sleep(HOUR));
    let deadline = Instant::now() + ms(20);
    timer.reset(deadline);
    drop(timer);
    let dropped_in_time = Instant::now() < deadline;
    sleep(ms(25)).await;
    assert!(probe.wakes() == 0 || !dropped_in_time);
}

async fn dropping_releases_the_waker() {
    let probe = Probe::new();
    drop(probe.arm(sleep(HOUR)));
    drop(probe.arm(Sleep::never()));
    drop(probe.arm(Box::pin(timeout(HOUR, pending::<()>()))));
    drop(probe.arm(Box::pin(lazy_timeout(HOUR, pending::<()>()))));
    drop(probe.arm(interval_at(Instant::now() + HOUR, HOUR).into_future()));
    assert!(!probe.is_held());
    assert_eq!(probe.wakes(), 0);
}

async fn finishing_releases_the_waker() {
    let probe = Probe::new();
    let mut timer = probe.arm(sleep(HOUR));
    timer.reset_after(ms(1));
    until(|| !probe.is_held()).await;
    assert!(probe.poll(&mut timer).is_ready());
    assert!(!probe.is_held());
}

async fn cancelled_timeouts_release_what_they_captured() {
    let (live, cancelled) = (Probe::new(), Probe::new());
    let captured = Arc::new(());
    let _neighbours = [live.arm(sleep(HOUR)), live.arm(sleep(3 * HOUR))];
    let timeouts: Vec<_> = (0..1000)
        .map(|_| {
            let work = join(std::future::ready(Arc::clone(&captured)), pending::<()>());
            cancelled.arm(Box::pin(timeout(2 * HOUR, work)))
        })
        .collect();
    drop(timeouts);
    assert_eq!(Arc::strong_count(&captured), 1);
    assert!(!cancelled.is_held());
    assert!(live.is_held());
}

async fn sleeps_finish_inside_futures_unordered() {
    let start = Instant::now();
    let sleeps: FuturesUnordered<_> = (0..1000).map(|n| sleep(ms(n % 10))).collect();
    assert_eq!(sleeps.count().await, 1000);
    assert!(start.elapsed() >= ms(9));
}
