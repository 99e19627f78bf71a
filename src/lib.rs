//! A fast async timer driver: a single-threaded runtime, or drop-in timers for any executor.

mod ambient;
mod budget;
mod clock;
mod driver;
#[cfg(feature = "rt")]
pub mod event;
#[cfg(feature = "hyper")]
pub mod hyper;
#[cfg(feature = "rt")]
pub mod io;
#[cfg(feature = "net")]
pub mod net;
#[cfg(feature = "rt")]
mod runtime;
#[cfg(all(unix, feature = "signal"))]
pub mod signal;
mod slab;
mod store;
pub mod stream;
mod sync;
mod sys;
#[cfg(feature = "rt")]
pub mod task;
pub mod time;
mod unwind;

#[cfg(feature = "rt")]
pub use runtime::{Builder, Handle, Precision, Runtime, block_on, spawn_blocking};
#[cfg(feature = "rt")]
pub use task::{Priority, spawn, spawn_with_priority};
pub use time::Delay;
