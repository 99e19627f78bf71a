//! The stream adaptors: exactly on the paused clock, and never early on the real one.
#![cfg(feature = "rt")]

use std::cell::Cell;
use std::pin::pin;
use std::rc::Rc;
use std::task::Poll;

use dueline::stream::TimeExt;
use dueline::time::{self, Duration, Instant, sleep, sleep_until};
use futures::channel::mpsc;
use futures::stream::{self, FusedStream, LocalBoxStream};
use futures::{FutureExt, Stream, StreamExt, future};

const fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn paused<T>(test: impl Future<Output = T>) -> T {
    dueline::Runtime::builder()
        .start_paused(true)
        .build()
        .unwrap()
        .block_on(test)
}

/// Yields each of `times` that many milliseconds from now, and ends at `end`.
fn arrivals(times: &[u64], end: u64) -> LocalBoxStream<'static, u64> {
    let start = Instant::now();
    let items = stream::iter(times.to_owned())
        .then(move |at| sleep_until(start + ms(at)).map(move |()| at));
    items
        .chain(
            sleep_until(start + ms(end))
                .into_stream()
                .filter_map(|()| async { None }),
        )
        .boxed_local()
}

/// Each output, with the millisecond at which it came.
async fn timeline<S: Stream>(stream: S) -> Vec<(u64, S::Item)> {
    let start = Instant::now();
    let stamp = |item| {
        let at = start.elapsed().as_millis() as u64;
        assert_eq!(start.elapsed(), ms(at));
        (at, item)
    };
    stream.map(stamp).collect().await
}

type Adaptor = fn(LocalBoxStream<'static, u64>, Duration) -> LocalBoxStream<'static, Vec<u64>>;

/// Every adaptor, with its outputs as lists of the items in them.
const ADAPTORS: [Adaptor; 4] = [
    |items, span| {
        items
            .timeout(span)
            .map(|item| item.into_iter().collect())
            .boxed_local()
    },
    |items, span| items.throttle(span).map(|item| vec![item]).boxed_local(),
    |items, span| items.debounce(span).map(|item| vec![item]).boxed_local(),
    |items, span| items.chunks_timeout(3, span).boxed_local(),
];

#[test]
fn timeout_reports_each_silence_once_and_carries_on() {
    let seen = paused(async {
        timeline(
            arrivals(&[50, 140, 600], 900)
                .timeout(ms(100))
                .map(Result::ok),
        )
        .await
    });
    assert_eq!(
        seen,
        [
            (50, Some(50)),
            (140, Some(140)),
            (240, None),
            (600, Some(600)),
            (700, None)
        ]
    );
}

#[test]
fn timeout_prefers_an_item_that_comes_at_the_deadline() {
    let seen = paused(async { timeline(arrivals(&[100, 200], 200).timeout(ms(100))).await });
    assert_eq!(seen, [(100, Ok(100)), (200, Ok(200))]);
}

#[test]
fn timeout_counts_from_the_call_and_from_each_item_not_from_the_next_poll() {
    paused(async {
        let start = Instant::now();
        let mut items = arrivals(&[150], 1000).timeout(ms(100));
        sleep(ms(60)).await;
        assert!(items.next().await.unwrap().is_err());
        assert_eq!(start.elapsed(), ms(100));
        assert_eq!(items.next().await, Some(Ok(150)));
        sleep(ms(60)).await;
        assert!(items.next().await.unwrap().is_err());
        assert_eq!(start.elapsed(), ms(250));
    });
}

#[test]
fn timeout_never_mistakes_a_yield_for_silence() {
    let items = paused(async {
        stream::iter(0..1000)
            .timeout(Duration::ZERO)
            .collect::<Vec<_>>()
            .await
    });
    assert_eq!(items, (0..1000).map(Ok).collect::<Vec<_>>());
}

#[test]
fn throttle_spaces_items_and_saves_up_no_credit() {
    let seen =
        paused(async { timeline(arrivals(&[0, 1, 2, 700, 701], 701).throttle(ms(100))).await });
    assert_eq!(seen, [(0, 0), (100, 1), (200, 2), (700, 700), (800, 701)]);
}

#[test]
fn throttle_counts_the_consumers_work_towards_the_gap() {
    let work = |item| sleep(ms(60)).map(move |()| item);
    let seen = paused(async { timeline(stream::iter(0..3).throttle(ms(100)).then(work)).await });
    assert_eq!(seen, [(60, 0), (160, 1), (260, 2)]);
}

#[test]
fn throttle_keeps_its_pace_for_a_consumer_that_does_not_yield() {
    dueline::block_on(async {
        let gap = ms(30);
        let mut frames = stream::repeat(()).throttle(gap);
        frames.next().await;
        std::thread::sleep(gap);
        frames.next().await;
        for _ in 0..3 {
            std::thread::sleep(gap);
            sleep(ms(1)).await;
            let taken = std::time::Instant::now();
            assert_eq!(frames.next().now_or_never(), Some(Some(())));
            assert!(frames.next().now_or_never().is_none() || taken.elapsed() >= gap);
        }
    });
}

#[test]
fn debounce_yields_the_last_of_each_burst_and_flushes_at_the_end() {
    let seen = paused(async {
        timeline(arrivals(&[0, 50, 149, 400, 600, 610], 620).debounce(ms(100))).await
    });
    assert_eq!(seen, [(249, 149), (500, 400), (620, 610)]);
}

#[test]
fn debounce_takes_a_gap_of_exactly_its_duration_as_quiet() {
    let seen = paused(async { timeline(arrivals(&[0, 100], 500).debounce(ms(100))).await });
    assert_eq!(seen, [(100, 0), (200, 100)]);
}

#[test]
fn debounce_keeps_an_item_that_settled_while_no_one_polled() {
    paused(async {
        let mut items = arrivals(&[0, 200], 1000).debounce(ms(100));
        assert!(time::timeout(ms(10), items.next()).await.is_err());
        sleep(ms(300)).await;
        assert_eq!(timeline(items).await, [(0, 0), (100, 200)]);
    });
}

#[test]
fn debounce_keeps_a_settled_item_when_its_task_is_out_of_budget() {
    for spent in 120..136 {
        paused(async {
            let (sender, receiver) = mpsc::unbounded();
            let mut items = receiver.debounce(ms(100));
            sender.unbounded_send("settled").unwrap();
            assert!(futures::poll!(items.next()).is_pending());
            sleep(ms(200)).await;
            sender.unbounded_send("newer").unwrap();
            for _ in 0..spent {
                dueline::task::consume_budget().await;
            }
            assert_eq!(items.next().await, Some("settled"));
        });
    }
}

#[test]
fn debounce_never_mistakes_a_yield_for_quiet() {
    let burst = || {
        stream::iter(0..5000)
            .debounce(Duration::ZERO)
            .collect::<Vec<_>>()
    };
    assert_eq!(paused(burst()), [4999]);
    assert_eq!(futures::executor::block_on(burst()), [4999]);
}

#[test]
fn chunks_go_out_when_full_or_old_or_last() {
    let times = [10, 20, 30, 90, 180, 500, 510];
    let seen = paused(async { timeline(arrivals(&times, 520).chunks_timeout(3, ms(100))).await });
    assert_eq!(
        seen,
        [
            (30, vec![10, 20, 30]),
            (190, vec![90, 180]),
            (520, vec![500, 510])
        ]
    );
}

#[test]
fn chunks_may_have_no_size_limit() {
    let seen =
        paused(async { timeline(stream::iter(0..5000).chunks_timeout(usize::MAX, ms(1))).await });
    assert_eq!(seen, [(0, (0..5000).collect())]);
}

#[test]
fn taking_the_remainder_starts_a_new_chunk() {
    paused(async {
        let mut chunks = pin!(arrivals(&[0, 80], 1000).chunks_timeout(3, ms(100)));
        assert!(time::timeout(ms(50), chunks.next()).await.is_err());
        assert_eq!(chunks.as_mut().into_remainder(), [0]);
        assert_eq!(timeline(chunks).await, [(130, vec![80])]);
    });
}

#[test]
#[should_panic(expected = "`max_size` must be non-zero")]
fn a_chunk_size_of_zero_panics() {
    let _ = stream::iter([1]).chunks_timeout(0, ms(1));
}

#[test]
fn cancelling_next_changes_nothing() {
    for (seed, adapt) in (0..40).zip(ADAPTORS.into_iter().cycle()) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut times: Vec<_> = (0..30).map(|_| rng.u64(..1000)).collect();
        times.sort_unstable();
        paused(async {
            let undisturbed = timeline(adapt(arrivals(&times, 1010), ms(25))).await;
            let impatient =
                stream::unfold(adapt(arrivals(&times, 1010), ms(25)), |mut items| async {
                    loop {
                        if let Ok(item) = time::timeout(ms(3), items.next()).await {
                            return Some((item?, items));
                        }
                    }
                });
            assert_eq!(timeline(impatient).await, undisturbed, "seed {seed}");
        });
    }
}

#[test]
fn the_longest_duration_means_never() {
    let expected = [vec![vec![1], vec![2]], vec![vec![1]], vec![], vec![]];
    for (adapt, expected) in ADAPTORS.into_iter().zip(expected) {
        paused(async {
            let items = adapt(arrivals(&[1, 2], u64::MAX), Duration::MAX);
            assert_eq!(
                items
                    .take_until(sleep(ms(1 << 40)))
                    .collect::<Vec<_>>()
                    .await,
                expected
            );
        });
    }
}

#[test]
fn an_ended_stream_is_not_polled_again_and_leaves_no_timer() {
    async fn check(mut adapted: impl FusedStream + Unpin) {
        assert!(!adapted.is_terminated());
        while adapted.next().await.is_some() {}
        assert!(adapted.is_terminated() && adapted.next().await.is_none());
        assert_eq!(time::metrics().timers, 0);
    }
    // `unfold` panics if it is polled after its end.
    let strict = || {
        stream::unfold(0, |n| {
            sleep(ms(1)).map(move |()| (n < 2).then_some((n, n + 1)))
        })
    };
    paused(async {
        check(strict().timeout(ms(100))).await;
        check(strict().throttle(ms(100))).await;
        check(strict().debounce(ms(100))).await;
        check(strict().chunks_timeout(5, ms(100))).await;
    });
}

#[test]
fn select_sees_the_end_after_a_final_flush() {
    async fn count_until_end(mut adapted: impl FusedStream + Unpin) -> usize {
        let mut count = 0;
        loop {
            futures::select! {
                item = adapted.next() => match item {
                    Some(_) => count += 1,
                    None => return count,
                },
                complete => panic!("the end was skipped"),
            }
        }
    }
    paused(async {
        let items = || stream::iter(1..=3);
        assert_eq!(count_until_end(items().debounce(ms(5))).await, 1);
        assert_eq!(count_until_end(items().chunks_timeout(2, ms(5))).await, 2);
        assert_eq!(count_until_end(items().throttle(ms(5))).await, 3);
        assert_eq!(count_until_end(items().timeout(ms(5))).await, 3);
    });
}

#[test]
fn size_hints_bound_the_outputs() {
    let items = || stream::iter(0..5);
    assert_eq!(items().timeout(ms(1)).size_hint(), (5, Some(11)));
    assert_eq!(items().throttle(ms(1)).size_hint(), (5, Some(5)));
    assert_eq!(items().debounce(ms(1)).size_hint(), (1, Some(5)));
    assert_eq!(items().chunks_timeout(2, ms(1)).size_hint(), (3, Some(5)));
}

#[test]
fn an_always_ready_stream_lets_other_tasks_run() {
    for adapt in ADAPTORS {
        dueline::block_on(async {
            let has_run = Rc::new(Cell::new(false));
            let flag = Rc::clone(&has_run);
            dueline::spawn(async move { flag.set(true) });
            let items = stream::iter(0..1000).boxed_local();
            adapt(items, Duration::ZERO).count().await;
            assert!(has_run.get());
        });
    }
}

#[test]
fn an_endless_burst_returns_control_under_another_executor() {
    assert_eq!(
        stream::repeat(()).debounce(ms(1)).next().now_or_never(),
        None
    );
    let mut chunks = stream::repeat(()).chunks_timeout(usize::MAX, ms(5));
    assert!(
        !futures::executor::block_on(chunks.next())
            .unwrap()
            .is_empty()
    );
}

#[test]
fn many_quiet_streams_in_one_task_do_not_spin() {
    paused(async {
        let quiet_after_one = |adapt: &Adaptor| {
            adapt(
                stream::iter([0]).chain(stream::pending()).boxed_local(),
                ms(10),
            )
        };
        let mut streams: Vec<_> = ADAPTORS
            .iter()
            .cycle()
            .take(1000)
            .map(quiet_after_one)
            .collect();
        let mut polls = 0;
        let poll_all = future::poll_fn(|cx| {
            polls += 1;
            assert!(polls < 100);
            streams
                .iter_mut()
                .for_each(|stream| while stream.poll_next_unpin(cx).is_ready() {});
            Poll::<()>::Pending
        });
        assert!(time::timeout(ms(1000), poll_all).await.is_err());
    });
}

/// Each wait starts after the thread has been busy, when the loop's reading of the clock is stale.
async fn assert_never_early() {
    const SPAN: Duration = ms(5);
    async fn check(mut outputs: impl Stream + Unpin, count: usize, feed: impl Fn()) {
        for _ in 0..3 {
            std::thread::sleep(2 * SPAN);
            let start = std::time::Instant::now();
            feed();
            assert_eq!(outputs.by_ref().take(count).count().await, count);
            assert!(start.elapsed() >= SPAN);
        }
    }
    let channel = || {
        let (sender, receiver) = mpsc::unbounded();
        (move || sender.unbounded_send(()).unwrap(), receiver)
    };
    let (feed, items) = channel();
    check(items.timeout(SPAN), 2, feed).await;
    let (feed, items) = channel();
    check(items.debounce(SPAN), 1, feed).await;
    let (feed, items) = channel();
    check(items.chunks_timeout(2, SPAN), 1, feed).await;
    check(stream::repeat(()).throttle(SPAN), 2, || {}).await;
}

#[test]
fn adaptors_are_never_early_in_a_runtime() {
    dueline::block_on(assert_never_early());
}

#[test]
fn adaptors_are_never_early_under_another_executor() {
    futures::executor::block_on(assert_never_early());
}

#[test]
fn adaptors_are_as_portable_as_their_streams() {
    use dueline::stream::{ChunksTimeout, Debounce, Throttle, Timeout};
    type Items = stream::Repeat<u8>;
    fn portable<T: Send + Sync + Unpin + std::fmt::Debug>() {}
    portable::<(
        Timeout<Items>,
        Throttle<Items>,
        Debounce<Items>,
        ChunksTimeout<Items>,
    )>();
}
