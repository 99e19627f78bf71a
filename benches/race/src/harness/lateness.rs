//! Times sleeps by the standard clock.

use std::time::{Duration, Instant};

use super::percentile;
use crate::contestants::Timers;
use crate::figure::Figure;

/// Sleeps, checks that the timer was not early, and returns how late it was.
pub async fn of_sleep<T: Timers>(duration: Duration) -> Duration {
    let start = Instant::now();
    T::sleep(duration).await;
    since(start + duration)
}

/// How long ago `deadline` was. Panics if it is still to come.
pub fn since(deadline: Instant) -> Duration {
    Instant::now()
        .checked_duration_since(deadline)
        .expect("a timer fired early")
}

pub fn figures(samples: &[Duration]) -> [Figure; 2] {
    let mut micros: Vec<_> = samples
        .iter()
        .map(|late| late.as_secs_f64() * 1e6)
        .collect();
    [
        Figure::new(percentile(&mut micros, 50), "µs late, median"),
        Figure::new(percentile(&mut micros, 99), "µs late, p99"),
    ]
}
