//! What a timer does to its node on the thread's current driver. Foreign wakers are cloned, woken
//! and dropped here, between borrows of the driver.

use std::rc::Rc;
use std::task::Waker;

use super::core::Core;
use super::current;
use super::inert::Token;
use super::journal::Change;
use crate::clock::Instant;
use crate::slab::Key;

/// A node with no deadline.
pub(super) fn reserve(waker: Option<Waker>) -> Key {
    core().alarms.borrow_mut().insert(waker)
}

/// The host of an inert waker is running this poll, so it needs no unparking.
#[inline(always)]
pub(super) fn arm_inert(waker: &Waker, token: Token, change: Change) -> Key {
    let home = &core().home;
    let reclaimed = (!home.has_mail()).then(|| home.journal.reclaim(token, change));
    reclaimed.flatten().unwrap_or_else(|| arm(waker, change))
}

#[inline(never)]
pub(super) fn arm(waker: &Waker, change: Change) -> Key {
    let node = reserve(Some(waker.clone()));
    record(node, change);
    node
}

#[inline(always)]
pub(super) fn record(node: Key, change: Change) {
    let core = core();
    // A reset that another thread has posted came first, and must stay ahead among equal deadlines.
    if !matches!(change, Change::Release(_)) {
        core.collect_mail();
    }
    if core.home.journal.push(node, change) {
        core.flush();
    }
    if matches!(change, Change::At(deadline) if deadline < core.promised.get()) {
        core.unpark();
    }
}

/// Makes `waker` the one that the node wakes.
#[inline]
pub(super) fn watch(node: Key, waker: &Waker) {
    let is_known =
        |known: &Option<Waker>| known.as_ref().is_some_and(|known| known.will_wake(waker));
    if !is_known(core().alarms.borrow_mut().waker(node)) {
        let waker = waker.clone();
        let replaced = core().alarms.borrow_mut().waker(node).replace(waker);
        drop(replaced);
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
    let waker = core().alarms.borrow_mut().waker(node).take();
    record(node, Change::Release(None));
    drop(waker);
}

/// The node's deadline, taking the reading of the clock that it may be owed.
pub(super) fn deadline(node: Key) -> Instant {
    core().alarms.borrow_mut().deadline(node)
}

pub(super) fn collect_mail() {
    core().collect_mail();
}

#[inline(always)]
fn core() -> Rc<Core> {
    current::core().expect("the thread has a driver")
}
