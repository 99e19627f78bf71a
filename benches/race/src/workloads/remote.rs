//! Work that reaches the runtime from another thread.

use std::future::poll_fn;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc;
use std::task::Poll;
use std::thread;

use futures_util::task::AtomicWaker;

use crate::contestants::{Runtime, TaskTools};
use crate::figure::Figures;
use crate::harness::{measure, tally};
use crate::setup::Setup;

#[derive(Default)]
struct Flag {
    raised: AtomicBool,
    task: AtomicWaker,
}

pub async fn wakes<R: Runtime>(setup: Setup) -> Figures {
    let flags: &[Flag] = Vec::leak((0..setup.size).map(|_| Flag::default()).collect());
    for flag in flags {
        R::spawn_detached(poll_fn(|cx| {
            flag.task.register(cx.waker());
            if flag.raised.swap(false, Ordering::Acquire) {
                tally::add_one();
            }
            Poll::Pending
        }));
    }
    rounds_from_another_thread::<R>(setup, move || {
        for flag in flags {
            flag.raised.store(true, Ordering::Release);
            flag.task.wake();
        }
    })
    .await
}

pub async fn spawns<R: TaskTools<Handle: 'static>>(setup: Setup) -> Figures {
    let handle = R::handle();
    rounds_from_another_thread::<R>(setup, move || {
        (0..setup.size).for_each(|_| R::spawn_on(&handle, async { tally::add_one() }));
    })
    .await
}

/// Each call of `round` has to add `size` to the runtime's tally.
async fn rounds_from_another_thread<R: Runtime>(
    setup: Setup,
    round: impl Fn() + Send + 'static,
) -> Figures {
    let (requests, requested) = mpsc::channel();
    thread::spawn(move || requested.iter().for_each(|()| round()));
    let request_round = async || {
        requests.send(()).expect("the thread is running");
        tally::wait_for(setup.size).await;
        setup.size
    };
    measure::batches::<R>(setup, request_round).await.figures()
}
