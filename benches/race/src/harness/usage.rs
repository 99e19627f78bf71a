//! What the process has used, according to the kernel.

use std::time::Duration;

use rustix::time::{ClockId, clock_gettime};

/// User and system time of all threads.
pub fn process_cpu() -> Duration {
    read(ClockId::ProcessCPUTime)
}

pub fn thread_cpu() -> Duration {
    read(ClockId::ThreadCPUTime)
}

pub fn other_threads_cpu() -> Duration {
    let own = thread_cpu();
    process_cpu() - own
}

fn read(clock: ClockId) -> Duration {
    clock_gettime(clock)
        .try_into()
        .expect("CPU time is not negative")
}

pub fn resident_bytes() -> f64 {
    let statm = std::fs::read_to_string("/proc/self/statm").expect("memory rows need Linux");
    let pages = statm
        .split(' ')
        .nth(1)
        .and_then(|pages| pages.parse::<usize>().ok());
    (pages.expect("statm's second field counts pages") * rustix::param::page_size()) as f64
}
