//! What TCP and Unix listeners have in common.

use std::future::poll_fn;
use std::io::{self, ErrorKind};
use std::pin::Pin;
use std::task::{Context, Poll, ready};

use futures_core::Stream;
use parking_lot::Mutex;

use crate::clock::{self, Instant, Span};
use crate::driver::Timer;
use crate::io::Registered;
use crate::sys::socket::{is_dead_on_arrival, is_exhaustion};
use crate::sys::source::{Direction, Source, probe};

/// Nothing announces that a descriptor has been freed, so a listener that ran out has to try again.
const EXHAUSTION_PAUSE: Span = Span::from_micros(20_000);

pub(super) struct Acceptor<L> {
    pub(super) io: Registered<L>,
    /// Kept here and not in a future, so that cancelling neither skips the pause nor prolongs it.
    paused_until: Mutex<Option<Instant>>,
}

impl<L: Source> Acceptor<L> {
    pub(super) fn new(io: Registered<L>) -> Self {
        Self {
            io,
            paused_until: Mutex::new(None),
        }
    }

    /// The new socket is served by the listener's runtime.
    pub(super) async fn accept<S: Source, A>(
        &self,
        accept: impl Fn(&L) -> io::Result<(S, A)>,
    ) -> io::Result<(Registered<S>, A)> {
        self.finish_pause().await;
        let attempt = |listener: &L| accept(listener).map_err(|error| self.triage(error));
        let (socket, address) = self.io.run(Direction::Read, attempt).await?;
        Ok((self.io.sibling(socket)?, address))
    }

    async fn finish_pause(&self) {
        let Some(deadline) = *self.paused_until.lock() else {
            return;
        };
        // The deadline may have been set by a thread on another clock.
        let mut timer = Timer::at(deadline.min(clock::now().plus(EXHAUSTION_PAUSE)));
        poll_fn(|cx| timer.poll(cx)).await;
        self.paused_until
            .lock()
            .take_if(|current| *current == deadline);
    }

    fn triage(&self, error: io::Error) -> io::Error {
        if is_dead_on_arrival(&error) {
            return ErrorKind::Interrupted.into();
        }
        if is_exhaustion(&error) {
            // Linux looks for a descriptor before it looks for a connection.
            if probe(self.io.source(), Direction::Read) == Some(false) {
                return ErrorKind::WouldBlock.into();
            }
            *self.paused_until.lock() = Some(clock::now().plus(EXHAUSTION_PAUSE));
        }
        error
    }
}

/// Turns calls of an async `accept` into an endless stream.
pub(super) fn incoming<S, A, F>(accept: impl Fn() -> F) -> impl Stream<Item = io::Result<S>> + Unpin
where
    F: Future<Output = io::Result<(S, A)>>,
{
    Incoming {
        next: Box::pin(accept()),
        accept,
    }
}

pin_project_lite::pin_project! {
    struct Incoming<M, F> {
        accept: M,
        next: Pin<Box<F>>,
    }
}

impl<S, A, M, F> Stream for Incoming<M, F>
where
    M: Fn() -> F,
    F: Future<Output = io::Result<(S, A)>>,
{
    type Item = io::Result<S>;

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        let this = self.project();
        let accepted = ready!(this.next.as_mut().poll(cx));
        this.next.set((this.accept)());
        Poll::Ready(Some(accepted.map(|(stream, _)| stream)))
    }
}
