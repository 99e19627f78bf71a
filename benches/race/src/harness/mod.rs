//! What the workloads share. All of it is the same for every contestant, and as cheap as it can be.

pub mod bell;
pub mod durations;
pub mod lateness;
pub mod measure;
pub mod tally;
pub mod thread;
pub mod usage;

/// How many operations are done between the runtime's turns.
pub const BATCH: usize = 1000;

/// The nearest-rank percentile of some values, which it sorts.
pub fn percentile(values: &mut [f64], percent: usize) -> f64 {
    values.sort_by(f64::total_cmp);
    values[(values.len() * percent).div_ceil(100) - 1]
}

/// The numbers below `size`, in a random order.
pub fn shuffled(size: usize, rng: &mut fastrand::Rng) -> Vec<u32> {
    let mut order: Vec<_> = (0..u32::try_from(size).expect("sizes fit in 32 bits")).collect();
    rng.shuffle(&mut order);
    order
}
