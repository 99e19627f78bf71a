//! tokio beyond plain timers and tasks, with tokio-util, tokio-stream and hyper-util.

use std::io;
use std::pin::Pin;
use std::task::{Context, Poll};
use std::time::Duration;

use futures_util::{FutureExt, Stream};
use hyper_util::rt::{TokioIo, TokioTimer};
use tokio::io::{AsyncReadExt, AsyncWriteExt};
use tokio::net::{TcpListener, TcpStream};
use tokio::runtime::Handle;
use tokio::task::{self, JoinSet};
use tokio::time::{self, Sleep};
use tokio_stream::StreamExt;
use tokio_util::time::delay_queue;

use super::Tokio;
use crate::contestants::fallback::Guarded;
use crate::contestants::{
    Connection, DelayQueue, IdleTimer, Network, StreamTimers, TaskTools, tokio_shaped,
};

impl TaskTools for Tokio {
    type JoinSet = JoinSet<usize>;
    type Handle = Handle;

    fn spawn_in(set: &mut Self::JoinSet, future: impl Future<Output = usize> + 'static) {
        set.spawn_local(future);
    }

    async fn join_next(set: &mut Self::JoinSet) -> Option<usize> {
        Some(set.join_next().await?.expect("the task finishes"))
    }

    fn spawn_blocking(job: impl FnOnce() -> usize + Send + 'static) -> impl Future<Output = usize> {
        task::spawn_blocking(job).map(|joined| joined.expect("the job finishes"))
    }

    fn handle() -> Handle {
        Handle::current()
    }

    fn spawn_on(handle: &Handle, future: impl Future<Output = ()> + Send + 'static) {
        drop(handle.spawn(future));
    }
}

tokio_shaped::stream_timers!(Tokio, delay_queue);

impl Network for Tokio {
    type Listener = TcpListener;
    type Stream = TcpStream;

    fn adopt(listener: std::net::TcpListener) -> io::Result<TcpListener> {
        TcpListener::from_std(listener)
    }

    async fn accept(listener: &TcpListener) -> io::Result<TcpStream> {
        let (stream, _) = listener.accept().await?;
        stream.set_nodelay(true)?;
        Ok(stream)
    }

    fn with_idle_timeout(stream: TcpStream, limit: Duration) -> impl Connection {
        WatchedStream {
            stream,
            idle: Box::pin(time::sleep(limit)),
            limit,
        }
    }

    fn hyper_io(stream: TcpStream) -> impl hyper::rt::Read + hyper::rt::Write + Unpin {
        TokioIo::new(stream)
    }

    fn hyper_timer() -> impl hyper::rt::Timer + Send + Sync {
        TokioTimer::new()
    }
}

/// Resets one sleep in place, which costs tokio less than a `timeout` around each read.
struct WatchedStream {
    stream: TcpStream,
    idle: Pin<Box<Sleep>>,
    limit: Duration,
}

impl Connection for WatchedStream {
    async fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.idle.as_mut().reset_after(self.limit);
        let read = Guarded::new(self.stream.read(buffer), self.idle.as_mut()).await;
        read.unwrap_or_else(|()| Err(io::ErrorKind::TimedOut.into()))
    }

    async fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        self.stream.write_all(bytes).await
    }
}
