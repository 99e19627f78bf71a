//! A wait that signals keep interrupting still ends on time. The handler is the whole process's.

#![cfg(all(target_os = "linux", feature = "rt"))]

mod support;

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;
use std::time::Instant;

use dueline::time::sleep;
use dueline::{Precision, Runtime};
use rustix::process::{Signal, kill_process};

use support::{PATIENCE, ms};

#[test]
fn sleep_ends_under_a_thousand_signals_a_second() {
    let signalled = Arc::new(AtomicBool::new(false));
    signal_hook::flag::register(Signal::USR1.as_raw(), Arc::clone(&signalled)).unwrap();

    for precision in [Precision::Balanced, Precision::Exact] {
        let (send_id, receive_id) = std::sync::mpsc::channel();
        let (finished, done) = std::sync::mpsc::channel();
        let (release, released) = std::sync::mpsc::channel::<()>();
        let sleeper = thread::spawn(move || {
            let runtime = Runtime::builder().precision(precision).build().unwrap();
            send_id.send(rustix::thread::gettid()).unwrap();
            let start = Instant::now();
            runtime.block_on(sleep(ms(200)));
            finished.send(start.elapsed()).unwrap();
            // The thread's id must stay ours for as long as signals are sent to it.
            released.recv().ok();
        });

        // Linux offers a signal first to the thread whose id it was sent to.
        let (target, start) = (receive_id.recv().unwrap(), Instant::now());
        let slept = loop {
            kill_process(target, Signal::USR1).unwrap();
            if let Ok(slept) = done.recv_timeout(ms(1)) {
                break slept;
            }
            assert!(start.elapsed() < PATIENCE, "each signal restarts the wait");
        };
        drop(release);
        sleeper.join().unwrap();
        assert!(slept >= ms(200));
        assert!(signalled.swap(false, Ordering::SeqCst));
    }
}
