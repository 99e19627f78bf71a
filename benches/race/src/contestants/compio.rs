//! compio, on io_uring where the kernel allows it.
//!
//! Its own `timeout` is a `select!` in an `async fn`, so it gets the leaner fallback.

use std::time::{Duration, Instant};

use compio::runtime;
use compio::time::{self, Interval};
use futures_util::FutureExt;

use super::{Contestant, Deadlines, EVENT_INTERVAL, Runtime, Ticker, Timers};
use crate::harness::BATCH;
use crate::row::Role;

pub struct Compio(runtime::Runtime);

impl Compio {
    pub const DEFAULT: Contestant<Self> = Contestant::new("compio", Role::Peer, || {
        let mut builder = runtime::Runtime::builder();
        // A thread that wakes more tasks than this queue holds has to spin.
        builder
            .sync_queue_size(BATCH)
            .event_interval(EVENT_INTERVAL as usize);
        Self(builder.build().expect("compio starts"))
    });
}

impl Runtime for Compio {
    type Time = Self;

    fn block_on<F: Future>(&mut self, future: F) -> F::Output {
        self.0.block_on(future)
    }

    fn spawn<F: Future + 'static>(future: F) -> impl Future<Output = F::Output> {
        runtime::spawn(future).map(|joined| joined.expect("the task finishes"))
    }

    fn spawn_detached(future: impl Future<Output = ()> + 'static) {
        runtime::spawn(future).detach();
    }
}

impl Timers for Compio {
    fn sleep(duration: Duration) -> impl Future {
        time::sleep(duration)
    }
}

impl Deadlines for Compio {
    type Instant = Instant;

    fn now() -> Instant {
        Instant::now()
    }

    fn sleep_until(deadline: Instant) -> impl Future {
        time::sleep_until(deadline)
    }

    fn interval_at(start: Instant, period: Duration) -> impl Ticker {
        time::interval_at(start, period)
    }
}

impl Ticker for Interval {
    fn next_tick(&mut self) -> impl Future {
        self.tick()
    }
}
