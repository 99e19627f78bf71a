//! Wakers that report what was done to them.

use std::future::poll_fn;
use std::pin::Pin;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::task::{Context, Poll, Wake, Waker};
use std::thread;
use std::time::Instant;

use super::{PATIENCE, ms};

struct Calling<F>(F);

impl<F: Fn()> Wake for Calling<F> {
    fn wake(self: Arc<Self>) {
        (self.0)();
    }
}

/// A waker that calls `action`, and drops it with its last clone.
pub fn calling(action: impl Fn() + Send + Sync + 'static) -> Waker {
    Arc::new(Calling(action)).into()
}

/// A waker that keeps `value` until its last clone is dropped.
pub fn owning(value: impl Send + Sync + 'static) -> Waker {
    calling(move || {
        let _owned = &value;
    })
}

/// The waker of the task that awaits this.
pub async fn own_waker() -> Waker {
    poll_fn(|cx| Poll::Ready(cx.waker().clone())).await
}

pub fn poll_with<F: Future + Unpin>(waker: &Waker, future: &mut F) -> Poll<F::Output> {
    Pin::new(future).poll(&mut Context::from_waker(waker))
}

/// Polls a future that must not be ready yet, and hands it back.
#[track_caller]
pub fn armed<F: Future + Unpin>(waker: &Waker, mut future: F) -> F {
    assert!(poll_with(waker, &mut future).is_pending(), "ready too soon");
    future
}

/// Counts the wakes and the live copies of the wakers it gives out.
#[derive(Default)]
pub struct Probe(Arc<Wakes>);

#[derive(Default)]
struct Wakes(AtomicUsize);

impl Wake for Wakes {
    fn wake(self: Arc<Self>) {
        self.0.fetch_add(1, Ordering::SeqCst);
    }
}

impl Probe {
    pub fn new() -> Self {
        Self::default()
    }

    pub fn waker(&self) -> Waker {
        Arc::clone(&self.0).into()
    }

    pub fn poll<F: Future + Unpin>(&self, future: &mut F) -> Poll<F::Output> {
        poll_with(&self.waker(), future)
    }

    #[track_caller]
    pub fn arm<F: Future + Unpin>(&self, future: F) -> F {
        armed(&self.waker(), future)
    }

    pub fn wakes(&self) -> usize {
        self.0.0.load(Ordering::SeqCst)
    }

    /// Whether anything still has one of this probe's wakers.
    pub fn is_held(&self) -> bool {
        Arc::strong_count(&self.0) > 1
    }

    /// Blocks the thread until the first wake.
    #[track_caller]
    pub fn wait(&self) {
        let start = Instant::now();
        while self.wakes() == 0 {
            assert!(start.elapsed() < PATIENCE, "never woken");
            thread::sleep(ms(1));
        }
    }
}
