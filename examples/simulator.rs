//! How often would a failure detector wrongly give up on a healthy peer, over a day on a lossy network?
//!
//! Run the real async code on a paused clock that jumps from each deadline to the next. A day takes
//! a moment, and the same seed always gives the same day.
//!
//! `cargo run --example simulator [SEED]`

#[path = "support/arguments.rs"]
mod arguments;

use std::task::Waker;

use arguments::Argument;
use dueline::time::{self, Driver, Duration, Instant, interval, sleep, timeout};
use futures::channel::mpsc::{self, UnboundedReceiver, UnboundedSender};
use futures::executor::LocalPool;
use futures::task::LocalSpawnExt;
use futures::{FutureExt, StreamExt};

const DAY: Duration = Duration::from_secs(24 * 60 * 60);
const HEARTBEAT_PERIOD: Duration = Duration::from_secs(10);
const LOSS_RATE: f64 = 0.1;

/// A healthy peer, seen through a network that delays every heartbeat and loses some.
async fn peer(mut network: fastrand::Rng, wire: UnboundedSender<()>) {
    let (start, mut beats) = (Instant::now(), interval(HEARTBEAT_PERIOD));
    while beats.tick().await < start + DAY {
        sleep(Duration::from_millis(network.u64(1..2000))).await;
        if network.f64() >= LOSS_RATE {
            wire.unbounded_send(())
                .expect("the detector outlives its peer");
        }
    }
}

/// The code under test. Returns the times at which it suspected the peer.
async fn detector(patience: Duration, mut wire: UnboundedReceiver<()>) -> Vec<Duration> {
    let (start, mut suspicions) = (Instant::now(), Vec::new());
    loop {
        match timeout(patience, wire.next()).await {
            Ok(Some(())) => {}
            Ok(None) => return suspicions,
            Err(_elapsed) => suspicions.push(start.elapsed()),
        }
    }
}

fn simulate(seed: u64, patience: Duration) -> Vec<Duration> {
    // This host never parks, so there is nothing to unpark.
    let driver = Driver::new(Waker::noop().clone());
    let _guard = driver.enter();
    time::pause();

    let mut pool = LocalPool::new();
    let (sender, receiver) = mpsc::unbounded();
    let both = futures::future::join(
        peer(fastrand::Rng::with_seed(seed), sender),
        detector(patience, receiver),
    );
    let outcome = pool
        .spawner()
        .spawn_local_with_handle(both)
        .expect("the pool is alive");

    pool.run_until_stalled();
    while let Some(deadline) = driver.next_deadline() {
        driver.advance_to(deadline);
        pool.run_until_stalled();
    }
    let ((), suspicions) = outcome
        .now_or_never()
        .expect("with no timer left, an unfinished task is a deadlock");
    suspicions
}

fn main() {
    let [seed] = arguments::parse([Argument {
        name: "SEED",
        range: 0..=u32::MAX as usize,
        default: 1,
    }]);
    for patience in [15, 25, 35, 45].map(Duration::from_secs) {
        let start = std::time::Instant::now();
        let suspicions = simulate(seed as u64, patience);
        print!("patience {patience:?}: {} false alarms", suspicions.len());
        if let Some(first) = suspicions.first() {
            print!(", the first after {first:?}");
        }
        println!(" (a day simulated in {:.0?})", start.elapsed());
    }
}
