//! Many threads pass timers round while drivers come and go. A lost wake-up shows as a hang.

use std::sync::Mutex;
use std::thread;
use std::time::{Duration, Instant as StdInstant};

use dueline::time::{Sleep, sleep};
use fastrand::Rng;
use futures::future::join_all;

use crate::hosts::block_on_driver;
use crate::support::wakers::Probe;
use crate::support::{HOUR, poll_once, watchdog, yield_once};

const THREADS: u64 = 9;
const LIVES: usize = 20;
const STEPS: usize = 150;

/// A sleep, with the real time before which it must not finish.
struct Parcel {
    timer: Sleep,
    not_before: StdInstant,
}

impl Parcel {
    fn new(duration: Duration) -> Self {
        Self {
            not_before: StdInstant::now() + duration,
            timer: sleep(duration),
        }
    }

    fn reset(&mut self, random: &mut Rng) {
        let duration = brief(random);
        self.not_before = StdInstant::now() + duration;
        if random.bool() {
            self.timer.reset_after(duration);
        } else {
            self.timer.reset(self.not_before.into());
        }
    }

    async fn finish(self) {
        self.timer.await;
        assert!(
            StdInstant::now() >= self.not_before,
            "a timer finished early"
        );
    }
}

fn brief(random: &mut Rng) -> Duration {
    Duration::from_micros(random.u64(..1500))
}

#[derive(Default)]
struct Exchange {
    parcels: Mutex<Vec<Parcel>>,
    probe: Probe,
}

impl Exchange {
    fn take_or_make(&self, random: &mut Rng) -> Parcel {
        let mut parcels = self.parcels.lock().unwrap();
        match random.choice(0..parcels.len()) {
            Some(index) if parcels.len() > 20 => parcels.swap_remove(index),
            _ => Parcel::new(brief(random)),
        }
    }

    /// One executor's life: it does random things to timers that others armed.
    async fn take_part(&self, random: &mut Rng) {
        let mut awaited = Vec::new();
        for _ in 0..STEPS {
            let mut parcel = self.take_or_make(random);
            match random.u8(..10) {
                0 => continue,
                1 => {
                    awaited.push(parcel.finish());
                    continue;
                }
                2 | 3 => parcel.reset(random),
                4 => drop(self.probe.poll(&mut parcel.timer)),
                5 | 6 => drop(poll_once(&mut parcel.timer).await),
                7 => {
                    parcel.timer.reset_after(HOUR);
                    assert!(poll_once(&mut parcel.timer).await.is_pending());
                    parcel.reset(random);
                }
                8 => yield_once().await,
                _ => drop(join_all(awaited.drain(..)).await),
            }
            self.parcels.lock().unwrap().push(parcel);
        }
    }
}

#[test]
fn timers_passed_between_threads_are_never_early_lost_or_leaked() {
    watchdog(|| {
        let exchange = &Exchange::default();
        thread::scope(|scope| {
            for seed in 0..THREADS {
                scope.spawn(move || {
                    let mut random = Rng::with_seed(seed);
                    for _ in 0..LIVES {
                        let host = random.u8(..3);
                        let life = exchange.take_part(&mut random);
                        match host {
                            #[cfg(feature = "rt")]
                            0 => dueline::block_on(life),
                            1 => block_on_driver(life),
                            _ => futures::executor::block_on(life),
                        }
                    }
                });
            }
        });
        exchange.parcels.lock().unwrap().clear();
        futures::executor::block_on(crate::support::until(|| !exchange.probe.is_held()));
    });
}

#[test]
fn background_thread_hears_of_every_sleep_that_arrives_as_it_parks() {
    watchdog(|| {
        let _distant = Probe::new().arm(sleep(HOUR));
        thread::scope(|scope| {
            for seed in 0..3 {
                scope.spawn(move || {
                    let mut random = Rng::with_seed(seed);
                    for _ in 0..500 {
                        futures::executor::block_on(Parcel::new(brief(&mut random) / 20).finish());
                    }
                });
            }
        });
    });
}
