//! Many sleeps at once, all of which run out.

use std::time::{Duration, Instant};

use futures_lite::future::poll_once;
use futures_util::StreamExt;
use futures_util::stream::FuturesUnordered;

use crate::contestants::{Runtime, Timers};
use crate::figure::Figures;
use crate::harness::durations::{Durations, Spread};
use crate::harness::{BATCH, lateness, measure, tally};
use crate::setup::Setup;

pub const NAP: Duration = Duration::from_millis(300);

/// Each sleep is a task of its own.
pub async fn tasks<R: Runtime>(setup: Setup, spread: Spread) -> Figures {
    let mut naps = Durations::naps(setup, spread, setup.wait(NAP));
    let round = async || {
        for index in 0..setup.size {
            let nap = naps.draw();
            // Checking every task would cost more than some contestants' timers do.
            if index % BATCH == 0 {
                R::spawn_detached(async move {
                    lateness::of_sleep::<R::Time>(nap).await;
                    tally::add_one();
                });
            } else {
                R::spawn_detached(async move {
                    R::Time::sleep(nap).await;
                    tally::add_one();
                });
            }
        }
        tally::wait_for(setup.size).await;
        setup.size
    };
    measure::batches::<R>(setup, round).await.figures()
}

/// The sleeps share a task, and so have wakers that are not the runtime's.
pub async fn unordered<R: Runtime>(setup: Setup) -> Figures {
    let nap = setup.round_time();
    let round = async || {
        let earliest = Instant::now() + nap;
        let mut sleeps: FuturesUnordered<_> =
            (0..setup.size).map(|_| R::Time::sleep(nap)).collect();
        sleeps.next().await;
        lateness::since(earliest);
        1 + sleeps.count().await
    };
    measure::batches::<R>(setup, round).await.figures()
}

/// The sleeps are first polled latest first: the worst order for a queue that is sorted by arrival.
pub async fn backwards<R: Runtime>(setup: Setup) -> Figures {
    let nap = setup.round_time();
    // The boxes are kept from round to round, for the reason given in `churn`.
    let mut boxes: Vec<_> = (0..setup.size).map(|_| Box::pin(None)).collect();
    let round = async || {
        let earliest = Instant::now() + nap;
        for slot in &mut boxes {
            slot.set(Some(R::Time::sleep(nap)));
        }
        for slot in boxes.iter_mut().rev() {
            let sleep = slot.as_mut().as_pin_mut().expect("every box was filled");
            // One may be over already, if the machine stalled.
            if poll_once(sleep).await.is_some() {
                slot.set(None);
            }
        }
        for (index, slot) in boxes.iter_mut().enumerate() {
            if let Some(sleep) = slot.as_mut().as_pin_mut() {
                sleep.await;
            }
            slot.set(None);
            if index == 0 {
                lateness::since(earliest);
            }
        }
        setup.size
    };
    measure::batches::<R>(setup, round).await.figures()
}
