//! One set of tests on a paused clock, run on the runtime and on a simulator's `Driver`.

mod clock;
mod interval;
mod metrics;
mod sleep;
mod timeout;
