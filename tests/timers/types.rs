//! Sizes and auto traits. Most of this is checked by compiling.

use std::error::Error;
use std::fmt::Debug;
use std::future::{Pending, pending};
use std::hash::Hash;

use dueline::Delay;
use dueline::time::error::Elapsed;
use dueline::time::{Instant, Interval, Metrics, Sleep, Timeout, timeout};
use futures::future::FusedFuture;
use futures::stream::FusedStream;

const fn travels<T: Send + Sync + Unpin + Debug + 'static>() {}
const fn is_fused_future<T: FusedFuture<Output = ()>>() {}
const fn is_fused_stream<T: FusedStream<Item = Instant>>() {}
const fn is_key<T: Copy + Ord + Hash>() {}
const fn is_error<T: Error>() {}

const _: () = {
    travels::<Sleep>();
    travels::<Delay>();
    travels::<Interval>();
    travels::<Timeout<Pending<()>>>();
    travels::<Instant>();
    travels::<Elapsed>();
    travels::<Metrics>();
    is_fused_future::<Sleep>();
    is_fused_stream::<Interval>();
    is_key::<Instant>();
    is_error::<Elapsed>();
};

#[test]
fn timers_are_small() {
    assert_eq!(size_of::<Instant>(), 8);
    assert!(size_of::<Sleep>() <= 24);
    assert!(size_of::<Delay>() <= 24);
    assert!(size_of::<Interval>() <= 48);
}

#[test]
fn timeout_adds_only_a_sleep_to_its_future() {
    let ballast = [0_u64; 100];
    let future = async move {
        pending::<()>().await;
        ballast
    };
    let bare = size_of_val(&future);
    assert!(size_of_val(&timeout(crate::support::HOUR, future)) <= bare + size_of::<Sleep>());
}
