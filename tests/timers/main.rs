//! What a timer promises, whichever executor polls it.

#[macro_use]
mod hosts;
#[path = "../support/mod.rs"]
mod support;

mod delay;
mod driver;
mod everywhere;
mod exact;
mod instant;
#[cfg(target_os = "linux")]
mod interrupted;
mod stress;
mod travelling;
#[cfg(feature = "rt")]
mod travelling_runtimes;
mod types;
