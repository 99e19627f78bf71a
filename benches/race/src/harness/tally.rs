//! Counts the operations that tasks complete, and wakes the workload when they have done enough.
//!
//! It is a thread-local so that it adds no bytes to a task.

use std::cell::Cell;
use std::future::poll_fn;
use std::task::{Poll, Waker};

thread_local! {
    static COUNT: Cell<u64> = const { Cell::new(0) };
    static GOAL: Cell<u64> = const { Cell::new(0) };
    static WAITER: Cell<Option<Waker>> = const { Cell::new(None) };
}

#[inline]
pub fn add_one() {
    COUNT.set(COUNT.get() + 1);
    if COUNT.get() == GOAL.get() {
        wake_waiter();
    }
}

#[cold]
fn wake_waiter() {
    if let Some(waiter) = WAITER.take() {
        waiter.wake();
    }
}

pub fn count() -> u64 {
    COUNT.get()
}

/// Waits for `more` operations, counted from this call.
pub fn wait_for(more: usize) -> impl Future<Output = ()> {
    let goal = COUNT.get() + more as u64;
    GOAL.set(goal);
    poll_fn(move |cx| {
        if COUNT.get() >= goal {
            return Poll::Ready(());
        }
        WAITER.set(Some(cx.waker().clone()));
        Poll::Pending
    })
}
