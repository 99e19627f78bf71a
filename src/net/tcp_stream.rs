//! `TcpStream`.

use std::future::poll_fn;
use std::io::{self, ErrorKind};
use std::net::SocketAddr;
use std::time::Duration;

use super::delegate::{delegate, socket_traits, std_conversions};
use super::example::example;
use super::resolve::{ToSocketAddrs, try_each};
use super::stream::{Stream, stream_api};
use crate::io::Registered;
use crate::sys::socket::is_still_connecting;
use crate::sys::source::Direction;

/// A TCP connection.
///
/// Read and write it, or a shared reference to it, through futures-io's traits. A single read or write
/// is cancel safe. `close` shuts the write half down, and dropping the stream closes both.
///
/// ```
/// use dueline::net::{TcpListener, TcpStream};
/// use futures::{AsyncReadExt, AsyncWriteExt};
///
/// # dueline::block_on(async {
/// let listener = TcpListener::bind("127.0.0.1:0").await?;
/// let mut client = TcpStream::connect(listener.local_addr()?).await?;
/// client.set_nodelay(true)?;
/// client.write_all(b"hello").await?;
///
/// let (mut server, _) = listener.accept().await?;
/// let mut greeting = [0; 5];
/// server.peek(&mut greeting).await?;
/// server.read_exact(&mut greeting).await?;
/// assert_eq!(&greeting, b"hello");
/// # std::io::Result::Ok(()) }).unwrap();
/// ```
pub struct TcpStream(Stream<mio::net::TcpStream>);

impl TcpStream {
    /// Connects to the first of `address`'s addresses that accepts, trying them in turn.
    ///
    /// # Errors
    /// Fails outside a runtime or if the name is unknown. Otherwise it gives the last address's error.
    ///
    /// # Cancel safety
    /// Dropping the future closes the socket.
    ///
    /// # Examples
    #[doc = example!(TcpListener:
        "# let port = socket.local_addr()?.port();",
        r#"let mut stream = TcpStream::connect(("127.0.0.1", port)).await?;"#,
        r#"stream.write_all(b"hello").await?;"#,
    )]
    pub async fn connect(address: impl ToSocketAddrs) -> io::Result<Self> {
        try_each(address, Self::connect_to).await
    }

    /// Connects to `address`, giving up after `limit`.
    ///
    /// # Errors
    /// Those of [`connect`](Self::connect), and [`TimedOut`](ErrorKind::TimedOut).
    ///
    /// # Cancel safety
    /// Dropping the future closes the socket.
    ///
    /// # Examples
    #[doc = example!(TcpListener:
        "# let address = socket.local_addr()?;",
        "let stream = TcpStream::connect_timeout(&address, Duration::from_secs(30)).await?;",
        "assert_eq!(stream.peer_addr()?, address);",
    )]
    pub async fn connect_timeout(address: &SocketAddr, limit: Duration) -> io::Result<Self> {
        crate::time::timeout(limit, Self::connect_to(*address)).await?
    }

    async fn connect_to(address: SocketAddr) -> io::Result<Self> {
        crate::io::require_runtime()?;
        let io = Registered::new(mio::net::TcpStream::connect(address)?)?;
        // Windows names the peer before the handshake is over.
        io.start_blocked(Direction::Write);
        io.run(Direction::Write, |socket| {
            socket.try_io(|| handshake_outcome(socket))
        })
        .await?;
        Ok(Self::wrap(io))
    }

    /// Waits for data and copies it to `buffer`, leaving it to be read. The read timeout applies.
    ///
    /// # Errors
    /// Those of a read.
    ///
    /// # Cancel safety
    /// It consumes nothing.
    ///
    /// # Examples
    #[doc = example!(TcpStream:
        r#"peer.write_all(b"!").await?;"#,
        "assert_eq!(socket.peek(&mut [0; 64]).await?, 1);",
        "assert_eq!(socket.read(&mut [0; 64]).await?, 1);",
    )]
    pub async fn peek(&self, buffer: &mut [u8]) -> io::Result<usize> {
        poll_fn(|cx| {
            self.0
                .poll_transfer(cx, Direction::Read, 0, |socket| socket.peek(buffer))
        })
        .await
    }

    std_conversions!(TcpStream, std::net::TcpStream, mio::net::TcpStream);

    delegate! { "std::net::TcpStream":
        /// The address of this end.
        fn local_addr() -> SocketAddr
            => example!(TcpStream: "assert_ne!(socket.local_addr()?.port(), 0);");
        /// The address of the other end.
        fn peer_addr() -> SocketAddr
            => example!(TcpStream: "assert_eq!(socket.peer_addr()?, peer.local_addr()?);");
        /// Sets `TCP_NODELAY`, which sends small writes without delay.
        fn set_nodelay(nodelay: bool) -> ()
            => example!(TcpStream: "socket.set_nodelay(true)?;");
        /// Reads `TCP_NODELAY`.
        fn nodelay() -> bool
            => example!(TcpStream: "assert!(!socket.nodelay()?);");
        /// Sets `IP_TTL`.
        fn set_ttl(ttl: u32) -> ()
            => example!(TcpStream: "socket.set_ttl(32)?;");
        /// Reads `IP_TTL`.
        fn ttl() -> u32
            => example!(TcpStream: "assert!(socket.ttl()? > 0);");
        /// Reads and clears `SO_ERROR`.
        fn take_error() -> Option<io::Error>
            => example!(TcpStream: "assert!(socket.take_error()?.is_none());");
    }

    pub(super) fn wrap(io: Registered<mio::net::TcpStream>) -> Self {
        Self(Stream::new(io))
    }

    fn into_registered(self) -> Registered<mio::net::TcpStream> {
        self.0.io
    }

    fn socket(&self) -> &mio::net::TcpStream {
        self.0.io.source()
    }
}

fn handshake_outcome(socket: &mio::net::TcpStream) -> io::Result<()> {
    if let Some(error) = socket.take_error()? {
        return Err(error);
    }
    match socket.peer_addr() {
        Err(error) if is_still_connecting(&error) => Err(ErrorKind::WouldBlock.into()),
        outcome => outcome.map(drop),
    }
}

stream_api!(TcpStream);
socket_traits!(TcpStream, std::net::TcpStream);
