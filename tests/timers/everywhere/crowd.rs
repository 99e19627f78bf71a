//! Many timers at once. Past 8,192 of them, and past each page of 4,096, a store works differently.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant as StdInstant};

use dueline::time::{Instant, Sleep, sleep};
use fastrand::Rng;

use crate::support::wakers::{Probe, armed, calling};
use crate::support::{HOUR, Log, elsewhere, ms, until};

on_every_host!(
    survivors_of_resets_and_drops_fire_once_and_never_early,
    dropping_one_of_a_crowd_releases_its_waker_at_once,
    fired_timers_of_a_crowd_can_be_reset,
    cancelling_a_fifth_at_each_firing_spares_the_rest,
);

const CROWD: usize = 13_000;

fn brief(random: &mut Rng) -> Duration {
    Duration::from_micros(random.u64(1..5000))
}

async fn survivors_of_resets_and_drops_fire_once_and_never_early() {
    let mut random = Rng::with_seed(5);
    // The second crowd takes the places that the first gave back.
    for _ in 0..2 {
        let log = Log::new();
        let arm = |index| {
            let log = log.clone();
            let waker = calling(move || log.push((index, StdInstant::now())));
            Some(armed(&waker, sleep(HOUR)))
        };
        let mut timers: Vec<_> = (0..CROWD).map(arm).collect();
        for _ in 0..2 * CROWD {
            let index = random.usize(..CROWD);
            match (&mut timers[index], random.u8(..8)) {
                (timer, 0) => *timer = None,
                (timer, 1 | 2) => *timer = arm(index),
                (Some(timer), 3) => timer.reset_after(Duration::MAX),
                (Some(timer), 4) => timer.reset(Instant::now() + HOUR),
                (Some(timer), _) => timer.reset_after(HOUR + brief(&mut random)),
                (None, _) => {}
            }
        }

        let mut not_before = vec![None; CROWD];
        let mut bring_forward = |timers: &mut [Option<Sleep>], first: usize| {
            for (index, timer) in timers.iter_mut().enumerate().skip(first).step_by(2) {
                if let Some(timer) = timer {
                    let duration = brief(&mut random);
                    not_before[index] = Some(StdInstant::now() + duration);
                    timer.reset_after(duration);
                }
            }
        };
        bring_forward(&mut timers, 0);
        elsewhere(|| bring_forward(&mut timers, 1));

        let survivors = timers.iter().flatten().count();
        until(|| log.len() >= survivors).await;
        for (index, woken_at) in log.take() {
            let not_before = not_before[index].take().expect("dropped, or woken twice");
            assert!(woken_at >= not_before, "woken early");
        }
        assert!(timers.iter().flatten().all(Sleep::is_elapsed));
    }
}

async fn dropping_one_of_a_crowd_releases_its_waker_at_once() {
    let probes: Vec<_> = (0..CROWD).map(|_| Probe::new()).collect();
    let mut timers: Vec<_> = probes
        .iter()
        .map(|probe| (probe, probe.arm(sleep(HOUR))))
        .collect();
    Rng::with_seed(6).shuffle(&mut timers);
    for (probe, timer) in timers {
        assert!(probe.is_held());
        drop(timer);
        assert!(!probe.is_held() && probe.wakes() == 0);
    }
}

async fn fired_timers_of_a_crowd_can_be_reset() {
    let probe = Probe::new();
    let mut timers: Vec<_> = (0..CROWD).map(|_| probe.arm(sleep(HOUR))).collect();
    for round in 1..=2 {
        timers.iter_mut().for_each(|timer| timer.reset_after(ms(1)));
        until(|| probe.wakes() >= round * CROWD).await;
        for timer in &mut timers {
            timer.reset_after(HOUR);
            assert!(probe.poll(timer).is_pending());
        }
    }
    assert_eq!(probe.wakes(), 2 * CROWD);
}

/// The wakers do the cancelling, so it happens between firings whichever thread fires.
async fn cancelling_a_fifth_at_each_firing_spares_the_rest() {
    let (mut random, log) = (Rng::with_seed(7), Log::new());
    let timers = Arc::new(Mutex::new(BTreeMap::new()));
    let arm = |index| {
        let (timers, log) = (Arc::clone(&timers), log.clone());
        let waker = calling(move || {
            let (mut random, mut timers) = (Rng::with_seed(index), timers.lock().unwrap());
            // One that was due in the same turn is woken even so.
            if let Some(timer) = timers.remove(&index) {
                log.push((Sleep::deadline(&timer), Instant::now()));
                timers.retain(|_, _| random.u8(..5) != 0);
            }
        });
        (index, armed(&waker, sleep(HOUR)))
    };
    {
        let mut timers = timers.lock().unwrap();
        timers.extend((0..1000).map(arm));
        for timer in timers.values_mut() {
            timer.reset(Instant::now() + ms(random.u64(1..50)));
        }
    }
    let all_armed = Instant::now();
    until(|| timers.lock().unwrap().is_empty()).await;
    let fired = log.take();
    assert!(fired.len() > 10);
    assert!(
        fired
            .iter()
            .all(|(deadline, woken_at)| woken_at >= deadline)
    );
    // On a stalled machine, some may have fired before earlier ones were armed.
    let deadlines = fired.iter().map(|&(deadline, _)| deadline);
    assert!(
        deadlines
            .filter(|&deadline| deadline > all_armed)
            .is_sorted()
    );
}
