//! `Interval` on the real clock.

use std::future::poll_fn;
use std::thread;

use dueline::time::{Instant, MissedTickBehavior, interval, interval_at};

use crate::support::ms;

on_every_host!(
    ticks_keep_to_the_grid_and_are_never_early,
    skip_stays_on_the_grid_after_a_stall,
    delay_does_not_slip_with_wake_up_jitter,
    fast_interval_does_not_spin
);

async fn ticks_keep_to_the_grid_and_are_never_early() {
    let start = Instant::now() + ms(1);
    let mut ticks = interval_at(start, ms(2));
    for n in 0..10 {
        let tick = ticks.tick().await;
        assert_eq!(tick, start + ms(2) * n);
        assert!(Instant::now() >= tick);
    }
}

async fn skip_stays_on_the_grid_after_a_stall() {
    let mut ticks = interval(ms(3));
    ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
    let start = ticks.tick().await;
    thread::sleep(ms(20));
    ticks.tick().await;
    let since_start = ticks.tick().await - start;
    assert!(since_start >= ms(20));
    assert_eq!(since_start.as_nanos() % ms(3).as_nanos(), 0);
}

async fn fast_interval_does_not_spin() {
    const TICKS: u32 = 30;
    let mut ticks = interval(ms(1));
    let mut polls = 0;
    for _ in 0..TICKS {
        poll_fn(|cx| {
            polls += 1;
            ticks.poll_tick(cx)
        })
        .await;
    }
    // One poll arms a tick and one takes it.
    assert!(polls <= 3 * TICKS, "{polls} polls");
}

async fn delay_does_not_slip_with_wake_up_jitter() {
    let mut ticks = interval(ms(10));
    ticks.set_missed_tick_behavior(MissedTickBehavior::Delay);
    let mut punctual = 0;
    while punctual < 5 {
        let tick = ticks.tick().await;
        // A loaded machine may really miss a tick.
        if tick.elapsed() <= ms(5) {
            assert_eq!(ticks.deadline(), tick + ms(10));
            punctual += 1;
        }
    }
}
