//! What a `Driver` promises its host.

use std::thread;
use std::time::Duration;

use dueline::time::{self, Driver, Instant, Sleep, metrics, sleep};
use futures::executor::block_on;

use crate::support::wakers::{Probe, armed, calling};
use crate::support::{HOUR, Log, elsewhere, ms, panic_message, secs};

/// Runs `test` inside a new driver, with the probe that the driver unparks.
pub fn with_driver<T>(test: impl FnOnce(&Driver, &Probe) -> T) -> T {
    let unpark = Probe::new();
    let driver = Driver::new(unpark.waker());
    let _entered = driver.enter();
    test(&driver, &unpark)
}

pub fn with_paused_driver<T>(test: impl FnOnce(&Driver) -> T) -> T {
    with_driver(|driver, _| {
        time::pause();
        test(driver)
    })
}

#[test]
fn host_may_park_for_ever_when_nothing_can_fire() {
    with_driver(|driver, _| {
        assert_eq!(driver.turn(), None);
        let probe = Probe::new();
        let _endless = [Sleep::never(), sleep(Duration::MAX)].map(|timer| probe.arm(timer));
        drop(probe.arm(sleep(HOUR)));
        assert_eq!(driver.turn(), None);
        assert_eq!(driver.next_deadline(), None);
    });
}

#[test]
fn turn_says_how_long_until_the_first_live_deadline() {
    with_driver(|driver, _| {
        let [first, second] = [HOUR, 3 * HOUR].map(|wait| Probe::new().arm(sleep(wait)));
        assert!((HOUR / 2..=HOUR + ms(1)).contains(&driver.turn().unwrap()));
        assert_eq!(driver.next_deadline(), Some(first.deadline()));
        drop(first);
        assert!(driver.turn().unwrap() > 2 * HOUR);
        assert_eq!(driver.next_deadline(), Some(second.deadline()));
    });
}

#[test]
fn timers_fire_only_in_a_turn_and_that_turn_returns_zero() {
    with_driver(|driver, _| {
        let probe = Probe::new();
        let mut timer = probe.arm(sleep(HOUR));
        timer.reset(Instant::now() + ms(20));
        thread::sleep(ms(25));
        assert_eq!(driver.turn(), Some(Duration::ZERO));
        assert_eq!(probe.wakes(), 1);
        assert_eq!(driver.turn(), None);
    });
}

#[test]
fn host_that_parks_as_told_needs_one_park_for_a_timer() {
    with_driver(|driver, _| {
        let probe = Probe::new();
        let mut timer = probe.arm(sleep(HOUR));
        timer.reset_after(Duration::from_micros(2_500));
        thread::sleep(driver.turn().unwrap());
        driver.turn();
        assert_eq!(probe.wakes(), 1);
    });
}

#[test]
fn host_is_unparked_when_the_last_answer_becomes_too_long() {
    with_driver(|driver, unpark| {
        let probe = Probe::new();
        let unparks = |change: &mut dyn FnMut()| {
            driver.turn();
            let before = unpark.wakes();
            change();
            unpark.wakes() > before
        };
        let mut timers = Vec::new();
        assert!(unparks(&mut || timers.push(probe.arm(sleep(5 * HOUR)))));
        assert!(unparks(&mut || timers.push(probe.arm(sleep(4 * HOUR)))));
        assert!(unparks(&mut || timers[0].reset(Instant::now() + 3 * HOUR)));
        assert!(unparks(&mut || timers[1].reset_after(2 * HOUR)));
        assert!(!unparks(&mut || timers.push(probe.arm(sleep(6 * HOUR)))));
    });
}

#[test]
fn unpark_waker_may_use_timers() {
    let log = Log::new();
    let seen = log.clone();
    let driver = Driver::new(calling(move || seen.push(metrics().timers)));
    let _entered = driver.enter();
    driver.turn();
    let _timer = Probe::new().arm(sleep(HOUR));
    assert_eq!(log.take(), [1]);
}

#[test]
fn leaving_a_driver_brings_back_the_one_before() {
    with_driver(|outer, _| {
        let probe = Probe::new();
        with_driver(|inner, _| {
            let timer = probe.arm(sleep(HOUR));
            assert_eq!(inner.next_deadline(), Some(timer.deadline()));
            assert_eq!(outer.next_deadline(), None);
        });
        let timer = probe.arm(sleep(HOUR));
        assert_eq!(outer.next_deadline(), Some(timer.deadline()));
    });
}

#[test]
fn driver_that_was_left_takes_no_more_timers() {
    let driver = Driver::new(Probe::new().waker());
    drop(driver.enter());
    let _timer = Probe::new().arm(sleep(HOUR));
    assert_eq!(driver.next_deadline(), None);
}

#[test]
fn sleep_dropped_outside_its_driver_lets_go_of_its_waker_without_a_turn() {
    let [older, driver, newer] = [(); 3].map(|()| Driver::new(Probe::new().waker()));
    let probe = Probe::new();
    let entered = driver.enter();
    let timer = probe.arm(sleep(HOUR));
    drop((entered, newer));
    let _entered = older.enter();
    drop(timer);
    assert!(!probe.is_held());
}

#[test]
fn dropped_driver_takes_no_timers_though_its_guard_was_leaked() {
    with_driver(|outer, _| {
        let inner = Driver::new(Probe::new().waker());
        std::mem::forget(inner.enter());
        drop(inner);
        let timer = Probe::new().arm(sleep(HOUR));
        assert_eq!(outer.next_deadline(), Some(timer.deadline()));
    });
}

#[test]
fn driver_can_be_turned_without_being_entered() {
    let (probe, driver) = (Probe::new(), Driver::new(Probe::new().waker()));
    let entered = driver.enter();
    time::pause();
    let timer = probe.arm(sleep(HOUR));
    let deadline = timer.deadline();
    drop(entered);
    assert_eq!(driver.turn(), None);
    assert_eq!(driver.next_deadline(), Some(deadline));
    driver.advance_to(deadline);
    assert_eq!(probe.wakes(), 1);
}

#[test]
fn driver_that_is_not_entered_goes_by_its_own_clock_and_keeps_it_to_itself() {
    let (probe, driver) = (Probe::new(), Driver::new(Probe::new().waker()));
    let entered = driver.enter();
    time::pause();
    let timer = probe.arm(sleep(ms(1)));
    let far_ahead = timer.deadline() + HOUR;
    drop(entered);
    thread::sleep(ms(5));
    assert_eq!((driver.turn(), probe.wakes()), (None, 0));
    driver.advance_to(far_ahead);
    assert!(Instant::now() < far_ahead);
}

#[test]
fn only_a_turn_after_a_park_counts_as_a_wakeup() {
    with_paused_driver(|driver| {
        let mut timer = Probe::new().arm(sleep(HOUR));
        assert_eq!((driver.turn(), metrics().wakeups), (None, 0));
        timer.reset(Instant::now());
        assert_eq!(driver.turn(), Some(Duration::ZERO));
        assert_eq!((driver.turn(), metrics().wakeups), (None, 1));
    });
}

#[test]
fn paused_turn_never_moves_the_clock() {
    with_paused_driver(|driver| {
        let (probe, start) = (Probe::new(), Instant::now());
        let mut timer = probe.arm(sleep(secs(1)));
        assert_eq!(driver.turn(), None);
        assert_eq!((probe.wakes(), Instant::now()), (0, start));
        timer.reset(start);
        assert!(matches!(driver.turn(), None | Some(Duration::ZERO)));
        assert_eq!((probe.wakes(), Instant::now()), (1, start));
    });
}

#[test]
fn advance_to_wakes_everything_that_is_due() {
    with_paused_driver(|driver| {
        let (probe, start) = (Probe::new(), Instant::now());
        let _timers: Vec<_> = (1..=5000).map(|n| probe.arm(sleep(ms(n)))).collect();
        driver.advance_to(start + secs(4));
        assert_eq!((probe.wakes(), start.elapsed()), (4000, secs(4)));
        assert_eq!(driver.next_deadline(), Some(start + ms(4001)));
    });
}

#[test]
fn advance_to_never_turns_the_clock_back() {
    with_paused_driver(|driver| {
        let start = Instant::now();
        driver.advance_to(start - secs(1));
        assert_eq!(Instant::now(), start);
    });
}

#[test]
fn next_deadline_sees_past_many_cancelled_timers() {
    with_paused_driver(|driver| {
        let probe = Probe::new();
        let mut timers: Vec<_> = (0..2000).map(|n| probe.arm(sleep(HOUR - ms(n)))).collect();
        timers.truncate(1100);
        assert_eq!(driver.next_deadline(), Some(timers[1099].deadline()));
    });
}

#[test]
fn panicking_waker_costs_no_other_timer_its_wake_up() {
    with_paused_driver(|driver| {
        let probe = Probe::new();
        let _faulty = armed(&calling(|| panic!("a faulty waker")), sleep(secs(1)));
        let _others = [1, 1, 2].map(|n| probe.arm(sleep(secs(n))));
        let advance = || driver.advance_to(Instant::now() + secs(2));
        let _ = std::panic::catch_unwind(std::panic::AssertUnwindSafe(advance));
        driver.turn();
        assert_eq!(probe.wakes(), 3);
    });
}

#[test]
fn clock_controls_panic_without_a_driver() {
    let messages = elsewhere(|| {
        [
            panic_message(time::pause),
            panic_message(time::resume),
            panic_message(|| block_on(time::advance(secs(1)))),
        ]
    });
    for message in messages {
        assert!(message.contains("Driver"), "{message}");
    }
}

#[test]
fn clock_controls_panic_in_the_wrong_state() {
    with_driver(|_, _| {
        assert!(panic_message(time::resume).contains("pause"));
        assert!(panic_message(|| block_on(time::advance(secs(1)))).contains("pause"));
        time::pause();
        assert!(panic_message(time::pause).contains("pause"));
    });
}

#[test]
fn panicking_unpark_waker_strands_no_timer() {
    let driver = Driver::new(calling(|| panic!("the host has gone")));
    let _entered = driver.enter();
    let probe = Probe::new();
    let mut timer = probe.arm(sleep(HOUR));
    elsewhere(|| timer.reset_after(2 * HOUR));
    assert_eq!(metrics().timers, 1);
    drop(timer);
    assert!(metrics().timers == 0 && !probe.is_held());
}
