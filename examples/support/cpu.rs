//! The process's CPU time, according to the kernel.

use std::time::Duration;

/// User and system time of all threads.
#[cfg(unix)]
pub fn used() -> Option<Duration> {
    rustix::time::clock_gettime(rustix::time::ClockId::ProcessCPUTime)
        .try_into()
        .ok()
}

#[cfg(not(unix))]
pub fn used() -> Option<Duration> {
    None
}
