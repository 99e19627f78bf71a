//! Keeps the last item of each burst.

use std::ops::ControlFlow;
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::{FusedStream, Stream};
use pin_project_lite::pin_project;

use super::accessors::stream_accessors;
use super::countdown::Countdown;
use super::source::{Source, Stop};
use crate::clock::Span;

pin_project! {
    /// The stream that [`TimeExt::debounce`](super::TimeExt::debounce) returns.
    ///
    /// ```
    /// # use dueline::{stream::TimeExt, time::Duration};
    /// # use futures::{StreamExt, stream};
    /// # futures::executor::block_on(async {
    /// let mut adapted = stream::iter(1..=3).debounce(Duration::from_secs(1));
    /// assert_eq!(adapted.next().await, Some(3));
    /// # });
    /// ```
    #[derive(Debug)]
    #[must_use = "streams do nothing unless polled"]
    pub struct Debounce<S: Stream> {
        #[pin]
        source: Source<S>,
        quiet: Countdown,
        latest: Option<S::Item>,
        // The stream has been found quiet since `latest` came, and the countdown runs.
        is_settling: bool,
        has_reported_end: bool,
    }
}

impl<S: Stream> Debounce<S> {
    pub(super) fn new(stream: S, quiet: Span) -> Self {
        Self {
            source: Source::new(stream),
            quiet: Countdown::stopped(quiet),
            latest: None,
            is_settling: false,
            has_reported_end: false,
        }
    }
}

stream_accessors!(impl<S: Stream> Debounce, "debounce(Duration::from_secs(1))");

impl<S: Stream> Stream for Debounce<S> {
    type Item = S::Item;

    #[inline]
    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<S::Item>> {
        let mut this = self.project();
        // The timer goes first: an item that has settled must not be displaced by a late poll.
        if !*this.is_settling || this.quiet.poll(cx).is_pending() {
            if *this.is_settling && this.quiet.is_held_up() {
                return Poll::Pending;
            }
            let stop = this.source.as_mut().drain(cx, |item| {
                *this.is_settling = false;
                *this.latest = Some(item);
                ControlFlow::Continue(())
            });
            match stop {
                Some(Stop::Ended) => {
                    this.quiet.stop();
                    *this.has_reported_end = this.latest.is_none();
                }
                Some(Stop::Quiet) if this.latest.is_some() && !*this.is_settling => {
                    *this.is_settling = true;
                    this.quiet.restart(cx);
                    ready!(this.quiet.poll(cx));
                }
                _ => return Poll::Pending,
            }
        }
        *this.is_settling = false;
        Poll::Ready(this.latest.take())
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        let held = usize::from(self.latest.is_some());
        let (fewest, most) = self.source.size_hint();
        (
            fewest.min(1).max(held),
            most.and_then(|items| items.checked_add(held)),
        )
    }
}

impl<S: Stream> FusedStream for Debounce<S> {
    fn is_terminated(&self) -> bool {
        self.has_reported_end
    }
}
