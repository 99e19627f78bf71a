//! What `metrics` reports.

use std::task::Waker;

use dueline::time::{Sleep, advance, metrics, sleep};

use crate::support::wakers::armed;
use crate::support::{HOUR, ms, secs};

on_every_paused_host!(
    counts_armed_and_fired_timers,
    each_duration_takes_one_heap_entry_at_most,
    cancelling_everything_leaves_nothing,
);

fn arm(timer: Sleep) -> Sleep {
    armed(Waker::noop(), timer)
}

async fn counts_armed_and_fired_timers() {
    let _unpolled = sleep(secs(1));
    let [_first, cancelled, _last] = [1, 2, 3].map(|n| arm(sleep(secs(n))));
    assert_eq!((metrics().timers, metrics().fired), (3, 0));
    drop(cancelled);
    assert_eq!((metrics().timers, metrics().fired), (2, 0));
    advance(secs(2)).await;
    assert_eq!((metrics().timers, metrics().fired), (1, 1));
}

async fn each_duration_takes_one_heap_entry_at_most() {
    let mut random = fastrand::Rng::with_seed(4);
    let durations = [secs(30), secs(60), secs(300)];
    let mut timers = Vec::new();
    for _ in 0..100 {
        for _ in 0..100 {
            timers.push(arm(sleep(random.choice(durations).unwrap())));
            let busy = random.usize(..timers.len());
            timers[busy].reset_after(random.choice(durations).unwrap());
        }
        advance(ms(1)).await;
        let now = metrics();
        assert_eq!(now.timers, timers.len());
        assert!(
            (1..=3).contains(&now.heap_entries) && (1..=3).contains(&now.queues),
            "{now:?}"
        );
    }
}

async fn cancelling_everything_leaves_nothing() {
    let timers: Vec<_> = (0..1000).map(|n| arm(sleep(HOUR - ms(n)))).collect();
    drop(timers);
    let now = metrics();
    assert_eq!((now.timers, now.queues, now.heap_entries), (0, 0, 0));
}
