//! The Linux alarm. The kernel keeps an absolute REALTIME timer true through suspend and clock steps.

use std::io;
use std::os::fd::OwnedFd;
use std::time::{Duration, SystemTime};

use rustix::time::{
    Itimerspec, TimerfdClockId, TimerfdFlags, TimerfdTimerFlags, Timespec, timerfd_create,
    timerfd_settime,
};

use super::WallAlarm;

pub(super) struct TimerfdAlarm(OwnedFd);

impl TimerfdAlarm {
    pub(super) fn new() -> io::Result<Self> {
        Ok(Self(timerfd_create(
            TimerfdClockId::Realtime,
            TimerfdFlags::CLOEXEC,
        )?))
    }
}

impl WallAlarm for TimerfdAlarm {
    fn set(&self, time: Option<SystemTime>) {
        // Zero disarms.
        let since_epoch = time.map_or(Duration::ZERO, |time| {
            time.duration_since(SystemTime::UNIX_EPOCH)
                .unwrap_or_default()
                .max(Duration::from_nanos(1))
        });
        let setting = Itimerspec {
            it_interval: Timespec::default(),
            it_value: since_epoch
                .try_into()
                .expect("a `SystemTime` is a timespec"),
        };
        timerfd_settime(&self.0, TimerfdTimerFlags::ABSTIME, &setting)
            .expect("the timer and its time are valid");
    }

    fn wait(&self) {
        // An interrupted read is only a short wait.
        let _ = rustix::io::read(&self.0, &mut [0; 8]);
    }
}
