//! One set of tests on the real clock, run under every executor.

mod crowd;
mod interval;
mod order;
mod overflow;
mod reentrancy;
mod sleep;
mod timeout;
mod wakers;
