//! tokio's `LocalRuntime`, with its own timers or with pingora-timeout's.

mod toolkit;

use std::future::poll_fn;
use std::marker::PhantomData;
use std::pin::Pin;
use std::time::Duration;

use futures_util::FutureExt;
use tokio::runtime::{Builder, LocalOptions, LocalRuntime};
use tokio::task;
use tokio::time::{self, Instant, Interval, Sleep};

use super::{
    Contestant, Deadlines, EVENT_INTERVAL, IdleTimer, Runtime, Ticker, Timers, tokio_shaped,
};
use crate::row::Role;

pub struct TokioWith<T>(LocalRuntime, PhantomData<T>);

pub type Tokio = TokioWith<TokioTime>;
pub type Pingora = TokioWith<PingoraTime>;

impl<T> TokioWith<T> {
    fn with(configure: fn(&mut Builder) -> &mut Builder) -> Self {
        let mut builder = Builder::new_current_thread();
        configure(builder.enable_time().event_interval(EVENT_INTERVAL));
        let runtime = builder.build_local(LocalOptions::default());
        Self(runtime.expect("tokio starts"), PhantomData)
    }

    /// Without the I/O driver, a turn of the loop makes no system call.
    fn timers_only() -> Self {
        Self::with(|builder| builder)
    }
}

impl Tokio {
    pub const DEFAULT: Contestant<Self> = Contestant::new("tokio", Role::Peer, Self::timers_only);
    pub const WITH_IO: Contestant<Self> =
        Contestant::new("tokio-io", Role::Peer, || Self::with(Builder::enable_io));
    pub const PAUSED: Contestant<Self> = Contestant::new("tokio", Role::Peer, || {
        Self::with(|builder| builder.start_paused(true))
    });
}

impl Pingora {
    pub const DEFAULT: Contestant<Self> = Contestant::new("pingora", Role::Peer, Self::timers_only);
}

impl<T: Timers> Runtime for TokioWith<T> {
    type Time = T;

    fn block_on<F: Future>(&mut self, future: F) -> F::Output {
        self.0.block_on(future)
    }

    fn spawn<F: Future + 'static>(future: F) -> impl Future<Output = F::Output> {
        task::spawn_local(future).map(|joined| joined.expect("the task finishes"))
    }

    fn spawn_detached(future: impl Future<Output = ()> + 'static) {
        drop(task::spawn_local(future));
    }

    fn yield_now() -> impl Future {
        task::yield_now()
    }

    fn without_budget<F: Future>(future: F) -> impl Future<Output = F::Output> {
        task::unconstrained(future)
    }
}

pub struct TokioTime;

impl IdleTimer for Sleep {
    fn reset_after(self: Pin<&mut Self>, duration: Duration) {
        self.reset(Instant::now() + duration);
    }
}

tokio_shaped::timers!(TokioTime, time);

impl Ticker for Interval {
    fn next_tick(&mut self) -> impl Future {
        poll_fn(|cx| self.poll_tick(cx))
    }
}

pub struct PingoraTime;

impl Timers for PingoraTime {
    fn sleep(duration: Duration) -> impl Future {
        pingora_timeout::sleep(duration)
    }

    fn timeout<F: Future>(
        duration: Duration,
        future: F,
    ) -> impl Future<Output = Result<F::Output, impl Sized>> {
        pingora_timeout::timeout(duration, future)
    }
}
