//! Clock changes, on a wall clock that only the test moves.

use std::sync::{Arc, mpsc};
use std::task::{Wake, Waker};
use std::time::Duration;

use parking_lot::{Condvar, Mutex};

use super::*;
use crate::driver::Driver;
use crate::sys::WallAlarm;

const HOUR: Duration = Duration::from_secs(3600);

fn hour(count: u32) -> SystemTime {
    SystemTime::UNIX_EPOCH + HOUR * count
}

struct Face {
    now: SystemTime,
    alarm: Option<SystemTime>,
}

/// Like a timerfd, its alarm rings once for each setting.
struct FakeClock {
    face: Mutex<Face>,
    changed: Condvar,
}

impl WallAlarm for &FakeClock {
    fn now(&self) -> SystemTime {
        self.face.lock().now
    }

    fn set(&self, time: Option<SystemTime>) {
        self.face.lock().alarm = time;
        self.changed.notify_one();
    }

    fn wait(&self) {
        let mut face = self.face.lock();
        self.changed.wait_while(&mut face, |face| {
            face.alarm.is_none_or(|alarm| alarm > face.now)
        });
        face.alarm = None;
    }
}

struct Report(&'static str, mpsc::Sender<&'static str>);

impl Wake for Report {
    fn wake(self: Arc<Self>) {
        self.1.send(self.0).unwrap();
    }
}

struct Bench {
    clock: &'static FakeClock,
    service: &'static Service,
    wakes: (mpsc::Sender<&'static str>, mpsc::Receiver<&'static str>),
}

impl Bench {
    fn at(now: SystemTime) -> Self {
        let face = Mutex::new(Face { now, alarm: None });
        let clock = &*Box::leak(Box::new(FakeClock {
            face,
            changed: Condvar::new(),
        }));
        Self {
            clock,
            service: Box::leak(Box::new(Service::new(Box::new(clock)))),
            wakes: mpsc::channel(),
        }
    }

    fn set_clock(&self, now: SystemTime) {
        self.clock.face.lock().now = now;
        self.clock.changed.notify_one();
    }

    fn alarm(&self) -> Option<SystemTime> {
        self.clock.face.lock().alarm
    }

    fn poll(&self, sleep: &mut WallSleep, name: &'static str) -> Poll<()> {
        let waker = Waker::from(Arc::new(Report(name, self.wakes.0.clone())));
        Pin::new(sleep).poll(&mut Context::from_waker(&waker))
    }

    fn pending_sleep(&self, deadline: SystemTime, name: &'static str) -> WallSleep {
        let mut sleep = WallSleep::new(self.service, deadline);
        assert!(self.poll(&mut sleep, name).is_pending());
        sleep
    }

    fn next_woken(&self) -> &'static str {
        self.wakes
            .1
            .recv_timeout(Duration::from_secs(60))
            .expect("a sleep is woken")
    }
}

#[test]
fn a_jump_forward_ends_the_sleeps_it_passes_in_order() {
    let bench = Bench::at(hour(10));
    let mut later = bench.pending_sleep(hour(20), "later");
    let mut first_tie = bench.pending_sleep(hour(12), "stale waker");
    let _second_tie = bench.pending_sleep(hour(12), "second tie");
    let _soonest = bench.pending_sleep(hour(11), "soonest");
    assert!(bench.poll(&mut first_tie, "first tie").is_pending());

    bench.set_clock(hour(12));
    assert_eq!(
        [(); 3].map(|()| bench.next_woken()),
        ["soonest", "first tie", "second tie"]
    );
    assert!(bench.poll(&mut first_tie, "first tie").is_ready());
    assert!(bench.poll(&mut later, "later").is_pending());
    assert_eq!(bench.alarm(), Some(hour(20)));
}

#[test]
fn a_clock_set_back_after_the_wake_up_resumes_the_wait() {
    let bench = Bench::at(hour(10));
    let mut sleep = bench.pending_sleep(hour(11), "first");
    bench.set_clock(hour(11));
    assert_eq!(bench.next_woken(), "first");

    bench.set_clock(hour(5));
    assert!(bench.poll(&mut sleep, "again").is_pending());
    bench.set_clock(hour(11));
    assert_eq!(bench.next_woken(), "again");
    assert!(bench.poll(&mut sleep, "done").is_ready());

    bench.set_clock(hour(5));
    assert!(bench.poll(&mut sleep, "still done").is_ready());
}

#[test]
fn a_clock_set_back_outlasts_the_drivers_own_timer() {
    let bench = Bench::at(hour(10));
    let driver = Driver::new(Waker::noop().clone());
    let _guard = driver.enter();
    let mut sleep = bench.pending_sleep(hour(10) + Duration::from_millis(5), "sleep");
    bench.set_clock(hour(9));
    while let Some(wait) = driver.turn().filter(|wait| !wait.is_zero()) {
        std::thread::sleep(wait);
    }
    assert_eq!(bench.next_woken(), "sleep");
    assert!(bench.poll(&mut sleep, "sleep").is_pending());
}

#[test]
fn dropped_sleeps_leave_no_alarm() {
    let bench = Bench::at(hour(10));
    let later = bench.pending_sleep(hour(12), "later");
    let sooner = bench.pending_sleep(hour(11), "sooner");
    assert_eq!(bench.alarm(), Some(hour(11)));
    drop(sooner);
    assert_eq!(bench.alarm(), Some(hour(12)));
    drop(later);
    assert_eq!(bench.alarm(), None);
}
