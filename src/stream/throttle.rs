//! Spaces a stream's items out.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::{FusedStream, Stream};
use pin_project_lite::pin_project;

use super::accessors::stream_accessors;
use super::countdown::Countdown;
use super::source::{Source, Stop};
use crate::clock::Span;

pin_project! {
    /// The stream that [`TimeExt::throttle`](super::TimeExt::throttle) returns.
    #[derive(Debug)]
    #[must_use = "streams do nothing unless polled"]
    pub struct Throttle<S> {
        #[pin]
        source: Source<S>,
        gap: Countdown,
        is_in_gap: bool,
    }
}

impl<S> Throttle<S> {
    pub(super) fn new(stream: S, gap: Span) -> Self {
        Self {
            source: Source::new(stream),
            gap: Countdown::stopped(gap),
            is_in_gap: false,
        }
    }
}

stream_accessors!(impl<S> Throttle, "throttle(Duration::from_secs(1))");

impl<S: Stream> Stream for Throttle<S> {
    type Item = S::Item;

    #[inline]
    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<S::Item>> {
        let this = self.project();
        if *this.is_in_gap {
            ready!(this.gap.poll(cx));
            *this.is_in_gap = false;
        }
        match this.source.next(cx) {
            Ok(item) => {
                if !this.gap.is_instant() {
                    this.gap.restart(cx);
                    *this.is_in_gap = true;
                }
                Poll::Ready(Some(item))
            }
            Err(Stop::Quiet | Stop::Yielded) => Poll::Pending,
            Err(Stop::Ended) => Poll::Ready(None),
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        self.source.size_hint()
    }
}

impl<S: Stream> FusedStream for Throttle<S> {
    fn is_terminated(&self) -> bool {
        self.source.has_ended()
    }
}
