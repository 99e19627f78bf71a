//! Runs the Rust in the README and the docs pages as doc tests.

#[doc = include_str!("../README.md")]
mod readme {}

#[doc = include_str!("../docs/embedding.md")]
mod embedding {}

#[doc = include_str!("../docs/migrating.md")]
mod migrating {}

#[doc = include_str!("../docs/paused-clock.md")]
mod paused_clock {}

#[cfg(feature = "hyper")]
#[doc = include_str!("../docs/event-loop.md")]
mod event_loop {}
