//! Sleeps, timeouts and intervals, for any executor.

mod delay;
pub mod delay_queue;
pub mod error;
mod interval;
mod pause;
mod sleep;
mod timeout;
mod wall;

pub use std::time::Duration;

pub use crate::clock::Instant;
pub use crate::driver::{ClockHold, Driver, EnterGuard, Metrics, metrics};
pub use delay::Delay;
pub use delay_queue::DelayQueue;
pub use interval::{Interval, MissedTickBehavior, interval, interval_at};
pub use pause::{advance, hold_clock, pause, resume};
pub use sleep::{Sleep, sleep, sleep_until};
pub use timeout::{Timeout, lazy_timeout, timeout, timeout_at};
pub use wall::{WallSleep, sleep_until_wall};
