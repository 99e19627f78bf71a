//! Tasks that wait for a timer over and over.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::{Duration, Instant};

use crate::contestants::{Deadlines, Runtime, Ticker, Timers};
use crate::figure::Figures;
use crate::harness::durations::Durations;
use crate::harness::{lateness, measure, tally};
use crate::setup::Setup;

/// One dense task in this many measures its lateness, which takes two readings of the clock.
const SAMPLED: usize = 32;

/// The tasks are out of phase, so that some timer is always about to fall due.
pub async fn dense<R: Runtime<Time: Deadlines>>(setup: Setup) -> Figures {
    let period = setup.wait(Duration::from_millis(100));
    let samples = Rc::new(RefCell::new(Vec::new()));
    // Spawning has to be over before the first phase, or the early phases would bunch up.
    let start = R::Time::now() + setup.round_time();
    let mut phases = Durations::between(setup, Duration::ZERO, period);
    for index in 0..setup.size {
        let phase = start + phases.draw();
        let samples = (index % SAMPLED == 0).then(|| Rc::clone(&samples));
        match samples {
            Some(samples) => R::spawn_detached(async move {
                R::Time::sleep_until(phase).await;
                loop {
                    tally::add_one();
                    let late = lateness::of_sleep::<R::Time>(period).await;
                    samples.borrow_mut().push(late);
                }
            }),
            None => R::spawn_detached(async move {
                R::Time::sleep_until(phase).await;
                loop {
                    tally::add_one();
                    R::Time::sleep(period).await;
                }
            }),
        }
    }
    let mut figures = measure::free_running(setup).await.figures();
    figures.extend(lateness::figures(&samples.borrow()));
    figures
}

/// All the intervals tick at the same instants.
pub async fn intervals<R: Runtime<Time: Deadlines>>(setup: Setup) -> Figures {
    let period = setup.round_time();
    let earliest = Instant::now();
    let start = R::Time::now() + period;
    for _ in 0..setup.size {
        R::spawn_detached(async move {
            let mut interval = R::Time::interval_at(start, period);
            loop {
                interval.next_tick().await;
                tally::add_one();
            }
        });
    }
    let cost = measure::free_running(setup).await;
    let ticks_each = tally::count().div_ceil(setup.size as u64);
    lateness::since(earliest + period * ticks_each as u32);
    cost.figures()
}

/// On a paused clock, each task sleeps for its own period of up to a second.
pub async fn simulated<R: Runtime<Time: Deadlines>>(setup: Setup) -> Figures {
    let mut rng = setup.rng();
    let start = R::Time::now();
    for _ in 0..setup.size {
        // Whole milliseconds, or tokio's rounding would give it fewer instants to visit.
        let period = Duration::from_millis(rng.u64(1..=1000));
        R::spawn_detached(async move {
            loop {
                R::Time::sleep(period).await;
                tally::add_one();
            }
        });
    }
    let cost = measure::free_running(setup).await;
    let least_time = Duration::from_millis(tally::count() / setup.size as u64);
    assert!(R::Time::now() >= start + least_time, "a sleep ended early");
    cost.figures()
}
