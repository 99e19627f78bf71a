//! Adapters for the libraries that share tokio's names. Types and traits are those in the caller's scope.

/// `Timers` and `Deadlines` from a module like `tokio::time`.
macro_rules! timers {
    ($timers:ty, $time:ident $(, $lazy_timeout:ident)?) => {
        impl Timers for $timers {
            fn sleep(duration: Duration) -> impl Future {
                $time::sleep(duration)
            }

            fn timeout<F: Future>(
                duration: Duration,
                future: F,
            ) -> impl Future<Output = Result<F::Output, impl Sized>> {
                $time::timeout(duration, future)
            }

            $(fn $lazy_timeout<F: Future>(
                duration: Duration,
                future: F,
            ) -> impl Future<Output = Result<F::Output, impl Sized>> {
                $time::$lazy_timeout(duration, future)
            })?

            fn idle_timer(duration: Duration) -> impl IdleTimer {
                $time::sleep(duration)
            }
        }

        impl Deadlines for $timers {
            type Instant = Instant;

            fn now() -> Instant {
                Instant::now()
            }

            fn sleep_until(deadline: Instant) -> impl Future {
                $time::sleep_until(deadline)
            }

            fn timeout_at<F: Future>(
                deadline: Instant,
                future: F,
            ) -> impl Future<Output = Result<F::Output, impl Sized>> {
                $time::timeout_at(deadline, future)
            }

            fn interval_at(start: Instant, period: Duration) -> impl Ticker {
                $time::interval_at(start, period)
            }
        }
    };
}

/// `DelayQueue` from a module like tokio-util's, and `StreamTimers` from the stream extension in scope.
macro_rules! stream_timers {
    ($runtime:ty, $delay_queue:ident) => {
        impl DelayQueue for $delay_queue::DelayQueue<u64> {
            type Key = $delay_queue::Key;

            fn insert(&mut self, item: u64, ttl: Duration) -> Self::Key {
                self.insert(item, ttl)
            }

            fn reset(&mut self, key: &Self::Key, ttl: Duration) {
                self.reset(key, ttl);
            }

            fn remove(&mut self, key: &Self::Key) -> u64 {
                self.remove(key).into_inner()
            }

            fn poll_expired(&mut self, cx: &mut Context<'_>) -> Poll<Option<u64>> {
                self.poll_expired(cx)
                    .map(|expired| Some(expired?.into_inner()))
            }
        }

        impl StreamTimers for $runtime {
            type DelayQueue = $delay_queue::DelayQueue<u64>;

            fn timeout<S: Stream>(
                stream: S,
                limit: Duration,
            ) -> impl Stream<Item = Result<S::Item, impl Sized>> {
                stream.timeout(limit)
            }

            fn throttle<S: Stream>(stream: S, gap: Duration) -> impl Stream<Item = S::Item> {
                stream.throttle(gap)
            }

            fn chunks_timeout<S: Stream>(
                stream: S,
                max: usize,
                limit: Duration,
            ) -> impl Stream<Item = Vec<S::Item>> {
                stream.chunks_timeout(max, limit)
            }
        }
    };
}

pub(super) use {stream_timers, timers};
