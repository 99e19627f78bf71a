//! Keeps a panic in foreign code from costing anyone else their wake-up or their destructor.

use std::any::Any;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::task::Waker;

pub(crate) type Payload = Box<dyn Any + Send>;

#[inline]
pub(crate) fn catch<R>(foreign: impl FnOnce() -> R) -> Result<R, Payload> {
    catch_unwind(AssertUnwindSafe(foreign))
}

/// Runs `foreign` and discards its panic, which the panic hook has reported by then.
#[inline]
pub(crate) fn contain(foreign: impl FnOnce()) {
    let mut outcome = catch(foreign);
    // The payload's own destructor may panic too.
    while let Err(payload) = outcome {
        outcome = catch(|| drop(payload));
    }
}

/// Wakes each in turn, whichever of them panic. No lock may be held.
#[inline]
pub(crate) fn wake_all(wakers: impl IntoIterator<Item = Waker>) {
    for waker in wakers {
        contain(|| waker.wake());
    }
}
