//! Callback events. Those on signals are in `signal.rs`.
#![cfg(feature = "rt")]

use std::cell::{Cell, RefCell};
use std::panic::{AssertUnwindSafe, catch_unwind, panic_any};
use std::rc::Rc;
use std::time::Duration;

use dueline::event::Cause::{Manual, Timeout};
use dueline::event::{self, Cause, Event};
use dueline::task::yield_now;
use dueline::time::{self, Instant, sleep};
use dueline::{Priority, Runtime};

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

const HOUR: Duration = Duration::from_secs(3600);

/// What happened, and how many milliseconds after the start.
#[derive(Clone)]
struct Log<T> {
    start: Instant,
    entries: Rc<RefCell<Vec<(u128, T)>>>,
}

impl<T: Clone + 'static> Log<T> {
    /// Returns how many entries there now are.
    fn add(&self, entry: T) -> usize {
        self.entries
            .borrow_mut()
            .push((self.start.elapsed().as_millis(), entry));
        self.entries.borrow().len()
    }

    fn adder(&self, entry: T) -> impl FnMut(&Event, Cause) + use<T> {
        let log = self.clone();
        move |_, _| _ = log.add(entry.clone())
    }
}

impl Log<Cause> {
    fn causes(&self) -> impl FnMut(&Event, Cause) + use<> {
        self.causes_until(usize::MAX)
    }

    fn causes_until(&self, last_call: usize) -> impl FnMut(&Event, Cause) + use<> {
        let log = self.clone();
        move |event, cause| {
            if log.add(cause) == last_call {
                event.cancel();
            }
        }
    }
}

/// Runs `scenario` on a paused clock, drains the runtime, and returns what was logged.
fn paused<T>(scenario: impl AsyncFnOnce(Log<T>)) -> Vec<(u128, T)> {
    let runtime = Runtime::builder().start_paused(true).build().unwrap();
    let entries = Rc::default();
    runtime.block_on(async {
        scenario(Log {
            start: Instant::now(),
            entries: Rc::clone(&entries),
        })
        .await
    });
    runtime.drain();
    entries.take()
}

struct OnDrop<F: FnMut()>(F);

impl<F: FnMut()> Drop for OnDrop<F> {
    fn drop(&mut self) {
        (self.0)();
    }
}

/// A callback that owns `value`.
fn holding<T>(value: T) -> impl FnMut(&Event, Cause) {
    move |_, _| _ = &value
}

#[test]
fn run_returns_the_value_of_its_closure_once_nothing_is_left() {
    let start = std::time::Instant::now();
    let fired_after = event::run(|| {
        let fired_after = Rc::new(Cell::new(Duration::ZERO));
        let note = Rc::clone(&fired_after);
        event::timer(ms(20)).on(move |_, _| note.set(start.elapsed()));
        fired_after
    });
    assert!(fired_after.get() >= ms(20));
}

#[test]
fn callback_rearms_itself_with_another_delay() {
    let calls = paused(async |log| {
        event::timer(ms(5000)).on(move |event, cause| {
            assert!(!event.is_pending() && event.remaining().is_none());
            if log.add(cause) < 3 {
                event.rearm(ms(3000));
            }
        });
    });
    assert_eq!(calls, [(5000, Timeout), (8000, Timeout), (11000, Timeout)]);
}

#[test]
fn rearm_moves_the_deadline_either_way() {
    let calls = paused(async |log| {
        let later = event::timer(ms(20)).on(log.adder("later"));
        let sooner = event::timer(HOUR).on(log.adder("sooner"));
        sleep(ms(10)).await;
        later.rearm(ms(50));
        sooner.rearm(ms(5));
        assert_eq!(later.remaining(), Some(ms(50)));
    });
    assert_eq!(calls, [(15, "sooner"), (60, "later")]);
}

#[test]
fn rearm_revives_an_event_that_fired_or_was_cancelled() {
    let calls = paused(async |log| {
        let event = event::timer(ms(10)).on(log.causes());
        sleep(ms(20)).await;
        event.rearm(ms(10));
        event.cancel();
        assert!(!event.is_pending() && event.remaining().is_none());
        sleep(ms(20)).await;
        event.rearm(HOUR);
        yield_now().await;
        event.cancel();
        event.rearm(ms(10));
        assert!(event.is_pending());
    });
    assert_eq!(calls, [(10, Timeout), (50, Timeout)]);
}

#[test]
fn rearm_is_never_early_after_slow_work() {
    let rearmed_at = Rc::new(Cell::new(std::time::Instant::now()));
    let waited = Rc::new(Cell::new(Duration::ZERO));
    let (since, note) = (Rc::clone(&rearmed_at), Rc::clone(&waited));
    event::run(|| {
        let event = event::timer(HOUR).on(move |_, _| note.set(since.get().elapsed()));
        event::timer(ms(1)).on(move |_, _| {
            std::thread::sleep(ms(20));
            rearmed_at.set(std::time::Instant::now());
            event.rearm(ms(10));
        });
    });
    assert!(waited.get() >= ms(10));
}

#[test]
fn persistent_timer_does_not_drift_after_a_late_call() {
    let calls = paused(async |log| {
        event::timer(ms(10)).persist().on(log.causes_until(4));
        time::advance(ms(27)).await;
    });
    assert_eq!(calls, [27, 27, 30, 40].map(|at| (at, Timeout)));
}

#[test]
fn rearm_gives_a_persistent_timer_a_new_period() {
    let calls = paused(async |log| {
        let event = event::timer(ms(10)).persist().on(log.causes_until(3));
        sleep(ms(15)).await;
        event.rearm(ms(100));
    });
    assert_eq!(calls, [10, 115, 215].map(|at| (at, Timeout)));
}

#[test]
fn longest_delay_means_never() {
    let calls = paused(async |log| {
        let event = event::timer(Duration::MAX).persist().on(log.causes());
        sleep(HOUR).await;
        event.rearm(Duration::MAX);
        sleep(HOUR).await;
        assert!(event.is_pending() && event.remaining() > Some(HOUR));
        event.cancel();
    });
    assert_eq!(calls, []);
}

#[test]
fn each_activation_is_one_call_and_leaves_the_timeout_alone() {
    let calls = paused(async |log| {
        let event = event::timer(ms(10)).on(log.causes());
        sleep(ms(4)).await;
        event.activate();
        event.activate();
        sleep(ms(1)).await;
        assert_eq!(event.remaining(), Some(ms(5)));
        sleep(ms(15)).await;
        event.activate();
        assert!(event.is_pending() && event.remaining().is_none());
    });
    assert_eq!(
        calls,
        [(4, Manual), (4, Manual), (10, Timeout), (20, Manual)]
    );
}

#[test]
fn activation_in_the_turn_of_the_timeout_is_not_lost() {
    let calls = paused(async |log| {
        let event = event::timer(ms(10)).on(log.causes());
        event::timer(ms(10))
            .priority(Priority::HIGH)
            .on(move |_, _| event.activate());
    });
    assert_eq!(calls, [(10, Timeout), (10, Manual)]);
}

#[test]
fn cancel_and_rearm_withdraw_a_call_that_is_already_due() {
    let calls = paused(async |log| {
        let cancelled = event::timer(ms(10)).on(log.adder("cancelled"));
        let rearmed = event::timer(ms(10)).on(log.adder("rearmed"));
        event::timer(ms(10))
            .priority(Priority::HIGH)
            .on(move |_, _| {
                cancelled.activate();
                cancelled.cancel();
                rearmed.rearm(ms(5));
            });
    });
    assert_eq!(calls, [(15, "rearmed")]);
}

#[test]
fn events_due_together_run_by_priority_and_then_in_arming_order() {
    let calls = paused(async |log| {
        event::timer(ms(1))
            .priority(Priority::LOW)
            .on(log.adder("low"));
        event::timer(ms(1)).on(log.adder("first"));
        event::timer(ms(1)).on(log.adder("second"));
        event::timer(ms(1))
            .priority(Priority::HIGH)
            .on(log.adder("high"));
    });
    assert_eq!(
        calls,
        ["high", "first", "second", "low"].map(|name| (1, name))
    );
}

#[test]
fn event_that_rearms_itself_stays_ahead_of_ties_armed_later() {
    for first in [event::timer(ms(10)), event::timer(ms(10)).persist()] {
        let calls = paused(async |log| {
            first.on(move |event, _| {
                if log.add("first") == 1 {
                    event.rearm(ms(5));
                    event::timer(ms(5)).on(log.adder("second"));
                } else {
                    event.cancel();
                }
            });
        });
        assert_eq!(calls, [(10, "first"), (15, "first"), (15, "second")]);
    }
}

#[test]
fn persistent_timer_stays_ahead_of_ties_that_its_callback_arms() {
    let calls = paused(async |log| {
        event::timer(ms(10)).persist().on(move |event, _| {
            if log.add("first") == 1 {
                event::timer(ms(10)).on(log.adder("second"));
            } else {
                event.cancel();
            }
        });
    });
    assert_eq!(calls, [(10, "first"), (20, "first"), (20, "second")]);
}

#[test]
fn event_rearmed_while_due_stays_ahead_of_ties_armed_later() {
    let calls = paused(async |log| {
        event::timer(ms(0)).on(log.adder("first")).rearm(ms(5));
        event::timer(ms(5)).on(log.adder("second"));
    });
    assert_eq!(calls, [(5, "first"), (5, "second")]);
}

#[test]
fn timers_that_fall_due_during_a_slow_set_up_fire_in_deadline_order() {
    let order = Rc::new(RefCell::new(Vec::new()));
    event::run(|| {
        for delay in [300, 1] {
            let order = Rc::clone(&order);
            event::timer(ms(delay)).on(move |_, _| order.borrow_mut().push(delay));
        }
        std::thread::sleep(ms(310));
    });
    assert_eq!(*order.borrow(), [1, 300]);
}

#[test]
fn survivors_of_random_cancels_fire_once_each_in_order() {
    let mut rng = fastrand::Rng::with_seed(4);
    let delays: Vec<u64> = (0..1000).map(|_| rng.u64(1..50)).collect();
    let live = Rc::new(RefCell::new(std::collections::BTreeMap::<_, Event>::new()));
    let calls = paused(async |log| {
        for (id, &delay) in delays.iter().enumerate() {
            let (log, others, mut rng) = (log.clone(), Rc::clone(&live), rng.fork());
            let event = event::timer(ms(delay)).on(move |_, _| {
                log.add(delay);
                let mut others = others.borrow_mut();
                assert_eq!(others.pop_first().unwrap().0, (delay, id));
                others.retain(|_, other| {
                    if rng.u8(..5) == 0 {
                        other.cancel();
                    }
                    other.is_pending()
                });
            });
            live.borrow_mut().insert((delay, id), event);
        }
    });
    assert!(live.borrow().is_empty());
    assert!(calls.len() > 10 && calls.iter().all(|&(at, delay)| at == u128::from(delay)));
}

#[test]
fn callback_that_is_always_due_lets_other_timers_stop_it() {
    let spinners: [fn() -> Event; 3] = [
        || event::timer(ms(0)).on(|event, _| event.rearm(ms(0))),
        || event::timer(ms(0)).on(|event, _| event.activate()),
        || event::timer(ms(0)).persist().on(|_, _| {}),
    ];
    for spinner in spinners {
        let spinner = event::run(|| {
            let spinner = spinner();
            let target = spinner.clone();
            event::timer(ms(5)).on(move |_, _| target.cancel());
            spinner
        });
        assert!(!spinner.is_pending());
    }
}

#[test]
fn destructor_of_a_cancelled_closure_can_start_a_timer() {
    let calls = paused(async |log| {
        let starter = OnDrop(move || drop(event::timer(ms(5)).on(log.causes())));
        let event = event::timer(HOUR).on(holding(starter));
        sleep(ms(1)).await;
        event.cancel();
    });
    assert_eq!(calls, [(6, Timeout)]);
}

#[test]
fn closure_goes_as_soon_as_it_is_neither_armed_nor_held() {
    paused::<()>(async |_| {
        let captured = Rc::new(());
        let arm = |delay| event::timer(delay).on(holding(Rc::clone(&captured)));
        let (cancelled, fired) = (arm(HOUR), arm(ms(1)));
        arm(ms(1));
        sleep(ms(2)).await;
        cancelled.cancel();
        assert_eq!(
            (Rc::strong_count(&captured), time::metrics().timers),
            (3, 0)
        );
        drop((cancelled, fired));
        assert_eq!(Rc::strong_count(&captured), 1);
    });
}

#[test]
fn timers_of_one_duration_share_a_heap_entry() {
    dueline::block_on(async {
        let events: Vec<_> = (0..1000)
            .map(|_| event::timer(HOUR).on(|_, _| {}))
            .collect();
        events.iter().step_by(3).for_each(|event| event.rearm(HOUR));
        let metrics = time::metrics();
        assert_eq!((metrics.timers, metrics.heap_entries), (1000, 1));
    });
}

#[test]
fn cancelled_event_moves_to_the_runtime_that_arms_it_again() {
    let [first, second] = [(); 2].map(|()| dueline::Runtime::new().unwrap());
    let calls = Rc::new(RefCell::new(0));
    let counted = Rc::clone(&calls);
    let event = first.block_on(async {
        let event = event::timer(HOUR).on(move |_, _| *counted.borrow_mut() += 1);
        event.cancel();
        event
    });
    second.block_on(async { event.rearm(ms(1)) });
    drop(first);
    second.drain();
    assert_eq!(*calls.borrow(), 1);
}

#[test]
fn panic_of_a_callback_comes_out_with_its_payload() {
    let arm = || drop(event::timer(ms(1)).persist().on(|_, _| panic_any(7_u8)));
    let payload = catch_unwind(|| event::run(arm)).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&7_u8));

    let waiting = async {
        arm();
        sleep(HOUR).await;
    };
    let payload = catch_unwind(AssertUnwindSafe(|| dueline::block_on(waiting))).unwrap_err();
    assert_eq!(payload.downcast_ref(), Some(&7_u8));
}

#[test]
fn panic_disarms_its_own_event_and_no_other() {
    let runtime = Runtime::builder().start_paused(true).build().unwrap();
    let (faulty, sound) = runtime.block_on(async {
        (
            event::timer(ms(1)).persist().on(|_, _| panic!("faulty")),
            event::timer(ms(2)).on(|_, _| {}),
        )
    });
    assert!(catch_unwind(AssertUnwindSafe(|| runtime.drain())).is_err());
    assert!(!faulty.is_pending() && sound.is_pending());
    runtime.drain();
    assert!(!sound.is_pending());
}

#[test]
fn dropped_runtime_disarms_its_events_and_another_can_rearm_them() {
    let calls = Rc::new(Cell::new(0));
    let held = dueline::block_on(async {
        event::timer(HOUR).on(holding(Rc::clone(&calls)));
        let calls = Rc::clone(&calls);
        event::timer(HOUR).on(move |_, _| calls.set(calls.get() + 1))
    });
    assert_eq!(Rc::strong_count(&calls), 2);
    assert!(!held.is_pending());
    held.cancel();
    event::run(|| held.rearm(ms(1)));
    assert_eq!(calls.get(), 1);
}

#[test]
fn event_is_controlled_between_runs_of_its_runtime() {
    let runtime = Runtime::new().unwrap();
    let calls = Rc::new(Cell::new(0));
    let arm = || {
        let calls = Rc::clone(&calls);
        event::timer(HOUR).on(move |_, _| calls.set(calls.get() + 1))
    };
    let (cancelled, rearmed) = runtime.block_on(async { (arm(), arm()) });
    cancelled.cancel();
    rearmed.rearm(ms(1));
    runtime.drain();
    assert_eq!(calls.get(), 1);
}

#[test]
#[should_panic(expected = "event::run")]
fn arming_outside_a_runtime_says_what_to_do() {
    event::timer(ms(1)).on(|_, _| {});
}

#[cfg(unix)]
mod descriptors {
    use std::io::{Read, Write};
    use std::os::unix::net::UnixStream;

    use dueline::event::Cause::{Readable, Writable};

    use super::*;

    fn pair() -> (Rc<UnixStream>, UnixStream) {
        let (ours, peer) = UnixStream::pair().unwrap();
        ours.set_nonblocking(true).unwrap();
        (Rc::new(ours), peer)
    }

    #[test]
    fn readable_is_reported_for_as_long_as_data_is_left() {
        let (ours, mut peer) = pair();
        peer.write_all(b"abc").unwrap();
        let calls = paused(async |log| {
            let builder = event::readable(Rc::clone(&ours)).unwrap();
            builder.persist().timeout(ms(10)).on(move |event, cause| {
                log.add(cause);
                match cause {
                    Readable => (&*ours).read_exact(&mut [0]).unwrap(),
                    _ => event.cancel(),
                }
            });
        });
        assert_eq!(
            calls,
            [(0, Readable), (0, Readable), (0, Readable), (10, Timeout)]
        );
    }

    #[test]
    fn persistent_timeout_starts_again_at_each_activation() {
        let (ours, mut peer) = pair();
        let calls = paused(async |log| {
            let mut note = log.causes_until(4);
            let builder = event::readable(Rc::clone(&ours)).unwrap();
            builder.persist().timeout(ms(10)).on(move |event, cause| {
                _ = (&*ours).read(&mut [0]);
                note(event, cause);
            });
            for _ in 0..2 {
                sleep(ms(7)).await;
                peer.write_all(b"x").unwrap();
            }
        });
        assert_eq!(
            calls,
            [(7, Readable), (14, Readable), (24, Timeout), (34, Timeout)]
        );
    }

    #[test]
    fn one_shot_events_share_a_descriptor() {
        let (ours, mut peer) = pair();
        let calls = paused(async |log| {
            let reader = event::readable(Rc::clone(&ours)).unwrap().on(log.causes());
            assert!(reader.is_pending() && reader.remaining().is_none());
            event::readable(Rc::clone(&ours))
                .unwrap()
                .timeout(HOUR)
                .on(log.causes());
            event::writable(ours).unwrap().on(log.causes());
            sleep(ms(5)).await;
            peer.write_all(b"x").unwrap();
        });
        assert_eq!(calls, [(0, Writable), (5, Readable), (5, Readable)]);
    }

    #[test]
    fn writable_waits_for_room() {
        let (ours, mut peer) = pair();
        while (&*ours).write(&[0; 4096]).is_ok() {}
        peer.set_nonblocking(true).unwrap();
        let calls = paused(async |log| {
            event::writable(ours).unwrap().on(log.causes());
            sleep(ms(5)).await;
            while peer.read(&mut [0; 4096]).is_ok() {}
        });
        assert_eq!(calls, [(5, Writable)]);
    }

    #[test]
    fn causes_that_coincide_get_a_call_each() {
        let (ours, mut peer) = pair();
        let calls = paused(async |log| {
            peer.write_all(b"x").unwrap();
            let builder = event::readable(ours).unwrap();
            sleep(ms(1)).await;
            builder.timeout(ms(0)).on(log.causes()).activate();
        });
        assert_eq!(calls, [(1, Readable), (1, Timeout), (1, Manual)]);
    }

    #[test]
    fn rearm_watches_the_descriptor_again() {
        let (ours, peer) = pair();
        let calls = paused(async |log| {
            let event = event::readable(ours)
                .unwrap()
                .timeout(ms(1))
                .on(log.causes());
            sleep(ms(5)).await;
            drop(peer);
            sleep(ms(5)).await;
            event.rearm(HOUR);
        });
        assert_eq!(calls, [(1, Timeout), (10, Readable)]);
    }

    #[test]
    fn finished_event_closes_its_descriptor() {
        let (ours, mut peer) = pair();
        peer.set_nonblocking(true).unwrap();
        paused(async |log| {
            event::writable(ours).unwrap().on(log.causes());
            sleep(ms(1)).await;
            assert_eq!(peer.read(&mut [0]).unwrap(), 0);
        });
    }

    #[test]
    fn blocking_descriptor_stays_blocking() {
        let (mut ours, _peer) = UnixStream::pair().unwrap();
        event::run(|| {
            event::writable(ours.try_clone().unwrap())
                .unwrap()
                .on(|_, _| {})
        });
        ours.set_read_timeout(Some(ms(40))).unwrap();
        let start = std::time::Instant::now();
        assert!(ours.read(&mut [0]).is_err());
        assert!(start.elapsed() >= ms(20));
    }

    #[test]
    fn zero_delay_loop_lets_input_stop_it() {
        let (ours, mut peer) = pair();
        let spinner = event::run(|| {
            let mut calls = 0;
            let spinner = event::timer(ms(0)).on(move |event, _| {
                calls += 1;
                if calls == 1000 {
                    peer.write_all(b"x").unwrap();
                }
                event.rearm(ms(0));
            });
            let target = spinner.clone();
            event::readable(ours)
                .unwrap()
                .on(move |_, _| target.cancel());
            spinner
        });
        assert!(!spinner.is_pending());
    }

    #[test]
    fn descriptor_event_moves_to_the_runtime_that_rearms_it() {
        let (ours, _peer) = pair();
        let last_cause = Rc::new(Cell::new(None));
        let note = Rc::clone(&last_cause);
        let held = event::run(|| {
            event::writable(ours)
                .unwrap()
                .on(move |_, cause| note.set(Some(cause)))
        });
        last_cause.set(None);
        event::run(|| held.rearm(HOUR));
        assert_eq!(last_cause.get(), Some(Writable));
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn regular_file_is_an_error() {
        let file = std::fs::File::open(std::env::current_exe().unwrap()).unwrap();
        assert!(event::run(|| event::readable(file).is_err()));
    }
}
