//! You have written an executor, and its users want `sleep` and `timeout`, with no extra thread.
//!
//! Host a `Driver`: enter it, turn it after running tasks, and park for as long as it allows.
//!
//! `cargo run --example custom_executor`

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::task::{Context, Wake, Waker};
use std::thread::{self, Thread};

use dueline::time::{Driver, Duration, Instant, interval, sleep, timeout};
use futures::FutureExt;
use futures::future::LocalBoxFuture;

/// A waker that raises its flag and unparks the executor's thread.
struct Doorbell {
    rung: AtomicBool,
    executor: Thread,
}

impl Doorbell {
    fn new() -> Arc<Self> {
        Arc::new(Self {
            rung: AtomicBool::new(true),
            executor: thread::current(),
        })
    }
}

impl Wake for Doorbell {
    fn wake(self: Arc<Self>) {
        self.rung.store(true, Ordering::Release);
        self.executor.unpark();
    }
}

fn run_to_completion(futures: Vec<LocalBoxFuture<'_, ()>>) {
    let mut tasks: Vec<_> = futures
        .into_iter()
        .map(|future| (future, Doorbell::new()))
        .collect();
    let driver = Driver::new(Waker::from(Doorbell::new()));
    let _guard = driver.enter();
    loop {
        tasks.retain_mut(|(future, doorbell)| {
            let waker = Waker::from(Arc::clone(doorbell));
            !doorbell.rung.swap(false, Ordering::Acquire)
                || future
                    .poll_unpin(&mut Context::from_waker(&waker))
                    .is_pending()
        });
        if tasks.is_empty() {
            return;
        }
        match driver.turn() {
            Some(wait) => thread::park_timeout(wait),
            None => thread::park(),
        }
    }
}

fn main() {
    let start = Instant::now();
    let heartbeat = async {
        let mut beats = interval(Duration::from_millis(100));
        for beat in 1..=4 {
            beats.tick().await;
            println!("{:>4} ms  heartbeat {beat}", start.elapsed().as_millis());
        }
    };
    let request = async {
        let reply = timeout(Duration::from_millis(250), sleep(Duration::from_secs(3600))).await;
        let outcome = if reply.is_ok() {
            "answered"
        } else {
            "timed out"
        };
        println!("{:>4} ms  request {outcome}", start.elapsed().as_millis());
    };
    run_to_completion(vec![heartbeat.boxed_local(), request.boxed_local()]);
}
