//! Unix signals, as things to await.
//!
//! Every listener, on every runtime, hears each signal. Signals of one kind that arrive before a
//! listener looks are merged, so it learns "at least one", never a count.
//!
//! While a signal has a listener, its earlier handling (the default action, being ignored, or
//! another library's handler) is suspended. It comes back when the last listener goes.
//!
//! ```
//! use dueline::signal::{SignalKind, signal};
//! use dueline::time::{Duration, timeout};
//!
//! dueline::block_on(async {
//!     let mut terminate = signal(SignalKind::terminate())?;
//!     match timeout(Duration::from_millis(10), terminate.recv()).await {
//!         Ok(_) => println!("asked to stop"),
//!         Err(_) => println!("the shift is over"),
//!     }
//!     std::io::Result::Ok(())
//! })?;
//! # std::io::Result::Ok(())
//! ```

mod ctrl_c;
mod ear;
mod kind;
mod listener;
mod post;
mod subscription;

pub use ctrl_c::ctrl_c;
pub use kind::SignalKind;
pub use listener::{Signal, signal};

pub(crate) use {ear::Ear, subscription::Subscription};
