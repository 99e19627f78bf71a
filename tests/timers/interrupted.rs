//! Waits that signals keep interrupting still end on time.

use std::fs;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::thread;
use std::time::Instant;

use dueline::time::sleep;
use rustix::process::{Pid, Signal, kill_process};

use crate::hosts::block_on_driver;
use crate::support::wakers::Probe;
use crate::support::{HOUR, ms, watchdog};

/// Runs `wait`, which must take 50 ms, while `target` gets a signal each millisecond.
fn under_signals(target: Pid, wait: impl FnOnce()) {
    let (signalled, done) = (Arc::new(AtomicBool::new(false)), AtomicBool::new(false));
    signal_hook::flag::register(Signal::USR1.as_raw(), signalled).unwrap();
    let slept = thread::scope(|scope| {
        scope.spawn(|| {
            while !done.load(SeqCst) {
                // Linux offers a signal first to the thread whose id it was sent to.
                kill_process(target, Signal::USR1).unwrap();
                thread::sleep(ms(1));
            }
        });
        let start = Instant::now();
        wait();
        done.store(true, SeqCst);
        start.elapsed()
    });
    assert!(slept >= ms(50));
}

fn background_thread() -> Option<Pid> {
    fs::read_dir("/proc/self/task").unwrap().find_map(|task| {
        let task = task.ok()?;
        let name = fs::read_to_string(task.path().join("comm")).ok()?;
        let id = task.file_name().to_str()?.parse().ok()?;
        Pid::from_raw(id).filter(|_| name.trim() == "dueline-timer")
    })
}

#[test]
fn background_thread_fires_under_a_thousand_signals_a_second() {
    watchdog(|| {
        let _starts_the_thread = Probe::new().arm(sleep(HOUR));
        // A thread names itself, once it runs.
        let target = std::iter::repeat_with(background_thread).flatten().next();
        under_signals(target.unwrap(), || {
            futures::executor::block_on(sleep(ms(50)))
        });
    });
}

#[test]
fn driver_fires_under_a_thousand_signals_a_second() {
    watchdog(|| {
        under_signals(rustix::thread::gettid(), || {
            block_on_driver(async { sleep(ms(50)).await });
        });
    });
}

#[test]
#[cfg(feature = "rt")]
fn runtime_fires_under_a_thousand_signals_a_second() {
    use dueline::{Precision, Runtime};

    for precision in [Precision::Balanced, Precision::Exact] {
        watchdog(move || {
            let runtime = Runtime::builder().precision(precision).build().unwrap();
            under_signals(rustix::thread::gettid(), || {
                runtime.block_on(async { sleep(ms(50)).await });
            });
        });
    }
}
