//! The stream beneath an adaptor: fused, and made to share the thread.

use std::ops::ControlFlow;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_core::Stream;
use pin_project_lite::pin_project;

use crate::budget::Turnstile;

/// Other executors have no budget, so one drain needs a limit of its own.
const LONGEST_DRAIN: usize = 1024;

/// Why there is no item.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    /// The stream has none, and will wake the task.
    Quiet,
    /// The stream was not asked: others get a turn first. The task has been woken.
    Yielded,
    Ended,
}

pin_project! {
    #[derive(Debug)]
    pub(super) struct Source<S> {
        #[pin]
        pub(super) stream: S,
        has_ended: bool,
        // An item is paid for at the next poll, so it is never held back and a quiet poll is free.
        owes_budget: bool,
        turnstile: Turnstile,
    }
}

impl<S> Source<S> {
    pub(super) fn new(stream: S) -> Self {
        Self {
            stream,
            has_ended: false,
            owes_budget: false,
            turnstile: Turnstile::default(),
        }
    }

    pub(super) fn has_ended(&self) -> bool {
        self.has_ended
    }
}

impl<S: Stream> Source<S> {
    #[inline]
    pub(super) fn next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Result<S::Item, Stop> {
        let this = self.project();
        if *this.has_ended {
            return Err(Stop::Ended);
        }
        if *this.owes_budget && this.turnstile.poll_pass(cx).is_pending() {
            return Err(Stop::Yielded);
        }
        *this.owes_budget = false;
        match this.stream.poll_next(cx) {
            Poll::Ready(Some(item)) => {
                *this.owes_budget = true;
                Ok(item)
            }
            Poll::Ready(None) => {
                *this.has_ended = true;
                Err(Stop::Ended)
            }
            Poll::Pending => Err(Stop::Quiet),
        }
    }

    /// Hands the items that are ready to `accept`. Returns `None` if that called a halt.
    #[inline]
    pub(super) fn drain(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        mut accept: impl FnMut(S::Item) -> ControlFlow<()>,
    ) -> Option<Stop> {
        for _ in 0..LONGEST_DRAIN {
            match self.as_mut().next(cx) {
                Ok(item) => accept(item).continue_value()?,
                Err(stop) => return Some(stop),
            }
        }
        cx.waker().wake_by_ref();
        Some(Stop::Yielded)
    }

    pub(super) fn size_hint(&self) -> (usize, Option<usize>) {
        if self.has_ended {
            (0, Some(0))
        } else {
            self.stream.size_hint()
        }
    }
}
