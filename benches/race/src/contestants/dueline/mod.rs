//! dueline, with its defaults unless the contestant's name says otherwise.

mod callbacks;
mod toolkit;

use std::pin::Pin;
use std::time::Duration;

use dueline::time::{self, Instant, Interval, Sleep};
use dueline::{Builder, Delay, Precision};
use futures_util::FutureExt;

use super::smol::AsyncExecutor;
use super::{Contestant, Deadlines, IdleTimer, Runtime, Ticker, Timers, tokio_shaped};
use crate::row::Role;

pub struct Dueline(dueline::Runtime);

impl Dueline {
    pub const DEFAULT: Contestant<Self> = Contestant::new("dueline", Role::Ours, || {
        Self(dueline::Runtime::new().expect("dueline starts"))
    });
    pub const EXACT: Contestant<Self> = Contestant::new("dueline-exact", Role::Ours, || {
        Self::with(|builder| builder.precision(Precision::Exact).build())
    });
    pub const PAUSED: Contestant<Self> = Contestant::new("dueline", Role::Ours, || {
        Self::with(|builder| builder.start_paused(true).build())
    });

    fn with(build: fn(Builder) -> std::io::Result<dueline::Runtime>) -> Self {
        Self(build(dueline::Runtime::builder()).expect("dueline starts"))
    }
}

/// dueline's timers on their background thread.
pub type HostedDueline = AsyncExecutor<DuelineTime>;

impl HostedDueline {
    pub const HOSTED: Contestant<Self> = Contestant::new("dueline", Role::Ours, Self::parking);
}

/// The stand-in for futures-timer's type.
pub type HostedDelay = AsyncExecutor<Delay>;

impl HostedDelay {
    pub const HOSTED: Contestant<Self> = Contestant::new("dueline", Role::Ours, Self::parking);
}

impl Timers for Delay {
    fn sleep(duration: Duration) -> impl Future {
        Self::new(duration)
    }

    fn idle_timer(duration: Duration) -> impl IdleTimer {
        Self::new(duration)
    }
}

impl IdleTimer for Delay {
    fn reset_after(mut self: Pin<&mut Self>, duration: Duration) {
        self.reset(duration);
    }
}

impl Runtime for Dueline {
    type Time = DuelineTime;

    fn block_on<F: Future>(&mut self, future: F) -> F::Output {
        self.0.block_on(future)
    }

    fn spawn<F: Future + 'static>(future: F) -> impl Future<Output = F::Output> {
        dueline::spawn(future).map(|joined| joined.expect("the task finishes"))
    }

    fn spawn_detached(future: impl Future<Output = ()> + 'static) {
        drop(dueline::spawn(future));
    }

    fn yield_now() -> impl Future {
        dueline::task::yield_now()
    }
}

pub struct DuelineTime;

impl IdleTimer for Sleep {
    fn reset_after(self: Pin<&mut Self>, duration: Duration) {
        Sleep::reset_after(self.get_mut(), duration);
    }

    fn reset_from_now(self: Pin<&mut Self>, duration: Duration) {
        self.get_mut().reset(Instant::now() + duration);
    }
}

tokio_shaped::timers!(DuelineTime, time, lazy_timeout);

impl Ticker for Interval {
    fn next_tick(&mut self) -> impl Future {
        self.tick()
    }
}
