//! A `DelayQueue` is filled, reset, emptied, then filled again and left to expire.

use std::future::poll_fn;
use std::time::{Duration, Instant};

use futures_lite::future::poll_once;

use crate::contestants::{DelayQueue, EventLoop, StreamTimers, Timers};
use crate::figure::{BYTES, CPU_NS, Figure, Figures};
use crate::harness::durations::{Durations, Spread};
use crate::harness::measure::{Cost, Meter};
use crate::harness::{shuffled, usage};
use crate::setup::Setup;

const PHASES: [&str; 4] = ["insert", "reset", "remove", "expire"];

pub async fn operations<R: StreamTimers>(setup: Setup, spread: Spread) -> Figures {
    let mut cache = Cache::<R>::new(setup, spread);
    cache.round().await;

    let start = Instant::now();
    let mut totals = [Cost::default(); PHASES.len()];
    while totals[0].operations == 0 || start.elapsed() < setup.span {
        let costs = cache.round().await;
        totals
            .iter_mut()
            .zip(costs)
            .for_each(|(total, cost)| *total += cost);
    }
    let figure = |(phase, cost): (_, Cost)| Figure::of_part(phase, cost.cpu_nanos_each(), CPU_NS);
    PHASES.into_iter().zip(totals).map(figure).collect()
}

pub async fn memory<R: StreamTimers>(setup: Setup) -> Figures {
    let mut ttls = Durations::timeouts(setup, Spread::Jitter);
    let before = usage::resident_bytes();
    let mut queue = R::DelayQueue::default();
    for item in 0..setup.size as u64 {
        queue.insert(item, ttls.draw());
    }
    expect_nothing_due(&mut queue).await;
    let grown = usage::resident_bytes() - before;
    vec![Figure::new(grown / setup.size as f64, BYTES)]
}

/// Polls as a consumer would, which also makes the queue do any work that it put off.
async fn expect_nothing_due(queue: &mut impl DelayQueue) {
    let polled = poll_once(poll_fn(|cx| queue.poll_expired(cx))).await;
    assert!(polled.flatten().is_none(), "an item expired early");
}

struct Cache<R: StreamTimers> {
    queue: R::DelayQueue,
    keys: Vec<<R::DelayQueue as DelayQueue>::Key>,
    reset_order: Vec<u32>,
    remove_order: Vec<u32>,
    long_ttls: Durations,
    short_ttls: Durations,
    longest_short_ttl: Duration,
}

impl<R: StreamTimers> Cache<R> {
    fn new(setup: Setup, spread: Spread) -> Self {
        let mut rng = setup.rng();
        let short_ttl = setup.round_time() / 8;
        Self {
            queue: R::DelayQueue::default(),
            keys: Vec::with_capacity(setup.size),
            reset_order: shuffled(setup.size, &mut rng),
            remove_order: shuffled(setup.size, &mut rng),
            long_ttls: Durations::timeouts(setup, spread),
            short_ttls: Durations::naps(setup, spread, short_ttl),
            longest_short_ttl: short_ttl * 2,
        }
    }

    /// The cost of each of [`PHASES`].
    async fn round(&mut self) -> [Cost; PHASES.len()] {
        let Self {
            queue,
            keys,
            long_ttls,
            ..
        } = self;
        let size = self.reset_order.len() as u64;
        keys.clear();

        let meter = Meter::start();
        keys.extend((0..size).map(|item| queue.insert(item, long_ttls.draw())));
        expect_nothing_due(queue).await;
        let insert = meter.stop(size);

        let meter = Meter::start();
        for &item in &self.reset_order {
            queue.reset(&keys[item as usize], long_ttls.draw());
        }
        expect_nothing_due(queue).await;
        let reset = meter.stop(size);

        let meter = Meter::start();
        for &item in &self.remove_order {
            assert_eq!(queue.remove(&keys[item as usize]), u64::from(item));
        }
        expect_nothing_due(queue).await;
        let remove = meter.stop(size);

        [insert, reset, remove, self.expire(size).await]
    }

    /// Drains the queue once everything in it is due, so that the cost holds no waiting.
    async fn expire(&mut self, size: u64) -> Cost {
        for item in 0..size {
            self.queue.insert(item, self.short_ttls.draw());
        }
        R::Time::sleep(self.longest_short_ttl).await;
        R::settle().await;

        let meter = Meter::start();
        let mut expired = 0;
        while poll_fn(|cx| self.queue.poll_expired(cx)).await.is_some() {
            expired += 1;
        }
        assert_eq!(expired, size);
        meter.stop(size)
    }
}
