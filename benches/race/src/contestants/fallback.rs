//! The leanest way to build, from a plain sleep, what a peer does not offer.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use pin_project_lite::pin_project;

use super::IdleTimer;

pin_project! {
    /// A timeout. An `async` block would store the future twice.
    pub struct Guarded<F, S> {
        #[pin]
        future: F,
        #[pin]
        sleep: S,
    }
}

impl<F, S> Guarded<F, S> {
    pub fn new(future: F, sleep: S) -> Self {
        Self { future, sleep }
    }
}

impl<F: Future, S: Future> Future for Guarded<F, S> {
    type Output = Result<F::Output, ()>;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Self::Output> {
        let this = self.project();
        match this.future.poll(cx) {
            Poll::Ready(output) => Poll::Ready(Ok(output)),
            Poll::Pending => this.sleep.poll(cx).map(|_| Err(())),
        }
    }
}

pin_project! {
    /// A sleep that is reset by building a new one in its place.
    pub struct Rebuilt<B, S> {
        build: B,
        #[pin]
        sleep: S,
    }
}

impl<B: Fn(Duration) -> S, S> Rebuilt<B, S> {
    pub fn new(build: B, duration: Duration) -> Self {
        Self {
            sleep: build(duration),
            build,
        }
    }
}

impl<B, S: Future> Future for Rebuilt<B, S> {
    type Output = S::Output;

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<S::Output> {
        self.project().sleep.poll(cx)
    }
}

impl<B: Fn(Duration) -> S, S: Future> IdleTimer for Rebuilt<B, S> {
    fn reset_after(self: Pin<&mut Self>, duration: Duration) {
        let mut this = self.project();
        this.sleep.set((this.build)(duration));
    }
}
