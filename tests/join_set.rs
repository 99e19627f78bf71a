//! `JoinSet`.
#![cfg(feature = "rt")]

use std::cell::Cell;
use std::future::pending;
use std::panic::{AssertUnwindSafe, panic_any};
use std::rc::Rc;

use dueline::task::{JoinSet, yield_now};
use dueline::time::{Duration, sleep, timeout};
use dueline::{Handle, Runtime};
use futures::FutureExt;

fn paused<T>(test: impl Future<Output = T>) -> T {
    Runtime::builder()
        .start_paused(true)
        .build()
        .unwrap()
        .block_on(test)
}

async fn after(secs: u64) -> u64 {
    sleep(Duration::from_secs(secs)).await;
    secs
}

/// Never ends, and holds a count of `alive` until it is dropped.
fn stuck(alive: &Rc<()>) -> impl Future<Output = u64> + use<> {
    let alive = Rc::clone(alive);
    pending().inspect(move |_| drop(alive))
}

#[test]
fn results_come_in_completion_order_however_late_they_are_joined() {
    let mut times: Vec<u64> = (1..=500).collect();
    fastrand::Rng::with_seed(1).shuffle(&mut times);
    for delay in [0, 250, 1000] {
        let joined = paused(async {
            let set: JoinSet<_> = times.iter().copied().map(after).collect();
            after(delay).await;
            set.join_all().await
        });
        assert_eq!(joined, (1..=500).collect::<Vec<_>>());
    }
}

#[test]
fn an_empty_set_gives_none_and_can_be_refilled() {
    paused(async {
        let mut set = JoinSet::new();
        for secs in 0..3 {
            assert!(set.join_next().await.is_none() && set.try_join_next().is_none());
            let id = set.spawn(after(secs)).id();
            assert_eq!(set.len(), 1);
            assert_eq!(set.join_next_with_id().await.unwrap().unwrap(), (id, secs));
        }
    });
}

#[test]
fn a_panic_or_an_abort_is_one_result_with_its_tasks_id() {
    paused(async {
        let mut set = JoinSet::new();
        let panicking = set.spawn(async { panic!("a faulty task") });
        let aborted = set.spawn(pending());
        set.spawn(after(1));

        let error = set.join_next().await.unwrap().unwrap_err();
        assert!(error.is_panic() && error.id() == panicking.id());
        aborted.abort();
        let error = set.join_next().await.unwrap().unwrap_err();
        assert!(error.is_cancelled() && error.id() == aborted.id());
        assert_eq!(set.join_all().await, [1]);
    });
}

#[test]
fn a_cancelled_join_loses_nothing_and_the_next_joiner_is_woken() {
    paused(async {
        let mut set = JoinSet::from_iter([after(5)]);
        assert!(
            timeout(Duration::from_secs(1), set.join_next())
                .await
                .is_err()
        );
        assert_eq!(dueline::spawn(set.join_all()).await.unwrap(), [5]);
    });
}

#[test]
fn try_join_next_takes_all_that_have_finished_whatever_the_budget() {
    paused(async {
        let mut set: JoinSet<_> = [1; 500].into_iter().chain([10]).map(after).collect();
        assert!(set.try_join_next().is_none());
        after(2).await;
        assert_eq!(std::iter::from_fn(|| set.try_join_next()).count(), 500);
        assert_eq!(set.len(), 1);
    });
}

#[test]
fn joining_many_finished_tasks_lets_others_run() {
    paused(async {
        let set: JoinSet<_> = [1; 1000].into_iter().map(after).collect();
        after(2).await;
        let bystander = dueline::spawn(async {});
        set.join_all().await;
        assert!(bystander.is_finished());
    });
}

#[test]
fn dropping_the_set_aborts_its_tasks() {
    paused(async {
        let alive = Rc::new(());
        let set = JoinSet::from_iter([stuck(&alive), stuck(&alive)]);
        yield_now().await;
        drop(set);
        after(1).await;
        assert_eq!(Rc::strong_count(&alive), 1);
    });
}

#[test]
fn shutdown_returns_once_every_task_is_dropped() {
    paused(async {
        let alive = Rc::new(());
        let mut set = JoinSet::from_iter([stuck(&alive), stuck(&alive)]);
        set.spawn(async { panic!("a faulty task") });
        yield_now().await;
        set.shutdown().await;
        assert_eq!((set.len(), Rc::strong_count(&alive)), (0, 1));
    });
}

#[test]
fn abort_all_spares_the_outputs_of_finished_tasks() {
    paused(async {
        let mut set = JoinSet::from_iter([after(9), after(1)]);
        after(2).await;
        set.abort_all();
        assert_eq!(set.join_next().await.unwrap().unwrap(), 1);
        assert!(set.join_next().await.unwrap().unwrap_err().is_cancelled());
    });
}

#[test]
fn detached_tasks_run_on_and_do_not_disturb_later_members() {
    paused(async {
        let has_run = Rc::new(Cell::new(false));
        let flag = Rc::clone(&has_run);
        let mut set = JoinSet::from_iter([after(1)]);
        set.spawn(after(3).inspect(move |_| flag.set(true)));
        after(2).await;
        set.detach_all();
        assert!(set.is_empty());

        set.extend([after(0), after(9), after(8)]);
        assert_eq!(set.join_all().await, [0, 8, 9]);
        assert!(has_run.get());
    });
}

#[test]
fn a_detached_task_does_not_move_its_successor_up_the_order() {
    paused(async {
        let mut set = JoinSet::from_iter([after(1)]);
        after(2).await;
        set.detach_all();
        set.extend([after(2), after(1)]);
        after(3).await;
        assert_eq!(set.join_all().await, [1, 2]);
    });
}

#[test]
fn join_all_passes_a_panic_on_and_aborts_the_rest() {
    paused(async {
        let alive = Rc::new(());
        let mut set = JoinSet::from_iter([stuck(&alive)]);
        set.spawn(async { panic_any(7_u8) });
        let payload = AssertUnwindSafe(set.join_all())
            .catch_unwind()
            .await
            .unwrap_err();
        assert_eq!(payload.downcast_ref(), Some(&7_u8));
        after(1).await;
        assert_eq!(Rc::strong_count(&alive), 1);
    });
}

#[test]
fn every_blocking_job_is_joined_once() {
    let mut joined = dueline::block_on(async {
        let mut set = JoinSet::new();
        for n in 0..500 {
            set.spawn_blocking(move || n);
        }
        set.join_all().await
    });
    joined.sort_unstable();
    assert_eq!(joined, (0..500).collect::<Vec<_>>());
}

#[test]
fn another_thread_can_fill_and_join_a_set() {
    let sum = dueline::block_on(async {
        let (handle, mut set) = (Handle::current(), JoinSet::new());
        let fill_and_join = move || {
            for _ in 0..500 {
                set.spawn_on(async { 1 }, &handle);
            }
            set.spawn_blocking_on(|| 1, &handle);
            futures::executor::block_on(set.join_all())
                .into_iter()
                .sum::<u32>()
        };
        dueline::spawn_blocking(fill_and_join).await.unwrap()
    });
    assert_eq!(sum, 501);
}

#[test]
fn tasks_of_a_dropped_runtime_are_joined_as_cancelled() {
    let runtime = Runtime::new().unwrap();
    let (handle, mut set) = (runtime.handle(), JoinSet::new());
    runtime.block_on(async { set.spawn(pending()) });
    drop(runtime);
    set.spawn_on(async {}, &handle);
    for _ in 0..2 {
        assert!(
            futures::executor::block_on(set.join_next())
                .unwrap()
                .unwrap_err()
                .is_cancelled()
        );
    }
    assert!(set.is_empty());
}
