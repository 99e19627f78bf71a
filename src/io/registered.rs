//! Turns a source's non-blocking operations into ones that wait.

use std::future::poll_fn;
use std::io::{self, ErrorKind};
use std::sync::Arc;
use std::task::{Context, Poll, ready};

use parking_lot::Mutex;

use super::sources::{Entry, Sources, runtime_gone};
use crate::budget::Turnstile;
use crate::sys::source::{Direction, Source};

/// A non-blocking source that a runtime watches.
pub(crate) struct Registered<S> {
    // Declared first, to leave the `Poll` before the source is closed.
    entry: Entry,
    source: S,
    /// One for each direction.
    turnstiles: [Mutex<Turnstile>; 2],
}

impl<S> Registered<S> {
    pub(crate) fn source(&self) -> &S {
        &self.source
    }

    pub(crate) fn into_source(self) -> S {
        self.source
    }
}

impl<S: Source> Registered<S> {
    /// Registers with the runtime that is running on this thread.
    pub(crate) fn new(source: S) -> io::Result<Self> {
        Self::among(Sources::current()?, source)
    }

    fn among(sources: Arc<Sources>, mut source: S) -> io::Result<Self> {
        Ok(Self {
            entry: Entry::new(sources, &mut source)?,
            source,
            turnstiles: Default::default(),
        })
    }

    /// Whether its runtime is the one that is running on this thread.
    #[cfg(all(unix, feature = "signal"))]
    pub(crate) fn is_served_here(&self) -> bool {
        self.entry.sources.is_current()
    }

    /// Runs `operation` until it does not fail with `WouldBlock`, waiting between tries.
    pub(crate) async fn run<R>(
        &self,
        direction: Direction,
        mut operation: impl FnMut(&S) -> io::Result<R>,
    ) -> io::Result<R> {
        poll_fn(|cx| self.poll_run(cx, direction, &mut operation, |_| false)).await
    }

    /// The poll form of `run`. `exhausts` tells from a result that another try would block, which
    /// saves the system call that would find that out.
    #[inline]
    pub(crate) fn poll_run<R>(
        &self,
        cx: &Context<'_>,
        direction: Direction,
        mut operation: impl FnMut(&S) -> io::Result<R>,
        exhausts: impl FnOnce(&R) -> bool,
    ) -> Poll<io::Result<R>> {
        let half = self.entry.readiness.half(direction);
        loop {
            let seen = half.snapshot();
            if seen.is_orphaned() {
                return Poll::Ready(Err(runtime_gone()));
            }
            if !seen.is_ready() {
                if direction == Direction::Write {
                    self.entry.cover_writes()?;
                }
                if half.wait(seen, cx.waker()) {
                    return Poll::Pending;
                }
                continue;
            }
            ready!(self.poll_budget(cx, direction));
            match operation(&self.source) {
                Err(error) if error.kind() == ErrorKind::WouldBlock => half.clear(seen),
                Err(error) if error.kind() == ErrorKind::Interrupted => {}
                outcome => {
                    if !seen.is_eventful() && outcome.as_ref().is_ok_and(exhausts) {
                        half.clear(seen);
                    }
                    return Poll::Ready(outcome);
                }
            }
        }
    }

    /// Takes the turnstile's lock only when it could matter.
    #[inline]
    fn poll_budget(&self, cx: &Context<'_>, direction: Direction) -> Poll<()> {
        if !Turnstile::is_shut() {
            Turnstile::spend();
            return Poll::Ready(());
        }
        let shared = &self.turnstiles[direction as usize];
        let mut turnstile = std::mem::take(&mut *shared.lock());
        let pass = turnstile.poll_pass(cx);
        *shared.lock() = turnstile;
        pass
    }
}

#[cfg(feature = "net")]
mod for_sockets {
    use std::sync::Arc;
    use std::task::{Wake, Waker};

    use super::{Direction, Registered, Source, io};
    use crate::io::readiness::Readiness;
    use crate::sys::source::probe;
    use crate::unwind::wake_all;

    struct Broadcast(Arc<Readiness>, Direction);

    impl Wake for Broadcast {
        fn wake(self: Arc<Self>) {
            self.wake_by_ref();
        }

        fn wake_by_ref(self: &Arc<Self>) {
            let mut to_wake = Vec::new();
            self.0.half(self.1).take_waiters(&mut to_wake);
            wake_all(to_wake);
        }
    }

    impl<S: Source> Registered<S> {
        /// Registers `source` with the runtime that serves this one, from any thread.
        pub(crate) fn sibling<T: Source>(&self, source: T) -> io::Result<Registered<T>> {
            Registered::among(Arc::clone(&self.entry.sources), source)
        }

        /// Holds operations back until the first event. Call it straight after `new`.
        pub(crate) fn start_blocked(&self, direction: Direction) {
            let half = self.entry.readiness.half(direction);
            half.clear(half.snapshot());
        }

        /// Asks the system, in case an event has not been collected yet. If the source is ready after
        /// all, its waiters are woken.
        pub(crate) fn recheck(&self, direction: Direction) -> bool {
            let ready = probe(&self.source, direction) == Some(true);
            if ready {
                self.retry(direction);
            }
            ready
        }

        /// Has the waiters try again, after a change that may bring no event.
        pub(crate) fn retry(&self, direction: Direction) {
            self.entry.readiness.half(direction).set_ready();
        }

        /// A waker that wakes every task then waiting in `direction`.
        pub(crate) fn broadcast_waker(&self, direction: Direction) -> Waker {
            Arc::new(Broadcast(Arc::clone(&self.entry.readiness), direction)).into()
        }
    }
}
