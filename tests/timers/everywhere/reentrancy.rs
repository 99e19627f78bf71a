//! A waker may use timers when it is woken or dropped.

use std::sync::{Arc, Mutex};
use std::task::Waker;

use dueline::time::{Instant, Sleep, metrics, sleep};

use crate::support::wakers::{Probe, armed, calling, owning};
use crate::support::{HOUR, Log, ms, on_drop, until};

on_every_host!(
    waker_may_start_a_timer_when_woken,
    waker_may_start_a_timer_when_its_sleep_is_dropped,
    waker_may_start_a_timer_when_it_is_replaced,
    waker_may_drop_its_own_sleep,
    waker_may_cancel_a_timer_that_is_due_with_it,
    waker_may_own_other_timers,
);

/// An action that starts a short timer, and a future that waits for that timer to fire.
fn timer_starter() -> (impl Fn() + Send + Sync, impl Future<Output = ()>) {
    let probe = Probe::new();
    let waker = probe.waker();
    let started = Arc::new(Mutex::new(None));
    let kept = Arc::clone(&started);
    let start = move || {
        let mut timer = armed(&waker, sleep(HOUR));
        assert!(metrics().timers > 0);
        timer.reset_after(ms(1));
        *started.lock().unwrap() = Some(timer);
    };
    let fired = async move {
        until(|| probe.wakes() > 0).await;
        drop(kept);
    };
    (start, fired)
}

async fn waker_may_start_a_timer_when_woken() {
    let (start, fired) = timer_starter();
    let mut timer = armed(&calling(start), sleep(HOUR));
    timer.reset_after(ms(1));
    fired.await;
}

async fn waker_may_start_a_timer_when_its_sleep_is_dropped() {
    let (start, fired) = timer_starter();
    let timer = armed(&owning(on_drop(start)), sleep(HOUR));
    drop(timer);
    fired.await;
}

async fn waker_may_start_a_timer_when_it_is_replaced() {
    let (start, fired) = timer_starter();
    let timer = armed(&owning(on_drop(start)), sleep(HOUR));
    let _timer = armed(Waker::noop(), timer);
    fired.await;
}

/// Timers whose wakers each drop them all, then write to `log`.
fn self_destructing(count: usize, log: &Log<()>) {
    let timers = Arc::new(Mutex::new(Vec::<Sleep>::new()));
    let (shared, log) = (Arc::clone(&timers), log.clone());
    let waker = calling(move || {
        let all = std::mem::take(&mut *shared.lock().unwrap());
        drop(all);
        log.push(());
    });
    let mut timers = timers.lock().unwrap();
    timers.extend((0..count).map(|_| armed(&waker, sleep(HOUR))));
    let deadline = Instant::now() + ms(5);
    timers.iter_mut().for_each(|timer| timer.reset(deadline));
}

async fn waker_may_drop_its_own_sleep() {
    let log = Log::new();
    self_destructing(1, &log);
    until(|| log.len() == 1).await;
}

async fn waker_may_cancel_a_timer_that_is_due_with_it() {
    let log = Log::new();
    self_destructing(300, &log);
    until(|| log.len() > 0).await;
    sleep(ms(1)).await;
}

async fn waker_may_own_other_timers() {
    let probe = Probe::new();
    let innermost = probe.arm(sleep(HOUR));
    let chain = (0..20).fold(innermost, |inner, _| armed(&owning(inner), sleep(HOUR)));
    assert!(probe.is_held());
    drop(chain);
    assert!(!probe.is_held());
}
