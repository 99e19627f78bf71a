//! Sleeps, timeouts and intervals, for any executor.
//!
//! | To | Use |
//! |---|---|
//! | Wait | [`sleep`], [`sleep_until`], or [`sleep_until_wall`] for a time of day |
//! | Limit a future | [`timeout`], [`timeout_at`], or [`lazy_timeout`] if it is often ready at once |
//! | Notice idleness | One [`Sleep`], and [`Sleep::reset_after`] at each sign of life |
//! | Repeat | [`interval`], [`interval_at`] |
//! | Expire many values | [`DelayQueue`] |
//! | Test without waiting | [`pause`], [`advance`], [`resume`], [`hold_clock`] |
//! | Give your own executor timers | [`Driver`] |
//!
//! A timer is served by the runtime or [`Driver`] of the thread that last polled it. Where there is
//! neither, it is served by a background thread, which starts on first use; the poll that needs the
//! thread panics if the system will not start it.
//!
//! ```
//! use dueline::time::{Duration, sleep};
//!
//! let start = std::time::Instant::now();
//! futures::executor::block_on(sleep(Duration::from_millis(10)));
//! assert!(start.elapsed() >= Duration::from_millis(10));
//! ```
//!
//! Examples in this module that compare times with `==` run on a [paused](pause) clock, which is
//! exact. On the real clock a timer is a little late, and never early.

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
