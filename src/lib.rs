//! A fast async timer driver: a single-threaded runtime, or drop-in timers for any executor.
//!
//! Timers wait in FIFO queues under a min-heap that has one entry for each duration in use, so a
//! million timeouts of three lengths need three heap entries. Deadlines are kept to the nanosecond.
//!
//! ```
//! use dueline::time::{Duration, sleep, timeout};
//!
//! dueline::block_on(async {
//!     let request = dueline::spawn(async {
//!         sleep(Duration::from_millis(10)).await;
//!         "pong"
//!     });
//!     let reply = timeout(Duration::from_secs(60), request).await;
//!     assert_eq!(reply.unwrap().unwrap(), "pong");
//! });
//! ```
//!
//! The same timers work under any other executor, with no set-up. A background thread serves them,
//! unless the executor hosts a [`time::Driver`] itself.
//!
//! ```
//! use dueline::time::{Duration, timeout};
//!
//! let silence = std::future::pending::<()>();
//! assert!(futures::executor::block_on(timeout(Duration::from_millis(10), silence)).is_err());
//! ```
//!
//! # What every timer promises
//!
//! 1. **Never early.** When it completes, its clock has reached its deadline.
//! 2. **In order.** One driver wakes timers in deadline order, and equal deadlines in the order in
//!    which they were armed: first polled, or reset while pending. On the background thread, that
//!    order of ties holds among one thread's timers.
//! 3. **Anywhere.** It can be made, polled, reset and dropped on any thread, with or without a
//!    runtime. The driver where it was last polled serves it, and hands it on if it is dropped. A
//!    driver that is not being turned, such as that of a blocked thread, fires nothing.
//! 4. **Any duration.** `Duration::MAX` and far instants mean never. They neither panic nor wrap.
//! 5. **Nothing left.** Dropping a timer releases its waker and its memory: at its driver's next
//!    turn, if it is dropped on another thread. An idle program makes no wake-ups.
//!
//! `fork` without `exec` is supported only before the crate's first use.
//!
//! # Cargo features
//!
//! | Feature | Default | Adds |
//! |---|---|---|
//! | none | | [`time`], [`stream`] and [`Delay`], for any executor |
//! | `rt` | yes | `Runtime`, `block_on`, `spawn`, `task`, `io` and the callbacks of `event` |
//! | `net` | yes | `net`: TCP, UDP and Unix sockets |
//! | `signal` | yes | `signal`, on Unix |
//! | `hyper` | no | `hyper`: a timer, an executor and an I/O adapter for hyper 1 |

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
#[cfg(all(doctest, feature = "rt"))]
mod manual;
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
