//! When a runtime's paused clock moves by itself, and `hold_clock`.

use std::thread;
use std::time::{Duration, Instant as StdInstant};

use dueline::spawn;
use dueline::task::yield_now;
use dueline::time::{self, Instant, Sleep, advance, hold_clock, sleep, timeout};
use futures::channel::oneshot;

use crate::support::wakers::Probe;
use crate::support::{HOUR, Log, ms, paused_runtime, runtime, secs, watchdog};
use crate::{run, run_paused, settle};

/// Waits a little real time for another thread, as a test does for real I/O.
async fn real_wait() {
    let (done, finished) = oneshot::channel();
    thread::spawn(|| {
        thread::sleep(ms(10));
        done.send(())
    });
    finished.await.unwrap();
}

#[test]
fn stands_still_while_a_task_can_run() {
    run_paused(async || {
        let start = Instant::now();
        let sleeper = spawn(sleep(ms(1)));
        for _ in 0..1000 {
            yield_now().await;
        }
        assert!(!sleeper.is_finished());
        assert_eq!(Instant::now(), start);
    });
}

#[test]
fn never_jumps_to_never() {
    run_paused(async || {
        let start = Instant::now();
        let sleepers = [Sleep::never(), sleep(Duration::MAX)].map(spawn);
        real_wait().await;
        assert!(sleepers.iter().all(|sleeper| !sleeper.is_finished()));
        assert_eq!(Instant::now(), start);
    });
}

#[test]
fn never_jumps_to_a_cancelled_or_postponed_deadline() {
    run_paused(async || {
        let start = Instant::now();
        let [cancelled, mut postponed] = [1, 2].map(|n| Probe::new().arm(sleep(secs(n))));
        yield_now().await;
        drop(cancelled);
        postponed.reset_after(Duration::MAX);
        real_wait().await;
        assert_eq!(Instant::now(), start);
    });
}

#[test]
fn timers_due_together_are_all_woken_before_any_task_runs() {
    run_paused(async || {
        let probe = Probe::new();
        let mut first = sleep(secs(1));
        assert!(futures::poll!(&mut first).is_pending());
        let _others: Vec<_> = (0..5000).map(|_| probe.arm(sleep(secs(1)))).collect();
        first.await;
        assert_eq!(probe.wakes(), 5000);
    });
}

#[test]
fn advance_returns_after_the_tasks_it_woke_have_run() {
    run_paused(async || {
        let log = Log::new();
        for n in (1..=1000).rev() {
            let (timer, record) = (sleep(ms(n)), log.when_run(n));
            spawn(async {
                timer.await;
                record.await;
            });
        }
        settle().await;
        advance(ms(900)).await;
        assert_eq!(log.take(), Vec::from_iter(1..=900));
    });
}

#[test]
fn timers_armed_before_a_pause_follow_it() {
    run(async || {
        let start = StdInstant::now();
        let mut timer = sleep(secs(1));
        let _ = futures::poll!(&mut timer);
        timer.reset_after(HOUR);
        time::pause();
        (&mut timer).await;
        assert_eq!(Instant::now(), timer.deadline());
        assert!(timer.deadline() >= Instant::from(start) + HOUR);
    });
}

#[test]
fn timers_take_their_remaining_real_time_after_resume() {
    run_paused(async || {
        let sleeper = spawn(sleep(HOUR + ms(10)));
        sleep(HOUR).await;
        let start = StdInstant::now();
        time::resume();
        sleeper.await.unwrap();
        assert!(start.elapsed() >= ms(10));
        sleep(ms(5)).await;
        assert!(start.elapsed() >= ms(15));
    });
}

#[test]
fn each_runtime_keeps_its_own_clock() {
    watchdog(|| {
        let now = async || Instant::now();
        let (paused, real) = (paused_runtime(), runtime());
        let start = paused.block_on(now());
        paused.block_on(async { sleep(2 * HOUR).await });
        assert!(real.block_on(now()) < start + HOUR);
        assert!(Instant::now() < start + HOUR);
        assert_eq!(paused.block_on(now()), start + 2 * HOUR);
    });
}

#[test]
fn hold_keeps_a_timeout_from_elapsing_during_real_work() {
    run_paused(async || {
        let start = Instant::now();
        let _hold = hold_clock();
        assert!(timeout(ms(1), real_wait()).await.is_ok());
        assert_eq!(Instant::now(), start);
    });
}

#[test]
fn held_clock_still_moves_by_advance() {
    run_paused(async || {
        let _hold = hold_clock();
        let sleeper = spawn(sleep(HOUR));
        yield_now().await;
        advance(HOUR).await;
        assert!(sleeper.is_finished());
    });
}

#[test]
fn clock_moves_on_when_the_last_hold_goes() {
    run_paused(async || {
        let start = Instant::now();
        let sleeper = spawn(sleep(HOUR));
        for _hold in [hold_clock(), hold_clock()] {
            real_wait().await;
            assert_eq!(Instant::now(), start);
        }
        sleeper.await.unwrap();
        assert_eq!(start.elapsed(), HOUR);
    });
}

#[test]
fn hold_does_not_stop_a_running_clock() {
    run(async || {
        let _hold = hold_clock();
        let start = Instant::now();
        sleep(ms(2)).await;
        assert!(start.elapsed() >= ms(2));
    });
}

#[test]
fn hold_belongs_to_one_runtime_and_may_outlive_it() {
    watchdog(|| {
        let hold = paused_runtime().block_on(async { hold_clock() });
        paused_runtime().block_on(async {
            let start = Instant::now();
            sleep(HOUR).await;
            drop(hold);
            sleep(HOUR).await;
            assert_eq!(start.elapsed(), 2 * HOUR);
        });
    });
}
