//! Stream adaptors, each in a task of its own. Items come one at a time, so that the adaptor
//! cannot do without its timer.

use std::pin::pin;
use std::time::Instant;

use dueline::stream::TimeExt;
use futures_util::{Stream, StreamExt, stream};

use crate::contestants::{Runtime, StreamTimers};
use crate::figure::Figures;
use crate::harness::bell::{self, Bell};
use crate::harness::{lateness, measure, tally};
use crate::setup::Setup;

const CHUNK: usize = 4;

pub async fn timeout<R: StreamTimers>(setup: Setup) -> Figures {
    let limit = setup.timeout();
    consume::<R, _>(setup, move |items| R::timeout(items, limit), Result::is_ok).await
}

pub async fn chunks_timeout<R: StreamTimers>(setup: Setup) -> Figures {
    let limit = setup.timeout();
    let adapt = move |items| R::chunks_timeout(items, CHUNK, limit);
    consume::<R, _>(setup, adapt, |chunk| chunk.len() == CHUNK).await
}

/// The burst never ends, so nothing should come out.
pub async fn debounce<R: Runtime>(setup: Setup) -> Figures {
    let quiet = setup.timeout();
    consume::<R, _>(setup, move |items| items.debounce(quiet), |()| false).await
}

async fn consume<R: Runtime, S: Stream>(
    setup: Setup,
    adapt: impl Fn(&'static Bell) -> S + Copy + 'static,
    is_expected: impl Fn(&S::Item) -> bool + Copy + 'static,
) -> Figures {
    let consumer = |items| async move {
        let mut adapted = pin!(adapt(items));
        while let Some(output) = adapted.next().await {
            assert!(is_expected(&output), "an adaptor's timer fired early");
        }
    };
    bell::cost_of_answering::<R, _>(setup, consumer)
        .await
        .figures()
}

/// The source is always ready, so every item waits for the timer.
pub async fn throttle<R: StreamTimers>(setup: Setup) -> Figures {
    let gap = setup.round_time();
    let start = Instant::now();
    for _ in 0..setup.size {
        R::spawn_detached(async move {
            let mut throttled = pin!(R::throttle(stream::repeat(()), gap));
            // The first item waits for nothing.
            throttled.next().await;
            while throttled.next().await.is_some() {
                tally::add_one();
            }
        });
    }
    let cost = measure::free_running(setup).await;
    lateness::since(start + gap * tally::count().div_ceil(setup.size as u64) as u32);
    cost.figures()
}
