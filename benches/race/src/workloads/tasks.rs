//! The executor by itself, with no timers.

use std::hint::black_box;

use crate::contestants::{Runtime, TaskTools};
use crate::figure::Figures;
use crate::harness::{measure, tally, usage};
use crate::setup::Setup;

pub async fn spawn_and_join<R: Runtime>(setup: Setup) -> Figures {
    start_all_then_join::<R, _>(setup, |index| R::spawn(async move { index })).await
}

pub async fn spawn_blocking<R: TaskTools>(setup: Setup) -> Figures {
    start_all_then_join::<R, _>(setup, |index| R::spawn_blocking(move || index)).await
}

async fn start_all_then_join<R: Runtime, Handle: Future<Output = usize>>(
    setup: Setup,
    start: impl Fn(usize) -> Handle,
) -> Figures {
    let mut handles = Vec::with_capacity(setup.size);
    let round = async || {
        handles.extend((0..setup.size).map(&start));
        for (index, handle) in handles.drain(..).enumerate() {
            assert_eq!(handle.await, index);
        }
        setup.size
    };
    measure::batches::<R>(setup, round).await.figures()
}

pub async fn join_set<R: TaskTools>(setup: Setup) -> Figures {
    let mut set = R::JoinSet::default();
    let round = async || {
        (0..setup.size).for_each(|_| R::spawn_in(&mut set, async { 1 }));
        let mut joined = 0;
        while let Some(one) = R::join_next(&mut set).await {
            joined += one;
        }
        assert_eq!(joined, setup.size);
        joined
    };
    measure::batches::<R>(setup, round).await.figures()
}

pub async fn yield_now<R: Runtime>(setup: Setup) -> Figures {
    for _ in 0..setup.size {
        R::spawn_detached(async {
            loop {
                R::yield_now().await;
                tally::add_one();
            }
        });
    }
    measure::free_running(setup).await.figures()
}

/// Builds a runtime, runs a ready future on it, and drops it.
pub fn start_up<R: Runtime>(setup: Setup, build: fn() -> R) -> Figures {
    measure::blocking(setup, usage::process_cpu, || {
        build().block_on(async { black_box(1) })
    })
    .figures()
}
