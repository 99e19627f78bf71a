//! `UnixListener`.

use std::io;
use std::os::unix::net::{self, SocketAddr};
use std::path::Path;

use futures_core::Stream;

use super::UnixStream;
use super::acceptor::{self, Acceptor};
use super::delegate::{delegate, socket_traits, std_conversions};
use super::example::example;
use crate::io::Registered;
use crate::sys::socket;

/// A Unix socket that accepts connections. Dropping it leaves its file in place.
///
/// ```
/// use dueline::net::{UnixListener, UnixStream};
///
/// # dueline::block_on(async {
/// let path = std::env::temp_dir().join(format!("dueline-{}.sock", std::process::id()));
/// let listener = UnixListener::bind(&path)?;
/// let _client = UnixStream::connect(&path).await?;
/// let (_stream, _peer) = listener.accept().await?;
/// std::fs::remove_file(path)
/// # }).unwrap();
/// ```
pub struct UnixListener(Acceptor<mio::net::UnixListener>);

impl UnixListener {
    /// Makes a socket file at `path` and listens on it.
    ///
    /// # Errors
    /// Fails outside a runtime, or if the path exists, is too long or cannot be written.
    ///
    /// # Examples
    #[doc = example!(UnixPath:
        "let _listener = UnixListener::bind(&path)?;",
        "assert!(path.exists());",
    )]
    pub fn bind(path: impl AsRef<Path>) -> io::Result<Self> {
        Self::bind_addr(&SocketAddr::from_pathname(path)?)
    }

    /// Listens on `address`, which on Linux may be abstract.
    ///
    /// # Errors
    /// Those of [`bind`](Self::bind).
    ///
    /// # Examples
    #[doc = example!(UnixPath:
        "let address = std::os::unix::net::SocketAddr::from_pathname(&path)?;",
        "let _listener = UnixListener::bind_addr(&address)?;",
    )]
    pub fn bind_addr(address: &SocketAddr) -> io::Result<Self> {
        // First, so that this mistake leaves no file behind.
        crate::io::require_runtime()?;
        Registered::new(mio::net::UnixListener::bind_addr(address)?).map(Self::wrap)
    }

    /// Waits for a connection.
    ///
    /// # Errors
    /// Those of [`TcpListener::accept`](super::TcpListener::accept), with the same pause after one.
    ///
    /// # Cancel safety
    /// No connection is lost.
    ///
    /// # Examples
    #[doc = example!(UnixListener:
        "let _client = UnixStream::connect(&path).await?;",
        "let (mut stream, _peer) = socket.accept().await?;",
        r#"stream.write_all(b"welcome").await?;"#,
    )]
    pub async fn accept(&self) -> io::Result<(UnixStream, SocketAddr)> {
        let (io, peer) = self.0.accept(mio::net::UnixListener::accept).await?;
        Ok((UnixStream::wrap(io), peer))
    }

    /// The results of [`accept`](Self::accept), as a stream that never ends.
    ///
    /// # Cancel safety
    /// No connection is lost if `next()` is cancelled or the stream is dropped.
    ///
    /// # Examples
    #[doc = example!(UnixListener:
        "let _client = UnixStream::connect(&path).await?;",
        "let mut stream = socket.incoming().next().await.unwrap()?;",
        r#"stream.write_all(b"welcome").await?;"#,
    )]
    pub fn incoming(&self) -> impl Stream<Item = io::Result<UnixStream>> + Send + Unpin {
        acceptor::incoming(|| self.accept())
    }

    /// Another handle to the same socket, served by the same runtime.
    ///
    /// # Errors
    /// Fails if descriptors have run out or the runtime is gone.
    ///
    /// # Examples
    #[doc = example!(UnixListener:
        "let twin = socket.try_clone()?;",
        "let _client = UnixStream::connect(&path).await?;",
        "twin.accept().await?;",
    )]
    pub fn try_clone(&self) -> io::Result<Self> {
        self.0
            .io
            .sibling(socket::duplicate(self.socket())?)
            .map(Self::wrap)
    }

    std_conversions!(UnixListener, net::UnixListener, mio::net::UnixListener);

    delegate! { "std::os::unix::net::UnixListener":
        /// The address it listens on.
        fn local_addr() -> SocketAddr
            => example!(UnixListener:
                "assert_eq!(socket.local_addr()?.as_pathname(), Some(&*path));",
            );
        /// Reads and clears `SO_ERROR`.
        fn take_error() -> Option<io::Error>
            => example!(UnixListener: "assert!(socket.take_error()?.is_none());");
    }

    fn wrap(io: Registered<mio::net::UnixListener>) -> Self {
        Self(Acceptor::new(io))
    }

    fn into_registered(self) -> Registered<mio::net::UnixListener> {
        self.0.io
    }

    fn socket(&self) -> &mio::net::UnixListener {
        self.0.io.source()
    }
}

socket_traits!(UnixListener, net::UnixListener);
