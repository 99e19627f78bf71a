//! Measures the cost of an operation, after a warm-up.

use std::ops::AddAssign;
use std::time::{Duration, Instant};

use super::{BATCH, tally, usage};
use crate::contestants::EventLoop;
use crate::figure::{CPU_NS, Figure, Figures};
use crate::setup::Setup;

#[derive(Clone, Copy, Default)]
pub struct Cost {
    pub cpu: Duration,
    pub wall: Duration,
    pub operations: u64,
}

impl Cost {
    pub fn cpu_nanos_each(self) -> f64 {
        assert!(self.operations > 0, "no work was done");
        self.cpu.as_nanos() as f64 / self.operations as f64
    }

    pub fn figures(self) -> Figures {
        vec![Figure::new(self.cpu_nanos_each(), CPU_NS)]
    }
}

impl AddAssign for Cost {
    fn add_assign(&mut self, other: Self) {
        self.cpu += other.cpu;
        self.wall += other.wall;
        self.operations += other.operations;
    }
}

pub struct Meter {
    cpu_clock: fn() -> Duration,
    wall: Instant,
    cpu: Duration,
}

impl Meter {
    pub fn start() -> Self {
        Self::start_on(usage::process_cpu)
    }

    fn start_on(cpu_clock: fn() -> Duration) -> Self {
        Self {
            cpu_clock,
            wall: Instant::now(),
            cpu: cpu_clock(),
        }
    }

    pub fn stop(self, operations: u64) -> Cost {
        Cost {
            cpu: (self.cpu_clock)() - self.cpu,
            wall: self.wall.elapsed(),
            operations,
        }
    }
}

/// Measures a workload that drives the work. `batch` returns how many operations it did.
pub async fn batches<L: EventLoop>(setup: Setup, mut batch: impl AsyncFnMut() -> usize) -> Cost {
    warm_up(setup, &mut batch).await;
    L::settle().await;
    let meter = Meter::start();
    let operations = repeat(setup.span, &mut batch).await;
    L::settle().await;
    meter.stop(operations as u64)
}

/// Measures `size` tasks that run by themselves, adding each operation to the tally.
pub async fn free_running(setup: Setup) -> Cost {
    let round = setup.size * BATCH.div_ceil(setup.size);
    let mut watch_round = async || {
        tally::wait_for(round).await;
        round
    };
    warm_up(setup, &mut watch_round).await;
    let (meter, count) = (Meter::start(), tally::count());
    repeat(setup.span, &mut watch_round).await;
    meter.stop(tally::count() - count)
}

/// Measures work that needs no event loop around it.
pub fn blocking(
    setup: Setup,
    cpu_clock: fn() -> Duration,
    mut batch: impl FnMut() -> usize,
) -> Cost {
    futures_lite::future::block_on(async {
        warm_up(setup, &mut async || batch()).await;
        let meter = Meter::start_on(cpu_clock);
        let operations = repeat(setup.span, &mut async || batch()).await;
        meter.stop(operations as u64)
    })
}

/// Does `size` operations, to leave behind the tidy memory layout of the set-up. A slow contestant
/// is let off early, which can only flatter it.
async fn warm_up(setup: Setup, batch: &mut impl AsyncFnMut() -> usize) {
    let start = Instant::now();
    let patience = Duration::from_nanos(500 * setup.size as u64);
    let mut operations = repeat(setup.span / 10, batch).await;
    while operations < setup.size && start.elapsed() < patience {
        operations += batch().await;
    }
}

async fn repeat(span: Duration, batch: &mut impl AsyncFnMut() -> usize) -> usize {
    let start = Instant::now();
    let mut operations = 0;
    while operations == 0 || start.elapsed() < span {
        operations += batch().await;
    }
    operations
}
