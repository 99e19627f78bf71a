//! Durations too long to represent mean "never".

use std::future::pending;
use std::time::Duration;

use dueline::Delay;
use dueline::time::{self, Instant, MissedTickBehavior, Sleep, sleep, sleep_until};
use futures::future::BoxFuture;
use futures::{FutureExt, StreamExt};

use crate::support::wakers::Probe;
use crate::support::{HOUR, ms, poll_once, secs};

on_every_host!(
    endless_timers_stay_pending_beside_short_ones,
    reset_to_an_endless_duration_disarms,
    endless_sleep_can_be_reset_to_a_short_one,
    endless_period_ticks_once,
);

/// Each of these turns small or negative under some careless conversion.
const ENDLESS: [Duration; 7] = [
    Duration::MAX,
    secs(u64::MAX),
    secs(1 << 63),
    ms(1 << 32),
    Duration::from_nanos(u64::MAX),
    Duration::from_nanos(1 << 63),
    Duration::from_nanos(i64::MAX as u64),
];

fn every_kind_of_timer(duration: Duration) -> [BoxFuture<'static, ()>; 7] {
    let deadline = Instant::now() + duration;
    [
        sleep(duration).boxed(),
        sleep_until(deadline).boxed(),
        Delay::new(duration).boxed(),
        time::timeout(duration, pending::<()>()).map(drop).boxed(),
        time::timeout_at(deadline, pending::<()>())
            .map(drop)
            .boxed(),
        time::lazy_timeout(duration, pending::<()>())
            .map(drop)
            .boxed(),
        time::interval_at(deadline, duration)
            .into_future()
            .map(drop)
            .boxed(),
    ]
}

async fn endless_timers_stay_pending_beside_short_ones() {
    let probe = Probe::new();
    let timers = ENDLESS.into_iter().flat_map(every_kind_of_timer);
    let mut timers: Vec<_> = timers.map(|timer| probe.arm(timer)).collect();
    sleep(ms(5)).await;
    assert_eq!(probe.wakes(), 0);
    assert!(
        timers
            .iter_mut()
            .all(|timer| probe.poll(timer).is_pending())
    );
}

async fn reset_to_an_endless_duration_disarms() {
    for duration in ENDLESS {
        let mut timers = [sleep(ms(1)), sleep(ms(1))];
        for timer in &mut timers {
            let _ = poll_once(timer).await;
        }
        timers[0].reset_after(duration);
        timers[1].reset(Instant::now() + duration);
        sleep(ms(2)).await;
        for timer in &mut timers {
            assert!(poll_once(timer).await.is_pending());
            assert!(timer.remaining() > HOUR);
        }
    }
}

async fn endless_sleep_can_be_reset_to_a_short_one() {
    for timer in [Sleep::never(), sleep(Duration::MAX)] {
        let probe = Probe::new();
        let mut timer = probe.arm(timer);
        timer.reset_after(ms(1));
        crate::support::until(|| probe.wakes() > 0).await;
        assert!(probe.poll(&mut timer).is_ready());
    }
}

async fn endless_period_ticks_once() {
    use MissedTickBehavior::{Burst, Delay, Skip};
    for behavior in [Burst, Delay, Skip] {
        for period in ENDLESS {
            let mut ticks = time::interval_at(Instant::now() - secs(1), period);
            ticks.set_missed_tick_behavior(behavior);
            ticks.tick().await;
            assert!(poll_once(&mut ticks.next()).await.is_pending());
            ticks.reset();
            assert!(poll_once(&mut ticks.next()).await.is_pending());
        }
    }
}
