//! A listener for one kind of signal.

use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_core::Stream;

use super::{Ear, SignalKind, Subscription};

/// Starts listening for a signal. From this call on it is caught, and none is missed.
///
/// # Errors
/// [`InvalidInput`](io::ErrorKind::InvalidInput) if the signal does not exist, cannot be caught
/// (`SIGKILL`, `SIGSTOP`) or reports a fault in the program (`SIGBUS`, `SIGFPE`, `SIGILL`,
/// `SIGSEGV`). It also fails outside a runtime, or if no file descriptor is left for the process's
/// first listener; later ones need none.
///
/// # Examples
/// ```
/// use dueline::signal::{SignalKind, signal};
///
/// dueline::block_on(async {
///     assert!(signal(SignalKind::hangup()).is_ok());
///     assert!(signal(SignalKind::from_raw(9)).is_err());
/// });
/// ```
pub fn signal(kind: SignalKind) -> io::Result<Signal> {
    let ear = Ear::new()?;
    Ok(Signal {
        subscription: Subscription::new(kind)?,
        ear,
    })
}

/// A listener, made by [`signal`]. It is also a [`Stream`].
///
/// Dropping a signal's last listener restores its earlier handling.
///
/// ```
/// use dueline::signal::{SignalKind, signal};
/// # use rustix::process::{Signal, getpid, kill_process};
///
/// dueline::block_on(async {
///     let mut hangups = signal(SignalKind::hangup()).unwrap();
/// #   kill_process(getpid(), Signal::HUP).unwrap();
///     while hangups.recv().await.is_some() {
///         println!("reloading the configuration");
/// #       break;
///     }
/// });
/// ```
#[derive(Debug)]
#[must_use = "the signal is caught only while its listener lives"]
pub struct Signal {
    subscription: Subscription,
    ear: Ear,
}

impl Signal {
    /// Waits until the signal has come at least once since this last returned.
    ///
    /// A listener is served by the runtime that last polled it. The answer is `None` only if it has
    /// to wait, that runtime is gone, and none is running on this thread.
    ///
    /// # Cancel safety
    /// Dropping the future loses no signal.
    ///
    /// # Examples
    /// ```
    /// # use dueline::signal::{SignalKind, signal};
    /// # use rustix::process::{Signal, getpid, kill_process};
    /// # dueline::block_on(async {
    /// let mut hangups = signal(SignalKind::hangup())?;
    /// kill_process(getpid(), Signal::HUP)?;
    /// assert_eq!(hangups.recv().await, Some(()));
    /// # std::io::Result::Ok(()) }).unwrap();
    /// ```
    pub async fn recv(&mut self) -> Option<()> {
        poll_fn(|cx| self.poll_recv(cx)).await
    }

    /// The polling form of [`recv`](Self::recv). Only the latest waker is woken.
    ///
    /// ```
    /// # use dueline::signal::{SignalKind, signal};
    /// # use rustix::process::{Signal, getpid, kill_process};
    /// # dueline::block_on(async {
    /// let mut hangups = signal(SignalKind::hangup())?;
    /// kill_process(getpid(), Signal::HUP)?;
    /// assert_eq!(std::future::poll_fn(|cx| hangups.poll_recv(cx)).await, Some(()));
    /// # std::io::Result::Ok(()) }).unwrap();
    /// ```
    pub fn poll_recv(&mut self, cx: &mut Context<'_>) -> Poll<Option<()>> {
        self.ear
            .poll_news(&mut self.subscription, cx)
            .map(Result::ok)
    }
}

impl Stream for Signal {
    type Item = ();

    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<()>> {
        self.get_mut().poll_recv(cx)
    }
}
