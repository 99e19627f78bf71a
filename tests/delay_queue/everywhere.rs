//! `DelayQueue` on the real clock, under each kind of host.

use std::future::poll_fn;
use std::sync::{Arc, Mutex};
use std::task::Poll;
use std::thread::{self, JoinHandle};

use dueline::time::{DelayQueue, Duration, Instant, sleep};
use futures::{FutureExt, StreamExt};

use crate::hosts::block_on_driver;
use crate::support::{HOUR, ms};

on_every_host!(
    no_item_is_early,
    endless_timeout_leaves_short_ones_alone,
    removing_the_only_item_ends_the_wait,
    earlier_item_from_another_thread_cuts_the_wait_short,
    resetting_the_awaited_item_moves_the_wait,
    due_item_can_be_postponed_and_removed,
    item_due_with_another_can_be_removed,
    survivors_of_random_cancels_expire_once_in_order,
    timeout_counts_from_the_insert,
);

async fn no_item_is_early() {
    let mut queue = DelayQueue::new();
    for micros in (0..20_000).step_by(777) {
        let timeout = Duration::from_micros(micros);
        queue.insert(std::time::Instant::now() + timeout, timeout);
    }
    while let Some(item) = queue.next().await {
        assert!(std::time::Instant::now() >= *item.get_ref());
        assert!(Instant::now() >= item.deadline());
    }
}

async fn endless_timeout_leaves_short_ones_alone() {
    let mut queue = DelayQueue::new();
    let endless = queue.insert("endless", Duration::MAX);
    queue.insert("short", ms(2));
    assert_eq!(queue.next_expired().await.into_inner(), "short");
    assert!(dueline::time::timeout(ms(5), queue.next()).await.is_err());
    assert_eq!(queue.peek(), Some(endless));
}

/// Waits on `queue`, which another thread changes once the wait has begun.
async fn next_after<T: Send + 'static>(
    queue: DelayQueue<T>,
    change: impl FnOnce(&mut DelayQueue<T>) + Send + 'static,
) -> Option<T> {
    let queue = Arc::new(Mutex::new(queue));
    let shared = queue.clone();
    let mut change = Some(move || change(&mut shared.lock().unwrap()));
    let mut changer: Option<JoinHandle<()>> = None;
    let item = poll_fn(|cx| {
        let polled = queue.lock().unwrap().poll_expired(cx);
        if let Some(change) = change.take() {
            assert!(polled.is_pending());
            changer = Some(thread::spawn(change));
        }
        polled
    })
    .await;
    changer.unwrap().join().unwrap();
    item.map(|item| item.into_inner())
}

async fn removing_the_only_item_ends_the_wait() {
    let mut queue = DelayQueue::new();
    let key = queue.insert((), HOUR);
    assert_eq!(
        next_after(queue, move |queue| _ = queue.remove(&key)).await,
        None
    );
}

async fn earlier_item_from_another_thread_cuts_the_wait_short() {
    let mut queue = DelayQueue::new();
    queue.insert("late", HOUR);
    let item = next_after(queue, |queue| _ = queue.insert("soon", ms(5))).await;
    assert_eq!(item, Some("soon"));
}

async fn resetting_the_awaited_item_moves_the_wait() {
    let mut queue = DelayQueue::new();
    let key = queue.insert("item", Duration::MAX);
    let start = Instant::now();
    assert_eq!(
        next_after(queue, move |queue| queue.reset(&key, ms(5))).await,
        Some("item")
    );
    assert!(start.elapsed() >= ms(5));
}

async fn due_item_can_be_postponed_and_removed() {
    let mut queue = DelayQueue::new();
    let key = queue.insert_at("due", Instant::now() - ms(100));
    queue.reset(&key, HOUR);
    assert!(queue.next().now_or_never().is_none());
    queue.reset(&key, HOUR * 2);
    assert_eq!(queue.remove(&key).into_inner(), "due");

    queue.insert("heir", ms(1));
    assert!(queue.try_remove(&key).is_none() && !queue.try_reset(&key, HOUR));
    assert_eq!(queue.len(), 1);
    assert_eq!(queue.next_expired().await.into_inner(), "heir");
}

async fn item_due_with_another_can_be_removed() {
    let mut queue = DelayQueue::new();
    let deadline = Instant::now() + ms(2);
    let keys = [0, 1, 2].map(|item| queue.insert_at(item, deadline));
    assert_eq!(queue.next_expired().await.into_inner(), 0);
    assert_eq!(queue.remove(&keys[1]).into_inner(), 1);
    queue.insert_at(3, deadline);
    assert_eq!(queue.len(), 2);
    assert_eq!(
        queue
            .map(|item| item.into_inner())
            .collect::<Vec<_>>()
            .await,
        [2, 3]
    );
}

async fn survivors_of_random_cancels_expire_once_in_order() {
    let mut rng = fastrand::Rng::with_seed(7);
    let mut queue = DelayQueue::new();
    let mut live: Vec<_> = (0..1000)
        .map(|_| queue.insert((), ms(rng.u64(..20))))
        .collect();
    live.sort_by_key(|key| queue.deadline(key));
    while let Some(item) = queue.next().await {
        assert_eq!(item.key(), live.remove(0));
        live.retain(|key| rng.u8(..5) > 0 || queue.try_remove(key).is_none());
        assert_eq!(queue.len(), live.len());
    }
    assert!(live.is_empty());
}

async fn timeout_counts_from_the_insert() {
    let mut queue = DelayQueue::new();
    queue.insert((), ms(5));
    sleep(ms(5)).await;
    let polled = poll_fn(|cx| Poll::Ready(queue.poll_expired(cx))).await;
    assert!(matches!(polled, Poll::Ready(Some(_))));
}

#[test]
fn queue_outlives_the_driver_it_waited_on() {
    let mut queue = DelayQueue::new();
    let key = queue.insert("item", HOUR);
    block_on_driver(async { assert!(queue.next().now_or_never().is_none()) });
    queue.reset(&key, ms(2));
    assert_eq!(
        futures::executor::block_on(queue.next_expired()).into_inner(),
        "item"
    );
}
