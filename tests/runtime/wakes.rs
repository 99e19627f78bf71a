//! A task's waker, used from anywhere and at any time.

use std::future::poll_fn;
use std::sync::mpsc;
use std::task::{Poll, Waker};
use std::thread;

use dueline::spawn;
use dueline::time::sleep;
use futures::FutureExt;
use futures::channel::oneshot;

use crate::support::wakers::own_waker;
use crate::support::{HOUR, Log, elsewhere, runtime, watchdog};
use crate::{run, run_paused, settle};

#[test]
fn wake_from_another_thread_is_heard_whenever_it_comes() {
    run(async || {
        let (requests, inbox) = mpsc::channel::<oneshot::Sender<()>>();
        let server =
            thread::spawn(move || inbox.into_iter().for_each(|reply| reply.send(()).unwrap()));
        let _distant = spawn(sleep(HOUR));
        for round in 0..1000 {
            let (reply, answer) = oneshot::channel();
            requests.send(reply).unwrap();
            if round % 2 == 0 {
                answer.await.unwrap();
            } else {
                spawn(answer).await.unwrap().unwrap();
            }
        }
        drop(requests);
        server.join().unwrap();
    });
}

#[test]
fn wake_reaches_a_runtime_that_is_not_running() {
    watchdog(|| {
        let (first, second) = (runtime(), runtime());
        let (from_outside, outside) = oneshot::channel();
        let (from_second, inside) = oneshot::channel();
        let tasks = [first.spawn(outside), first.spawn(inside)];
        first.block_on(dueline::task::yield_now());
        from_outside.send(()).unwrap();
        second.block_on(async { from_second.send(()).unwrap() });
        for task in tasks {
            first.block_on(task).unwrap().unwrap();
        }
    });
}

#[test]
fn many_wakes_cost_one_poll() {
    run_paused(async || {
        let polls = Log::new();
        let seen = polls.clone();
        spawn(poll_fn(move |cx| {
            seen.push(cx.waker().clone());
            Poll::<()>::Pending
        }));
        settle().await;
        let waker = polls.take().remove(0);
        (0..100).for_each(|_| waker.wake_by_ref());
        settle().await;
        assert_eq!(polls.len(), 1);
    });
}

#[test]
fn waker_of_a_finished_task_harms_no_later_task() {
    run_paused(async || {
        let stale = spawn(own_waker()).await.unwrap();
        stale.wake_by_ref();
        let log = Log::new();
        let later = [spawn(log.when_run(1)), spawn(log.when_run(2))];
        stale.wake_by_ref();
        elsewhere(|| stale.wake());
        settle().await;
        assert!(later.iter().all(|task| task.is_finished()));
        assert_eq!(log.take(), [1, 2]);
    });
}

#[test]
fn task_that_wakes_itself_as_it_finishes_is_not_polled_again() {
    run_paused(async || {
        let polls = Log::new();
        for n in 0..10 {
            let polls = polls.clone();
            let task = spawn(poll_fn(move |cx| {
                polls.push(n);
                cx.waker().wake_by_ref();
                Poll::Ready(())
            }));
            task.await.unwrap();
        }
        settle().await;
        assert_eq!(polls.take(), Vec::from_iter(0..10));
    });
}

#[test]
fn waker_of_a_dropped_runtime_does_nothing() {
    watchdog(|| {
        let stale = dueline::block_on(async {
            let tasks: Vec<_> = (0..2000).map(|_| spawn(own_waker())).collect();
            futures::future::try_join_all(tasks).await.unwrap()
        });
        let wake_all = || stale.iter().for_each(Waker::wake_by_ref);
        wake_all();
        let answer = dueline::block_on(async {
            wake_all();
            elsewhere(wake_all);
            spawn(async { 7 }).await
        });
        assert_eq!(answer.unwrap(), 7);
    });
}

#[test]
fn waker_of_a_dropped_runtime_polls_nothing_in_the_next() {
    let stale = dueline::block_on(own_waker());
    let polls = dueline::block_on(async {
        dueline::time::pause();
        let (mut nap, mut polls) = (sleep(HOUR), 0);
        let counted_nap = poll_fn(|cx| {
            polls += 1;
            if polls == 1 {
                stale.wake_by_ref();
            }
            nap.poll_unpin(cx)
        });
        counted_nap.await;
        polls
    });
    assert_eq!(polls, 2);
}
