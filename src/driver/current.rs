//! Which driver a thread uses.

use std::cell::{Cell, RefCell};
use std::rc::{Rc, Weak};
use std::task::Waker;

use super::core::Core;
use super::directory::HomeId;
use super::inert::{InertWakers, Token};
use crate::ambient::Ambient;
use crate::clock::{self, Clock};

thread_local! {
    static CORE: Ambient<Rc<Core>> = const { Ambient::new() };
    // Copies from the current driver, for polls that need nothing else of it.
    static HOME: Cell<HomeId> = const { Cell::new(HomeId::NOWHERE) };
    static INERT: Cell<InertWakers> = const { Cell::new(InertWakers::NONE) };
    /// The drivers that are entered, the current one last. Guards may be dropped in any order.
    static ENTERED: Ambient<Vec<Rc<Core>>> = const { Ambient::new() };
    /// Every driver of this thread, entered or not.
    static OWNED: RefCell<Vec<Weak<Core>>> = const { RefCell::new(Vec::new()) };
}

#[inline]
pub(crate) fn home() -> HomeId {
    HOME.get()
}

#[inline]
pub(super) fn token(waker: &Waker) -> Option<Token> {
    INERT.get().token(waker)
}

/// Whether the host is a runtime on a running clock, which it reads soon after every poll.
#[inline]
pub(super) fn stamps_forward() -> bool {
    INERT.get().vtable.is_some() && !clock::current().is_paused()
}

#[inline]
pub(crate) fn core() -> Option<Rc<Core>> {
    CORE.with(Ambient::get)
}

/// A shortcut that leaves no clean-up to its caller. `visit` must be small, and call nothing.
#[inline(always)]
pub(super) fn peek<R>(visit: impl FnOnce(&Core) -> Option<R>) -> Option<R> {
    CORE.with(|core| core.with(|core| visit(core)).flatten())
}

pub(super) fn enter(core: &Rc<Core>) {
    change_entered(|entered| entered.push(Rc::clone(core)));
}

pub(super) fn exit(core: &Rc<Core>) {
    change_entered(|entered| {
        if let Some(place) = entered.iter().rposition(|other| Rc::ptr_eq(other, core)) {
            entered.remove(place);
        }
    });
}

fn change_entered(change: impl FnOnce(&mut Vec<Rc<Core>>)) {
    let mut entered = ENTERED
        .with(|entered| entered.replace(None))
        .unwrap_or_default();
    change(&mut entered);
    let next = entered.last().cloned();
    ENTERED.with(|stack| stack.replace(next.is_some().then_some(entered)));
    if let Some(previous) = core() {
        previous.flush();
    }
    HOME.set(next.as_ref().map_or(HomeId::NOWHERE, |core| core.id));
    INERT.set(next.as_ref().map_or(InertWakers::NONE, |core| core.inert));
    clock::follow(next.as_ref().map_or(Clock::Real, |core| core.clock.get()));
    CORE.with(|core| core.replace(next));
}

pub(super) fn adopt(core: &Rc<Core>) {
    // While the thread ends, its drivers are reached through their inboxes alone.
    let _ = OWNED.try_with(|owned| owned.borrow_mut().push(Rc::downgrade(core)));
}

/// Forgets a driver that is being dropped, even if a guard of it was leaked.
pub(super) fn disown(core: &Rc<Core>) {
    change_entered(|entered| entered.retain(|other| !Rc::ptr_eq(other, core)));
    let _ = OWNED.try_with(|owned| {
        owned
            .borrow_mut()
            .retain(|other| other.as_ptr() != Rc::as_ptr(core))
    });
}

/// The driver of that name, if it is this thread's.
pub(super) fn owned(id: HomeId) -> Option<Rc<Core>> {
    let find = |owned: &RefCell<Vec<Weak<Core>>>| {
        owned
            .borrow()
            .iter()
            .filter_map(Weak::upgrade)
            .find(|core| core.id == id)
    };
    OWNED.try_with(find).ok().flatten()
}
