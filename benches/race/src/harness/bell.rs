//! The cheapest thing a task can wait on: it stands in for a socket or a channel.

use std::cell::{Cell, OnceCell};
use std::pin::Pin;
use std::task::{Context, Poll, Waker};

use futures_util::Stream;

use super::measure::{self, Cost};
use super::{BATCH, shuffled, tally};
use crate::contestants::Runtime;
use crate::setup::Setup;

/// Belongs to one task. Adds to the tally when that task first waits, and each time it answers.
#[derive(Default)]
pub struct Bell {
    rung: Cell<bool>,
    // Kept for good, so that no runtime pays for cloning and dropping its wakers here.
    task: OnceCell<Waker>,
}

impl Bell {
    pub fn many(count: usize) -> &'static [Bell] {
        Vec::leak((0..count).map(|_| Bell::default()).collect())
    }

    #[inline]
    pub fn ring(&self) {
        self.rung.set(true);
        self.task.get().expect("the task is waiting").wake_by_ref();
    }

    #[inline]
    pub fn poll_rung(&self, cx: &Context<'_>) -> Poll<()> {
        if self.rung.replace(false) {
            tally::add_one();
            return Poll::Ready(());
        }
        self.task.get_or_init(|| {
            tally::add_one();
            cx.waker().clone()
        });
        Poll::Pending
    }
}

impl Future for &Bell {
    type Output = ();

    #[inline]
    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        self.poll_rung(cx)
    }
}

impl Stream for &Bell {
    type Item = ();

    #[inline]
    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<()>> {
        self.poll_rung(cx).map(Some)
    }
}

/// Spawns a task on each bell, and measures one ring with its answer.
pub async fn cost_of_answering<R: Runtime, Task: Future<Output = ()> + 'static>(
    setup: Setup,
    task: impl Fn(&'static Bell) -> Task,
) -> Cost {
    let bells = Bell::many(setup.size);
    for batch in bells.chunks(BATCH) {
        batch.iter().for_each(|bell| R::spawn_detached(task(bell)));
        tally::wait_for(batch.len()).await;
    }

    // In one repeated order, the timer to cancel would always be the oldest: too easy.
    let mut rng = setup.rng();
    let rounds = (16 * BATCH / setup.size).max(2);
    let orders: Vec<_> = (0..rounds)
        .map(|_| shuffled(setup.size, &mut rng))
        .collect();
    let mut batches = orders.iter().flat_map(|order| order.chunks(BATCH)).cycle();
    measure::batches::<R>(setup, async || {
        let batch = batches.next().expect("a cycle has no end");
        batch.iter().for_each(|&index| bells[index as usize].ring());
        tally::wait_for(batch.len()).await;
        batch.len()
    })
    .await
}
