//! Random use of the public API on paused clocks, checked against a plain reference.
//!
//! `tests/fuzz` feeds the same harness from libFuzzer.

#![cfg(feature = "rt")]

mod harness;
#[path = "../support/mod.rs"]
mod support;

use std::ops::Range;
use std::panic::catch_unwind;

use dueline::time::{Driver, Instant, metrics, pause, sleep};
use fastrand::Rng;

use support::wakers::armed;
use support::{Log, ms, watchdog};

fn play_seeds(seeds: Range<u64>, len: usize) {
    for seed in seeds {
        let mut bytes = vec![0; len];
        Rng::with_seed(seed).fill(&mut bytes);
        let played = catch_unwind(|| watchdog(move || harness::play(&bytes)));
        assert!(played.is_ok(), "seed {seed} failed");
    }
}

#[test]
fn short_histories_match_the_reference() {
    play_seeds(0..600, 1000);
}

#[test]
fn long_histories_match_the_reference() {
    play_seeds(1000..1060, 20_000);
}

#[test]
fn survivors_fire_in_order_when_each_firing_cancels_a_fifth() {
    for seed in 0..10 {
        let driver = Driver::new(std::task::Waker::noop().clone());
        let _entered = driver.enter();
        pause();
        let (mut random, woken) = (Rng::with_seed(seed), Log::new());
        let arm = |id| {
            let millis = [5, 30, 100, random.u64(1..200)][random.usize(..4)];
            let timer = armed(&woken.waker(id), sleep(ms(millis)));
            (Instant::now() + ms(millis), id, timer)
        };
        let mut sorted: Vec<_> = (0..1000).map(arm).collect();
        sorted.sort_by_key(|&(deadline, id, _)| (deadline, id));
        while let Some(&(next, ..)) = sorted.first() {
            assert_eq!(driver.next_deadline(), Some(next));
            driver.advance_to(next);
            let due = sorted.partition_point(|&(deadline, ..)| deadline == next);
            let due: Vec<_> = sorted.drain(..due).map(|(_, id, _)| id).collect();
            assert_eq!(woken.take(), due);
            sorted.retain(|_| random.u8(..5) != 0);
            assert_eq!(metrics().timers, sorted.len());
        }
        assert_eq!((driver.next_deadline(), metrics().heap_entries), (None, 0));
    }
}
