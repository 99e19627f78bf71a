//! TCP, UDP and Unix sockets.
//!
//! They have std's methods, async where they wait, except for `set_nonblocking` and the timeouts of
//! `UdpSocket`: use [`timeout`](crate::time::timeout) for the latter. Streams, and shared references to
//! them, implement futures-io's `AsyncRead` and `AsyncWrite`.
//!
//! A socket is served by the runtime that made it, and an accepted one by its listener's. It may be
//! used on any thread while that runtime runs, and its reads, writes and accepts fail once the runtime
//! is gone. Any number of tasks may wait on one socket.
//!
//! ```
//! use std::time::Duration;
//!
//! use dueline::net::{TcpListener, TcpStream};
//! use futures::{AsyncReadExt, AsyncWriteExt};
//!
//! dueline::block_on(async {
//!     let listener = TcpListener::bind("127.0.0.1:0").await?;
//!     let mut client = TcpStream::connect(listener.local_addr()?).await?;
//!
//!     let (stream, _) = listener.accept().await?;
//!     stream.set_read_timeout(Some(Duration::from_secs(30)))?;
//!     dueline::spawn(async move { futures::io::copy(&stream, &mut &stream).await });
//!
//!     client.write_all(b"echo").await?;
//!     client.close().await?;
//!     let mut reply = String::new();
//!     client.read_to_string(&mut reply).await?;
//!     assert_eq!(reply, "echo");
//!     std::io::Result::Ok(())
//! })?;
//! # std::io::Result::Ok(())
//! ```

mod acceptor;
mod delegate;
mod example;
mod resolve;
mod stall;
mod stream;
mod tcp_listener;
mod tcp_stream;
mod udp;
#[cfg(unix)]
mod unix_listener;
#[cfg(unix)]
mod unix_stream;

pub use resolve::{ToSocketAddrs, lookup_host};
pub use tcp_listener::TcpListener;
pub use tcp_stream::TcpStream;
pub use udp::UdpSocket;
#[cfg(unix)]
pub use {unix_listener::UnixListener, unix_stream::UnixStream};
