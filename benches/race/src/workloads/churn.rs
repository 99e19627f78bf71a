//! Many sleeps are armed, and random ones are replaced long before they are due.

use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::thread;

use crate::contestants::{Deadlines, EventLoop, Runtime, Timers};
use crate::figure::{Figure, Figures};
use crate::harness::BATCH;
use crate::harness::durations::{Durations, Spread};
use crate::harness::measure::{self, Cost};
use crate::setup::Setup;

pub async fn sleeps<R: Runtime>(setup: Setup, spread: Spread) -> Figures {
    cost_of_sleeps::<R>(setup, spread).await.figures()
}

/// The deadlines are known beforehand, so the workload reads no clock.
pub async fn deadlines<R: Runtime<Time: Deadlines>>(setup: Setup) -> Figures {
    let start = R::Time::now();
    let mut offsets = Durations::timeouts(setup, Spread::Jitter);
    let sleep = || R::Time::sleep_until(start + offsets.draw());
    cost_of_replacing::<R, _>(setup, sleep).await.figures()
}

/// How much a second thread, with an executor of its own, adds to the throughput.
pub fn on_two_threads<R: Runtime>(setup: Setup, build: fn() -> R) -> Figures {
    let wall_nanos_each = |threads| {
        let churn = move || build().run(cost_of_sleeps::<R>(setup, Spread::One));
        let running: Vec<_> = (0..threads).map(|_| thread::spawn(churn)).collect();
        let costs = running
            .into_iter()
            .map(|thread| thread.join().expect("the thread finishes"));
        let rates = costs.map(|cost| cost.operations as f64 / cost.wall.as_nanos() as f64);
        rates.sum::<f64>().recip()
    };
    let (one, two) = (wall_nanos_each(1), wall_nanos_each(2));
    vec![
        Figure::of_part("one", one, "wall ns"),
        Figure::of_part("two", two, "wall ns"),
        Figure::new(two / one, "two over one"),
    ]
}

async fn cost_of_sleeps<R: Runtime>(setup: Setup, spread: Spread) -> Cost {
    let mut durations = Durations::timeouts(setup, spread);
    cost_of_replacing::<R, _>(setup, || R::Time::sleep(durations.draw())).await
}

async fn cost_of_replacing<R: Runtime, S: Future>(
    setup: Setup,
    mut sleep: impl FnMut() -> S,
) -> Cost {
    let mut sleeps = Vec::with_capacity(setup.size);
    while sleeps.len() < setup.size {
        for _ in 0..BATCH.min(setup.size - sleeps.len()) {
            sleeps.push(Box::pin(sleep()));
            with_context(|cx| sleeps.last_mut().map(|last| arm(last, cx))).await;
        }
        R::turn().await;
    }
    // Dropping them would only make the cell longer.
    let sleeps = sleeps.leak();

    let mut rng = setup.rng();
    let cost = measure::batches::<R>(setup, async || {
        with_context(|cx| {
            for _ in 0..BATCH {
                let slot = &mut sleeps[rng.usize(..setup.size)];
                // In the same box: a new one would mostly time malloc, which is slow to give
                // monoio the alignment that it asks for.
                slot.set(sleep());
                arm(slot, cx);
            }
        })
        .await;
        R::turn().await;
        BATCH
    })
    .await;

    // Nothing else polls a sleep twice, so nothing else would notice that they were running out.
    with_context(|cx| {
        sleeps
            .iter_mut()
            .take(BATCH)
            .for_each(|sleep| arm(sleep, cx))
    })
    .await;
    cost
}

#[inline]
fn arm(sleep: &mut Pin<Box<impl Future>>, cx: &mut Context<'_>) {
    assert!(sleep.as_mut().poll(cx).is_pending(), "a long sleep ran out");
}

fn with_context<T>(mut work: impl FnMut(&mut Context<'_>) -> T) -> impl Future<Output = T> {
    poll_fn(move |cx| Poll::Ready(work(cx)))
}
