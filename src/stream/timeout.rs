//! Reports a stream's silences.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::{FusedStream, Stream};
use pin_project_lite::pin_project;

use super::accessors::stream_accessors;
use super::countdown::Countdown;
use super::source::{Source, Stop};
use crate::clock::Span;
use crate::time::error::Elapsed;

pin_project! {
    /// The stream that [`TimeExt::timeout`](super::TimeExt::timeout) returns.
    ///
    /// ```
    /// # use dueline::{stream::TimeExt, time::Duration};
    /// # use futures::{StreamExt, stream};
    /// # futures::executor::block_on(async {
    /// let mut adapted = stream::iter(1..=3).timeout(Duration::from_secs(1));
    /// assert_eq!(adapted.next().await, Some(Ok(1)));
    /// # });
    /// ```
    #[derive(Debug)]
    #[must_use = "streams do nothing unless polled"]
    pub struct Timeout<S> {
        #[pin]
        source: Source<S>,
        limit: Countdown,
        has_reported_silence: bool,
    }
}

impl<S> Timeout<S> {
    pub(super) fn new(stream: S, limit: Span) -> Self {
        Self {
            source: Source::new(stream),
            limit: Countdown::started(limit),
            has_reported_silence: false,
        }
    }
}

stream_accessors!(impl<S> Timeout, "timeout(Duration::from_secs(1))");

impl<S: Stream> Stream for Timeout<S> {
    type Item = Result<S::Item, Elapsed>;

    #[inline]
    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = self.project();
        match this.source.next(cx) {
            Ok(item) => {
                this.limit.restart(cx);
                *this.has_reported_silence = false;
                Poll::Ready(Some(Ok(item)))
            }
            Err(Stop::Quiet) if !*this.has_reported_silence => {
                ready!(this.limit.poll(cx));
                *this.has_reported_silence = true;
                Poll::Ready(Some(Err(Elapsed(()))))
            }
            Err(Stop::Quiet | Stop::Yielded) => Poll::Pending,
            Err(Stop::Ended) => {
                this.limit.stop();
                Poll::Ready(None)
            }
        }
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let (fewest, most) = self.source.size_hint();
        // A silence may come before each item, and before the end.
        (
            fewest,
            most.and_then(|items| items.checked_mul(2)?.checked_add(1)),
        )
    }
}

impl<S: Stream> FusedStream for Timeout<S> {
    fn is_terminated(&self) -> bool {
        self.source.has_ended()
    }
}
