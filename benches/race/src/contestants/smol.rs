//! async-executor: with async-io it is smol, and with any timers it is the host of the hosted rows.

use std::marker::PhantomData;
use std::pin::Pin;
use std::time::{Duration, Instant};

use async_executor::{LocalExecutor, StaticLocalExecutor};
use async_io::Timer;
use futures_lite::StreamExt;
use futures_timer::Delay;

use super::{Contestant, Deadlines, IdleTimer, Runtime, Ticker, Timers};
use crate::row::Role;

thread_local! {
    // A leaked executor keeps no list of its tasks, which makes them smaller and quicker to spawn.
    static EXECUTOR: &'static StaticLocalExecutor = LocalExecutor::new().leak();
}

pub struct AsyncExecutor<T> {
    /// Whether the idle thread waits in async-io's reactor, or just parks.
    drives_reactor: bool,
    timers: PhantomData<T>,
}

impl<T> AsyncExecutor<T> {
    pub(super) fn parking() -> Self {
        Self {
            drives_reactor: false,
            timers: PhantomData,
        }
    }
}

pub type Smol = AsyncExecutor<AsyncIo>;
pub type HostedFuturesTimer = AsyncExecutor<FuturesTimer>;

impl Smol {
    pub const DEFAULT: Contestant<Self> = Contestant::new("smol", Role::Peer, || Self {
        drives_reactor: true,
        timers: PhantomData,
    });
    pub const HOSTED: Contestant<Self> = Contestant::new("async-io", Role::Peer, Self::parking);
    pub const BESIDE_HOSTED: Contestant<Self> = Contestant {
        role: Role::Aside,
        ..Self::DEFAULT
    };
}

impl HostedFuturesTimer {
    pub const HOSTED: Contestant<Self> =
        Contestant::new("futures-timer", Role::Peer, Self::parking);
}

impl<T: Timers> Runtime for AsyncExecutor<T> {
    type Time = T;

    fn block_on<F: Future>(&mut self, future: F) -> F::Output {
        let running = EXECUTOR.with(|executor| executor.run(future));
        if self.drives_reactor {
            async_io::block_on(running)
        } else {
            futures_lite::future::block_on(running)
        }
    }

    fn spawn<F: Future + 'static>(future: F) -> impl Future<Output = F::Output> {
        EXECUTOR.with(|executor| executor.spawn(future))
    }

    fn spawn_detached(future: impl Future<Output = ()> + 'static) {
        EXECUTOR.with(|executor| executor.spawn(future)).detach();
    }
}

pub struct AsyncIo;

impl Timers for AsyncIo {
    fn sleep(duration: Duration) -> impl Future {
        Timer::after(duration)
    }

    fn idle_timer(duration: Duration) -> impl IdleTimer {
        Timer::after(duration)
    }
}

impl IdleTimer for Timer {
    fn reset_after(mut self: Pin<&mut Self>, duration: Duration) {
        self.set_after(duration);
    }
}

impl Deadlines for AsyncIo {
    type Instant = Instant;

    fn now() -> Instant {
        Instant::now()
    }

    fn sleep_until(deadline: Instant) -> impl Future {
        Timer::at(deadline)
    }

    fn interval_at(start: Instant, period: Duration) -> impl Ticker {
        Timer::interval_at(start, period)
    }
}

impl Ticker for Timer {
    fn next_tick(&mut self) -> impl Future {
        self.next()
    }
}

pub struct FuturesTimer;

impl Timers for FuturesTimer {
    fn sleep(duration: Duration) -> impl Future {
        Delay::new(duration)
    }

    fn idle_timer(duration: Duration) -> impl IdleTimer {
        Delay::new(duration)
    }
}

impl IdleTimer for Delay {
    fn reset_after(mut self: Pin<&mut Self>, duration: Duration) {
        self.reset(duration);
    }
}
