//! Spaces a stream's items out.

use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::{FusedStream, Stream};
use pin_project_lite::pin_project;

use super::accessors::stream_accessors;
use super::countdown::Countdown;
use super::source::{Source, Stop};
use crate::clock::{self, Instant, Span};

/// How long after its item a gap may start, for want of a reading of the clock.
const TOLERATED_LAG: Span = Span::from_nanos(1_000_000);

pin_project! {
    /// The stream that [`TimeExt::throttle`](super::TimeExt::throttle) returns.
    ///
    /// ```
    /// # use dueline::{stream::TimeExt, time::Duration};
    /// # use futures::{StreamExt, stream};
    /// # futures::executor::block_on(async {
    /// let mut adapted = stream::iter(1..=3).throttle(Duration::from_secs(1));
    /// assert_eq!(adapted.next().await, Some(1));
    /// # });
    /// ```
    #[derive(Debug)]
    #[must_use = "streams do nothing unless polled"]
    pub struct Throttle<S> {
        #[pin]
        source: Source<S>,
        gap: Countdown,
        // During a gap, the last reading of the clock before its item.
        before_gap: Option<Instant>,
        // The consumer works long between items. The loop's next reading would add that to each gap.
        reads_clock: bool,
    }
}

impl<S> Throttle<S> {
    pub(super) fn new(stream: S, gap: Span) -> Self {
        Self {
            source: Source::new(stream),
            gap: Countdown::stopped(gap),
            before_gap: None,
            reads_clock: false,
        }
    }
}

stream_accessors!(impl<S> Throttle, "throttle(Duration::from_secs(1))");

impl<S: Stream> Stream for Throttle<S> {
    type Item = S::Item;

    #[inline]
    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<S::Item>> {
        let this = self.project();
        if let Some(before_gap) = *this.before_gap {
            ready!(this.gap.poll(cx));
            *this.reads_clock |= this.gap.start() > before_gap.plus(TOLERATED_LAG);
            *this.before_gap = None;
        }
        match this.source.next(cx) {
            Ok(item) => {
                if !this.gap.is_instant() {
                    *this.before_gap = Some(clock::latest());
                    if *this.reads_clock {
                        this.gap.restart_exactly();
                    } else {
                        this.gap.restart(cx);
                    }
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
