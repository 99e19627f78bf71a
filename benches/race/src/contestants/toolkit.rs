//! What the workloads ask of the two full-featured runtimes, dueline and tokio.

use std::io;
use std::net::SocketAddr;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::Stream;

use super::Runtime;

pub trait TaskTools: Runtime {
    type JoinSet: Default;
    type Handle: Send;

    fn spawn_in(set: &mut Self::JoinSet, future: impl Future<Output = usize> + 'static);

    async fn join_next(set: &mut Self::JoinSet) -> Option<usize>;

    fn spawn_blocking(job: impl FnOnce() -> usize + Send + 'static) -> impl Future<Output = usize>;

    fn handle() -> Self::Handle;

    fn spawn_on(handle: &Self::Handle, future: impl Future<Output = ()> + Send + 'static);
}

pub trait DelayQueue: Default {
    type Key;

    fn insert(&mut self, item: u64, ttl: Duration) -> Self::Key;

    fn reset(&mut self, key: &Self::Key, ttl: Duration);

    fn remove(&mut self, key: &Self::Key) -> u64;

    fn poll_expired(&mut self, cx: &mut Context<'_>) -> Poll<Option<u64>>;
}

pub trait StreamTimers: Runtime {
    type DelayQueue: DelayQueue;

    fn timeout<S: Stream>(
        stream: S,
        limit: Duration,
    ) -> impl Stream<Item = Result<S::Item, impl Sized>>;

    fn throttle<S: Stream>(stream: S, gap: Duration) -> impl Stream<Item = S::Item>;

    fn chunks_timeout<S: Stream>(
        stream: S,
        max: usize,
        limit: Duration,
    ) -> impl Stream<Item = Vec<S::Item>>;
}

pub trait Network: Runtime {
    type Listener;
    type Stream;

    fn adopt(listener: std::net::TcpListener) -> io::Result<Self::Listener>;

    /// Accepts a connection, and turns Nagle's algorithm off on it.
    async fn accept(listener: &Self::Listener) -> io::Result<Self::Stream>;

    fn with_idle_timeout(stream: Self::Stream, limit: Duration) -> impl Connection;

    fn hyper_io(stream: Self::Stream) -> impl hyper::rt::Read + hyper::rt::Write + Unpin;

    fn hyper_timer() -> impl hyper::rt::Timer + Send + Sync;

    /// Listens on a free loopback port, and spawns `serve` for each connection.
    fn serve<F: Future<Output = ()> + 'static>(
        serve: impl Fn(Self::Stream) -> F + 'static,
    ) -> io::Result<SocketAddr> {
        let listener = std::net::TcpListener::bind("127.0.0.1:0")?;
        // std's backlog is too short for all the clients to connect at once.
        rustix::net::listen(&listener, 1024)?;
        listener.set_nonblocking(true)?;
        let address = listener.local_addr()?;
        let listener = Self::adopt(listener)?;
        Self::spawn_detached(async move {
            loop {
                Self::spawn_detached(serve(Self::accept(&listener).await.expect("accept")));
            }
        });
        Ok(address)
    }
}

pub trait Connection {
    /// Fails once the peer has been idle for too long.
    async fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize>;

    async fn write_all(&mut self, bytes: &[u8]) -> io::Result<()>;
}
