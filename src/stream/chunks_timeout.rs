//! Batches a stream's items by size or by age.

use std::mem;
use std::ops::ControlFlow;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::{FusedStream, Stream};
use pin_project_lite::pin_project;

use super::accessors::stream_accessors;
use super::countdown::Countdown;
use super::source::{Source, Stop};
use crate::clock::Span;

/// A huge `max_size` means "by age alone", and must not be allocated up front.
const MOST_RESERVED: usize = 1024;

pin_project! {
    /// The stream that [`TimeExt::chunks_timeout`](super::TimeExt::chunks_timeout) returns.
    ///
    /// ```
    /// # use dueline::{stream::TimeExt, time::Duration};
    /// # use futures::{StreamExt, stream};
    /// # futures::executor::block_on(async {
    /// let mut adapted = stream::iter(1..=3).chunks_timeout(2, Duration::from_secs(1));
    /// assert_eq!(adapted.next().await, Some(vec![1, 2]));
    /// # });
    /// ```
    #[derive(Debug)]
    #[must_use = "streams do nothing unless polled"]
    pub struct ChunksTimeout<S: Stream> {
        #[pin]
        source: Source<S>,
        limit: Countdown,
        chunk: Vec<S::Item>,
        max_size: usize,
        has_reported_end: bool,
    }
}

impl<S: Stream> ChunksTimeout<S> {
    pub(super) fn new(stream: S, max_size: usize, limit: Span) -> Self {
        Self {
            source: Source::new(stream),
            limit: Countdown::stopped(limit),
            chunk: Vec::new(),
            max_size,
            has_reported_end: false,
        }
    }

    /// Takes the items gathered so far, for instance to flush them at shutdown. The next item
    /// starts a new chunk.
    ///
    /// ```
    /// use dueline::{stream::TimeExt, time::Duration};
    /// use futures::{FutureExt, StreamExt, stream};
    ///
    /// let rows = stream::iter([1, 2]).chain(stream::pending());
    /// let mut batches = std::pin::pin!(rows.chunks_timeout(10, Duration::from_secs(60)));
    /// assert_eq!(batches.next().now_or_never(), None);
    /// assert_eq!(batches.into_remainder(), [1, 2]);
    /// ```
    #[inline]
    pub fn into_remainder(self: Pin<&mut Self>) -> Vec<S::Item> {
        let this = self.project();
        this.limit.stop();
        mem::take(this.chunk)
    }
}

stream_accessors!(impl<S: Stream> ChunksTimeout, "chunks_timeout(8, Duration::from_secs(1))");

impl<S: Stream> Stream for ChunksTimeout<S> {
    type Item = Vec<S::Item>;

    #[inline]
    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = self.as_mut().project();
        let was_empty = this.chunk.is_empty();
        let stop = this.source.drain(cx, |item| {
            if this.chunk.is_empty() {
                *this.chunk = Vec::with_capacity(MOST_RESERVED.min(*this.max_size));
            }
            this.chunk.push(item);
            if this.chunk.len() < *this.max_size {
                ControlFlow::Continue(())
            } else {
                ControlFlow::Break(())
            }
        });
        // A chunk that fills in one poll never needs the timer.
        if let Some(Stop::Quiet | Stop::Yielded) = stop {
            if this.chunk.is_empty() {
                return Poll::Pending;
            }
            if was_empty {
                this.limit.restart(cx);
            }
            ready!(this.limit.poll(cx));
        }
        if this.chunk.is_empty() {
            *this.has_reported_end = true;
            return Poll::Ready(None);
        }
        Poll::Ready(Some(self.into_remainder()))
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let (fewest, most) = self.source.size_hint();
        let fewest = fewest
            .saturating_add(self.chunk.len())
            .div_ceil(self.max_size);
        (
            fewest,
            most.and_then(|items| items.checked_add(usize::from(!self.chunk.is_empty()))),
        )
    }
}

impl<S: Stream> FusedStream for ChunksTimeout<S> {
    fn is_terminated(&self) -> bool {
        self.has_reported_end
    }
}
