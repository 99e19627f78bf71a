//! `Async`: any descriptor, served by the loop.

use std::fmt;
use std::future::poll_fn;
use std::io::{self, ErrorKind};
use std::os::fd::{AsFd, AsRawFd, BorrowedFd, RawFd};
use std::task::{Context, Poll};

use super::Registered;
use crate::sys::source::{self, Direction};

/// Lets tasks wait on a pipe, a terminal, a socket or any other descriptor that can be polled.
///
/// It is served by the runtime that made it, from whichever thread it is used, and gives errors once
/// that runtime is gone. Any number of tasks may wait on it. Dropping it drops the `T`.
///
/// ```
/// use std::io::{Read, Write};
/// use std::os::unix::net::UnixStream;
///
/// use dueline::io::Async;
///
/// dueline::block_on(async {
///     let (ours, mut theirs) = UnixStream::pair()?;
///     let ours = Async::new(ours)?;
///     theirs.write_all(b"ping")?;
///
///     let mut buffer = [0; 16];
///     let length = ours.read_with(|mut socket| socket.read(&mut buffer)).await?;
///     assert_eq!(&buffer[..length], b"ping");
///     ours.write_with(|mut socket| socket.write(b"pong")).await?;
///     std::io::Result::Ok(())
/// })?;
/// # std::io::Result::Ok(())
/// ```
pub struct Async<T>(Registered<T>);

impl<T: AsFd> Async<T> {
    /// Makes `io` non-blocking, as its duplicates then are too, and registers it.
    ///
    /// # Errors
    /// Fails outside a runtime, if the descriptor is registered already, or if it cannot be polled,
    /// as a regular file cannot on Linux.
    ///
    /// # Examples
    /// ```
    /// # use std::{io::{Read, Write}, os::unix::net::UnixStream};
    /// # dueline::block_on(async {
    /// let (ours, _theirs) = UnixStream::pair()?;
    /// let ours = dueline::io::Async::new(ours)?;
    /// ours.writable().await?;
    /// # std::io::Result::Ok(()) }).unwrap();
    /// ```
    pub fn new(io: T) -> io::Result<Self> {
        let this = Self::new_nonblocking(io)?;
        source::set_nonblocking(this.get_ref())?;
        Ok(this)
    }

    /// Registers `io` and leaves its mode alone. An operation that blocks stalls the whole loop.
    ///
    /// # Errors
    /// As for [`new`](Self::new).
    ///
    /// # Examples
    /// ```
    /// # use std::{io::{Read, Write}, os::unix::net::UnixStream};
    /// # dueline::block_on(async {
    /// let (ours, _theirs) = UnixStream::pair()?;
    /// ours.set_nonblocking(true)?;
    /// let ours = dueline::io::Async::new_nonblocking(ours)?;
    /// # std::io::Result::Ok(()) }).unwrap();
    /// ```
    pub fn new_nonblocking(io: T) -> io::Result<Self> {
        Registered::new(io).map(Self)
    }

    /// Waits until a read would not block: there is data, an end of file or an error.
    ///
    /// It is level-triggered, so it completes again and again until the data is read. That takes a
    /// system call which [`read_with`](Self::read_with) does without.
    ///
    /// # Errors
    /// Fails if the runtime is gone.
    ///
    /// # Cancel safety
    /// It consumes nothing.
    ///
    /// # Examples
    /// ```
    /// # use std::{io::Write, os::unix::net::UnixStream};
    /// # dueline::block_on(async {
    /// let (ours, mut theirs) = UnixStream::pair()?;
    /// let ours = dueline::io::Async::new(ours)?;
    /// ours.writable().await?;
    /// theirs.write_all(b"ping")?;
    /// ours.readable().await
    /// # }).unwrap();
    /// ```
    pub async fn readable(&self) -> io::Result<()> {
        poll_fn(|cx| self.poll_readable(cx)).await
    }

    /// Waits until a write would not block. Otherwise it is like [`readable`](Self::readable).
    ///
    /// # Errors
    /// Fails if the runtime is gone.
    ///
    /// # Cancel safety
    /// It consumes nothing.
    ///
    /// # Examples
    /// ```
    /// # use std::{io::{Read, Write}, os::unix::net::UnixStream};
    /// # dueline::block_on(async {
    /// # let (ours, mut theirs) = UnixStream::pair()?;
    /// # let ours = dueline::io::Async::new(ours)?;
    /// ours.writable().await?;
    /// ours.get_ref().write(b"ping")?;
    /// # std::io::Result::Ok(()) }).unwrap();
    /// ```
    pub async fn writable(&self) -> io::Result<()> {
        poll_fn(|cx| self.poll_writable(cx)).await
    }

    /// The poll form of [`readable`](Self::readable). Every task that got `Pending` is woken.
    ///
    /// # Errors
    /// Fails if the runtime is gone.
    ///
    /// # Examples
    /// ```
    /// # use std::{io::{Read, Write}, os::unix::net::UnixStream};
    /// # dueline::block_on(async {
    /// # let (ours, mut theirs) = UnixStream::pair()?;
    /// # let ours = dueline::io::Async::new(ours)?;
    /// theirs.write_all(b"ping")?;
    /// std::future::poll_fn(|cx| ours.poll_readable(cx)).await?;
    /// # std::io::Result::Ok(()) }).unwrap();
    /// ```
    pub fn poll_readable(&self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_level(cx, Direction::Read)
    }

    /// The poll form of [`writable`](Self::writable). Every task that got `Pending` is woken.
    ///
    /// # Errors
    /// Fails if the runtime is gone.
    ///
    /// # Examples
    /// ```
    /// # use std::{io::{Read, Write}, os::unix::net::UnixStream};
    /// # dueline::block_on(async {
    /// # let (ours, mut theirs) = UnixStream::pair()?;
    /// # let ours = dueline::io::Async::new(ours)?;
    /// std::future::poll_fn(|cx| ours.poll_writable(cx)).await?;
    /// # std::io::Result::Ok(()) }).unwrap();
    /// ```
    pub fn poll_writable(&self, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.poll_level(cx, Direction::Write)
    }

    /// Calls `operation` until it does not fail with `WouldBlock` or `Interrupted`, waiting for the
    /// descriptor to be readable between tries. It must report `WouldBlock` only when a read has.
    ///
    /// # Errors
    /// Returns the operation's other errors, and fails if the runtime is gone.
    ///
    /// # Cancel safety
    /// It completes in the same poll as the operation, so no result is lost.
    ///
    /// # Examples
    /// ```
    /// # use std::{io::{Read, Write}, os::unix::net::UnixStream};
    /// # dueline::block_on(async {
    /// # let (ours, mut theirs) = UnixStream::pair()?;
    /// # let ours = dueline::io::Async::new(ours)?;
    /// theirs.write_all(b"ping")?;
    /// assert_eq!(ours.read_with(|mut socket| socket.read(&mut [0; 16])).await?, 4);
    /// # std::io::Result::Ok(()) }).unwrap();
    /// ```
    pub async fn read_with<R>(&self, operation: impl FnMut(&T) -> io::Result<R>) -> io::Result<R> {
        self.0.run(Direction::Read, operation).await
    }

    /// Like [`read_with`](Self::read_with), but waits for the descriptor to be writable.
    ///
    /// # Errors
    /// Returns the operation's other errors, and fails if the runtime is gone.
    ///
    /// # Cancel safety
    /// It completes in the same poll as the operation, so no result is lost.
    ///
    /// # Examples
    /// ```
    /// # use std::{io::{Read, Write}, os::unix::net::UnixStream};
    /// # dueline::block_on(async {
    /// # let (ours, mut theirs) = UnixStream::pair()?;
    /// # let ours = dueline::io::Async::new(ours)?;
    /// assert_eq!(ours.write_with(|mut socket| socket.write(b"ping")).await?, 4);
    /// # std::io::Result::Ok(()) }).unwrap();
    /// ```
    pub async fn write_with<R>(&self, operation: impl FnMut(&T) -> io::Result<R>) -> io::Result<R> {
        self.0.run(Direction::Write, operation).await
    }

    #[cfg(feature = "signal")]
    pub(crate) fn is_served_here(&self) -> bool {
        self.0.is_served_here()
    }

    /// The caller reads and writes out of our sight, so remembered readiness has to be confirmed.
    fn poll_level(&self, cx: &Context<'_>, direction: Direction) -> Poll<io::Result<()>> {
        let confirm = |io: &T| match source::probe(io, direction) {
            Some(false) => Err(ErrorKind::WouldBlock.into()),
            Some(true) | None => Ok(()),
        };
        self.0.poll_run(cx, direction, confirm, |()| false)
    }
}

impl<T> Async<T> {
    /// The wrapped object.
    ///
    /// ```
    /// # use std::{io::{Read, Write}, os::unix::net::UnixStream};
    /// # dueline::block_on(async {
    /// # let (ours, mut theirs) = UnixStream::pair()?;
    /// # let ours = dueline::io::Async::new(ours)?;
    /// assert!(ours.get_ref().local_addr()?.is_unnamed());
    /// # std::io::Result::Ok(()) }).unwrap();
    /// ```
    pub fn get_ref(&self) -> &T {
        self.0.source()
    }

    /// Leaves the runtime and returns the wrapped object, which stays non-blocking.
    ///
    /// # Errors
    /// None: the signature is that of `async-io`.
    ///
    /// # Examples
    /// ```
    /// # use std::{io::{Read, Write}, os::unix::net::UnixStream};
    /// # dueline::block_on(async {
    /// # let (ours, mut theirs) = UnixStream::pair()?;
    /// # let ours = dueline::io::Async::new(ours)?;
    /// let socket: UnixStream = ours.into_inner()?;
    /// socket.set_nonblocking(false)?;
    /// # std::io::Result::Ok(()) }).unwrap();
    /// ```
    pub fn into_inner(self) -> io::Result<T> {
        Ok(self.0.into_source())
    }
}

impl<T> AsRef<T> for Async<T> {
    fn as_ref(&self) -> &T {
        self.get_ref()
    }
}

impl<T: AsFd> AsFd for Async<T> {
    fn as_fd(&self) -> BorrowedFd<'_> {
        self.get_ref().as_fd()
    }
}

impl<T: AsFd> AsRawFd for Async<T> {
    fn as_raw_fd(&self) -> RawFd {
        self.as_fd().as_raw_fd()
    }
}

impl<T: fmt::Debug> fmt::Debug for Async<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Async").field(self.get_ref()).finish()
    }
}
