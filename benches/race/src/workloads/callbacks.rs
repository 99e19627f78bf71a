//! Timers that call a function, with no task of the user's.

use std::cell::Cell;
use std::mem;
use std::time::Instant;

use super::fire::NAP;
use crate::contestants::Callbacks;
use crate::figure::Figures;
use crate::harness::{BATCH, lateness, measure, tally};
use crate::setup::Setup;

/// Puts off a random timer.
pub async fn rearm<L: Callbacks>(setup: Setup) -> Figures {
    churn::<L>(setup, |timer, delay| L::rearm(timer, delay)).await
}

/// Frees a random timer, and makes a new one.
pub async fn replace<L: Callbacks>(setup: Setup) -> Figures {
    churn::<L>(setup, |timer, delay| {
        L::discard(mem::replace(timer, L::arm(delay, too_soon)))
    })
    .await
}

async fn churn<L: Callbacks>(setup: Setup, operation: impl Fn(&mut L::Timer, L::Delay)) -> Figures {
    let delay = L::delay(setup.timeout());
    let timers = Vec::leak((0..setup.size).map(|_| L::arm(delay, too_soon)).collect());
    L::settle().await;

    let mut rng = setup.rng();
    let batch = async || {
        for _ in 0..BATCH {
            operation(&mut timers[rng.usize(..setup.size)], delay);
        }
        L::turn().await;
        BATCH
    };
    measure::batches::<L>(setup, batch).await.figures()
}

fn too_soon() {
    panic!("a timeout fired");
}

/// Arms one-shot timers, and lets them all run out.
pub async fn fire<L: Callbacks>(setup: Setup) -> Figures {
    thread_local! {
        static EARLIEST: Cell<Option<Instant>> = const { Cell::new(None) };
    }
    let nap = setup.wait(NAP);
    let delay = L::delay(nap);
    let round = async || {
        EARLIEST.set(L::NEVER_EARLY.then(|| Instant::now() + nap));
        for _ in 0..setup.size {
            L::once(delay, || {
                // Only the first to fire reads the clock.
                EARLIEST.take().map(lateness::since);
                tally::add_one();
            });
        }
        tally::wait_for(setup.size).await;
        setup.size
    };
    measure::batches::<L>(setup, round).await.figures()
}
