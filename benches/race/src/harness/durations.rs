//! Seeded supplies of durations.

use std::time::Duration;

use fastrand::Rng;

use crate::setup::Setup;

/// How much the durations of a row differ.
#[derive(Clone, Copy)]
pub enum Spread {
    One,
    Mixed,
    Jitter,
}

pub enum Durations {
    One(Duration),
    AnyOf(&'static [Duration], Rng),
    NanosBetween(u64, u64, Rng),
}

impl Durations {
    /// Durations that outlast the cell.
    pub fn timeouts(setup: Setup, spread: Spread) -> Self {
        let shortest = setup.mix.iter().copied().fold(Duration::MAX, Duration::min);
        let longest = setup
            .mix
            .iter()
            .copied()
            .fold(Duration::ZERO, Duration::max);
        match spread {
            Spread::One => Self::One(setup.timeout()),
            Spread::Mixed => Self::AnyOf(setup.mix, setup.rng().fork()),
            Spread::Jitter => Self::between(setup, shortest, longest),
        }
    }

    /// `shortest`, or with any spread up to twice that.
    pub fn naps(setup: Setup, spread: Spread, shortest: Duration) -> Self {
        match spread {
            Spread::One => Self::One(shortest),
            Spread::Mixed | Spread::Jitter => Self::between(setup, shortest, shortest * 2),
        }
    }

    pub fn between(setup: Setup, shortest: Duration, longest: Duration) -> Self {
        let nanos = |duration: Duration| duration.as_nanos() as u64;
        // Forked, or the durations would follow the workload's own random choices.
        Self::NanosBetween(nanos(shortest), nanos(longest), setup.rng().fork())
    }

    #[inline]
    pub fn draw(&mut self) -> Duration {
        match self {
            Self::One(duration) => *duration,
            Self::AnyOf(mix, rng) => mix[rng.usize(..mix.len())],
            Self::NanosBetween(low, high, rng) => Duration::from_nanos(rng.u64(*low..=*high)),
        }
    }
}
