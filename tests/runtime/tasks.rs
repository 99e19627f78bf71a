//! Spawning, joining and panics.

use std::cell::Cell;
use std::future::pending;
use std::rc::Rc;

use dueline::task::yield_now;
use dueline::time::sleep;
use dueline::{Handle, Priority, block_on, spawn, spawn_blocking, spawn_with_priority};

use crate::support::wakers::Probe;
use crate::support::{
    HOUR, Log, elsewhere, ms, on_drop, panic_message, paused_runtime, runtime, watchdog,
};
use crate::{run, run_paused, settle};

#[test]
fn block_on_may_borrow_from_its_caller() {
    let mut words = vec!["one"];
    block_on(async { words.push("two") });
    assert_eq!(words, ["one", "two"]);
}

#[test]
fn task_and_its_output_need_not_be_send() {
    run(async || {
        let shared = Rc::new(Cell::new(1));
        let for_task = Rc::clone(&shared);
        let returned = spawn(async move {
            yield_now().await;
            for_task.set(2);
            for_task
        });
        assert!(Rc::ptr_eq(&returned.await.unwrap(), &shared));
        assert_eq!(shared.get(), 2);
    });
}

#[test]
fn tasks_start_in_spawn_order_but_not_inside_spawn() {
    run_paused(async || {
        let log = Log::new();
        (0..500).for_each(|n| drop(spawn(log.when_run(n))));
        assert_eq!(log.len(), 0);
        settle().await;
        assert_eq!(log.take(), Vec::from_iter(0..500));
    });
}

#[test]
fn yielding_tasks_take_turns() {
    run_paused(async || {
        let log = Log::new();
        for name in ['a', 'b'] {
            let log = log.clone();
            spawn(async move {
                for _ in 0..3 {
                    log.push(name);
                    yield_now().await;
                }
            });
        }
        settle().await;
        assert_eq!(String::from_iter(log.take()), "ababab");
    });
}

#[test]
fn output_waits_for_a_late_join() {
    run_paused(async || {
        let task = spawn(async { 7 });
        assert!(!task.is_finished());
        sleep(HOUR).await;
        assert!(task.is_finished());
        assert_eq!(task.await.unwrap(), 7);
    });
}

#[test]
fn unclaimed_output_is_dropped_once() {
    run_paused(async || {
        let log = Log::new();
        drop(spawn(std::future::ready(log.on_drop("detached"))));
        let kept = spawn(std::future::ready(log.on_drop("kept")));
        settle().await;
        assert_eq!(log.take(), ["detached"]);
        drop(kept);
        assert_eq!(log.take(), ["kept"]);
    });
}

#[test]
fn finished_future_is_dropped_before_its_join_returns() {
    run(async || {
        let log = Log::new();
        let captured = log.on_drop(());
        let task = spawn(std::future::poll_fn(move |_| {
            let _captured = &captured;
            std::task::Poll::Ready(())
        }));
        task.await.unwrap();
        assert_eq!(log.len(), 1);
    });
}

#[test]
fn join_handle_wakes_its_latest_waker() {
    run_paused(async || {
        let (first, latest) = (Probe::new(), Probe::new());
        let _task = latest.arm(first.arm(spawn(async {})));
        settle().await;
        assert_eq!((first.wakes(), latest.wakes()), (0, 1));
    });
}

#[test]
fn task_can_be_joined_on_another_thread() {
    watchdog(|| {
        let runtime = runtime();
        let task = runtime.spawn(async {
            sleep(ms(2)).await;
            7
        });
        let joiner = std::thread::spawn(|| futures::executor::block_on(task));
        runtime.drain();
        assert_eq!(joiner.join().unwrap().unwrap(), 7);
    });
}

#[test]
fn panic_reaches_its_join_handle_and_no_one_else() {
    run_paused(async || {
        let bystander = spawn(sleep(HOUR));
        drop(spawn(async { panic!("detached") }));
        let error = spawn(async { std::panic::panic_any(7_u8) })
            .await
            .unwrap_err();
        assert!(error.is_panic() && !error.is_cancelled());
        assert_eq!(error.into_panic().downcast_ref(), Some(&7_u8));
        bystander.await.unwrap();
    });
}

#[test]
fn join_error_shows_the_panic_message() {
    run(async || {
        let error = spawn(async { panic!("out of cheese") }).await.unwrap_err();
        assert!(error.to_string().contains("out of cheese"), "{error}");
    });
}

#[test]
fn panicking_destructor_of_an_unclaimed_output_harms_no_one() {
    run_paused(async || {
        drop(spawn(async { on_drop(|| panic!("a faulty output")) }));
        settle().await;
        assert_eq!(spawn(async { 7 }).await.unwrap(), 7);
    });
}

#[test]
fn runtime_is_usable_after_block_on_panics() {
    watchdog(|| {
        let runtime = paused_runtime();
        let task = runtime.spawn(async { sleep(HOUR).await });
        let message = panic_message(|| {
            runtime.block_on(async {
                sleep(ms(1)).await;
                panic!("the main future");
            })
        });
        assert_eq!(message, "the main future");
        runtime.block_on(task).unwrap();
    });
}

#[test]
fn tasks_carry_on_in_the_next_block_on() {
    watchdog(|| {
        let runtime = paused_runtime();
        let task = runtime.spawn(async { sleep(HOUR).await });
        runtime.block_on(settle());
        assert!(!task.is_finished());
        runtime.block_on(task).unwrap();
    });
}

#[test]
fn runtimes_on_one_thread_run_only_their_own_tasks() {
    watchdog(|| {
        let (log, first, second) = (Log::new(), runtime(), runtime());
        second.block_on(async {
            first.spawn(log.when_run("first"));
            spawn(log.when_run("second")).await.unwrap();
        });
        assert_eq!(log.take(), ["second"]);
        first.drain();
        assert_eq!(log.take(), ["first"]);
    });
}

#[test]
fn spawning_outside_a_runtime_says_what_to_do() {
    elsewhere(|| {
        block_on(async {});
        for message in [
            panic_message(|| spawn(pending::<()>())),
            panic_message(|| spawn_with_priority(Priority::HIGH, pending::<()>())),
            panic_message(|| spawn_blocking(|| ())),
            panic_message(Handle::current),
        ] {
            assert!(message.contains("block_on"), "{message}");
        }
    });
}

#[test]
fn running_a_runtime_inside_one_says_what_to_do() {
    watchdog(|| {
        let (outer, other) = (runtime(), runtime());
        outer.block_on(async {
            for message in [
                panic_message(|| block_on(async {})),
                panic_message(|| outer.block_on(async {})),
                panic_message(|| other.block_on(async {})),
                panic_message(|| other.drain()),
            ] {
                assert!(message.contains("await"), "{message}");
            }
            spawn(sleep(ms(1))).await.unwrap();
        });
    });
}
