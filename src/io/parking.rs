//! Lets a waker skip the system call unless the loop is really blocked.

use std::sync::atomic::Ordering::AcqRel;

use crate::sync::atomic::AtomicU8;

const RUNNING: u8 = 0;
const PARKED: u8 = 1;
const NOTIFIED: u8 = 2;

/// Every change is a swap, so the loop sees all that was done before any notification it clears.
pub(crate) struct Parking(AtomicU8);

impl Parking {
    pub(crate) fn new() -> Self {
        Self(AtomicU8::new(RUNNING))
    }

    /// Returns whether the loop may block: no one has notified it since it last parked.
    /// Either way it must then call `unparked`, and look for work again.
    pub(crate) fn try_park(&self) -> bool {
        self.0.swap(PARKED, AcqRel) != NOTIFIED
    }

    pub(crate) fn unparked(&self) {
        self.0.swap(RUNNING, AcqRel);
    }

    /// Returns whether the loop's wait must be interrupted.
    pub(crate) fn notify(&self) -> bool {
        self.0.swap(NOTIFIED, AcqRel) == PARKED
    }
}
