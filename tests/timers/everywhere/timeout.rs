//! `timeout`, `timeout_at` and `lazy_timeout` on the real clock.

use std::future::{pending, ready};
use std::pin::pin;
use std::time::{Duration, Instant as StdInstant};
use std::{io, thread};

use dueline::time::{Instant, lazy_timeout, sleep, timeout, timeout_at};

use crate::support::{HOUR, ms, poll_once, yield_once};

on_every_host!(
    gives_the_output_of_a_future_that_is_in_time,
    elapses_no_earlier_than_asked,
    polls_its_future_before_its_deadline,
    elapses_around_a_future_that_keeps_waking_itself,
    lazy_timeout_counts_from_the_first_pending,
    lazy_timeout_of_zero_elapses_at_its_first_poll,
    elapsed_converts_to_a_timed_out_error,
);

async fn gives_the_output_of_a_future_that_is_in_time() {
    let work = || async {
        sleep(ms(1)).await;
        7
    };
    assert_eq!(timeout(HOUR, work()).await, Ok(7));
    assert_eq!(timeout_at(Instant::now() + HOUR, work()).await, Ok(7));
    assert_eq!(lazy_timeout(HOUR, work()).await, Ok(7));
}

async fn elapses_no_earlier_than_asked() {
    let start = StdInstant::now();
    assert!(timeout(ms(3), sleep(HOUR)).await.is_err());
    assert!(start.elapsed() >= ms(3));

    let deadline = Instant::now() + ms(3);
    assert!(timeout_at(deadline, sleep(HOUR)).await.is_err());
    assert!(Instant::now() >= deadline);
}

async fn polls_its_future_before_its_deadline() {
    assert_eq!(timeout(Duration::ZERO, ready(1)).await, Ok(1));
    assert_eq!(timeout_at(Instant::now() - HOUR, ready(2)).await, Ok(2));
    assert_eq!(lazy_timeout(Duration::ZERO, ready(3)).await, Ok(3));
    assert!(
        poll_once(&mut pin!(timeout(Duration::ZERO, pending::<()>())))
            .await
            .is_ready()
    );
    assert!(lazy_timeout(Duration::ZERO, pending::<()>()).await.is_err());
}

async fn elapses_around_a_future_that_keeps_waking_itself() {
    let restless = || async {
        loop {
            yield_once().await;
        }
    };
    assert!(timeout(ms(3), restless()).await.is_err());
    assert!(lazy_timeout(ms(3), restless()).await.is_err());
}

async fn lazy_timeout_counts_from_the_first_pending() {
    let mut first_pending = None;
    let slow_starter = async {
        thread::sleep(ms(15));
        first_pending = Some(StdInstant::now());
        pending::<()>().await;
    };
    assert!(lazy_timeout(ms(10), slow_starter).await.is_err());
    assert!(first_pending.unwrap().elapsed() >= ms(10));
}

async fn lazy_timeout_of_zero_elapses_at_its_first_poll() {
    let mut timed = pin!(lazy_timeout(Duration::ZERO, pending::<()>()));
    assert!(poll_once(&mut timed).await.is_ready());
}

async fn elapsed_converts_to_a_timed_out_error() {
    let elapsed = timeout(Duration::ZERO, pending::<()>()).await.unwrap_err();
    assert!(!elapsed.to_string().is_empty());
    assert_eq!(io::Error::from(elapsed).kind(), io::ErrorKind::TimedOut);
}
