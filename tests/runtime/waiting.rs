//! How often the loop wakes, in both precisions.

use std::time::{Duration, Instant as StdInstant};

use dueline::time::{interval, metrics, sleep};
use dueline::{Precision, Runtime, spawn};
use futures::future::try_join_all;

use crate::support::wakers::Probe;
use crate::support::{HOUR, ms, watchdog};

fn in_both_precisions(test: impl AsyncFn() + Send + 'static) {
    watchdog(move || {
        for precision in [Precision::Balanced, Precision::Exact] {
            Runtime::builder()
                .precision(precision)
                .build()
                .unwrap()
                .block_on(test());
        }
    });
}

async fn wakeups_during(work: impl Future) -> u64 {
    let before = metrics().wakeups;
    work.await;
    metrics().wakeups - before
}

#[test]
fn dense_timers_are_never_early() {
    in_both_precisions(async || {
        let mut random = fastrand::Rng::with_seed(6);
        let sleepers = (0..2000).map(|_| {
            let duration = Duration::from_nanos(random.u64(..20_000_000));
            spawn(async move {
                let start = StdInstant::now();
                sleep(duration).await;
                start.elapsed() >= duration
            })
        });
        assert!(
            try_join_all(sleepers)
                .await
                .unwrap()
                .into_iter()
                .all(|on_time| on_time)
        );
    });
}

#[test]
fn idle_loop_wakes_only_for_its_timer() {
    in_both_precisions(async || {
        let _distant = spawn(sleep(HOUR));
        let wakeups = wakeups_during(sleep(ms(150))).await;
        assert!(wakeups <= 2, "{wakeups} wake-ups");
    });
}

#[test]
fn wakeups_are_counted() {
    crate::run(async || {
        // A stalled thread can find any one of these due before it waits.
        let naps = async {
            for _ in 0..10 {
                sleep(ms(10)).await;
            }
        };
        assert!(wakeups_during(naps).await > 0);
    });
}

#[test]
fn cancelled_and_postponed_timers_cause_no_wakeups() {
    in_both_precisions(async || {
        let mut timers: Vec<_> = (0..20).map(|_| Probe::new().arm(sleep(HOUR))).collect();
        for (timer, n) in timers.iter_mut().zip((1..=20).rev()) {
            timer.reset_after(ms(5 * n));
        }
        sleep(ms(1)).await;
        timers.truncate(10);
        timers.iter_mut().for_each(|timer| timer.reset_after(HOUR));
        let wakeups = wakeups_during(sleep(ms(120))).await;
        assert!(wakeups <= 2, "{wakeups} wake-ups");
    });
}

#[test]
fn fast_interval_costs_about_one_wakeup_a_tick() {
    in_both_precisions(async || {
        let mut ticks = interval(ms(1));
        let wakeups = wakeups_during(async {
            for _ in 0..100 {
                ticks.tick().await;
            }
        });
        let wakeups = wakeups.await;
        assert!(wakeups <= 150, "{wakeups} wake-ups");
    });
}

#[test]
fn balanced_loop_shares_wakeups_between_dense_timers() {
    crate::run(async || {
        let spread = (0..2000).map(|n| spawn(sleep(ms(150) + Duration::from_micros(25 * n))));
        let wakeups = wakeups_during(try_join_all(spread)).await;
        assert!(wakeups <= 150, "{wakeups} wake-ups");
    });
}
