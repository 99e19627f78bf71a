//! Memory follows the number of live timers and tasks.
//!
//! The allocator counts for the whole process, so one test runs the checks in turn.

#![cfg(feature = "rt")]

mod support;

use std::alloc::System;
use std::future::pending;
use std::task::Waker;

use dueline::task::yield_now;
use dueline::time::{Driver, Sleep, sleep, timeout};
use dueline::{block_on, spawn};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

use support::wakers::armed;
use support::{HOUR, elsewhere, ms, paused_runtime, poll_once, secs};

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

const SPIKE: usize = 200_000;

/// Counts the heap's growth since it was made.
struct Meter(usize);

impl Meter {
    fn start() -> Self {
        Self(Self::live_bytes())
    }

    fn live_bytes() -> usize {
        let stats = ALLOCATOR.stats();
        stats.bytes_allocated - stats.bytes_deallocated
    }

    fn growth(&self) -> usize {
        Self::live_bytes().saturating_sub(self.0)
    }

    #[track_caller]
    fn assert_most_went_back(&self, peak: usize) {
        let kept = self.growth();
        assert!(kept < peak / 5, "{kept} of {peak} bytes are still held");
    }
}

#[test]
fn memory_follows_what_is_alive() {
    spike_of_timers_goes_back_from_a_driver();
    spike_of_timers_goes_back_from_the_background_thread();
    spike_of_timers_dropped_elsewhere_goes_back();
    spike_of_postponed_timers_goes_back();
    spike_of_tasks_is_light_and_goes_back();
    cancelled_timeouts_leave_nothing_between_live_ones();
    dropped_runtimes_leak_nothing();
    #[cfg(feature = "hyper")]
    resetting_a_sleep_of_hyper_does_not_allocate();
}

fn arm(timer: Sleep) -> Sleep {
    armed(Waker::noop(), timer)
}

/// Arms a spike of timers and passes all but the first and the last to `cancel`.
fn check_spike(cancel: impl FnOnce(Vec<Sleep>)) {
    let meter = Meter::start();
    let _first = arm(sleep(HOUR));
    let timers: Vec<_> = (0..SPIKE).map(|_| arm(sleep(HOUR))).collect();
    let _last = arm(sleep(HOUR));
    let peak = meter.growth() - size_of_val(timers.as_slice());
    cancel(timers);
    meter.assert_most_went_back(peak);
}

fn check_spike_on_a_driver(cancel: fn(Vec<Sleep>)) {
    let driver = Driver::new(Waker::noop().clone());
    let _entered = driver.enter();
    check_spike(|timers| {
        cancel(timers);
        while driver.turn().is_some_and(|wait| wait.is_zero()) {}
    });
}

fn spike_of_timers_goes_back_from_a_driver() {
    check_spike_on_a_driver(drop);
}

fn spike_of_timers_goes_back_from_the_background_thread() {
    check_spike(drop);
}

fn spike_of_timers_dropped_elsewhere_goes_back() {
    check_spike_on_a_driver(|timers| elsewhere(|| drop(timers)));
}

fn spike_of_postponed_timers_goes_back() {
    let kept_after = |prepare: fn(&mut Sleep)| {
        block_on(async {
            let meter = Meter::start();
            let mut timers: Vec<_> = (0..SPIKE).map(|_| arm(sleep(HOUR))).collect();
            timers.iter_mut().for_each(prepare);
            drop(timers);
            yield_now().await;
            meter.growth()
        })
    };
    let plain = kept_after(|_| {});
    let postponed = kept_after(|timer| timer.reset_after(HOUR));
    assert!(
        postponed < plain + SPIKE,
        "{postponed} bytes are still held, against {plain}"
    );
}

fn spike_of_tasks_is_light_and_goes_back() {
    paused_runtime().block_on(async {
        let meter = Meter::start();
        for _ in 0..SPIKE {
            spawn(timeout(secs(30), pending::<()>()));
        }
        spawn(sleep(HOUR));
        sleep(secs(1)).await;
        let peak = meter.growth();
        assert!(
            peak / SPIKE <= 128,
            "{} bytes for a task in a timeout",
            peak / SPIKE
        );
        sleep(secs(60)).await;
        meter.assert_most_went_back(peak);
    });
}

fn cancelled_timeouts_leave_nothing_between_live_ones() {
    block_on(async {
        let _live = [arm(sleep(HOUR)), arm(sleep(3 * HOUR))];
        let mut idle = sleep(HOUR);
        assert!(poll_once(&mut idle).await.is_pending());
        let meter = Meter::start();
        for _ in 0..SPIKE {
            timeout(2 * HOUR, yield_now()).await.unwrap();
        }
        // With no turn of the loop in between, too.
        for _ in 0..SPIKE {
            drop(arm(sleep(2 * HOUR)));
            idle.reset_after(HOUR);
        }
        assert!(meter.growth() < SPIKE, "grew by {} bytes", meter.growth());
    });
}

fn dropped_runtimes_leak_nothing() {
    const RUNTIMES: usize = 500;
    let live_and_die = || {
        let survivor = paused_runtime().block_on(async {
            spawn(sleep(HOUR));
            sleep(ms(1)).await;
            Some(arm(sleep(HOUR)))
        });
        drop(survivor);
    };
    live_and_die();
    let meter = Meter::start();
    (0..RUNTIMES).for_each(|_| live_and_die());
    assert!(
        meter.growth() < RUNTIMES,
        "grew by {} bytes",
        meter.growth()
    );
}

#[cfg(feature = "hyper")]
fn resetting_a_sleep_of_hyper_does_not_allocate() {
    use dueline::hyper::Timer;
    use hyper::rt::Timer as _;

    paused_runtime().block_on(async {
        let mut sleep = Timer.sleep(secs(1));
        assert!(poll_once(&mut sleep).await.is_pending());
        let mut put_off = || {
            for seconds in 2..=1000 {
                Timer.reset(&mut sleep, Timer.now() + secs(seconds));
            }
        };
        // The first round lets the driver's own buffers reach their size.
        put_off();
        assert_eq!(dueline::time::metrics().timers, 1);
        let region = stats_alloc::Region::new(ALLOCATOR);
        put_off();
        let change = region.change();
        assert_eq!((change.allocations, change.reallocations), (0, 0));
    });
}
