//! Callbacks on timers, descriptors and signals: libevent's model, built on tasks.
//!
//! Describe an event with [`timer`], or on Unix `readable`, `writable` or `signal`, and arm it with
//! [`Builder::on`]. Callbacks run on the loop's thread, between other tasks, and must not block.
//! A callback's panic disarms its event and comes out of [`run`], `drain` or `block_on`.
//!
//! ```
//! use std::time::Duration;
//!
//! use dueline::event;
//!
//! event::run(|| {
//!     let mut delay = Duration::from_millis(1);
//!     event::timer(delay).on(move |event, _cause| {
//!         println!("no answer after {delay:?}");
//!         delay *= 2;
//!         if delay < Duration::from_millis(10) {
//!             event.rearm(delay);
//!         }
//!     });
//! });
//! ```

mod builder;
#[cfg(unix)]
mod descriptor;
mod handle;
mod schedule;
#[cfg(all(unix, feature = "signal"))]
mod signal;
mod source;
mod task;

pub use builder::{Builder, timer};
#[cfg(unix)]
pub use descriptor::{readable, writable};
pub use handle::Event;
#[cfg(all(unix, feature = "signal"))]
pub use signal::signal;

use crate::Runtime;

/// Why a callback is called. Causes that coincide get a call each, with `Timeout` and `Manual` last.
///
/// ```
/// use std::time::Duration;
///
/// use dueline::event::{self, Cause};
///
/// event::run(|| event::timer(Duration::ZERO).on(|_, cause| assert_eq!(cause, Cause::Timeout)));
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cause {
    /// The timer or timeout ran out.
    Timeout,
    /// A read would not block: there is data, an end of file or an error.
    Readable,
    /// A write would not block: there is room, or an error.
    Writable,
    /// The signal came, once or more.
    Signal,
    /// [`Event::activate`] was called.
    Manual,
}

/// Calls `set_up` on a new runtime, runs that until no armed event or task is left, and returns
/// what `set_up` returned.
///
/// # Panics
/// Inside a runtime, if a runtime cannot be built, or with the payload of a callback that panics.
///
/// # Examples
/// ```
/// use std::time::Duration;
///
/// use dueline::event;
///
/// let alarm = event::run(|| event::timer(Duration::from_millis(1)).on(|_, _| println!("ring")));
/// assert!(!alarm.is_pending());
/// ```
#[track_caller]
pub fn run<T>(set_up: impl FnOnce() -> T) -> T {
    let runtime = Runtime::new().expect("`event::run` could not build a runtime");
    let value = runtime.block_on(async { set_up() });
    runtime.drain();
    value
}
