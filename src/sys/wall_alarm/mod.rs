//! Blocks a thread until a time on the wall clock.

mod sliced;
#[cfg(target_os = "linux")]
mod timerfd;

use std::time::SystemTime;

/// A wall clock with one alarm. One thread waits for it, and any may set it.
pub(crate) trait WallAlarm: Send + Sync {
    fn now(&self) -> SystemTime {
        SystemTime::now()
    }

    /// Replaces the alarm's time, for a wait that is under way too. A past time rings at once.
    fn set(&self, time: Option<SystemTime>);

    /// Blocks until the alarm rings, or less long. It must be set again before the next wait.
    fn wait(&self);
}

/// The best alarm that the system can spare.
pub(crate) fn wall_alarm() -> Box<dyn WallAlarm> {
    #[cfg(target_os = "linux")]
    if let Ok(alarm) = timerfd::TimerfdAlarm::new() {
        return Box::new(alarm);
    }
    Box::<sliced::SlicedAlarm>::default()
}
