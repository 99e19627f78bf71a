//! The weight of a task that waits in a timeout.

use std::future::poll_fn;
use std::task::Poll;
use std::time::Duration;

use crate::contestants::{EventLoop, Runtime, Timers};
use crate::figure::{BYTES, Figure, Figures};
use crate::harness::{BATCH, tally, usage};
use crate::setup::Setup;

/// A constant, so that the tasks hold nothing but their timeout.
const LIMIT: Duration = Duration::from_secs(45);

pub async fn waiting_tasks<R: Runtime>(setup: Setup) -> Figures {
    R::settle().await;
    let before = usage::resident_bytes();
    for first in (0..setup.size).step_by(BATCH) {
        let batch = BATCH.min(setup.size - first);
        for _ in 0..batch {
            R::spawn_detached(async {
                let never = poll_fn(|_| {
                    tally::add_one();
                    Poll::<()>::Pending
                });
                let _ = R::Time::timeout(LIMIT, never).await;
                panic!("a waiting task timed out");
            });
        }
        tally::wait_for(batch).await;
    }
    R::settle().await;
    let grown = usage::resident_bytes() - before;
    vec![Figure::new(grown / setup.size as f64, BYTES)]
}
