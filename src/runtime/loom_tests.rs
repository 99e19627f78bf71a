//! Loom's checks of a loop that parks while other threads wake and spawn its tasks.

use std::rc::Rc;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::task::{Wake, Waker};

use futures::FutureExt;
use loom::thread;

use crate::io::Parking;
use crate::sync::atomic::AtomicBool;
use crate::sync::bell::Bell;
use crate::sync::model;
use crate::task::{Scheduler, send_task};

/// The reactor's unparker, with a bell in place of the system calls.
struct Unparker {
    parking: Parking,
    interrupt: Arc<Bell>,
}

impl Wake for Unparker {
    fn wake(self: Arc<Self>) {
        if self.parking.notify() {
            self.interrupt.wake_by_ref();
        }
    }
}

/// Loom's threads share one set of thread-locals. The scheduler is never entered, so that every wake
/// goes through its mailbox.
struct Loop {
    scheduler: Rc<Scheduler>,
    unparker: Arc<Unparker>,
}

impl Loop {
    fn new() -> Self {
        let unparker = Arc::new(Unparker {
            parking: Parking::new(),
            interrupt: Bell::new(),
        });
        let scheduler = Scheduler::new(Waker::from(Arc::clone(&unparker))).unwrap();
        Self {
            scheduler,
            unparker,
        }
    }

    /// Loom reports a deadlock if it blocks with nobody left to interrupt it.
    fn run_until(&self, is_done: impl Fn() -> bool) {
        loop {
            self.scheduler.collect_mail();
            if self.scheduler.has_ready() {
                self.scheduler.run_next();
                if is_done() {
                    return;
                }
            } else {
                if self.unparker.parking.try_park() {
                    self.unparker.interrupt.wait();
                }
                self.unparker.parking.unparked();
            }
        }
    }
}

/// Has each thread raise its flags one at a time, waking the main task after each.
fn check_wakes(threads: usize, flags_each: usize) {
    model_alone(move || {
        let event_loop = Loop::new();
        let flags: Arc<[_]> = (0..threads * flags_each)
            .map(|_| AtomicBool::new(false))
            .collect();
        let wakers: Vec<_> = (0..threads)
            .map(|thread| {
                let (flags, main) = (Arc::clone(&flags), event_loop.scheduler.main_waker());
                thread::spawn(move || {
                    for flag in &flags[thread * flags_each..][..flags_each] {
                        flag.store(true, Relaxed);
                        main.wake_by_ref();
                    }
                })
            })
            .collect();
        event_loop.run_until(|| flags.iter().all(|flag| flag.load(Relaxed)));
        wakers.into_iter().for_each(|waker| waker.join().unwrap());
    });
}

/// A wake holds the process's list of runtimes, a lock that loom cannot see, while loom switches
/// threads. Another test that waited to add a runtime would shut out this one's next wake.
fn model_alone(check: impl Fn() + Send + Sync + 'static) {
    static ALONE: parking_lot::Mutex<()> = parking_lot::Mutex::new(());
    let _alone = ALONE.lock();
    model(check);
}

#[test]
fn a_second_wake_is_not_lost_behind_the_first() {
    check_wakes(1, 2);
}

#[test]
fn wakes_from_two_threads_reach_a_loop_that_is_going_to_park() {
    check_wakes(2, 1);
}

#[test]
fn a_task_spawned_from_elsewhere_runs_on_a_loop_that_is_going_to_park() {
    model_alone(|| {
        let event_loop = Loop::new();
        let (task, handle) = send_task(async { 7 });
        let mailbox = Arc::clone(event_loop.scheduler.mailbox());
        let spawner = thread::spawn(move || mailbox.spawn(task));
        event_loop.run_until(|| handle.is_finished());
        spawner.join().unwrap();
        assert_eq!(handle.now_or_never().unwrap().unwrap(), 7);
    });
}

#[test]
fn a_task_spawned_during_shutdown_is_cancelled() {
    model_alone(|| {
        let event_loop = Loop::new();
        let (task, handle) = send_task(async {});
        let mailbox = Arc::clone(event_loop.scheduler.mailbox());
        let spawner = thread::spawn(move || mailbox.spawn(task));
        event_loop.scheduler.shut_down();
        spawner.join().unwrap();
        assert!(handle.now_or_never().unwrap().unwrap_err().is_cancelled());
    });
}
