//! Timers that enter, leave or outlive a runtime.

use std::future::{pending, poll_fn};
use std::sync::mpsc;
use std::thread;
use std::time::Instant as StdInstant;

use dueline::time::{self, Instant, Sleep, metrics, sleep};
use futures::channel::oneshot;
use futures::executor::block_on;
use futures::stream::FuturesUnordered;
use futures::{FutureExt, StreamExt};

use crate::support::wakers::{Probe, armed, own_waker, owning, poll_with};
use crate::support::{
    HOUR, Log, elsewhere, ms, paused_runtime, poll_once, runtime, secs, until, watchdog,
};
use crate::travelling::keep_until_thread_exit;

/// Polls `timer` once in `runtime`, with the runtime's own kind of waker.
fn armed_in(runtime: &dueline::Runtime, mut timer: Sleep) -> Sleep {
    let _ = runtime.block_on(poll_once(&mut timer));
    timer
}

#[test]
fn sleep_made_before_any_runtime_finishes_in_one() {
    watchdog(|| {
        let start = StdInstant::now();
        let timer = sleep(ms(5));
        dueline::block_on(timer);
        assert!(start.elapsed() >= ms(5));
    });
}

#[test]
fn sleep_moves_from_an_idle_runtime_to_another() {
    watchdog(|| {
        let (first, second) = (runtime(), runtime());
        let start = StdInstant::now();
        second.block_on(armed_in(&first, sleep(ms(10))));
        assert!(start.elapsed() >= ms(10));
        assert_eq!(first.block_on(async { metrics().timers }), 0);
    });
}

#[test]
fn sleep_moves_from_an_idle_runtime_to_no_runtime() {
    watchdog(|| {
        let runtime = runtime();
        let start = StdInstant::now();
        block_on(armed_in(&runtime, sleep(ms(10))));
        assert!(start.elapsed() >= ms(10));
    });
}

#[test]
fn sleep_tells_a_task_from_its_twin_in_another_runtime() {
    watchdog(|| {
        let other = paused_runtime();
        let twin = other.block_on(own_waker());
        paused_runtime().block_on(async {
            let _timer = armed(&twin, armed(&own_waker().await, sleep(secs(1))));
            let (mut later, mut polls) = (sleep(secs(2)), 0);
            poll_fn(|cx| {
                polls += 1;
                poll_with(cx.waker(), &mut later)
            })
            .await;
            assert_eq!(polls, 2, "woken in its twin's place");
        });
    });
}

#[test]
fn sleep_outlives_one_runtime_after_another() {
    watchdog(|| {
        let start = StdInstant::now();
        let timer = (0..10).fold(sleep(ms(20)), |timer, _| armed_in(&runtime(), timer));
        dueline::block_on(timer);
        assert!(start.elapsed() >= ms(20));
    });
}

#[test]
fn interval_outlives_its_runtime() {
    watchdog(|| {
        let mut ticks = time::interval(ms(5));
        let start = dueline::block_on(async {
            let start = ticks.tick().await;
            let _ = poll_once(&mut ticks.next()).await;
            start
        });
        let tick = block_on(ticks.tick());
        assert!(start < tick && tick <= Instant::now());
    });
}

#[test]
fn sleeps_inside_futures_unordered_outlive_their_runtime() {
    watchdog(|| {
        let deadline = Instant::now() + ms(30);
        let on_time = |_| time::sleep_until(deadline).map(|()| Instant::now() >= deadline);
        let mut sleeps: FuturesUnordered<_> = (0..300).map(on_time).collect();
        dueline::block_on(time::timeout(ms(2), sleeps.next())).ok();
        assert!(block_on(sleeps.all(std::future::ready)));
    });
}

#[test]
fn lazy_timeout_keeps_counting_after_its_runtime_is_gone() {
    watchdog(|| {
        let mut limited = Box::pin(time::lazy_timeout(ms(10), pending::<()>()));
        let start = StdInstant::now();
        assert!(dueline::block_on(poll_once(&mut limited)).is_pending());
        assert!(block_on(limited).is_err());
        assert!(start.elapsed() >= ms(10));
    });
}

#[test]
fn reset_after_is_never_early_when_the_sleep_leaves_at_once() {
    watchdog(|| {
        dueline::block_on(async {
            for first in [ms(2), HOUR] {
                let mut timer = sleep(first);
                let _ = poll_once(&mut timer).await;
                thread::sleep(ms(15));
                let start = StdInstant::now();
                timer.reset_after(ms(10));
                elsewhere(|| block_on(timer));
                assert!(start.elapsed() >= ms(10));
            }
        });
    });
}

#[test]
fn reset_after_has_one_deadline_whichever_thread_asks() {
    watchdog(|| {
        dueline::block_on(async {
            for turn_first in [true, false] {
                let mut timer = sleep(HOUR);
                assert!(poll_once(&mut timer).await.is_pending());
                thread::sleep(ms(2));
                let before = Instant::now();
                timer.reset_after(2 * HOUR);
                if turn_first {
                    sleep(ms(1)).await;
                }
                let seen_elsewhere = elsewhere(|| timer.deadline());
                assert!(seen_elsewhere >= before + 2 * HOUR);
                sleep(ms(1)).await;
                assert_eq!(timer.deadline(), seen_elsewhere);
            }
        });
    });
}

#[test]
fn reset_on_another_thread_cuts_a_parked_runtimes_wait_short() {
    watchdog(|| {
        let (send, receive) = mpsc::channel::<Sleep>();
        let (send_back, receive_back) = mpsc::channel();
        let resetter = thread::spawn(move || {
            // The pause sweeps across the moment at which the runtime parks.
            for (round, mut timer) in receive.into_iter().enumerate() {
                (0..round * 20).for_each(|_| std::hint::spin_loop());
                timer.reset_after(ms(1) / 10);
                send_back.send(timer).unwrap();
            }
        });
        dueline::block_on(async move {
            for _ in 0..200 {
                let mut timer = sleep(HOUR);
                assert!(poll_once(&mut timer).await.is_pending());
                send.send(timer).unwrap();
                futures::pending!();
                receive_back.recv().unwrap().await;
            }
        });
        resetter.join().unwrap();
    });
}

#[test]
fn sleeps_dropped_on_another_thread_leave_the_runtime() {
    watchdog(|| {
        dueline::block_on(async {
            let probe = Probe::new();
            let timers: Vec<_> = (0..500).map(|_| probe.arm(sleep(HOUR))).collect();
            elsewhere(|| drop(timers));
            until(|| !probe.is_held()).await;
            assert_eq!((metrics().timers, probe.wakes()), (0, 0));
        });
    });
}

#[test]
fn sleep_keeps_its_remaining_time_between_paused_runtimes() {
    watchdog(|| {
        let (first, second) = (paused_runtime(), paused_runtime());
        let timer = first.block_on(async { Some(sleep(secs(100))) }).unwrap();
        let timer = armed_in(&first, timer);
        first.block_on(sleep_for(40));
        second.block_on(async {
            sleep(HOUR).await;
            let start = Instant::now();
            timer.await;
            assert_eq!(start.elapsed(), secs(60));
        });
    });

    async fn sleep_for(seconds: u64) {
        sleep(secs(seconds)).await;
    }
}

#[test]
fn unpolled_sleep_from_before_a_pause_keeps_its_remaining_time_after_its_runtime() {
    watchdog(|| {
        let (timer, remaining) = dueline::block_on(async {
            let timer = sleep(HOUR);
            time::pause();
            time::advance(secs(3000)).await;
            let remaining = timer.remaining();
            (timer, remaining)
        });
        assert!(remaining <= secs(600));
        paused_runtime().block_on(async {
            let start = Instant::now();
            timer.await;
            assert_eq!(start.elapsed(), remaining);
        });
    });
}

#[test]
fn runtime_can_be_dropped_during_thread_exit() {
    let log = Log::new();
    let drops = log.clone();
    keep_until_thread_exit(move || {
        let (runtime, guard) = (runtime(), drops.on_drop(()));
        runtime.spawn(async move {
            let _guard = guard;
            sleep(HOUR).await;
        });
        runtime.block_on(sleep(ms(1)));
        let timer = armed_in(&runtime, sleep(HOUR));
        (runtime, timer)
    });
    assert_eq!(log.len(), 2);
}

#[test]
fn reset_after_keeps_its_turn_among_ties_when_its_deadline_is_read_elsewhere() {
    runtime().block_on(async {
        let log = Log::new();
        let mut first = armed(&log.waker(1), sleep(HOUR));
        first.reset_after(HOUR);
        let tie = elsewhere(|| first.deadline());
        let _second = armed(&log.waker(2), time::sleep_until(tie));
        time::pause();
        time::advance(HOUR).await;
        assert_eq!(log.take(), [1, 2]);
    });
}

#[test]
fn reset_elsewhere_stays_ahead_of_a_tie_that_follows_a_cancelled_sleep() {
    runtime().block_on(async {
        let (log, tie) = (Log::new(), Instant::now() + HOUR / 2);
        let (fire, fired) = oneshot::channel::<()>();
        let (early, late) = (log.clone(), log.clone());
        let first = dueline::spawn(fired.map(move |_| early.push(1)));
        let second = dueline::spawn(async move {
            let mut timer = armed(&owning(fire), sleep(HOUR));
            assert!(poll_once(&mut sleep(HOUR)).await.is_pending());
            elsewhere(|| timer.reset(tie));
            time::sleep_until(tie).await;
            late.push(2);
        });
        until(|| metrics().timers == 2).await;
        time::pause();
        futures::try_join!(first, second).unwrap();
        assert_eq!(log.take(), [1, 2]);
    });
}

#[test]
fn reset_after_keeps_its_deadline_for_other_threads_when_a_spike_has_gone() {
    runtime().block_on(async {
        let probe = Probe::new();
        let mut timers: Vec<_> = (0..20_000).map(|_| probe.arm(sleep(HOUR))).collect();
        timers.iter_mut().for_each(|timer| timer.reset_after(HOUR));
        let deadline = timers[0].deadline();
        timers.truncate(1);
        assert_eq!(elsewhere(|| timers[0].deadline()), deadline);
    });
}
