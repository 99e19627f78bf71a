//! monoio, on io_uring where the kernel allows it, and without the cost of its `sync` feature.

use std::future::poll_fn;
use std::pin::Pin;
use std::time::Duration;

use monoio::time::{self, Instant, Interval, Sleep, TimeDriver};
use monoio::{FusionDriver, FusionRuntime, IoUringDriver, LegacyDriver, RuntimeBuilder};

use super::{Contestant, Deadlines, IdleTimer, Runtime, Ticker, Timers, tokio_shaped};
use crate::row::Role;

pub struct Monoio(FusionRuntime<TimeDriver<IoUringDriver>, TimeDriver<LegacyDriver>>);

impl Monoio {
    pub const DEFAULT: Contestant<Self> = Contestant::new("monoio", Role::Peer, || {
        let builder = RuntimeBuilder::<FusionDriver>::new().enable_timer();
        Self(builder.build().expect("monoio starts"))
    });
}

impl Runtime for Monoio {
    type Time = Self;

    fn block_on<F: Future>(&mut self, future: F) -> F::Output {
        self.0.block_on(future)
    }

    fn spawn<F: Future + 'static>(future: F) -> impl Future<Output = F::Output> {
        monoio::spawn(future)
    }

    fn spawn_detached(future: impl Future<Output = ()> + 'static) {
        drop(monoio::spawn(future));
    }
}

impl IdleTimer for Sleep {
    fn reset_after(self: Pin<&mut Self>, duration: Duration) {
        self.reset(Instant::now() + duration);
    }
}

tokio_shaped::timers!(Monoio, time);

impl Ticker for Interval {
    fn next_tick(&mut self) -> impl Future {
        poll_fn(|cx| self.poll_tick(cx))
    }
}
