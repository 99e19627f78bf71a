//! System calls, and every choice that depends on the target.
//!
//! A backend supplies:
//! - `monotonic_nanos`: the clock that `std::time::Instant` reads, as a number;
//! - `is_surely_ahead`: a test, cheaper than that clock, which may wrongly say no;
//! - `std_anchor`: one moment on both scales;
//! - `sharpen_timed_waits`: makes this thread's timed waits as prompt as they can be;
//! - `PollAlarm`: ends a wait on a mio `Poll` at a deadline.

#[cfg_attr(target_os = "linux", path = "linux.rs")]
#[cfg_attr(not(target_os = "linux"), path = "portable.rs")]
mod backend;
#[cfg(all(unix, feature = "signal"))]
pub(crate) mod signal;
#[cfg(feature = "net")]
pub(crate) mod socket;
#[cfg(feature = "rt")]
pub(crate) mod source;
mod wall_alarm;

pub(crate) use backend::*;
pub(crate) use wall_alarm::{WallAlarm, wall_alarm};

/// Starts loading the cache line at `address`, without waiting for it.
#[inline(always)]
#[allow(unsafe_code, unused_unsafe, unused_variables)]
pub(crate) fn prefetch(address: *const u8) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: a prefetch reads nothing and never faults, and every x86-64 has SSE.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T0 }>(address.cast());
    }
}

/// Has the allocator merge the small blocks freed so far.
///
/// glibc puts that off until a large block is asked for, and then does it all at once: a pause of a
/// fifth of a second, after a million small tasks have ended. So this asks for a large block.
#[cfg(feature = "rt")]
#[cold]
pub(crate) fn merge_freed_blocks() {
    if cfg!(target_env = "gnu") {
        drop(std::hint::black_box(Vec::<u8>::with_capacity(4096)));
    }
}
