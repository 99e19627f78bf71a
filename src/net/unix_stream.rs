//! `UnixStream`.

use std::io::{self, ErrorKind};
use std::os::unix::net::{self, SocketAddr};
use std::path::Path;
use std::time::Duration;

use super::delegate::{delegate, socket_traits, std_conversions};
use super::example::example;
use super::stream::{Stream, stream_api};
use crate::io::Registered;

const FIRST_RETRY: Duration = Duration::from_millis(1);
const SLOWEST_RETRY: Duration = Duration::from_millis(64);

/// A connection over a Unix socket. It is read and written as a [`TcpStream`](super::TcpStream) is.
///
/// ```
/// use dueline::net::UnixStream;
/// use futures::{AsyncReadExt, AsyncWriteExt};
///
/// # dueline::block_on(async {
/// let (mut left, mut right) = UnixStream::pair()?;
/// left.write_all(b"hello").await?;
/// let mut greeting = [0; 5];
/// right.read_exact(&mut greeting).await?;
/// assert_eq!(&greeting, b"hello");
/// # std::io::Result::Ok(()) }).unwrap();
/// ```
pub struct UnixStream(Stream<mio::net::UnixStream>);

impl UnixStream {
    /// Connects to the listener at `path`. On Linux, it waits while that listener's backlog is full.
    ///
    /// # Errors
    /// Fails outside a runtime, or if nothing listens there.
    ///
    /// # Cancel safety
    /// Dropping the future leaves no connection behind.
    ///
    /// # Examples
    #[doc = example!(UnixListener:
        "let mut stream = UnixStream::connect(&path).await?;",
        r#"stream.write_all(b"hello").await?;"#,
    )]
    pub async fn connect(path: impl AsRef<Path>) -> io::Result<Self> {
        let address = SocketAddr::from_pathname(path)?;
        Self::connect_addr(&address).await
    }

    /// Connects to `address`, which on Linux may be abstract.
    ///
    /// # Errors
    /// Those of [`connect`](Self::connect).
    ///
    /// # Cancel safety
    /// Dropping the future leaves no connection behind.
    ///
    /// # Examples
    #[doc = example!(UnixListener:
        "let address = std::os::unix::net::SocketAddr::from_pathname(&path)?;",
        "let _stream = UnixStream::connect_addr(&address).await?;",
    )]
    pub async fn connect_addr(address: &SocketAddr) -> io::Result<Self> {
        crate::io::require_runtime()?;
        let mut pause = FIRST_RETRY;
        loop {
            match mio::net::UnixStream::connect_addr(address) {
                // The backlog is full, and no event will say when it no longer is.
                Err(error) if error.kind() == ErrorKind::WouldBlock => {}
                outcome => return Self::register(outcome?),
            }
            crate::time::sleep(pause).await;
            pause = SLOWEST_RETRY.min(pause * 2);
        }
    }

    /// Two streams that are connected to each other.
    ///
    /// # Errors
    /// Fails outside a runtime, or if descriptors have run out.
    ///
    /// # Examples
    #[doc = example!(Nothing:
        "let (mut left, mut right) = UnixStream::pair()?;",
        r#"left.write_all(b"!").await?;"#,
        "assert_eq!(right.read(&mut [0; 64]).await?, 1);",
    )]
    pub fn pair() -> io::Result<(Self, Self)> {
        let (left, right) = mio::net::UnixStream::pair()?;
        Ok((Self::register(left)?, Self::register(right)?))
    }

    std_conversions!(UnixStream, net::UnixStream, mio::net::UnixStream);

    delegate! { "std::os::unix::net::UnixStream":
        /// The address of this end.
        fn local_addr() -> SocketAddr
            => example!(UnixStream: "assert!(socket.local_addr()?.is_unnamed());");
        /// The address of the other end.
        fn peer_addr() -> SocketAddr
            => example!(UnixStream: "assert!(socket.peer_addr()?.is_unnamed());");
        /// Reads and clears `SO_ERROR`.
        fn take_error() -> Option<io::Error>
            => example!(UnixStream: "assert!(socket.take_error()?.is_none());");
    }

    fn register(socket: mio::net::UnixStream) -> io::Result<Self> {
        Registered::new(socket).map(Self::wrap)
    }

    pub(super) fn wrap(io: Registered<mio::net::UnixStream>) -> Self {
        Self(Stream::new(io))
    }

    fn into_registered(self) -> Registered<mio::net::UnixStream> {
        self.0.io
    }

    fn socket(&self) -> &mio::net::UnixStream {
        self.0.io.source()
    }
}

stream_api!(UnixStream);
socket_traits!(UnixStream, net::UnixStream);
