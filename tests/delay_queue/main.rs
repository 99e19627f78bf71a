//! What a `DelayQueue` promises, whichever executor polls it.

#[macro_use]
#[path = "../timers/hosts.rs"]
#[allow(dead_code, unused_macros, reason = "the paused hosts go unused here")]
mod hosts;
#[path = "../support/mod.rs"]
mod support;

mod everywhere;
mod model;
#[cfg(feature = "rt")]
mod paused;
