//! The order in which one thread's timers are woken.

use std::thread;
use std::time::Duration;

use dueline::time::{Instant, Sleep, sleep, sleep_until};

use crate::support::wakers::poll_with;
use crate::support::{Log, ms, until};

on_every_host!(
    timers_fire_in_deadline_order_with_ties_in_arming_order,
    ties_go_by_first_poll_not_by_creation,
    reset_moves_a_timer_behind_its_ties,
    older_sleep_fires_before_a_younger_one_polled_first,
);

/// The order in which the timers that `arm` makes are woken.
///
/// `arm` is given an instant to put its deadlines after. On a stalled machine that instant can
/// pass while it is still at work, which proves nothing, so it is then given a later one.
async fn firing_order(arm: impl Fn(Instant, &Log<usize>) -> Vec<Sleep>) -> Vec<usize> {
    let mut lead = ms(20);
    loop {
        let log = Log::new();
        let start = Instant::now() + lead;
        let timers = arm(start, &log);
        if Instant::now() < start {
            until(|| log.len() >= timers.len()).await;
            return log.take();
        }
        lead *= 2;
    }
}

fn poll_in_order(timers: &mut [Sleep], order: impl IntoIterator<Item = usize>, log: &Log<usize>) {
    for index in order {
        let _ = poll_with(&log.waker(index), &mut timers[index]);
    }
}

async fn timers_fire_in_deadline_order_with_ties_in_arming_order() {
    let mut random = fastrand::Rng::with_seed(2);
    let offsets: Vec<_> = (0..500)
        .map(|_| Duration::from_micros(100 * random.u64(..40)))
        .collect();
    let fired = firing_order(|start, log| {
        let mut timers: Vec<_> = offsets
            .iter()
            .map(|&offset| sleep_until(start + offset))
            .collect();
        poll_in_order(&mut timers, 0..offsets.len(), log);
        timers
    });
    let mut expected: Vec<_> = (0..offsets.len()).collect();
    expected.sort_by_key(|&index| offsets[index]);
    assert_eq!(fired.await, expected);
}

async fn ties_go_by_first_poll_not_by_creation() {
    let fired = firing_order(|start, log| {
        let mut timers: Vec<_> = (0..3).map(|_| sleep_until(start)).collect();
        poll_in_order(&mut timers, [2, 0, 1, 0, 2], log);
        timers
    });
    assert_eq!(fired.await, [2, 0, 1]);
}

async fn reset_moves_a_timer_behind_its_ties() {
    let fired = firing_order(|start, log| {
        let tie = start + ms(1);
        let mut timers = Vec::from([start, tie + ms(1), tie, tie].map(sleep_until));
        poll_in_order(&mut timers, 0..4, log);
        for index in [1, 0, 2] {
            timers[index].reset(tie);
        }
        timers
    });
    assert_eq!(fired.await, [3, 1, 0, 2]);
}

async fn older_sleep_fires_before_a_younger_one_polled_first() {
    let fired = firing_order(|start, log| {
        let duration = start - Instant::now();
        let older = sleep(duration);
        thread::sleep(ms(2));
        let mut timers = vec![older, sleep(duration)];
        poll_in_order(&mut timers, [1, 0], log);
        timers
    });
    assert_eq!(fired.await, [0, 1]);
}
