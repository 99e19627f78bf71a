//! Timeouts around futures that finish in time.

use std::future::ready;
use std::hint::black_box;

use crate::contestants::{Deadlines, EventLoop, Runtime, Timers};
use crate::figure::Figures;
use crate::harness::bell::{self, Bell};
use crate::harness::{BATCH, measure};
use crate::setup::Setup;

pub async fn timeout<R: Runtime>(setup: Setup) -> Figures {
    let limit = setup.timeout();
    calls::<R, _, _>(setup, move |reply| R::Time::timeout(limit, reply)).await
}

pub async fn lazy_timeout<R: Runtime>(setup: Setup) -> Figures {
    let limit = setup.timeout();
    calls::<R, _, _>(setup, move |reply| R::Time::lazy_timeout(limit, reply)).await
}

pub async fn timeout_at<R: Runtime<Time: Deadlines>>(setup: Setup) -> Figures {
    let limit = setup.timeout();
    calls::<R, _, _>(setup, move |reply| {
        R::Time::timeout_at(R::Time::now() + limit, reply)
    })
    .await
}

async fn calls<R: Runtime, Call: Future<Output = Result<(), E>>, E>(
    setup: Setup,
    call: impl Fn(&'static Bell) -> Call + Copy + 'static,
) -> Figures {
    let caller = |reply| async move {
        loop {
            assert!(call(reply).await.is_ok(), "a call timed out");
        }
    };
    bell::cost_of_answering::<R, _>(setup, caller)
        .await
        .figures()
}

pub async fn ready_timeout<R: Runtime>(setup: Setup) -> Figures {
    ready_calls::<R, _, _>(setup, || {
        R::Time::timeout(setup.timeout(), black_box(ready(())))
    })
    .await
}

pub async fn ready_lazy_timeout<R: Runtime>(setup: Setup) -> Figures {
    let call = || R::Time::lazy_timeout(setup.timeout(), black_box(ready(())));
    ready_calls::<R, _, _>(setup, call).await
}

async fn ready_calls<R: Runtime, Call: Future<Output = Result<(), E>>, E>(
    setup: Setup,
    call: impl Fn() -> Call,
) -> Figures {
    let batch = async || {
        for _ in 0..BATCH {
            assert!(call().await.is_ok(), "a ready future timed out");
        }
        R::turn().await;
        BATCH
    };
    measure::batches::<R>(setup, batch).await.figures()
}
