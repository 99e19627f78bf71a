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

/// A node with no deadline and no waker.
#[inline(never)]
pub(super) fn reserve_idle() -> Key {
    core().alarms.borrow_mut().insert(None)
}

/// The host of an inert waker is running this poll, so it needs no unparking.
#[inline(always)]
pub(super) fn arm_inert(waker: &Waker, token: Token, change: Change) -> Key {
    let reclaim = |core: &Core| {
        (!follows_mail(core, change)).then(|| core.home.journal.reclaim(token, change))?
    };
    current::peek(reclaim).unwrap_or_else(|| arm(waker, change))
}

#[inline(never)]
pub(super) fn arm(waker: &Waker, change: Change) -> Key {
    let waker = waker.clone();
    let node = core().alarms.borrow_mut().insert(Some(waker));
    record(node, change);
    node
}

#[inline(always)]
pub(super) fn record(node: Key, change: Change) {
    let push_if_routine = |core: &Core| {
        let is_routine = !follows_mail(core, change)
            && !is_sooner_than_promised(core, change)
            && !core.home.journal.is_filled_by(change);
        is_routine.then(|| core.home.journal.push(node, change))
    };
    if current::peek(push_if_routine).is_none() {
        record_in_full(node, change);
    }
}

#[cold]
#[inline(never)]
fn record_in_full(node: Key, change: Change) {
    let core = core();
    if follows_mail(&core, change) {
        core.collect_mail();
    }
    let is_full = core.home.journal.is_filled_by(change);
    core.home.journal.push(node, change);
    if is_full {
        core.flush();
    }
    if is_sooner_than_promised(&core, change) {
        core.unpark();
    }
}

/// A reset that another thread has posted came first, and must stay ahead among equal deadlines.
#[inline(always)]
fn follows_mail(core: &Core, change: Change) -> bool {
    !matches!(change, Change::Release(_)) && core.home.has_mail()
}

#[inline(always)]
fn is_sooner_than_promised(core: &Core, change: Change) -> bool {
    matches!(change, Change::At(deadline) if deadline < core.promised.get())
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
