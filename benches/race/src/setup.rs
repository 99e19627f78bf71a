//! The inputs of one cell, the same for every contestant in its row.

use std::time::Duration;

#[derive(Clone, Copy)]
pub struct Setup {
    /// How many timers, tasks, items or connections there are.
    pub size: usize,
    pub seed: u64,
    /// Timeouts that are long enough never to fire. Never empty.
    pub mix: &'static [Duration],
    /// How long to measure for, at least.
    pub span: Duration,
    /// Cut every wait short: the run only checks that the cell works.
    pub small: bool,
}

impl Setup {
    pub fn rng(&self) -> fastrand::Rng {
        fastrand::Rng::with_seed(self.seed)
    }

    /// The timeout of the rows that use just one.
    pub fn timeout(&self) -> Duration {
        self.mix[0]
    }

    /// A wait that the workload sits through.
    pub fn wait(&self, full_length: Duration) -> Duration {
        if self.small {
            full_length / 20
        } else {
            full_length
        }
    }

    /// A wait just long enough for a contestant to get through `size` timers in.
    pub fn round_time(&self) -> Duration {
        Duration::from_micros(self.size as u64).max(Duration::from_millis(4))
    }
}
