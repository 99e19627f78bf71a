//! What a timer does to its node on the thread's current driver. Foreign wakers are cloned, woken
//! and dropped here, between borrows of the driver.

use std::task::Waker;

use super::alarms::When;
use super::core::Core;
use super::current::{self, with_core};
use super::inert::Token;
use crate::clock::Instant;
use crate::slab::Key;

/// A node with no deadline.
pub(super) fn reserve(waker: Option<Waker>) -> Key {
    with_core(|core| core.alarms.borrow_mut().insert(waker))
}

/// The host of an inert waker is running this poll, so it needs no unparking.
#[inline]
pub(super) fn arm_inert(waker: &Waker, token: Token, when: When) -> Key {
    with_core(|core| {
        let mut alarms = core.alarms.borrow_mut();
        let node = alarms
            .reclaim(token)
            .unwrap_or_else(|| alarms.insert(Some(waker.clone())));
        alarms.schedule(node, when);
        node
    })
}

#[inline]
pub(super) fn schedule(node: Key, when: When) {
    let host_waits_too_long = with_core(|core| {
        core.alarms.borrow_mut().schedule(node, when);
        matches!(when, When::At(deadline) if deadline < core.promised.get())
    });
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
    let foreign = with_core(|core| {
        let mut alarms = core.alarms.borrow_mut();
        let foreign = if token.is_none() {
            alarms.waker(node).take()
        } else {
            None
        };
        alarms.release(node, token);
        foreign
    });
    drop(foreign);
}

/// The node's deadline, taking the reading of the clock that it may be owed.
pub(super) fn deadline(node: Key) -> Instant {
    with_core(|core| core.alarms.borrow_mut().deadline(node))
}

pub(super) fn collect_mail() {
    call_out(Core::collect_mail);
}

#[cold]
fn call_out(call: fn(&Core)) {
    if let Some(core) = current::core() {
        call(&core);
    }
}
