//! What the runtime promises its tasks.

#![cfg(feature = "rt")]

#[path = "../support/mod.rs"]
mod support;

mod abort;
mod blocking;
mod drain;
mod fairness;
mod handle;
mod paused;
mod priorities;
mod reuse;
mod shutdown;
mod tasks;
mod types;
mod waiting;
mod wakes;

/// Runs a test on a new runtime with the real clock.
#[track_caller]
fn run(test: impl AsyncFnOnce() + Send + 'static) {
    support::watchdog(|| dueline::block_on(test()));
}

/// Runs a test on a new runtime with a paused clock.
#[track_caller]
fn run_paused(test: impl AsyncFnOnce() + Send + 'static) {
    support::watchdog(|| support::paused_runtime().block_on(test()));
}

/// Returns once every other task is waiting. Needs a paused clock.
async fn settle() {
    dueline::time::sleep(std::time::Duration::from_nanos(1)).await;
}
