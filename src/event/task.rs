//! The task that makes a pending event's calls.

use std::cell::{Cell, RefCell};
use std::pin::Pin;
use std::rc::{Rc, Weak};
use std::task::{Context, Poll, Waker};

use super::handle::Shared;
use super::{Cause, Event};
use crate::task::{Priority, escalate_panic, is_in_another_runtime, spawn_parked};
use crate::unwind;

/// An event's side of its task. One task at most serves it, and ends when nothing is pending.
pub(super) struct Task {
    /// `None` while there is no task.
    waker: RefCell<Option<Waker>>,
    /// Whether the task is making calls, after which it looks at the event anyway.
    is_serving: Cell<bool>,
    /// How many tasks the event has had. Only the last serves it.
    spawned: Cell<Generation>,
    priority: Priority,
}

#[derive(Clone, Copy, PartialEq, Eq)]
struct Generation(u32);

impl Task {
    #[inline]
    pub(super) fn new(priority: Priority) -> Self {
        Self {
            waker: RefCell::new(None),
            is_serving: Cell::new(false),
            spawned: Cell::new(Generation(0)),
            priority,
        }
    }

    /// Gives `needs_poll` the task's context, if there is a task, and wakes one that is waiting.
    #[inline]
    pub(super) fn wake_if(&self, needs_poll: impl FnOnce(&Context<'_>) -> bool) {
        if let Some(waker) = &*self.waker.borrow() {
            if needs_poll(&Context::from_waker(waker)) && !self.is_serving.get() {
                waker.wake_by_ref();
            }
        }
    }

    /// A new task waits to be woken. An idle event takes one in place of its task on another runtime.
    #[inline]
    #[track_caller]
    pub(super) fn ensure_spawned(&self, event: &Event) {
        let is_left_behind = |waker: &Waker| is_in_another_runtime(waker) && !event.is_pending();
        if self.waker.borrow().as_ref().is_none_or(is_left_behind) {
            let generation = Generation(self.spawned.get().0.wrapping_add(1));
            self.spawned.set(generation);
            let waker = spawn_parked(self.priority, Serve(Rc::downgrade(&event.0), generation)).expect(
                "there is no runtime on this thread: arm events inside `event::run` or `block_on`",
            );
            self.waker.replace(Some(waker));
        }
    }
}

struct Serve(Weak<Shared>, Generation);

impl Serve {
    fn event(&self) -> Option<Event> {
        let shared = self.0.upgrade()?;
        (shared.task.spawned.get() == self.1).then_some(Event(shared))
    }
}

impl Future for Serve {
    type Output = ();

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let Some(event) = self.event() else {
            return Poll::Ready(());
        };
        unwind::catch(|| serve(&event, cx)).unwrap_or_else(|panic| {
            escalate_panic(panic);
            Poll::Ready(())
        })
    }
}

/// However the task ends (finished, by a panic or with its runtime), the event is left disarmed.
impl Drop for Serve {
    fn drop(&mut self) {
        if let Some(event) = self.event() {
            event.0.task.waker.take();
            event.0.task.is_serving.set(false);
            event.cancel();
        }
    }
}

/// Makes one round of calls. The next waits for another poll, so an event that is always due
/// cannot hold the loop.
fn serve(event: &Event, cx: &mut Context<'_>) -> Poll<()> {
    let Shared {
        schedule,
        task,
        callback,
        ..
    } = &*event.0;
    task.is_serving.set(true);
    let source_cause = poll_source(event, cx);
    if schedule.borrow_mut().start_round(source_cause, cx) {
        let next_call = || schedule.borrow_mut().next_call();
        while let Some(cause) = next_call() {
            callback.borrow_mut()(event, cause);
        }
        // A source is polled only at the start of a round, since that may consume its signal.
        let has_source = event.with_source(|_| ()).is_some();
        let mut schedule = schedule.borrow_mut();
        if (has_source && schedule.is_armed()) || schedule.poll_is_due(cx) {
            cx.waker().wake_by_ref();
        }
    }
    if !event.is_pending() {
        return Poll::Ready(());
    }
    task.is_serving.set(false);
    Poll::Pending
}

fn poll_source(event: &Event, cx: &mut Context<'_>) -> Option<Cause> {
    if !event.0.schedule.borrow().is_armed() {
        return None;
    }
    match event.with_source(|source| source.poll_cause(cx))? {
        Poll::Ready(cause) => Some(cause.expect("an event could not move to this runtime")),
        Poll::Pending => None,
    }
}
