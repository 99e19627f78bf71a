//! Exactly when an `Interval` ticks.

use std::time::Duration;

use dueline::time::MissedTickBehavior::{self, Burst, Delay, Skip};
use dueline::time::{Instant, Interval, advance, interval, interval_at, metrics, sleep, timeout};
use futures::StreamExt;
use futures::stream::FusedStream;

use crate::support::wakers::Probe;
use crate::support::{HOUR, ms, panic_message, until};

on_every_paused_host!(
    first_tick_is_immediate,
    is_an_endless_stream,
    burst_catches_up,
    delay_starts_a_new_grid,
    skip_rejoins_the_grid,
    five_milliseconds_late_is_not_missed,
    jitter_does_not_make_it_slip,
    resets_move_the_next_tick,
    reset_wakes_a_waiting_task,
    cancelled_wait_loses_no_tick,
    delivered_tick_leaves_nothing_armed,
);

const PERIOD: Duration = ms(100);

/// The three ticks after a stall, as (scheduled, delivered) times from the first tick.
async fn ticks_after(stall: Duration, behavior: MissedTickBehavior) -> Vec<(Duration, Duration)> {
    let mut ticks = interval(PERIOD);
    ticks.set_missed_tick_behavior(behavior);
    assert_eq!(ticks.missed_tick_behavior(), behavior);
    let start = ticks.tick().await;
    advance(stall).await;
    ticks
        .take(3)
        .map(|tick| (tick - start, start.elapsed()))
        .collect()
        .await
}

fn millis(ticks: [(u64, u64); 3]) -> [(Duration, Duration); 3] {
    ticks.map(|(scheduled, delivered)| (ms(scheduled), ms(delivered)))
}

async fn first_tick_is_immediate() {
    let start = Instant::now();
    let mut ticks = interval(PERIOD);
    assert_eq!(
        (ticks.period(), ticks.missed_tick_behavior()),
        (PERIOD, Burst)
    );
    assert_eq!(ticks.tick().await, start);
    assert_eq!(Instant::now(), start);
    assert_eq!(ticks.deadline(), start + PERIOD);
}

async fn is_an_endless_stream() {
    let start = Instant::now() + HOUR;
    let mut ticks = interval_at(start, PERIOD);
    for n in 0..300 {
        assert_eq!(ticks.next().await, Some(start + PERIOD * n));
        assert_eq!(Instant::now(), start + PERIOD * n);
        assert!(!ticks.is_terminated());
    }
}

async fn burst_catches_up() {
    assert_eq!(
        ticks_after(ms(250), Burst).await,
        millis([(100, 250), (200, 250), (300, 300)])
    );
}

async fn delay_starts_a_new_grid() {
    assert_eq!(
        ticks_after(ms(250), Delay).await,
        millis([(100, 250), (350, 350), (450, 450)])
    );
}

async fn skip_rejoins_the_grid() {
    assert_eq!(
        ticks_after(ms(250), Skip).await,
        millis([(100, 250), (300, 300), (400, 400)])
    );
    assert_eq!(
        ticks_after(ms(300), Skip).await,
        millis([(100, 300), (400, 400), (500, 500)])
    );
}

async fn five_milliseconds_late_is_not_missed() {
    assert_eq!(ticks_after(ms(105), Delay).await[1].0, ms(200));
    let just_over = ms(105) + Duration::from_nanos(1);
    assert_eq!(ticks_after(just_over, Delay).await[1].0, just_over + PERIOD);
}

async fn jitter_does_not_make_it_slip() {
    for behavior in [Burst, Delay, Skip] {
        let mut ticks = interval(PERIOD);
        ticks.set_missed_tick_behavior(behavior);
        let start = ticks.tick().await;
        for n in 1..50 {
            advance(ticks.deadline() + ms(2) - Instant::now()).await;
            assert_eq!(ticks.tick().await, start + PERIOD * n);
        }
    }
}

async fn resets_move_the_next_tick() {
    async fn check(reset: fn(&mut Interval), wait: Duration) {
        let mut ticks = interval(PERIOD);
        ticks.tick().await;
        advance(ms(30)).await;
        let next = Instant::now() + wait;
        reset(&mut ticks);
        assert_eq!(ticks.deadline(), next);
        assert_eq!(
            [ticks.tick().await, ticks.tick().await],
            [next, next + PERIOD]
        );
    }

    check(Interval::reset, PERIOD).await;
    check(Interval::reset_immediately, Duration::ZERO).await;
    check(|ticks| ticks.reset_after(ms(7)), ms(7)).await;
    check(|ticks| ticks.reset_at(Instant::now() + HOUR), HOUR).await;
}

async fn reset_wakes_a_waiting_task() {
    let probe = Probe::new();
    let start = Instant::now();
    let mut ticks = interval_at(start + HOUR, PERIOD);
    assert!(probe.poll(&mut ticks.next()).is_pending());
    ticks.reset();
    until(|| probe.wakes() > 0).await;
    assert_eq!(start.elapsed(), PERIOD);
}

async fn cancelled_wait_loses_no_tick() {
    let mut ticks = interval(PERIOD);
    let start = ticks.tick().await;
    assert!(timeout(ms(60), ticks.tick()).await.is_err());
    assert_eq!(ticks.tick().await, start + PERIOD);
}

async fn delivered_tick_leaves_nothing_armed() {
    let probe = Probe::new();
    let mut ticks = interval_at(Instant::now() + PERIOD, PERIOD);
    assert!(probe.poll(&mut ticks.next()).is_pending());
    advance(PERIOD).await;
    assert!(probe.poll(&mut ticks.next()).is_ready());
    assert_eq!(metrics().timers, 0);
    sleep(HOUR).await;
    assert_eq!(probe.wakes(), 1);
}

#[test]
fn zero_period_panics() {
    assert!(panic_message(|| interval(Duration::ZERO)).contains("period"));
    assert!(panic_message(|| interval_at(Instant::now(), Duration::ZERO)).contains("period"));
}
