//! The task that waits on a queue, and the timer that wakes it.
//!
//! The timer is armed only while a task waits, and then for the first item exactly: an early alarm
//! would wake the task for nothing, and make a paused clock jump to a deadline that no item has.

use std::mem;
use std::task::{Context, Poll, Waker};

use super::Key;
use crate::clock::{self, Instant};
use crate::driver::Timer;

/// What a poll does about an empty queue.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum IfEmpty {
    End,
    Wait,
}

/// The item that is due first and its deadline, unless the queue is empty.
pub(super) type First = Option<(Instant, Key)>;

struct Waiter {
    waker: Waker,
    first: First,
    if_empty: IfEmpty,
}

pub(super) struct Consumer {
    waiter: Option<Waiter>,
    timer: Timer,
}

impl Consumer {
    pub(super) fn new() -> Self {
        Self {
            waiter: None,
            timer: Timer::never(),
        }
    }

    /// Whether a waiting task may be affected when `key` gets `deadline`, or leaves.
    #[inline]
    pub(super) fn minds(&self, key: Key, deadline: Instant) -> bool {
        let Some(waiter) = &self.waiter else {
            return false;
        };
        waiter
            .first
            .is_none_or(|(due, first)| key == first || deadline < due)
    }

    /// Ready once `first` is due. Until then the task is kept informed by [`update`](Self::update).
    pub(super) fn poll_due(
        &mut self,
        cx: &Context<'_>,
        first: First,
        if_empty: IfEmpty,
    ) -> Poll<()> {
        let waiter = match &mut self.waiter {
            Some(waiter) if waiter.first == first => {
                waiter.waker.clone_from(cx.waker());
                waiter.if_empty = if_empty;
                waiter
            }
            waiter => {
                self.timer = Timer::at(deadline_of(first));
                waiter.insert(Waiter {
                    waker: cx.waker().clone(),
                    first,
                    if_empty,
                })
            }
        };
        if waiter.has_ended() {
            Poll::Pending
        } else {
            self.timer.poll(cx)
        }
    }

    /// Moves the alarm of a waiting task, or wakes it if a poll would now give another answer.
    pub(super) fn update(&mut self, first: First) {
        let Some(waiter) = &mut self.waiter else {
            return;
        };
        let had_ended = waiter.has_ended();
        let before = deadline_of(mem::replace(&mut waiter.first, first));
        let deadline = deadline_of(first);
        if had_ended != waiter.has_ended() || clock::has_reached(deadline) {
            self.wake();
        } else if deadline != before {
            self.timer.reset(deadline);
        }
    }

    /// Whether a task was told to wait, and has not been woken by a change since.
    pub(super) fn is_waiting(&self) -> bool {
        self.waiter
            .as_ref()
            .is_some_and(|waiter| !waiter.has_ended())
    }

    pub(super) fn wake(&mut self) {
        if let Some(waker) = self.dismiss() {
            waker.wake();
        }
    }

    /// Ends the wait, if there is one, and returns the waker of its task.
    #[inline]
    pub(super) fn dismiss(&mut self) -> Option<Waker> {
        let waiter = self.waiter.take()?;
        self.timer = Timer::never();
        Some(waiter.waker)
    }
}

impl Waiter {
    /// Whether the task was told that the stream is over.
    fn has_ended(&self) -> bool {
        self.first.is_none() && self.if_empty == IfEmpty::End
    }
}

fn deadline_of(first: First) -> Instant {
    first.map_or(Instant::NEVER, |(deadline, _)| deadline)
}
