//! Loom's checks of what other threads hand to a driver, or to a shard of the background thread.
//!
//! Loom's threads share one set of thread-locals. So a driver is entered only while its timers are
//! armed: after that every thread reaches it as a stranger does, and its host calls it directly.

use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, Waker};

use loom::thread;

use super::alarms::Alarms;
use super::core::Core;
use super::home::Home;
use super::inert::InertWakers;
use super::journal::Change;
use super::shard::{Shard, Unpark};
use super::timer::Timer;
use super::{current, directory};
use crate::clock::{self, Clock, Instant, Span};
use crate::slab::Key;
use crate::sync::bell::Bell;
use crate::sync::model;

const PAST: Instant = Instant::from_nanos(1);
const NOW: Instant = Instant::from_nanos(2);
const SOON: Instant = Instant::from_nanos(1_000_000_000);
const LATER: Instant = Instant::from_nanos(2_000_000_000);

/// A driver that is paused at `NOW`, with timers that are pending until `LATER`.
fn driver_with_timers<const N: usize>(
    host: &Arc<Bell>,
    task: &Arc<Bell>,
) -> (Rc<Core>, [Timer; N]) {
    let core = Rc::new(Core::new(
        host.waker(),
        InertWakers::NONE,
        Instant::EARLIEST,
    ));
    let paused = Clock::Paused(NOW);
    core.clock.set(paused);
    core.home.set_clock(paused);
    current::enter(&core);
    let timers = [(); N].map(|()| {
        let mut timer = Timer::at(LATER);
        assert!(timer.poll(&Context::from_waker(&task.waker())).is_pending());
        timer
    });
    current::exit(&core);
    clock::follow(paused);
    (core, timers)
}

fn join_all<T, const N: usize>(threads: [thread::JoinHandle<T>; N]) -> [T; N] {
    threads.map(|thread| thread.join().unwrap())
}

fn assert_vacated(core: &Core) {
    assert!(directory::find(core.id).is_none(), "the home was leaked");
}

#[test]
fn a_reset_from_elsewhere_reaches_a_host_that_is_going_to_park() {
    model(|| {
        let (host, task) = (Bell::new(), Bell::new());
        let (core, timers) = driver_with_timers::<2>(&host, &task);
        let strangers = timers.map(|mut timer| {
            thread::spawn(move || {
                timer.reset(PAST);
                timer
            })
        });
        loop {
            core.fire_due(usize::MAX);
            if task.rings() == 2 {
                break;
            }
            host.wait();
        }
        drop(join_all(strangers));
        core.close();
        assert_vacated(&core);
    });
}

#[test]
fn the_last_reset_wins_whenever_the_mail_is_collected() {
    model(|| {
        let (core, [mut timer]) = driver_with_timers(&Bell::new(), &Bell::new());
        let stranger = thread::spawn(move || {
            timer.reset(Instant::NEVER);
            timer.reset(SOON);
            timer
        });
        core.collect_mail();
        core.collect_mail();
        let timer = stranger.join().unwrap();
        assert_eq!(core.next_deadline(), SOON);
        drop(timer);
        core.close();
    });
}

#[test]
fn a_timer_dropped_elsewhere_gives_back_its_node_and_waker() {
    model(|| {
        let task = Bell::new();
        let (core, [mut reset, plain]) = driver_with_timers(&Bell::new(), &task);
        let strangers = [
            thread::spawn(move || reset.reset(SOON)),
            thread::spawn(move || drop(plain)),
        ];
        core.fire_due(usize::MAX);
        join_all(strangers);
        assert_eq!(core.metrics().timers, 0);
        assert_eq!((task.rings(), task.wakers()), (0, 0));
        core.close();
        assert_vacated(&core);
    });
}

#[test]
fn a_closed_home_lasts_exactly_until_its_last_timer_is_dropped() {
    model(|| {
        let task = Bell::new();
        let (core, [first, second, last]) = driver_with_timers(&Bell::new(), &task);
        let strangers = [first, second].map(|timer| thread::spawn(move || drop(timer)));
        core.close();
        join_all(strangers);
        assert!(directory::find(core.id).is_some(), "the home went early");
        drop(last);
        assert_vacated(&core);
        assert_eq!(task.wakers(), 0);
    });
}

#[test]
fn whichever_of_the_driver_and_its_timers_goes_last_removes_the_home() {
    model(|| {
        let (core, timers) = driver_with_timers::<2>(&Bell::new(), &Bell::new());
        let strangers = timers.map(|timer| thread::spawn(move || drop(timer)));
        core.close();
        join_all(strangers);
        assert_vacated(&core);
    });
}

#[test]
fn a_reset_that_races_with_shutdown_keeps_its_deadline_and_wakes_its_task() {
    model(|| {
        let (host, task) = (Bell::new(), Bell::new());
        let (core, [mut timer]) = driver_with_timers(&host, &task);
        // A timer that finds its driver gone starts afresh, which needs a clock that has no driver.
        core.home.set_clock(Clock::Real);
        clock::follow(Clock::Real);
        let stranger = thread::spawn(move || {
            timer.reset(SOON);
            timer
        });
        core.close();
        let timer = stranger.join().unwrap();
        assert_eq!((timer.deadline(), task.rings()), (SOON, 1));
        drop(timer);
        assert_vacated(&core);
        assert_eq!((host.wakers(), task.wakers()), (0, 0));
    });
}

#[cfg(feature = "rt")]
#[test]
fn the_last_hold_to_go_unparks_a_paused_host() {
    model(|| {
        let host = Bell::new();
        let home = Arc::new(Home::new(host.waker()));
        home.set_clock(Clock::Paused(NOW));
        for _ in 0..2 {
            let home = Arc::clone(&home);
            home.add_hold();
            thread::spawn(move || home.remove_hold());
        }
        while home.is_held() {
            host.wait();
        }
    });
}

const MINUTE: Span = Span::from_micros(60_000_000);
const HOUR: Span = Span::from_micros(3_600_000_000);

fn owe(home: &Home, node: Key, span: Span) {
    home.journal.push(node, Change::After(span));
}

/// A node that was once stamped a minute ahead, and is now owed an hour from the instant returned.
fn node_owed_a_stamp() -> (Arc<Home>, Alarms, Key, Instant) {
    clock::follow(Clock::Real);
    let home = Arc::new(Home::new(Waker::noop().clone()));
    let mut alarms = Alarms::new(Arc::clone(&home));
    let node = alarms.insert(None);
    owe(&home, node, MINUTE);
    alarms.flush();
    let asked = clock::now();
    // The first of these is overtaken, and must never be seen.
    owe(&home, node, MINUTE);
    owe(&home, node, HOUR);
    (home, alarms, node, asked)
}

#[test]
fn a_stamp_seen_from_elsewhere_is_never_stale_nor_another_nodes() {
    model(|| {
        let (home, mut alarms, node, asked) = node_owed_a_stamp();
        let stranger = thread::spawn({
            let home = Arc::clone(&home);
            move || home.stamp(node)
        });
        let other = alarms.insert(None);
        for _ in 0..2 {
            owe(&home, other, MINUTE);
            alarms.flush();
        }
        let seen = stranger.join().unwrap();
        assert!((asked.plus(HOUR)..=clock::now().plus(HOUR)).contains(&seen));
        assert_eq!(alarms.deadline(node), seen);
        assert!(alarms.deadline(other) < asked.plus(HOUR));
    });
}

#[test]
fn every_thread_agrees_on_a_stamp() {
    model(|| {
        let (home, mut alarms, node, _) = node_owed_a_stamp();
        let strangers = [(); 2].map(|()| {
            let home = Arc::clone(&home);
            thread::spawn(move || home.stamp(node))
        });
        let deadline = alarms.deadline(node);
        let seen = join_all(strangers);
        assert_eq!(seen, [deadline; 2]);
        assert_eq!(home.stamp(node), deadline);
    });
}

/// One pass of the background thread. Returns when it would look again.
fn fire(shard: &Shard, now: Instant) -> Instant {
    let mut due = Vec::new();
    let next = shard.fire(now, &mut due);
    due.into_iter().for_each(|(_, waker)| waker.wake());
    next
}

/// A shard whose thread has seen its one timer, due at `deadline`.
fn shard_with_timer(task: &Arc<Bell>, deadline: Instant) -> (Arc<Shard>, Key) {
    let shard = Arc::new(Shard::new());
    let (node, _) = shard.arm(Some(task.waker()), deadline, NOW);
    assert_eq!(fire(&shard, NOW), deadline);
    (shard, node)
}

#[test]
fn an_earlier_deadline_is_seen_by_the_shards_thread_or_unparks_it() {
    let changes: [fn(&Shard, Key) -> Unpark; 2] = [
        |shard, _| shard.arm(None, SOON, NOW).1,
        |shard, node| shard.reset(node, SOON, NOW),
    ];
    for change in changes {
        model(move || {
            let (shard, node) = shard_with_timer(&Bell::new(), LATER);
            let (first, _) = shard.arm(None, PAST, NOW);
            let stranger = thread::spawn({
                let shard = Arc::clone(&shard);
                move || change(&shard, node)
            });
            let next = fire(&shard, NOW);
            let unpark = stranger.join().unwrap();
            assert!(next == SOON || unpark == Unpark::Needed);
            assert!(shard.finish_or_watch(first, Waker::noop()));
        });
    }
}

#[test]
fn a_new_waker_on_a_shard_is_woken_or_finds_the_timer_finished() {
    model(|| {
        let (old, new) = (Bell::new(), Bell::new());
        let (shard, node) = shard_with_timer(&old, SOON);
        let stranger = thread::spawn({
            let (shard, waker) = (Arc::clone(&shard), new.waker());
            move || shard.finish_or_watch(node, &waker)
        });
        fire(&shard, SOON);
        let finished = stranger.join().unwrap();
        let expected = if finished { (1, 0) } else { (0, 1) };
        assert_eq!((old.rings(), new.rings()), expected);
        assert_eq!((old.wakers(), new.wakers()), (0, 0));
    });
}

#[test]
fn a_timer_put_off_as_its_shard_fires_does_not_finish_early() {
    model(|| {
        let task = Bell::new();
        let (shard, node) = shard_with_timer(&task, SOON);
        let stranger = thread::spawn({
            let (shard, waker) = (Arc::clone(&shard), task.waker());
            move || {
                let _ = shard.reset(node, LATER, NOW);
                assert!(!shard.finish_or_watch(node, &waker));
            }
        });
        fire(&shard, SOON);
        stranger.join().unwrap();
        let rings = task.rings();
        assert_eq!(fire(&shard, LATER), Instant::NEVER);
        assert_eq!(task.rings(), rings + 1);
    });
}

#[test]
fn a_node_reused_as_its_shard_fires_does_not_inherit_the_firing() {
    model(|| {
        let (old, new) = (Bell::new(), Bell::new());
        let (shard, node) = shard_with_timer(&old, SOON);
        let stranger = thread::spawn({
            let (shard, waker) = (Arc::clone(&shard), new.waker());
            move || (shard.release(node), shard.arm(Some(waker), LATER, NOW).0)
        });
        fire(&shard, SOON);
        let (returned, node) = stranger.join().unwrap();
        assert_eq!(old.rings(), usize::from(returned.is_none()));
        assert!(!shard.finish_or_watch(node, &new.waker()));
        assert_eq!(new.rings(), 0);
    });
}
