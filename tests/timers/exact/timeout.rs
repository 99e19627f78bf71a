//! Exactly when a timeout elapses.

use std::future::{Ready, pending, ready};
use std::pin::pin;

use dueline::time::{Instant, advance, lazy_timeout, metrics, sleep, timeout, timeout_at};

use crate::support::wakers::Probe;
use crate::support::{HOUR, poll_once, secs};

on_every_paused_host!(
    counts_from_the_call,
    lazy_timeout_counts_from_the_first_pending,
    lazy_timeout_does_not_restart_when_its_future_is_woken,
    ready_future_arms_no_timer,
    future_wins_a_tie,
    the_shorter_of_nested_timeouts_elapses,
    accepts_anything_that_turns_into_a_future,
);

async fn counts_from_the_call() {
    let start = Instant::now();
    let limited = timeout(secs(10), pending::<()>());
    advance(secs(4)).await;
    assert!(limited.await.is_err());
    assert_eq!(start.elapsed(), secs(10));
}

async fn lazy_timeout_counts_from_the_first_pending() {
    let start = Instant::now();
    let limited = lazy_timeout(secs(10), pending::<()>());
    advance(secs(4)).await;
    assert!(limited.await.is_err());
    assert_eq!(start.elapsed(), secs(14));
}

async fn lazy_timeout_does_not_restart_when_its_future_is_woken() {
    let start = Instant::now();
    let trickle = async {
        for _ in 0..100 {
            sleep(secs(3)).await;
        }
    };
    assert!(lazy_timeout(secs(10), trickle).await.is_err());
    assert_eq!(start.elapsed(), secs(10));
}

async fn ready_future_arms_no_timer() {
    let (mut eager, mut lazy) = (
        pin!(timeout(HOUR, ready(()))),
        pin!(lazy_timeout(HOUR, ready(()))),
    );
    assert!(poll_once(&mut eager).await.is_ready());
    assert!(poll_once(&mut lazy).await.is_ready());
    assert_eq!(metrics().timers, 0);
}

async fn future_wins_a_tie() {
    assert!(timeout(secs(1), sleep(secs(1))).await.is_ok());
    assert!(lazy_timeout(secs(1), sleep(secs(1))).await.is_ok());

    let mut both_overdue = Probe::new().arm(Box::pin(timeout(secs(1), sleep(secs(2)))));
    advance(secs(3)).await;
    assert!((&mut both_overdue).await.is_ok());
}

async fn the_shorter_of_nested_timeouts_elapses() {
    let start = Instant::now();
    let nested = |outer, inner| timeout(outer, timeout(inner, pending::<()>()));
    assert!(nested(secs(1), secs(2)).await.is_err());
    assert!(nested(secs(2), secs(1)).await.unwrap().is_err());
    assert_eq!(start.elapsed(), secs(2));
}

async fn accepts_anything_that_turns_into_a_future() {
    struct Request;

    impl IntoFuture for Request {
        type Output = u16;
        type IntoFuture = Ready<u16>;

        fn into_future(self) -> Ready<u16> {
            ready(200)
        }
    }

    assert_eq!(timeout(HOUR, Request).await, Ok(200));
    assert_eq!(timeout_at(Instant::now(), Request).await, Ok(200));
    assert_eq!(lazy_timeout(HOUR, Request).await, Ok(200));
}
