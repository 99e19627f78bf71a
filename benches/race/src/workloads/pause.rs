//! The longest that the loop keeps its tasks waiting, as timers come and go in bulk.

use std::cell::Cell;
use std::time::{Duration, Instant};

use crate::contestants::{Deadlines, EventLoop, Runtime, Timers};
use crate::figure::{Figure, Figures};
use crate::harness::bell::Bell;
use crate::harness::durations::{Durations, Spread};
use crate::harness::{BATCH, lateness, shuffled, tally, usage};
use crate::setup::Setup;

pub async fn longest<R: Runtime<Time: Deadlines>>(setup: Setup) -> Figures {
    let bells = Bell::many(setup.size);
    let order = shuffled(setup.size, &mut setup.rng());
    let mut limits = Durations::timeouts(setup, Spread::Jitter);
    let watch: &Watch = Box::leak(Box::default());

    let began = Instant::now();
    watch.restart();
    for batch in bells.chunks(BATCH) {
        for bell in batch {
            let limit = limits.draw();
            R::spawn_detached(async move {
                watch.step();
                assert!(
                    R::Time::timeout(limit, bell).await.is_ok(),
                    "a waiting task timed out"
                );
                watch.step();
            });
            watch.step();
        }
        tally::wait_for(batch.len()).await;
    }
    let growth = watch.finish::<R>("growth").await;
    let time_to_arm = began.elapsed();

    for batch in order.chunks(BATCH) {
        for &index in batch {
            bells[index as usize].ring();
            watch.step();
        }
        tally::wait_for(batch.len()).await;
    }
    let cancel = watch.finish::<R>("cancel").await;

    let delay = time_to_arm.mul_f64(1.5);
    let (earliest, deadline) = (Instant::now() + delay, R::Time::now() + delay);
    let all_expired = tally::wait_for(setup.size);
    for batch in order.chunks(BATCH) {
        for _ in batch {
            R::spawn_detached(async move {
                R::Time::sleep_until(deadline).await;
                watch.step();
                tally::add_one();
            });
        }
        R::turn().await;
    }
    watch.restart();
    all_expired.await;
    lateness::since(earliest);
    vec![growth, cancel, watch.finish::<R>("expiry").await]
}

/// Finds the longest gap between steps of the tasks. It counts the thread's CPU time, so that
/// neither waiting for a deadline nor being descheduled looks like a pause.
#[derive(Default)]
struct Watch {
    steps: Cell<u64>,
    last_reading: Cell<Duration>,
    longest_gap: Cell<Duration>,
}

impl Watch {
    /// That clock takes a system call, and this many steps are too quick to matter.
    const STEPS_PER_READING: u64 = 32;

    fn restart(&self) {
        self.longest_gap.take();
        self.last_reading.set(usage::thread_cpu());
    }

    fn step(&self) {
        self.steps.set(self.steps.get() + 1);
        if self.steps.get().is_multiple_of(Self::STEPS_PER_READING) {
            self.read();
        }
    }

    fn read(&self) {
        let now = usage::thread_cpu();
        let gap = now - self.last_reading.replace(now);
        self.longest_gap.set(self.longest_gap.get().max(gap));
    }

    async fn finish<R: Runtime>(&self, phase: &str) -> Figure {
        R::settle().await;
        self.read();
        Figure::of_part(
            phase,
            self.longest_gap.take().as_secs_f64() * 1e6,
            "µs paused",
        )
    }
}
