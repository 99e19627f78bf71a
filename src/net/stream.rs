//! What TCP and Unix streams have in common.

use std::io::{self, ErrorKind};
use std::sync::OnceLock;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use super::stall::StallTimer;
use crate::io::Registered;
use crate::sys::socket::ByteStream;
use crate::sys::source::Direction;

/// A connected socket with a timeout for each direction.
pub(super) struct Stream<S> {
    stalls: [OnceLock<Box<StallTimer>>; 2],
    pub(super) io: Registered<S>,
}

impl<S: ByteStream> Stream<S> {
    pub(super) fn new(io: Registered<S>) -> Self {
        Self {
            stalls: Default::default(),
            io,
        }
    }

    /// Wraps a duplicate of this stream's socket, with the same timeouts.
    pub(super) fn duplicate(&self, socket: S) -> io::Result<Self> {
        let twin = Self::new(self.io.sibling(socket)?);
        for direction in [Direction::Read, Direction::Write] {
            twin.set_timeout(direction, self.timeout(direction))?;
        }
        Ok(twin)
    }

    pub(super) fn timeout(&self, direction: Direction) -> Option<Duration> {
        self.stalls[direction as usize].get()?.limit()
    }

    pub(super) fn set_timeout(
        &self,
        direction: Direction,
        limit: Option<Duration>,
    ) -> io::Result<()> {
        if limit == Some(Duration::ZERO) {
            let advice = "a socket's timeout cannot be zero: pass `None` for no timeout";
            return Err(io::Error::new(ErrorKind::InvalidInput, advice));
        }
        let stall = &self.stalls[direction as usize];
        if limit.is_some() || stall.get().is_some() {
            let create = || Box::new(StallTimer::new(self.io.broadcast_waker(direction)));
            stall.get_or_init(create).set_limit(limit);
        }
        Ok(())
    }

    /// Runs an operation that moves up to `wanted` bytes. Pass zero for one that consumes nothing.
    #[inline]
    pub(super) fn poll_transfer(
        &self,
        cx: &Context<'_>,
        direction: Direction,
        wanted: usize,
        operation: impl FnMut(&S) -> io::Result<usize>,
    ) -> Poll<io::Result<usize>> {
        let is_short = |&moved: &usize| S::SHORT_TRANSFER_EXHAUSTS && 0 < moved && moved < wanted;
        let outcome = self.io.poll_run(cx, direction, operation, is_short);
        let Some(stall) = self.stalls[direction as usize].get() else {
            return outcome;
        };
        if outcome.is_ready() {
            stall.note_progress();
            return outcome;
        }
        ready!(stall.poll_expired());
        // After a long poll of some task, timers may fire before events are collected. A peer that
        // kept up must not pay for that.
        if self.io.recheck(direction) {
            return Poll::Pending;
        }
        let complaint = match direction {
            Direction::Read => "nothing arrived within the read timeout",
            Direction::Write => "nothing could be sent within the write timeout",
        };
        Poll::Ready(Err(io::Error::new(ErrorKind::TimedOut, complaint)))
    }
}

/// Gives a newtype round a [`Stream`] its timeouts and its futures-io traits.
macro_rules! stream_api {
    ($stream:ident) => {
        const _: () = {
            use std::io::{self, IoSlice, IoSliceMut, Read};
            use std::net::Shutdown;
            use std::pin::Pin;
            use std::task::{Context, Poll};
            use std::time::Duration;

            use $crate::sys::socket::{self, MAX_SLICES};
            use $crate::sys::source::Direction;

            impl $stream {
                /// Makes a read fail with [`TimedOut`](io::ErrorKind::TimedOut) after `limit` without
                /// progress. `None`, the default, waits for ever.
                ///
                /// The count starts at the first wait since the last progress, the last timeout or
                /// this call, and goes on if that wait is cancelled. It follows a paused clock. A
                /// timeout loses no data and leaves the stream usable. If several tasks are waiting,
                /// one gets the error and the count starts again for the rest.
                ///
                /// # Errors
                /// Fails if `limit` is zero.
                ///
                /// # Examples
                #[doc = example!($stream:
                            "socket.set_read_timeout(Some(Duration::from_millis(10)))?;",
                            "let error = socket.read(&mut [0; 64]).await.unwrap_err();",
                            "assert_eq!(error.kind(), ErrorKind::TimedOut);",
                        )]
                pub fn set_read_timeout(&self, limit: Option<Duration>) -> io::Result<()> {
                    self.0.set_timeout(Direction::Read, limit)
                }

                /// Does for writes what [`set_read_timeout`](Self::set_read_timeout) does for reads.
                ///
                /// # Errors
                /// Fails if `limit` is zero.
                ///
                /// # Examples
                #[doc = example!($stream:
                            "socket.set_write_timeout(Some(Duration::from_millis(10)))?;",
                            "// The peer never reads.",
                            "let flood = futures::io::copy(futures::io::repeat(0), &mut socket);",
                            "assert_eq!(flood.await.unwrap_err().kind(), ErrorKind::TimedOut);",
                        )]
                pub fn set_write_timeout(&self, limit: Option<Duration>) -> io::Result<()> {
                    self.0.set_timeout(Direction::Write, limit)
                }

                /// The limit given to [`set_read_timeout`](Self::set_read_timeout).
                ///
                /// # Errors
                /// None: the signature is std's.
                ///
                /// # Examples
                #[doc = example!($stream: "assert_eq!(socket.read_timeout()?, None);")]
                pub fn read_timeout(&self) -> io::Result<Option<Duration>> {
                    Ok(self.0.timeout(Direction::Read))
                }

                /// The limit given to [`set_write_timeout`](Self::set_write_timeout).
                ///
                /// # Errors
                /// None: the signature is std's.
                ///
                /// # Examples
                #[doc = example!($stream: "assert_eq!(socket.write_timeout()?, None);")]
                pub fn write_timeout(&self) -> io::Result<Option<Duration>> {
                    Ok(self.0.timeout(Direction::Write))
                }

                /// Closes one half of the connection, or both. A task that is waiting to write gets
                /// an error if that half is closed.
                ///
                /// # Errors
                /// On some systems, [`NotConnected`](io::ErrorKind::NotConnected) if the connection
                /// is over already.
                ///
                /// # Examples
                #[doc = example!($stream:
                            "socket.shutdown(std::net::Shutdown::Write)?;",
                            "assert_eq!(peer.read(&mut [0; 64]).await?, 0);",
                        )]
                pub fn shutdown(&self, how: Shutdown) -> io::Result<()> {
                    self.socket().shutdown(how)?;
                    if how != Shutdown::Read {
                        // A Unix socket with a full buffer reports nothing.
                        self.0.io.retry(Direction::Write);
                    }
                    Ok(())
                }

                /// Another handle to the same connection, served by the same runtime. It starts with
                /// the same timeouts, and counts them separately.
                ///
                /// # Errors
                /// Fails if descriptors have run out or the runtime is gone.
                ///
                /// # Examples
                #[doc = example!($stream:
                            r#"socket.try_clone()?.write_all(b"hi").await?;"#,
                            "peer.read_exact(&mut [0; 2]).await?;",
                        )]
                pub fn try_clone(&self) -> io::Result<Self> {
                    self.0
                        .duplicate(socket::duplicate(self.socket())?)
                        .map(Self)
                }
            }

            impl futures_io::AsyncRead for &$stream {
                #[inline]
                fn poll_read(
                    self: Pin<&mut Self>,
                    cx: &mut Context<'_>,
                    buffer: &mut [u8],
                ) -> Poll<io::Result<usize>> {
                    let wanted = buffer.len();
                    self.0
                        .poll_transfer(cx, Direction::Read, wanted, |s| socket::receive(s, buffer))
                }

                fn poll_read_vectored(
                    self: Pin<&mut Self>,
                    cx: &mut Context<'_>,
                    buffers: &mut [IoSliceMut<'_>],
                ) -> Poll<io::Result<usize>> {
                    let wanted = buffers
                        .iter()
                        .take(MAX_SLICES)
                        .map(|buffer| buffer.len())
                        .sum();
                    self.0.poll_transfer(cx, Direction::Read, wanted, |mut s| {
                        s.read_vectored(buffers)
                    })
                }
            }

            impl futures_io::AsyncWrite for &$stream {
                #[inline]
                fn poll_write(
                    self: Pin<&mut Self>,
                    cx: &mut Context<'_>,
                    bytes: &[u8],
                ) -> Poll<io::Result<usize>> {
                    self.0
                        .poll_transfer(cx, Direction::Write, bytes.len(), |s| {
                            socket::send(s, bytes)
                        })
                }

                #[inline]
                fn poll_write_vectored(
                    self: Pin<&mut Self>,
                    cx: &mut Context<'_>,
                    slices: &[IoSlice<'_>],
                ) -> Poll<io::Result<usize>> {
                    let slices = &slices[..slices.len().min(MAX_SLICES)];
                    let wanted = slices
                        .iter()
                        .map(|slice| slice.len())
                        .fold(0, usize::saturating_add);
                    self.0.poll_transfer(cx, Direction::Write, wanted, |s| {
                        socket::send_vectored(s, slices)
                    })
                }

                #[inline]
                fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
                    Poll::Ready(Ok(()))
                }

                /// Shuts the write half down, unless the connection is over already.
                fn poll_close(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
                    Poll::Ready(match self.shutdown(Shutdown::Write) {
                        Err(error) if error.kind() == io::ErrorKind::NotConnected => Ok(()),
                        outcome => outcome,
                    })
                }
            }

            impl futures_io::AsyncRead for $stream {
                $crate::net::stream::through_reference! {
                    poll_read(buffer: &mut [u8]) -> usize;
                    poll_read_vectored(buffers: &mut [IoSliceMut<'_>]) -> usize;
                }
            }

            impl futures_io::AsyncWrite for $stream {
                $crate::net::stream::through_reference! {
                    poll_write(bytes: &[u8]) -> usize;
                    poll_write_vectored(slices: &[IoSlice<'_>]) -> usize;
                    poll_flush() -> ();
                    poll_close() -> ();
                }
            }
        };
    };
}

/// Poll methods that call the same method on `&Self`.
macro_rules! through_reference {
    ($($method:ident($($argument:ident: $type:ty)?) -> $output:ty;)*) => {$(
        #[inline]
        fn $method(
            self: Pin<&mut Self>,
            cx: &mut Context<'_>,
            $($argument: $type)?
        ) -> Poll<io::Result<$output>> {
            Pin::new(&mut &*self).$method(cx, $($argument)?)
        }
    )*};
}

pub(super) use {stream_api, through_reference};
