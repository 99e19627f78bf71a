//! `Delay`: always on the background thread and the real clock.

use std::time::{Duration, Instant as StdInstant};

use dueline::Delay;
use dueline::time::{Instant, metrics};
use futures::executor::block_on;

use crate::driver::{with_driver, with_paused_driver};
use crate::support::wakers::{Probe, armed, calling};
use crate::support::{HOUR, elsewhere, ms, poll_once, until, watchdog};

on_every_host!(
    is_never_early_and_can_be_reused,
    reset_wakes_without_another_poll
);

async fn is_never_early_and_can_be_reused() {
    let start = StdInstant::now();
    let mut delay = Delay::new(ms(3));
    (&mut delay).await;
    assert!(start.elapsed() >= ms(3));
    assert!(poll_once(&mut delay).await.is_ready());

    let restart = StdInstant::now();
    delay.reset(ms(3));
    delay.await;
    assert!(restart.elapsed() >= ms(3));
}

async fn reset_wakes_without_another_poll() {
    let (first, latest) = (Probe::new(), Probe::new());
    let mut delay = latest.arm(first.arm(Delay::new(HOUR)));
    delay.reset(ms(1));
    until(|| latest.wakes() > 0).await;
    assert!(latest.poll(&mut delay).is_ready());
    assert_eq!(first.wakes(), 0);
}

#[test]
fn zero_delay_is_ready_on_the_first_poll() {
    assert!(
        Probe::new()
            .poll(&mut Delay::new(Duration::ZERO))
            .is_ready()
    );
}

#[test]
fn fires_beside_a_driver_that_is_never_turned() {
    watchdog(|| {
        with_driver(|_, _| {
            let _pending = Probe::new().arm(Delay::new(HOUR));
            assert_eq!(metrics().timers, 0);
            block_on(Delay::new(ms(2)));
        });
    });
}

#[test]
fn takes_real_time_under_a_paused_clock() {
    watchdog(|| {
        with_paused_driver(|driver| {
            let probe = Probe::new();
            let mut delay = probe.arm(Delay::new(HOUR));
            driver.advance_to(Instant::now() + 2 * HOUR);
            assert!(probe.poll(&mut delay).is_pending());

            let start = StdInstant::now();
            delay.reset(ms(5));
            block_on(delay);
            block_on(Delay::new(ms(5)));
            assert!(start.elapsed() >= ms(10));
        });
    });
}

#[cfg(feature = "rt")]
#[test]
fn fires_on_a_thread_that_blocks_its_runtime() {
    watchdog(|| dueline::block_on(async { block_on(Delay::new(ms(2))) }));
}

#[cfg(feature = "rt")]
#[test]
fn does_not_move_a_paused_runtimes_clock() {
    watchdog(|| {
        crate::support::paused_runtime().block_on(async {
            let (start, real_start) = (Instant::now(), StdInstant::now());
            Delay::new(ms(5)).await;
            assert!(real_start.elapsed() >= ms(5));
            assert_eq!(Instant::now(), start);
        });
    });
}

#[test]
fn can_be_reset_and_dropped_on_other_threads() {
    let probe = Probe::new();
    let [mut reset, dropped] = [HOUR; 2].map(|wait| probe.arm(Delay::new(wait)));
    elsewhere(|| drop(dropped));
    elsewhere(|| reset.reset(ms(1)));
    probe.wait();
    assert!(probe.poll(&mut reset).is_ready());
    assert_eq!(probe.wakes(), 1);
}

#[test]
fn background_thread_survives_a_panicking_waker() {
    watchdog(|| {
        let mut faulty = armed(&calling(|| panic!("a faulty waker")), Delay::new(HOUR));
        faulty.reset(ms(5));
        block_on(Delay::new(ms(5)));
        block_on(Delay::new(ms(1)));
    });
}
