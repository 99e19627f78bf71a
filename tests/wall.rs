//! `sleep_until_wall` on the machine's clock and on a paused one. Clock changes are in its unit tests.

use std::sync::Arc;
use std::task::{Context, Wake, Waker};
use std::thread;
use std::time::{Duration, SystemTime};

use dueline::time::{WallSleep, sleep_until_wall};
use futures::FutureExt;
use futures::executor::block_on;
use futures::future::FusedFuture;

const HOUR: Duration = Duration::from_secs(3600);

fn in_ms(millis: u64) -> SystemTime {
    SystemTime::now() + Duration::from_millis(millis)
}

async fn assert_never_early(deadline: SystemTime) {
    sleep_until_wall(deadline).await;
    assert!(SystemTime::now() >= deadline);
}

#[test]
fn a_past_time_is_ready_at_once_and_stays_so() {
    for past in [
        SystemTime::now(),
        SystemTime::UNIX_EPOCH,
        SystemTime::UNIX_EPOCH - HOUR,
    ] {
        let mut sleep = sleep_until_wall(past);
        assert!(!sleep.is_terminated());
        assert_eq!((&mut sleep).now_or_never(), Some(()));
        assert!(sleep.is_terminated());
        assert_eq!(sleep.now_or_never(), Some(()));
    }
}

#[test]
fn far_times_stay_pending_and_delay_no_one() {
    let mut far =
        [1, 100, 1000].map(|years| sleep_until_wall(SystemTime::now() + HOUR * 24 * 365 * years));
    assert!(far.iter_mut().all(|sleep| sleep.now_or_never().is_none()));
    block_on(assert_never_early(in_ms(10)));
    assert!(far.iter_mut().all(|sleep| sleep.now_or_never().is_none()));
}

#[test]
fn sleeps_on_many_threads_are_never_early() {
    thread::scope(|scope| {
        for seed in 0..4 {
            scope.spawn(move || {
                let mut rng = fastrand::Rng::with_seed(seed);
                for _ in 0..25 {
                    block_on(assert_never_early(
                        SystemTime::now() + Duration::from_micros(rng.u64(..3000)),
                    ));
                }
            });
        }
    });
}

#[test]
fn a_pending_sleep_can_move_to_another_thread() {
    fn portable<T: Send + Sync + Unpin>() {}
    portable::<WallSleep>();

    let deadline = in_ms(30);
    let mut sleep = sleep_until_wall(deadline);
    let _ = (&mut sleep).now_or_never();
    thread::spawn(|| block_on(sleep)).join().unwrap();
    assert!(SystemTime::now() >= deadline);
}

struct Panicking;

impl Wake for Panicking {
    fn wake(self: Arc<Self>) {
        panic!("a faulty waker");
    }
}

fn polled_with(waker: &Arc<Panicking>, deadline: SystemTime) -> WallSleep {
    let mut sleep = sleep_until_wall(deadline);
    let _ = sleep.poll_unpin(&mut Context::from_waker(&Waker::from(Arc::clone(waker))));
    sleep
}

#[test]
fn dropping_a_sleep_releases_its_waker() {
    let waker = Arc::new(Panicking);
    let sleep = polled_with(&waker, SystemTime::now() + HOUR);
    assert!(Arc::strong_count(&waker) > 1);
    drop(sleep);
    assert_eq!(Arc::strong_count(&waker), 1);
}

#[test]
fn a_panicking_waker_costs_no_other_sleep_its_wake_up() {
    let deadline = in_ms(30);
    let _faulty = polled_with(&Arc::new(Panicking), deadline);
    block_on(assert_never_early(deadline));
    block_on(assert_never_early(in_ms(5)));
}

/// The limit binds the whole process, and must come before the first use: hence a child.
#[cfg(unix)]
#[test]
fn it_works_with_no_descriptors_left() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    const IS_CHILD: &str = "DUELINE_TEST_NO_DESCRIPTORS";
    let program = std::env::current_exe().unwrap();
    if std::env::var_os(IS_CHILD).is_none() {
        let mut child = std::process::Command::new(program);
        let output = child
            .args(["--exact", "it_works_with_no_descriptors_left"])
            .env(IS_CHILD, "1")
            .output()
            .unwrap();
        return assert!(
            String::from_utf8_lossy(&output.stdout).contains("1 passed"),
            "{output:?}"
        );
    }
    setrlimit(
        Resource::Nofile,
        Rlimit {
            current: Some(0),
            ..getrlimit(Resource::Nofile)
        },
    )
    .unwrap();
    assert!(std::fs::File::open(program).is_err());

    block_on(assert_never_early(in_ms(10)));
    let mut far = sleep_until_wall(SystemTime::now() + HOUR);
    assert_eq!((&mut far).now_or_never(), None);
    block_on(assert_never_early(in_ms(10)));
}

#[cfg(feature = "rt")]
mod in_a_runtime {
    use std::cell::Cell;
    use std::rc::Rc;

    use dueline::task::yield_now;
    use dueline::time::{Instant, advance, pause, resume, timeout};

    use super::*;

    /// Real time passes between reading `SystemTime` and the call, and is not waited again.
    fn assert_about_an_hour_since(start: Instant) {
        let elapsed = start.elapsed();
        assert!(
            elapsed > HOUR - Duration::from_secs(60) && elapsed < HOUR + Duration::from_secs(60),
            "{elapsed:?}"
        );
    }

    #[test]
    fn it_is_never_early_and_leaves_no_timer() {
        dueline::block_on(async {
            for millis in 0..10 {
                assert_never_early(in_ms(millis)).await;
            }
            assert_eq!(dueline::time::metrics().timers, 0);
        });
    }

    #[test]
    fn it_follows_a_paused_clock() {
        dueline::block_on(async {
            pause();
            for _ in 0..2 {
                let start = Instant::now();
                sleep_until_wall(SystemTime::now() + HOUR).await;
                assert_about_an_hour_since(start);
            }
            let start = Instant::now();
            sleep_until_wall(SystemTime::UNIX_EPOCH).await;
            assert_eq!(start.elapsed(), Duration::ZERO);
        });
    }

    #[test]
    fn it_follows_a_clock_that_is_paused_while_it_waits() {
        dueline::block_on(async {
            let start = Instant::now();
            let sleeper = dueline::spawn(sleep_until_wall(SystemTime::now() + HOUR));
            yield_now().await;
            pause();
            timeout(2 * HOUR, sleeper).await.unwrap().unwrap();
            assert_about_an_hour_since(start);
        });
    }

    #[test]
    fn it_keeps_the_time_left_when_the_clock_resumes() {
        dueline::block_on(async {
            pause();
            let sleeper = dueline::spawn(sleep_until_wall(in_ms(20) + HOUR));
            yield_now().await;
            advance(HOUR).await;
            resume();
            timeout(Duration::from_secs(60), sleeper)
                .await
                .unwrap()
                .unwrap();
        });
    }

    #[test]
    fn a_loop_over_past_times_lets_other_tasks_run() {
        dueline::block_on(async {
            let has_run = Rc::new(Cell::new(false));
            let flag = Rc::clone(&has_run);
            dueline::spawn(async move { flag.set(true) });
            for _ in 0..1000 {
                sleep_until_wall(SystemTime::UNIX_EPOCH).await;
            }
            assert!(has_run.get());
        });
    }
}
