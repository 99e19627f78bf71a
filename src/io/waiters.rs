//! The tasks that wait on one half of a source.
//!
//! `poll_read` cannot tell when a wait is cancelled, so waiters are known only by their wakers.
//! Nothing here clones, wakes or drops a waker: the caller holds a lock.

use std::collections::HashMap;
use std::task::Waker;

/// The fewest arrivals between two roll calls.
const ROLL_CALL_GAP: usize = 32;

#[derive(Default)]
pub(super) struct Waiters {
    first: Option<Waker>,
    others: Option<Box<Crowd>>,
}

impl Waiters {
    /// Returns `waker` if it is here already. Whoever is put in `to_wake` must be woken.
    #[inline]
    pub(super) fn add(&mut self, waker: Waker, to_wake: &mut Vec<Waker>) -> Option<Waker> {
        match &self.first {
            None => self.first.replace(waker),
            Some(first) if first.will_wake(&waker) => Some(waker),
            Some(_) => self.others.get_or_insert_default().add(waker, to_wake),
        }
    }

    #[inline]
    pub(super) fn take_all(&mut self, to_wake: &mut Vec<Waker>) {
        to_wake.extend(self.first.take());
        if let Some(crowd) = &mut self.others {
            crowd.take_all(to_wake);
        }
    }
}

#[derive(PartialEq, Eq, Hash)]
struct WakerId(usize, usize);

impl WakerId {
    fn of(waker: &Waker) -> Self {
        Self(
            waker.data().addr(),
            std::ptr::from_ref(waker.vtable()).addr(),
        )
    }
}

/// Waiters that gave up would pile up on a silent source. So a crowd that has grown gets a roll
/// call: all are woken, and those that have not come back by the next one are forgotten.
#[derive(Default)]
struct Crowd {
    places: HashMap<WakerId, usize>,
    /// In order of arrival. `None` has been called and has not answered.
    wakers: Vec<Option<Waker>>,
    last_called: usize,
}

impl Crowd {
    fn add(&mut self, waker: Waker, to_wake: &mut Vec<Waker>) -> Option<Waker> {
        let id = WakerId::of(&waker);
        if let Some(&place) = self.places.get(&id) {
            return self.wakers[place].replace(waker);
        }
        if self.wakers.len() >= self.last_called + ROLL_CALL_GAP.max(self.last_called / 2) {
            self.call_roll(to_wake);
        }
        self.places.insert(id, self.wakers.len());
        self.wakers.push(Some(waker));
        None
    }

    fn call_roll(&mut self, to_wake: &mut Vec<Waker>) {
        let start = to_wake.len();
        self.take_all(to_wake);
        let called = &to_wake[start..];
        self.places.extend(called.iter().map(WakerId::of).zip(0..));
        self.wakers.resize_with(called.len(), || None);
        self.last_called = called.len();
    }

    fn take_all(&mut self, to_wake: &mut Vec<Waker>) {
        to_wake.extend(self.wakers.drain(..).flatten());
        self.places.clear();
    }
}
