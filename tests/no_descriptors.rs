//! Timers need no file descriptor. The limit is the whole process's, so this test runs alone.

#![cfg(all(unix, feature = "rt"))]

mod support;

use std::fs::File;
use std::pin::pin;
use std::task::Waker;
use std::time::Instant;

use dueline::time::{Driver, interval, sleep};
use dueline::{Delay, Runtime};
use futures::FutureExt;
use rustix::io::Errno;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

use support::{ms, runtime, watchdog};

fn take_every_descriptor() -> Vec<File> {
    setrlimit(
        Resource::Nofile,
        Rlimit {
            current: Some(64),
            ..getrlimit(Resource::Nofile)
        },
    )
    .unwrap();
    std::iter::from_fn(|| File::open("/dev/null").ok()).collect()
}

async fn use_timers() {
    let start = Instant::now();
    for _ in 0..200 {
        interval(ms(1)).tick().await;
    }
    sleep(ms(2)).await;
    Delay::new(ms(2)).await;
    assert!(start.elapsed() >= ms(4));
}

fn turn_a_driver_until_done(future: impl Future<Output = ()>) {
    let driver = Driver::new(Waker::noop().clone());
    let _guard = driver.enter();
    let mut future = pin!(future);
    while future.as_mut().now_or_never().is_none() {
        driver.turn();
    }
}

#[test]
fn timers_work_and_building_a_runtime_fails_cleanly() {
    watchdog(|| {
        let built_earlier = runtime();
        let mut hoard = take_every_descriptor();
        built_earlier.block_on(use_timers());
        futures::executor::block_on(use_timers());
        turn_a_driver_until_done(use_timers());

        // Free one at a time, so that each step of building gets its turn to fail.
        let hoarded = hoard.len();
        let built_later = loop {
            match Runtime::new() {
                Ok(runtime) => break runtime,
                Err(error) => assert_eq!(Errno::from_io_error(&error), Some(Errno::MFILE)),
            }
            hoard.pop().expect("a failed build leaked descriptors");
        };
        assert!(hoard.len() < hoarded);
        built_later.block_on(use_timers());

        drop(built_later);
        assert_eq!(hoard.len() + take_every_descriptor().len(), hoarded);
    });
}
