//! The Linux backend.

use std::num::NonZeroU64;
use std::sync::LazyLock;

use rustix::time::{ClockId, clock_gettime};

const NANOS_PER_SEC: i64 = 1_000_000_000;

#[inline]
fn read(clock: ClockId) -> i64 {
    let time = clock_gettime(clock);
    time.tv_sec * NANOS_PER_SEC + time.tv_nsec
}

#[inline]
pub(crate) fn monotonic_nanos() -> i64 {
    read(ClockId::Monotonic)
}

#[inline]
pub(crate) fn is_surely_ahead(nanos: i64) -> bool {
    // The coarse clock trails by one scheduler tick, 10 ms at most, or a few if its CPU stalls.
    const COARSE_LAG_LIMIT: i64 = NANOS_PER_SEC / 4;
    nanos > read(ClockId::MonotonicCoarse) + COARSE_LAG_LIMIT
}

pub(crate) fn std_anchor() -> (std::time::Instant, i64) {
    // std is read first, so a converted deadline errs late. The tightest of a few tries errs least.
    static ANCHOR: LazyLock<(std::time::Instant, i64)> = LazyLock::new(|| {
        let tries = (0..16).map(|_| {
            (
                monotonic_nanos(),
                std::time::Instant::now(),
                monotonic_nanos(),
            )
        });
        let tightest = tries.min_by_key(|(before, _, after)| after - before);
        let (_, anchor, after) = tightest.expect("the range is not empty");
        (anchor, after)
    });
    *ANCHOR
}

pub(crate) fn sharpen_timed_waits() {
    // A sandbox may refuse; waits then keep the default 50 µs of slack.
    let _ = rustix::thread::set_current_timer_slack(Some(NonZeroU64::MIN));
}

#[cfg(feature = "rt")]
pub(crate) use alarm::PollAlarm;

#[cfg(feature = "rt")]
mod alarm {
    use std::io;
    use std::os::fd::{AsRawFd, OwnedFd};
    use std::time::Duration;

    use mio::unix::SourceFd;
    use rustix::time::{
        Itimerspec, TimerfdClockId, TimerfdFlags, TimerfdTimerFlags, Timespec, timerfd_create,
        timerfd_settime,
    };

    use super::NANOS_PER_SEC;

    /// A timerfd, since epoll's own timeout is whole milliseconds. It is never read: arming it
    /// again clears it, and each expiry is a new edge.
    pub(crate) struct PollAlarm {
        timer: OwnedFd,
        armed_for: Option<i64>,
    }

    impl PollAlarm {
        pub(crate) fn new(registry: &mio::Registry, token: mio::Token) -> io::Result<Self> {
            let flags = TimerfdFlags::CLOEXEC | TimerfdFlags::NONBLOCK;
            let timer = timerfd_create(TimerfdClockId::Monotonic, flags)?;
            registry.register(
                &mut SourceFd(&timer.as_raw_fd()),
                token,
                mio::Interest::READABLE,
            )?;
            Ok(Self {
                timer,
                armed_for: None,
            })
        }

        /// Makes the next wait end at `deadline`, and returns the timeout to wait with.
        pub(crate) fn set(&mut self, deadline: Option<i64>) -> io::Result<Option<Duration>> {
            if deadline != self.armed_for {
                // Zero disarms.
                let nanos = deadline.map_or(0, |nanos| nanos.max(1));
                let setting = Itimerspec {
                    it_interval: Timespec::default(),
                    it_value: Timespec {
                        tv_sec: nanos / NANOS_PER_SEC,
                        tv_nsec: (nanos % NANOS_PER_SEC) as _,
                    },
                };
                timerfd_settime(&self.timer, TimerfdTimerFlags::ABSTIME, &setting)?;
                self.armed_for = deadline;
            }
            Ok(None)
        }

        /// Notes that the alarm's event was delivered: it will not come again.
        pub(crate) fn rang(&mut self) {
            self.armed_for = None;
        }
    }
}
