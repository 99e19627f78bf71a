//! What a timer does to its node on the thread's current driver. Foreign wakers are cloned, woken
//! and dropped here, between borrows of the driver.

use std::task::Waker;

use super::core::Core;
use super::current::{self, with_core};
use super::inert::Token;
use super::journal::Change;
use crate::clock::Instant;
use crate::slab::Key;

/// A node with no deadline.
pub(super) fn reserve(waker: Option<Waker>) -> Key {
    with_core(|core| core.alarms.borrow_mut().insert(waker))
}

/// The host of an inert waker is running this poll, so it needs no unparking.
#[inline]
pub(super) fn arm_inert(waker: &Waker, token: Token, change: Change) -> Key {
    with_core(|core| core.home.journal.reclaim(token, change)).unwrap_or_else(|| arm(waker, change))
}

#[inline(never)]
pub(super) fn arm(waker: &Waker, change: Change) -> Key {
    let node = reserve(Some(waker.clone()));
    record(node, change);
    node
}

#[inline(always)]
pub(super) fn record(node: Key, change: Change) {
    let (is_full, host_waits_too_long) = with_core(|core| {
        core.alarms.borrow().prefetch(node);
        let is_sooner = matches!(change, Change::At(deadline) if deadline < core.promised.get());
        (core.home.journal.push(node, change), is_sooner)
    });
    if is_full {
        call_out(|core| core.alarms.borrow_mut().flush());
    }
    if host_waits_too_long {
        call_out(Core::unpark);
    }
}

/// Makes `waker` the one that the node wakes.
#[inline]
pub(super) fn watch(node: Key, waker: &Waker) {
    let is_known =
        |known: &Option<Waker>| known.as_ref().is_some_and(|known| known.will_wake(waker));
    if !with_core(|core| is_known(core.alarms.borrow_mut().waker(node))) {
        let waker = waker.clone();
        drop(with_core(|core| {
            core.alarms.borrow_mut().waker(node).replace(waker)
        }));
    }
}

#[inline]
pub(super) fn release(node: Key, token: Option<Token>) {
    match token {
        Some(_) => record(node, Change::Release(token)),
        None => release_foreign(node),
    }
}

#[inline(never)]
fn release_foreign(node: Key) {
    let waker = with_core(|core| core.alarms.borrow_mut().waker(node).take());
    record(node, Change::Release(None));
    drop(waker);
}

/// The node's deadline, taking the reading of the clock that it may be owed.
pub(super) fn deadline(node: Key) -> Instant {
    with_core(|core| core.alarms.borrow_mut().deadline(node))
}

pub(super) fn collect_mail() {
    call_out(Core::collect_mail);
}

#[cold]
#[inline(never)]
fn call_out(call: fn(&Core)) {
    if let Some(core) = current::core() {
        call(&core);
    }
}
