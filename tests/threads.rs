//! The threads that timers start, and how often they wake.
//!
//! The kernel's counts are the whole process's, so one test runs the checks in turn.

#![cfg(all(target_os = "linux", feature = "rt"))]

mod support;

use std::task::Waker;
use std::{fs, thread};

use dueline::time::{Driver, metrics, sleep};
use futures::channel::oneshot;

use support::wakers::Probe;
use support::{HOUR, PATIENCE, ms};

fn entries(directory: &str) -> usize {
    fs::read_dir(directory).unwrap().count()
}

/// The state and the context-switch counts of every thread but this one.
fn activity_of_other_threads() -> Vec<String> {
    let this_thread = fs::canonicalize("/proc/thread-self").unwrap();
    let threads = fs::read_dir(this_thread.parent().unwrap()).unwrap();
    let others = threads
        .map(|entry| entry.unwrap().path())
        .filter(|path| *path != this_thread);
    let statuses = others.map(|path| fs::read_to_string(path.join("status")).unwrap_or_default());
    statuses
        .map(|status| {
            status
                .lines()
                .filter(|line| line.starts_with("State") || line.contains("ctxt_switches"))
                .collect()
        })
        .collect()
}

#[test]
fn threads_start_on_demand_and_rest_when_idle() {
    runtimes_and_drivers_start_no_thread();
    background_thread_is_one_thread_with_no_descriptor();
    background_thread_counts_what_it_fires();
    idle_program_makes_no_wakeups();
}

fn runtimes_and_drivers_start_no_thread() {
    let before = entries("/proc/self/task");
    drop(sleep(HOUR));
    dueline::block_on(async {
        dueline::spawn(sleep(HOUR));
        sleep(ms(1)).await;
    });
    let driver = Driver::new(Waker::noop().clone());
    let _entered = driver.enter();
    let _timer = Probe::new().arm(sleep(HOUR));
    assert_eq!(entries("/proc/self/task"), before);
}

fn background_thread_is_one_thread_with_no_descriptor() {
    let (threads, descriptors) = (entries("/proc/self/task"), entries("/proc/self/fd"));
    let _timers = [HOUR; 10].map(|wait| Probe::new().arm(sleep(wait)));
    futures::executor::block_on(dueline::Delay::new(ms(1)));
    assert_eq!(entries("/proc/self/task"), threads + 1);
    assert_eq!(entries("/proc/self/fd"), descriptors);
}

fn background_thread_counts_what_it_fires() {
    let (before, probe) = (metrics().fired, Probe::new());
    let mut timer = probe.arm(sleep(HOUR));
    timer.reset_after(ms(1));
    probe.wait();
    assert_eq!(metrics().fired, before + 1);
}

fn idle_program_makes_no_wakeups() {
    let _on_the_background_thread = Probe::new().arm(sleep(HOUR));
    let (stop, stopped) = oneshot::channel();
    let runtime = thread::spawn(|| {
        dueline::block_on(async {
            dueline::spawn_blocking(|| ()).await.unwrap();
            dueline::time::timeout(HOUR, stopped).await
        })
    });

    // The threads take an unknown time to settle; after that, a whole window must be silent.
    let start = std::time::Instant::now();
    loop {
        thread::sleep(ms(50));
        let before = activity_of_other_threads();
        thread::sleep(ms(1200));
        if activity_of_other_threads() == before {
            break;
        }
        assert!(start.elapsed() < PATIENCE / 3, "idle threads keep waking");
    }
    stop.send(()).unwrap();
    runtime.join().unwrap().unwrap().unwrap();
}
