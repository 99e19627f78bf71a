//! Real signals. Handlers belong to the whole process, so each test runs in a child of its own.
#![cfg(all(unix, feature = "signal"))]

use std::cell::{Cell, RefCell};
use std::io::ErrorKind;
use std::os::unix::process::ExitStatusExt;
use std::process::Command;
use std::rc::Rc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Barrier};
use std::time::{Duration, Instant};
use std::{env, thread};

use dueline::event::{self, Cause};
use dueline::signal::{Signal, SignalKind, ctrl_c, signal};
use dueline::time::{sleep, timeout};
use dueline::{Runtime, block_on, spawn};
use futures::{FutureExt, StreamExt};

const INT: SignalKind = SignalKind::interrupt();
const TERM: SignalKind = SignalKind::terminate();
const USR1: SignalKind = SignalKind::user_defined1();
const USR2: SignalKind = SignalKind::user_defined2();

const MOMENT: Duration = Duration::from_millis(20);
const PATIENCE: Duration = Duration::from_secs(30);

/// Runs `scenario` in a child process, which must get through it and then die of `last`, if given.
fn in_child(last: Option<SignalKind>, scenario: impl FnOnce()) {
    const IS_CHILD: &str = "DUELINE_SIGNAL_TEST_CHILD";
    const FINISHED: &str = "the scenario finished";

    if env::var_os(IS_CHILD).is_some() {
        // A shell starts its background jobs with Ctrl-C ignored.
        set_handler(INT, libc::SIG_DFL);
        thread::spawn(|| {
            thread::sleep(2 * PATIENCE);
            std::process::exit(2);
        });
        scenario();
        println!("{FINISHED}");
        return last.into_iter().for_each(raise);
    }
    let child = Command::new(env::current_exe().unwrap())
        .args([thread::current().name().unwrap(), "--exact", "--nocapture"])
        .env(IS_CHILD, "1")
        .output()
        .unwrap();
    assert!(
        String::from_utf8_lossy(&child.stdout).contains(FINISHED),
        "{child:?}"
    );
    assert_eq!(child.status.signal(), last.map(i32::from), "{child:?}");
}

/// Signals this very thread, so the signal has been handled when this returns.
#[allow(unsafe_code)]
fn raise(kind: SignalKind) {
    // SAFETY: it has no preconditions.
    assert_eq!(unsafe { libc::raise(kind.into()) }, 0);
}

#[allow(unsafe_code)]
fn set_handler(kind: SignalKind, handler: libc::sighandler_t) {
    // SAFETY: callers pass a built-in action or `note_signal`, which only stores to an atomic.
    assert_ne!(unsafe { libc::signal(kind.into(), handler) }, libc::SIG_ERR);
}

static NOTED: AtomicBool = AtomicBool::new(false);

fn set_foreign_handler(kind: SignalKind) {
    extern "C" fn note_signal(_: i32) {
        NOTED.store(true, Ordering::SeqCst);
    }
    set_handler(
        kind,
        note_signal as extern "C" fn(i32) as libc::sighandler_t,
    );
}

fn raise_soon(kind: SignalKind) {
    thread::spawn(move || {
        thread::sleep(MOMENT);
        raise(kind);
    });
}

/// A `timeout` polls once more as it expires, which would hide a lost wake-up.
async fn hears(listener: &mut Signal) {
    assert_eq!(listener.recv().await, Some(()));
}

async fn hears_nothing(listener: &mut Signal) {
    assert!(timeout(MOMENT, listener.recv()).await.is_err());
}

#[test]
fn signal_from_another_process_wakes_an_idle_loop() {
    in_child(None, || {
        block_on(async {
            let mut listener = signal(TERM).unwrap();
            let script = format!("sleep 0.05; kill -TERM {}", std::process::id());
            let mut sender = Command::new("sh").args(["-c", &script]).spawn().unwrap();
            assert_eq!(listener.next().await, Some(()));
            sender.wait().unwrap();
        });
    });
}

#[test]
fn listener_hears_only_its_own_kind_and_only_since_it_was_made() {
    in_child(None, || {
        block_on(async {
            let (mut early, mut other) = (signal(USR1).unwrap(), signal(USR2).unwrap());
            raise(USR1);
            hears_nothing(&mut signal(USR1).unwrap()).await;
            hears_nothing(&mut other).await;
            hears(&mut early).await;
        });
    });
}

#[test]
fn flood_is_merged_and_later_signals_still_arrive() {
    in_child(None, || {
        block_on(async {
            let mut listener = signal(USR1).unwrap();
            (0..20_000).for_each(|_| raise(USR1));
            hears(&mut listener).await;
            hears_nothing(&mut listener).await;
            raise_soon(USR1);
            hears(&mut listener).await;
        });
    });
}

#[test]
fn every_listener_on_every_runtime_hears_each_signal() {
    const RUNTIMES: usize = 3;
    const ROUNDS: usize = 200;
    in_child(None, || {
        let round = Barrier::new(RUNTIMES + 1);
        let listen = || async {
            let mut listeners = vec![signal(USR1).unwrap(), signal(USR1).unwrap()];
            for _ in 0..ROUNDS {
                let hear = |mut listener| {
                    spawn(async {
                        hears(&mut listener).await;
                        listener
                    })
                };
                let tasks: Vec<_> = listeners.into_iter().map(hear).collect();
                round.wait();
                listeners = futures::future::try_join_all(tasks).await.unwrap();
            }
        };
        thread::scope(|scope| {
            for _ in 0..RUNTIMES {
                scope.spawn(|| block_on(listen()));
            }
            for _ in 0..ROUNDS {
                round.wait();
                thread::sleep(Duration::from_micros(100));
                raise(USR1);
            }
        });
    });
}

#[test]
fn listener_moves_to_another_thread_and_outlives_its_runtime() {
    in_child(None, || {
        let mut listener = block_on(async { signal(USR1).unwrap() });
        assert_eq!(listener.recv().now_or_never(), Some(None));
        raise_soon(USR1);
        thread::spawn(move || block_on(hears(&mut listener)))
            .join()
            .unwrap();
    });
}

#[test]
fn listener_made_by_an_idle_runtime_is_served_by_the_one_that_polls_it() {
    in_child(None, || {
        let idle = Runtime::new().unwrap();
        let mut listener = idle.block_on(async { signal(USR1).unwrap() });
        raise_soon(USR1);
        block_on(hears(&mut listener));
    });
}

#[test]
fn listeners_come_and_go_while_another_thread_drops_them() {
    in_child(None, || {
        let (sender, doomed) = std::sync::mpsc::sync_channel(0);
        thread::spawn(|| doomed.into_iter().for_each(drop));
        block_on(async {
            for _ in 0..2000 {
                sender.send(signal(USR1).unwrap()).unwrap();
            }
            let mut last = signal(USR1).unwrap();
            raise_soon(USR1);
            hears(&mut last).await;
        });
    });
}

#[test]
fn ctrl_c_loop_carries_on_when_descriptors_run_out() {
    use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};

    in_child(Some(INT), || {
        block_on(async {
            assert!(timeout(MOMENT, ctrl_c()).await.is_err());
            let none_to_spare = Rlimit {
                current: Some(3),
                ..getrlimit(Resource::Nofile)
            };
            setrlimit(Resource::Nofile, none_to_spare).unwrap();
            assert!(timeout(MOMENT, ctrl_c()).await.is_err());
            raise_soon(INT);
            ctrl_c().await.unwrap();
        });
    });
}

#[test]
fn signal_that_cannot_be_caught_is_an_error() {
    block_on(async {
        let faults = [libc::SIGSEGV, libc::SIGBUS, libc::SIGILL, libc::SIGFPE];
        let unknown = [0, -1, 128, 129, i32::MAX, i32::MIN];
        for number in [libc::SIGKILL, libc::SIGSTOP]
            .into_iter()
            .chain(faults)
            .chain(unknown)
        {
            let error = signal(number.into()).unwrap_err();
            assert_eq!(error.kind(), ErrorKind::InvalidInput);
            assert!(
                error.to_string().contains(&format!("signal {number} ")),
                "{error}"
            );
            assert!(event::signal(number.into()).is_err());
        }
    });
}

#[test]
fn default_action_returns_with_the_last_listener_and_listening_again_works() {
    in_child(Some(TERM), || {
        for _ in 0..2 {
            block_on(async {
                let (first, mut second) = (signal(TERM).unwrap(), signal(TERM).unwrap());
                drop(first);
                raise(TERM);
                hears(&mut second).await;
            });
        }
    });
}

#[test]
fn ignored_signal_is_ignored_again() {
    in_child(None, || {
        set_handler(TERM, libc::SIG_IGN);
        block_on(async {
            let mut listener = signal(TERM).unwrap();
            raise(TERM);
            hears(&mut listener).await;
        });
        raise(TERM);
    });
}

#[test]
fn earlier_handler_comes_back() {
    in_child(None, || {
        set_foreign_handler(USR1);
        block_on(async {
            let _listener = signal(USR1).unwrap();
            raise(USR1);
        });
        assert!(!NOTED.load(Ordering::SeqCst));
        raise(USR1);
        assert!(NOTED.load(Ordering::SeqCst));
    });
}

#[test]
fn later_handler_is_left_in_place() {
    in_child(None, || {
        block_on(async {
            let _listener = signal(USR1).unwrap();
            set_foreign_handler(USR1);
        });
        raise(USR1);
        assert!(NOTED.load(Ordering::SeqCst));
    });
}

#[test]
fn second_ctrl_c_ends_a_slow_exit() {
    in_child(Some(INT), || {
        block_on(async {
            let mut wait = Box::pin(ctrl_c());
            assert!(futures::poll!(&mut wait).is_pending());
            // One that is abandoned for good must not keep the signal caught either.
            assert!(ctrl_c().now_or_never().is_none());
            raise_soon(INT);
            wait.await.unwrap();
        });
    });
}

#[test]
fn second_ctrl_c_is_not_swallowed_by_a_wait_dropped_after_the_first() {
    in_child(Some(INT), || {
        block_on(async {
            let mut waits = [Box::pin(ctrl_c()), Box::pin(ctrl_c())];
            for wait in &mut waits {
                assert!(futures::poll!(wait).is_pending());
            }
            raise(INT);
            waits[0].as_mut().await.unwrap();
        });
    });
}

#[test]
fn ctrl_c_between_two_waits_is_not_lost() {
    in_child(Some(INT), || {
        block_on(async {
            for _ in 0..3 {
                assert!(timeout(MOMENT, ctrl_c()).await.is_err());
            }
            raise(INT);
            ctrl_c().await.unwrap();
        });
    });
}

#[test]
fn ctrl_c_reaches_both_a_waiting_task_and_a_loop_between_waits() {
    in_child(Some(INT), || {
        block_on(async {
            let waiting = spawn(ctrl_c());
            assert!(timeout(MOMENT, ctrl_c()).await.is_err());
            raise(INT);
            waiting.await.unwrap().unwrap();
            ctrl_c().await.unwrap();
        });
    });
}

#[test]
fn ctrl_c_left_by_an_idle_runtime_is_taken_over_by_another() {
    in_child(Some(INT), || {
        let idle = Runtime::new().unwrap();
        assert!(idle.block_on(async { ctrl_c().now_or_never() }).is_none());
        raise_soon(INT);
        block_on(ctrl_c()).unwrap();
    });
}

#[test]
#[allow(unsafe_code)]
fn sleep_is_on_time_under_a_thousand_signals_a_second() {
    const NAP: Duration = Duration::from_millis(50);
    in_child(None, || {
        block_on(async {
            let mut listener = signal(USR1).unwrap();
            let calm = Arc::new(AtomicBool::new(false));
            // SAFETY: it has no preconditions.
            let sleeper = unsafe { libc::pthread_self() } as usize;
            let storm = thread::spawn({
                let calm = Arc::clone(&calm);
                move || {
                    while !calm.load(Ordering::SeqCst) {
                        // SAFETY: the sleeper joins this thread, and so outlives it.
                        unsafe { libc::pthread_kill(sleeper as libc::pthread_t, libc::SIGUSR1) };
                        thread::sleep(Duration::from_millis(1));
                    }
                }
            });
            hears(&mut listener).await;

            // The storm ends only after the sleep, so a wait that each signal restarts never ends.
            let start = Instant::now();
            sleep(NAP).await;
            let slept = start.elapsed();
            calm.store(true, Ordering::SeqCst);
            storm.join().unwrap();
            assert!((NAP..PATIENCE).contains(&slept), "{slept:?}");
        });
    });
}

#[test]
fn signal_is_seen_before_a_paused_clock_jumps() {
    in_child(None, || {
        Runtime::builder()
            .start_paused(true)
            .build()
            .unwrap()
            .block_on(async {
                let mut listener = signal(USR1).unwrap();
                let start = dueline::time::Instant::now();
                spawn(async { raise(USR1) });
                timeout(PATIENCE, hears(&mut listener)).await.unwrap();
                assert_eq!(start.elapsed(), Duration::ZERO);
            });
    });
}

#[test]
fn persistent_signal_event_is_called_until_cancelled() {
    in_child(Some(USR1), || {
        let causes = Rc::new(RefCell::new(Vec::new()));
        let log = Rc::clone(&causes);
        let held = event::run(|| {
            let builder = event::signal(USR1).unwrap();
            raise(USR1);
            builder.persist().on(move |event, cause| {
                log.borrow_mut().push(cause);
                if log.borrow().len() < 3 {
                    raise_soon(USR1)
                } else {
                    event.cancel()
                }
            })
        });
        assert_eq!(*causes.borrow(), [Cause::Signal; 3]);
        std::mem::forget(held);
    });
}

#[test]
fn signal_event_holds_the_signal_only_while_armed() {
    in_child(Some(USR1), || {
        let runtime = Runtime::new().unwrap();
        let last_cause = Rc::new(Cell::new(None));
        let note = Rc::clone(&last_cause);
        let held = runtime.block_on(async {
            event::signal(USR1)
                .unwrap()
                .timeout(MOMENT)
                .on(move |_, cause| note.set(Some(cause)))
        });
        runtime.drain();
        assert_eq!(last_cause.get(), Some(Cause::Timeout));

        runtime.block_on(async { held.rearm(PATIENCE) });
        raise(USR1);
        runtime.drain();
        assert_eq!(last_cause.get(), Some(Cause::Signal));
        std::mem::forget(held);
    });
}
