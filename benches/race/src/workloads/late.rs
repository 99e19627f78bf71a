//! How late a lone sleep is.

use std::time::{Duration, Instant};

use crate::contestants::Runtime;
use crate::figure::Figures;
use crate::harness::lateness;
use crate::setup::Setup;

pub async fn lone_sleep<R: Runtime>(setup: Setup, micros: u64) -> Figures {
    let nap = Duration::from_micros(micros);
    // With fewer than a hundred samples there is no 99th percentile.
    let (warm_up, fewest_samples) = if setup.small { (1, 3) } else { (10, 100) };
    for _ in 0..warm_up {
        lateness::of_sleep::<R::Time>(nap).await;
    }

    let start = Instant::now();
    let mut samples = Vec::new();
    while samples.len() < fewest_samples || start.elapsed() < setup.span {
        samples.push(lateness::of_sleep::<R::Time>(nap).await);
    }
    lateness::figures(&samples).into()
}
