//! A fast async timer driver: a single-threaded runtime, or drop-in timers for any executor.

mod clock;
mod slab;
mod store;
mod sys;
