//! Each task holds an idle timer, and puts it off whenever it is woken.

use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use pin_project_lite::pin_project;

use crate::contestants::{IdleTimer, Runtime, Timers};
use crate::figure::Figures;
use crate::harness::bell::{self, Bell};
use crate::setup::Setup;

pub async fn reset_after<R: Runtime>(setup: Setup) -> Figures {
    connections::<R, _>(setup, R::Time::idle_timer, IdleTimer::reset_after).await
}

pub async fn reset_from_now<R: Runtime>(setup: Setup) -> Figures {
    connections::<R, _>(setup, R::Time::idle_timer, IdleTimer::reset_from_now).await
}

async fn connections<R: Runtime, T: IdleTimer + 'static>(
    setup: Setup,
    timer: impl Fn(Duration) -> T,
    reset: impl Fn(Pin<&mut T>, Duration) + Copy + 'static,
) -> Figures {
    let limit = setup.timeout();
    let connection = |traffic| Connection {
        traffic,
        limit,
        reset,
        timer: timer(limit),
    };
    bell::cost_of_answering::<R, _>(setup, connection)
        .await
        .figures()
}

pin_project! {
    /// What a biased `select!` loop over traffic and an idle timer comes down to.
    struct Connection<T, Reset> {
        traffic: &'static Bell,
        limit: Duration,
        reset: Reset,
        #[pin]
        timer: T,
    }
}

impl<T: Future, Reset: Fn(Pin<&mut T>, Duration)> Future for Connection<T, Reset> {
    type Output = ();

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let mut this = self.project();
        while this.traffic.poll_rung(cx).is_ready() {
            (this.reset)(this.timer.as_mut(), *this.limit);
        }
        assert!(
            this.timer.poll(cx).is_pending(),
            "a busy connection timed out"
        );
        Poll::Pending
    }
}
