//! `DelayQueue` on a runtime's paused clock: its waits, its keys and its memory.

use std::cell::{Cell, RefCell};
use std::future::poll_fn;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::pin::pin;
use std::rc::Rc;

use dueline::task::yield_now;
use dueline::time::delay_queue::Key;
use dueline::time::{self, DelayQueue, Duration, Instant, advance, sleep, timeout};
use futures::{FutureExt, StreamExt};

use crate::support::{paused_runtime, secs};

fn paused<T>(future: impl Future<Output = T>) -> T {
    paused_runtime().block_on(future)
}

/// The values left, each with the time from now at which it came out.
async fn drain<T>(queue: &mut DelayQueue<T>) -> Vec<(T, Duration)> {
    let start = Instant::now();
    queue
        .map(|item| (item.into_inner(), start.elapsed()))
        .collect()
        .await
}

#[test]
fn queue_is_send_sync_and_unpin_and_keys_are_small() {
    fn shareable<T: Send + Sync + Unpin>() {}
    shareable::<DelayQueue<std::marker::PhantomPinned>>();
    assert_eq!(size_of::<Option<Key>>(), 12);
}

#[test]
fn equal_deadlines_expire_in_insert_or_reset_order() {
    paused(async {
        let mut queue = DelayQueue::new();
        let [a, ..] = ["a", "b", "c"].map(|item| queue.insert(item, secs(2)));
        queue.insert("early", secs(1));
        queue.reset(&a, secs(2));
        let expected = [
            ("early", secs(1)),
            ("b", secs(2)),
            ("c", secs(2)),
            ("a", secs(2)),
        ];
        assert_eq!(drain(&mut queue).await, expected);
    });
}

#[test]
fn timeout_of_a_century_is_exact() {
    paused(async {
        let century = secs(100 * 365 * 86_400);
        let mut queue = DelayQueue::new();
        queue.insert((), century);
        assert_eq!(drain(&mut queue).await, [((), century)]);
    });
}

#[test]
fn endless_timeout_outlasts_the_clock() {
    paused(async {
        let mut queue = DelayQueue::new();
        let key = queue.insert((), Duration::MAX);
        advance(Duration::MAX).await;
        assert!(queue.next().now_or_never().is_none());
        assert_eq!(queue.deadline(&key), Instant::now() + Duration::MAX);
    });
}

#[test]
fn next_expired_waits_on_an_empty_queue_and_loses_nothing_when_cancelled() {
    paused(async {
        let mut queue = DelayQueue::new();
        assert!(timeout(secs(1), queue.next_expired()).await.is_err());
        queue.insert("item", secs(3));
        assert!(timeout(secs(1), queue.next_expired()).await.is_err());
        assert_eq!(drain(&mut queue).await, [("item", secs(2))]);
    });
}

#[test]
fn waiting_task_is_polled_only_when_its_item_is_due() {
    paused(async {
        let queue = Rc::new(RefCell::new(DelayQueue::new()));
        let polls = Rc::new(Cell::new(0));
        let consumer = dueline::spawn({
            let (queue, polls) = (queue.clone(), polls.clone());
            poll_fn(move |cx| {
                polls.set(polls.get() + 1);
                pin!(queue.borrow_mut().next_expired()).poll(cx)
            })
        });
        let start = Instant::now();
        sleep(secs(1)).await;
        let removed = queue.borrow_mut().insert("removed", secs(2));
        sleep(secs(1)).await;
        queue.borrow_mut().remove(&removed);
        let postponed = queue.borrow_mut().insert("postponed", secs(2));
        sleep(secs(1)).await;
        queue.borrow_mut().reset(&postponed, secs(7));

        assert_eq!(consumer.await.unwrap().into_inner(), "postponed");
        assert_eq!((start.elapsed(), polls.get()), (secs(10), 2));
    });
}

#[test]
fn queue_holds_one_timer_at_most_and_drop_releases_it() {
    paused(async {
        let mut queue = DelayQueue::new();
        for seconds in 1..100 {
            queue.insert((), secs(seconds));
        }
        assert_eq!(time::metrics().timers, 0);
        assert!(futures::poll!(queue.next()).is_pending());
        assert_eq!(time::metrics().timers, 1);
        drop(queue);
        assert_eq!(time::metrics().timers, 0);
    });
}

#[test]
fn endless_supply_of_due_items_lets_other_tasks_run() {
    dueline::block_on(async {
        let other = dueline::spawn(yield_now());
        let mut queue = DelayQueue::new();
        let churn = async {
            while !other.is_finished() {
                queue.insert((), Duration::ZERO);
                queue.next_expired().await;
            }
        };
        assert!(timeout(secs(60), churn).await.is_ok());
    });
}

#[test]
fn items_keep_their_remaining_time_between_paused_clocks() {
    for was_polled in [false, true] {
        let (first, second) = (paused_runtime(), paused_runtime());
        let mut queue = DelayQueue::new();
        first.block_on(async {
            advance(secs(1000)).await;
            queue.insert("a", secs(10));
            queue.insert("c", secs(30));
            if was_polled {
                assert!(futures::poll!(queue.next()).is_pending());
            }
            advance(secs(4)).await;
        });
        second.block_on(async {
            let key = queue.insert("b", secs(20));
            assert_eq!(queue.deadline(&key), Instant::now() + secs(20));
            assert_eq!(
                drain(&mut queue).await,
                [("a", secs(6)), ("b", secs(20)), ("c", secs(26))]
            );
        });
    }
}

#[test]
fn items_keep_their_remaining_time_from_a_paused_clock_to_the_real_one() {
    let mut queue = DelayQueue::new();
    paused(async {
        queue.insert("soon", secs(3600) + Duration::from_millis(20));
        queue.insert("late", secs(7200));
        advance(secs(3600)).await;
    });
    let start = std::time::Instant::now();
    let soon = futures::executor::block_on(queue.next_expired());
    assert!(start.elapsed() >= Duration::from_millis(20));
    assert!(soon.deadline() <= Instant::now());
    let remaining = queue.deadline(&queue.peek().unwrap()) - Instant::now();
    assert!(remaining > secs(3000) && remaining < secs(3600));
}

#[test]
fn items_keep_their_remaining_time_from_the_real_clock_to_a_paused_one() {
    let runtime = paused_runtime();
    runtime.block_on(async { advance(secs(10_000)).await });
    let mut queue = DelayQueue::new();
    queue.insert((), secs(3600));
    let waited = runtime.block_on(drain(&mut queue))[0].1;
    assert!(waited > secs(3000) && waited <= secs(3600));
}

#[test]
fn pausing_and_resuming_leave_deadlines_alone() {
    dueline::block_on(async {
        let mut queue = DelayQueue::new();
        let deadline = Instant::now() + secs(3600);
        let key = queue.insert_at((), deadline);
        time::pause();
        advance(secs(1000)).await;
        assert!(futures::poll!(queue.next()).is_pending());
        time::resume();
        assert_eq!(queue.deadline(&key), deadline);
        time::pause();
        assert_eq!(queue.next_expired().await.deadline(), deadline);
        assert_eq!(Instant::now(), deadline);
    });
}

#[test]
fn stale_or_foreign_key_panics_and_harms_nothing() {
    let (mut queue, mut other) = (DelayQueue::new(), DelayQueue::new());
    let stale = queue.insert("cleared", secs(60));
    queue.clear();
    let live = queue.insert("live", secs(60));
    let uses: [fn(&mut DelayQueue<&str>, &Key); 4] = [
        |queue, key| _ = queue.remove(key),
        |queue, key| queue.reset(key, secs(1)),
        |queue, key| queue.reset_at(key, Instant::now()),
        |queue, key| _ = queue.deadline(key),
    ];
    for key in [stale, other.insert("foreign", secs(60))] {
        for use_key in uses {
            let panic = catch_unwind(AssertUnwindSafe(|| use_key(&mut queue, &key))).unwrap_err();
            assert!(
                panic
                    .downcast_ref::<String>()
                    .unwrap()
                    .contains("invalid key")
            );
        }
    }
    assert_eq!(queue.remove(&live).into_inner(), "live");
}

#[test]
#[should_panic(expected = "items at most")]
fn reserving_too_much_panics() {
    DelayQueue::<()>::new().reserve(usize::MAX);
}

#[test]
fn capacity_is_at_least_what_was_asked_for() {
    for power in 0..16 {
        for asked in (1 << power) - 1..=(1 << power) + 1 {
            assert!(DelayQueue::<()>::with_capacity(asked).capacity() >= asked);
        }
    }
}

#[test]
fn reserved_room_lasts_until_shrunk() {
    let mut queue = DelayQueue::with_capacity(20_000);
    let capacity = queue.capacity();
    assert!(capacity >= 20_000);
    let keys: Vec<_> = (0..20_000)
        .map(|item| queue.insert(item, secs(60)))
        .collect();
    keys.iter().for_each(|key| _ = queue.remove(key));
    assert_eq!(queue.capacity(), capacity);
    queue.clear();
    assert_eq!(queue.capacity(), capacity);
    queue.shrink_to_fit();
    assert_eq!(queue.capacity(), 0);
}

#[test]
fn memory_is_returned_as_a_spike_expires() {
    paused(async {
        let mut queue = DelayQueue::new();
        (0..50_000).for_each(|item| _ = queue.insert(item, secs(1)));
        assert_eq!(drain(&mut queue).await.len(), 50_000);
        assert!(queue.capacity() < 5000);
    });
}

#[test]
fn compacting_frees_the_room_between_survivors_and_keeps_their_keys() {
    let mut queue = DelayQueue::new();
    let mut keys: Vec<_> = (0..50_000)
        .map(|item| (item, queue.insert(item, secs(60))))
        .collect();
    keys.retain(|(item, key)| item % 1000 == 0 || queue.try_remove(key).is_none());
    queue.compact();
    assert_eq!(queue.capacity(), 50);
    for (item, key) in keys {
        assert_eq!(queue.peek(), Some(key));
        assert_eq!(queue.remove(&key).into_inner(), item);
    }
}

#[test]
fn clear_and_drop_release_every_value() {
    let value = Rc::new(());
    let mut queue = DelayQueue::new();
    queue.insert(value.clone(), Duration::MAX);
    queue.clear();
    assert_eq!(Rc::strong_count(&value), 1);
    queue.insert(value.clone(), Duration::ZERO);
    drop(queue);
    assert_eq!(Rc::strong_count(&value), 1);
}

#[test]
fn destructor_that_panics_in_clear_leaves_the_queue_usable() {
    struct Bomb;
    impl Drop for Bomb {
        fn drop(&mut self) {
            panic!("boom");
        }
    }
    paused(async {
        let mut queue = DelayQueue::new();
        queue.insert(Some(Bomb), secs(1));
        assert!(catch_unwind(AssertUnwindSafe(|| queue.clear())).is_err());
        queue.insert(None, secs(2));
        assert_eq!(drain(&mut queue).await.len(), 1);
    });
}
