//! `TcpListener`.

use std::future::ready;
use std::io;
use std::net::SocketAddr;

use futures_core::Stream;

use super::TcpStream;
use super::acceptor::{self, Acceptor};
use super::delegate::{delegate, socket_traits, std_conversions};
use super::example::example;
use super::resolve::{ToSocketAddrs, try_each};
use crate::io::Registered;
use crate::sys::socket;

/// A TCP socket that accepts connections.
///
/// ```
/// use dueline::net::{TcpListener, TcpStream};
///
/// # dueline::block_on(async {
/// let listener = TcpListener::bind("127.0.0.1:0").await?;
/// let client = TcpStream::connect(listener.local_addr()?).await?;
/// let (_stream, peer) = listener.accept().await?;
/// assert_eq!(peer, client.local_addr()?);
/// # std::io::Result::Ok(()) }).unwrap();
/// ```
pub struct TcpListener(Acceptor<mio::net::TcpListener>);

impl TcpListener {
    /// Listens on the first of `address`'s addresses that can be bound, with the longest backlog that
    /// the system allows. On Unix it sets `SO_REUSEADDR`, so that a server can restart at once.
    ///
    /// # Errors
    /// Fails outside a runtime or if the name is unknown. Otherwise it gives the last address's error.
    ///
    /// # Cancel safety
    /// Dropping the future leaves nothing bound.
    ///
    /// # Examples
    #[doc = example!(Nothing:
        r#"let listener = TcpListener::bind("localhost:0").await?;"#,
        r#"println!("listening on {}", listener.local_addr()?);"#,
    )]
    pub async fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        try_each(address, |address| ready(Self::listen(address, false))).await
    }

    /// Listens on a port that other listeners made this way may share: one for each core's runtime.
    /// Linux and FreeBSD spread the connections among them; other systems may favour one.
    ///
    /// # Errors
    /// Fails outside a runtime, if the address cannot be bound, and with
    /// [`Unsupported`](io::ErrorKind::Unsupported) where there is no `SO_REUSEPORT`, as on Windows.
    ///
    /// # Examples
    /// ```
    /// # use dueline::net::TcpListener;
    /// # #[cfg(unix)]
    /// # dueline::block_on(async {
    /// let first = TcpListener::bind_reuse_port(([127, 0, 0, 1], 0).into())?;
    /// let second = TcpListener::bind_reuse_port(first.local_addr()?)?;
    /// assert_eq!(first.local_addr()?, second.local_addr()?);
    /// # std::io::Result::Ok(()) }).unwrap();
    /// ```
    pub fn bind_reuse_port(address: SocketAddr) -> io::Result<Self> {
        Self::listen(address, true)
    }

    fn listen(address: SocketAddr, reuse_port: bool) -> io::Result<Self> {
        // First, so that this mistake takes no connection from a listener that shares the port.
        crate::io::require_runtime()?;
        Self::from_std(socket::listen(address, reuse_port)?)
    }

    /// Waits for a connection, skipping any that the system reports as dead already.
    ///
    /// # Errors
    /// Fails if the runtime is gone, or if descriptors or memory have run out. In the second case the
    /// connection stays queued and the next call starts with a pause of 20 ms, so a loop that logs the
    /// error and goes on does not spin, and recovers.
    ///
    /// # Cancel safety
    /// No connection is lost.
    ///
    /// # Examples
    #[doc = example!(TcpListener:
        "let client = TcpStream::connect(socket.local_addr()?).await?;",
        "let (_stream, peer) = socket.accept().await?;",
        "assert_eq!(peer, client.local_addr()?);",
    )]
    pub async fn accept(&self) -> io::Result<(TcpStream, SocketAddr)> {
        let (io, peer) = self.0.accept(mio::net::TcpListener::accept).await?;
        Ok((TcpStream::wrap(io), peer))
    }

    /// The results of [`accept`](Self::accept), as a stream that never ends.
    ///
    /// # Cancel safety
    /// No connection is lost if `next()` is cancelled or the stream is dropped.
    ///
    /// # Examples
    /// ```
    /// # use dueline::net::{TcpListener, TcpStream};
    /// # use futures::StreamExt;
    /// # dueline::block_on(async {
    /// let listener = TcpListener::bind("127.0.0.1:0").await?;
    /// let client = TcpStream::connect(listener.local_addr()?).await?;
    /// let stream = listener.incoming().next().await.unwrap()?;
    /// assert_eq!(stream.peer_addr()?, client.local_addr()?);
    /// # std::io::Result::Ok(()) }).unwrap();
    /// ```
    pub fn incoming(&self) -> impl Stream<Item = io::Result<TcpStream>> + Send + Unpin {
        acceptor::incoming(|| self.accept())
    }

    /// Another handle to the same socket, served by the same runtime.
    ///
    /// # Errors
    /// Fails if descriptors have run out or the runtime is gone.
    ///
    /// # Examples
    #[doc = example!(TcpListener:
        "assert_eq!(socket.try_clone()?.local_addr()?, socket.local_addr()?);",
    )]
    pub fn try_clone(&self) -> io::Result<Self> {
        self.0
            .io
            .sibling(socket::duplicate(self.socket())?)
            .map(Self::wrap)
    }

    std_conversions!(TcpListener, std::net::TcpListener, mio::net::TcpListener);

    delegate! { "std::net::TcpListener":
        /// The address it listens on, with the port that the system chose if it was given zero.
        fn local_addr() -> SocketAddr
            => example!(TcpListener: "assert_ne!(socket.local_addr()?.port(), 0);");
        /// Sets `IP_TTL`.
        fn set_ttl(ttl: u32) -> ()
            => example!(TcpListener: "socket.set_ttl(32)?;");
        /// Reads `IP_TTL`.
        fn ttl() -> u32
            => example!(TcpListener: "assert!(socket.ttl()? > 0);");
        /// Reads and clears `SO_ERROR`.
        fn take_error() -> Option<io::Error>
            => example!(TcpListener: "assert!(socket.take_error()?.is_none());");
    }

    fn wrap(io: Registered<mio::net::TcpListener>) -> Self {
        Self(Acceptor::new(io))
    }

    fn into_registered(self) -> Registered<mio::net::TcpListener> {
        self.0.io
    }

    fn socket(&self) -> &mio::net::TcpListener {
        self.0.io.source()
    }
}

socket_traits!(TcpListener, std::net::TcpListener);
