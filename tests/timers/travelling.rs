//! Timers that leave the thread or the driver where they were armed.

use std::cell::RefCell;
use std::sync::mpsc;
use std::thread;
use std::time::{Duration, Instant as StdInstant};

use dueline::time::{self, Driver, Instant, Sleep, metrics, sleep};
use futures::executor::block_on;

use crate::driver::{with_driver, with_paused_driver};
use crate::hosts::block_on_driver;
use crate::support::wakers::{Probe, armed, calling, owning};
use crate::support::{HOUR, Log, elsewhere, ms, on_drop, secs, watchdog};

#[test]
fn sleep_dropped_elsewhere_is_released_by_the_next_turn() {
    with_driver(|driver, _| {
        let probe = Probe::new();
        let timer = probe.arm(sleep(HOUR));
        elsewhere(|| drop(timer));
        assert_eq!(driver.turn(), None);
        assert!(!probe.is_held());
        assert_eq!((probe.wakes(), metrics().timers), (0, 0));
    });
}

#[test]
fn sleep_brought_forward_elsewhere_unparks_its_host() {
    with_driver(|driver, unpark| {
        let probe = Probe::new();
        let mut timer = probe.arm(sleep(HOUR));
        driver.turn();
        let before = unpark.wakes();
        elsewhere(|| timer.reset_after(ms(1)));
        assert!(unpark.wakes() > before || probe.wakes() > 0);
        thread::sleep(ms(3));
        driver.turn();
        assert_eq!(probe.wakes(), 1);
    });
}

#[test]
fn sleep_postponed_elsewhere_is_not_early_back_home() {
    with_driver(|driver, _| {
        let probe = Probe::new();
        let mut timer = sleep(ms(2));
        let _ = probe.poll(&mut timer);
        elsewhere(|| timer.reset_after(HOUR));
        thread::sleep(ms(4));
        driver.turn();
        assert!(probe.poll(&mut timer).is_pending());
        assert_eq!(driver.next_deadline(), Some(timer.deadline()));
    });
}

#[test]
fn reset_at_home_overrides_an_earlier_reset_elsewhere() {
    with_driver(|driver, _| {
        let mut timer = Probe::new().arm(sleep(HOUR));
        let deadline = Instant::now() + 2 * HOUR;
        elsewhere(|| timer.reset_after(3 * HOUR));
        timer.reset(deadline);
        driver.turn();
        assert_eq!(driver.next_deadline(), Some(deadline));
    });
}

#[test]
fn timer_that_reuses_the_slot_of_one_dropped_elsewhere_is_unharmed() {
    with_paused_driver(|driver| {
        let (gone, new) = (Probe::new(), Probe::new());
        let mut timer = gone.arm(sleep(secs(1)));
        driver.advance_to(timer.deadline());
        elsewhere(move || timer.reset_after(HOUR));
        let _timers = [1, 2].map(|n| new.arm(sleep(secs(n))));
        driver.turn();
        driver.advance_to(Instant::now() + secs(2));
        assert_eq!((gone.wakes(), new.wakes(), metrics().timers), (1, 2, 0));
    });
}

#[test]
fn sleep_polled_elsewhere_needs_no_more_turns_of_its_old_driver() {
    watchdog(|| {
        with_driver(|driver, _| {
            let probe = Probe::new();
            let mut timer = probe.arm(sleep(HOUR));
            let start = StdInstant::now();
            timer.reset_after(ms(10));
            elsewhere(|| block_on(&mut timer));
            assert!(start.elapsed() >= ms(10));
            driver.turn();
            assert_eq!(metrics().timers, 0);
            assert!(!probe.is_held());
        });
    });
}

#[test]
fn sleep_moves_from_the_background_thread_to_a_driver() {
    let (background, local) = (Probe::new(), Probe::new());
    let timer = background.arm(sleep(HOUR));
    let deadline = timer.deadline();
    with_driver(|driver, _| {
        let _timer = local.arm(timer);
        assert_eq!(driver.next_deadline(), Some(deadline));
        assert!(!background.is_held());
    });
}

#[test]
fn sleep_is_served_only_where_it_was_last_polled() {
    let drivers = [(); 2].map(|()| Driver::new(Probe::new().waker()));
    let (probe, mut timer) = (Probe::new(), sleep(HOUR));
    let deadline = timer.deadline();
    for here in [0, 1, 0, 1] {
        let _entered = drivers[here].enter();
        assert!(probe.poll(&mut timer).is_pending());
        assert_eq!(drivers[1 - here].turn(), None);
        assert_eq!(drivers[here].next_deadline(), Some(deadline));
    }
}

#[test]
fn dropped_driver_wakes_its_timers_without_finishing_them() {
    for timer in [sleep(HOUR), Sleep::never()] {
        let probe = Probe::new();
        let deadline = timer.deadline();
        let mut timer = with_driver(|_, _| probe.arm(timer));
        assert!(!timer.is_elapsed());
        assert_eq!(timer.deadline(), deadline);
        // However it was handed on, its task must hear of a deadline given afterwards.
        timer.reset_after(ms(1));
        probe.wait();
        watchdog(|| block_on(timer));
    }
}

#[test]
fn interval_keeps_its_grid_after_its_driver_is_dropped() {
    let probe = Probe::new();
    let mut ticks = time::interval_at(Instant::now() + HOUR, ms(2));
    with_driver(|_, _| assert!(probe.poll(&mut ticks.tick()).is_pending()));
    assert_eq!(probe.wakes(), 1);
    let start = Instant::now() + ms(2);
    ticks.reset_at(start);
    watchdog(move || {
        for n in 0..3 {
            assert_eq!(block_on(ticks.tick()), start + ms(2) * n);
            assert!(Instant::now() >= start + ms(2) * n);
        }
    });
}

#[test]
fn sleep_of_a_dropped_driver_does_not_disturb_a_new_one() {
    let probe = Probe::new();
    let orphans = with_driver(|_, _| [HOUR; 3].map(|wait| probe.arm(sleep(wait))));
    with_driver(|driver, _| {
        let _natives = [HOUR; 3].map(|wait| probe.arm(sleep(wait)));
        drop(orphans);
        driver.turn();
        assert_eq!(metrics().timers, 3);
    });
}

#[test]
fn waker_may_use_timers_while_its_driver_is_dropped() {
    let log = Log::new();
    let seen = log.clone();
    let waker = calling(move || seen.push(Probe::new().poll(&mut sleep(HOUR)).is_pending()));
    let _timer = with_driver(|_, _| {
        let inner = armed(&waker, sleep(HOUR));
        [
            armed(&owning(armed(&waker, sleep(HOUR))), sleep(2 * HOUR)),
            inner,
        ]
    });
    let polls = log.take();
    assert!(!polls.is_empty() && polls.iter().all(|&pending| pending));
}

#[test]
fn sleep_keeps_its_remaining_time_between_paused_clocks() {
    let probe = Probe::new();
    let timer = with_paused_driver(|driver| {
        driver.advance_to(Instant::now() + 5 * HOUR);
        let timer = probe.arm(sleep(secs(100)));
        driver.advance_to(Instant::now() + secs(40));
        timer
    });
    with_paused_driver(|driver| {
        driver.advance_to(Instant::now() + 9 * HOUR);
        let timer = probe.arm(timer);
        assert_eq!(timer.remaining(), secs(60));
        assert_eq!(driver.next_deadline(), Some(Instant::now() + secs(60)));
    });
}

#[test]
fn unpolled_sleeps_keep_their_remaining_time_after_several_paused_drivers() {
    let orphans = [1, 2, 3].map(|hours| {
        with_driver(|driver, _| {
            let timer = sleep(4 * HOUR);
            time::pause();
            driver.advance_to(timer.deadline() - hours * HOUR);
            timer
        })
    });
    with_paused_driver(|_| {
        let remaining = orphans.map(|timer| Probe::new().arm(timer).deadline() - Instant::now());
        assert_eq!(remaining, [HOUR, 2 * HOUR, 3 * HOUR]);
    });
}

#[test]
fn sleep_keeps_its_remaining_time_from_a_paused_clock_to_the_real_one() {
    for polled in [true, false] {
        let timer = with_paused_driver(|driver| {
            let mut timer = sleep(HOUR + ms(10));
            if polled {
                timer = Probe::new().arm(timer);
            }
            driver.advance_to(Instant::now() + HOUR);
            timer
        });
        let start = StdInstant::now();
        watchdog(|| block_on(timer));
        assert!(start.elapsed() >= ms(10));
    }
}

#[test]
fn sleep_keeps_its_remaining_time_from_the_real_clock_to_a_paused_one() {
    let probe = Probe::new();
    let timers = [sleep(HOUR), probe.arm(sleep(HOUR))];
    with_paused_driver(|driver| {
        driver.advance_to(Instant::now() + 5 * HOUR);
        for timer in timers {
            assert!((HOUR / 2..=HOUR).contains(&probe.arm(timer).remaining()));
        }
    });
}

#[test]
fn sleep_on_a_paused_clock_can_be_reset_from_another_thread() {
    with_paused_driver(|driver| {
        driver.advance_to(Instant::now() + 5 * HOUR);
        let probe = Probe::new();
        let mut timer = probe.arm(sleep(10 * HOUR));
        elsewhere(|| timer.reset_after(HOUR));
        driver.turn();
        assert!((HOUR / 2..=HOUR).contains(&probe.arm(timer).remaining()));
    });
}

#[test]
fn interval_keeps_its_period_after_leaving_a_paused_clock() {
    let mut ticks = with_paused_driver(|driver| {
        driver.advance_to(Instant::now() + HOUR);
        let mut ticks = time::interval(ms(5));
        block_on(ticks.tick());
        ticks
    });
    let start = StdInstant::now();
    watchdog(move || block_on(async { [ticks.tick().await, ticks.tick().await] }));
    assert!(start.elapsed() >= ms(10));
}

#[test]
fn sleep_outlives_the_thread_that_armed_it() {
    let arm = || Probe::new().arm(sleep(HOUR));
    for mut timer in [
        elsewhere(arm),
        elsewhere(|| block_on_driver(futures::future::lazy(|_| arm()))),
    ] {
        timer.reset_after(Duration::from_micros(100));
        watchdog(|| block_on(timer));
    }
}

thread_local! {
    static KEPT_UNTIL_EXIT: RefCell<Vec<Box<dyn std::any::Any>>> = const { RefCell::new(Vec::new()) };
}

/// Runs a thread that keeps what `make` returns in a thread-local until it exits. Thread-locals
/// go in an order that depends on their first use, so it runs once for each order.
pub fn keep_until_thread_exit<T: 'static>(make: impl Fn() -> T + Send + Sync + 'static) {
    watchdog(move || {
        for ours_first in [true, false] {
            elsewhere(|| {
                if ours_first {
                    KEPT_UNTIL_EXIT.with_borrow_mut(Vec::clear);
                }
                let value = Box::new(make());
                KEPT_UNTIL_EXIT.with_borrow_mut(|kept| kept.push(value));
            });
        }
    });
}

#[test]
fn timers_and_drivers_can_be_dropped_during_thread_exit() {
    let probe = Probe::new();
    let waker = probe.waker();
    keep_until_thread_exit(move || {
        let background = armed(&waker, sleep(HOUR));
        let driver = Driver::new(waker.clone());
        let entered = driver.enter();
        let [before, after] = [HOUR; 2].map(|wait| armed(&waker, sleep(wait)));
        drop(entered);
        (background, before, driver, after)
    });
    assert!(!probe.is_held());
}

#[test]
fn timers_work_during_thread_exit() {
    let (fired, results) = mpsc::channel();
    keep_until_thread_exit(move || {
        block_on_driver(sleep(ms(1)));
        block_on(sleep(ms(1)));
        let fired = fired.clone();
        on_drop(move || {
            let probe = Probe::new();
            let mut timer = probe.arm(sleep(HOUR));
            timer.reset_after(ms(1));
            probe.wait();
            fired.send(probe.poll(&mut timer).is_ready()).unwrap();
        })
    });
    assert_eq!(results.try_iter().collect::<Vec<_>>(), [true, true]);
}
