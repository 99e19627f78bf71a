//! The alarm that needs no descriptor. Its waits cannot see the wall clock jump, so it keeps them short.

use std::time::{Duration, SystemTime};

use parking_lot::{Condvar, Mutex};

use super::WallAlarm;

const SLICE: Duration = Duration::from_secs(1);

#[derive(Default)]
pub(super) struct SlicedAlarm {
    time: Mutex<Option<SystemTime>>,
    changed: Condvar,
}

impl WallAlarm for SlicedAlarm {
    fn set(&self, time: Option<SystemTime>) {
        *self.time.lock() = time;
        self.changed.notify_one();
    }

    fn wait(&self) {
        let mut time = self.time.lock();
        match *time {
            Some(due) => {
                let left = due.duration_since(self.now()).unwrap_or_default();
                self.changed.wait_for(&mut time, left.min(SLICE));
            }
            None => self.changed.wait(&mut time),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_wait_for_a_far_time_ends_after_a_slice() {
        let alarm = SlicedAlarm::default();
        let (start, far) = (std::time::Instant::now(), Duration::from_secs(120));
        alarm.set(Some(alarm.now() + far));
        alarm.wait();
        assert!((SLICE..far / 2).contains(&start.elapsed()));
    }
}
