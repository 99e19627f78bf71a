//! dueline beyond plain timers and tasks.

use std::io;
use std::task::{Context, Poll};
use std::time::Duration;

use dueline::net::{TcpListener, TcpStream};
use dueline::stream::TimeExt;
use dueline::task::JoinSet;
use dueline::time::delay_queue;
use futures_lite::{AsyncReadExt, AsyncWriteExt};
use futures_util::{FutureExt, Stream};

use super::Dueline;
use crate::contestants::{Connection, DelayQueue, Network, StreamTimers, TaskTools, tokio_shaped};

impl TaskTools for Dueline {
    type JoinSet = JoinSet<usize>;
    type Handle = dueline::Handle;

    fn spawn_in(set: &mut Self::JoinSet, future: impl Future<Output = usize> + 'static) {
        set.spawn(future);
    }

    async fn join_next(set: &mut Self::JoinSet) -> Option<usize> {
        Some(set.join_next().await?.expect("the task finishes"))
    }

    fn spawn_blocking(job: impl FnOnce() -> usize + Send + 'static) -> impl Future<Output = usize> {
        dueline::spawn_blocking(job).map(|joined| joined.expect("the job finishes"))
    }

    fn handle() -> Self::Handle {
        dueline::Handle::current()
    }

    fn spawn_on(handle: &Self::Handle, future: impl Future<Output = ()> + Send + 'static) {
        drop(handle.spawn(future));
    }
}

tokio_shaped::stream_timers!(Dueline, delay_queue);

impl Network for Dueline {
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
        stream
            .set_read_timeout(Some(limit))
            .expect("the limit is not zero");
        stream
    }

    fn hyper_io(stream: TcpStream) -> impl hyper::rt::Read + hyper::rt::Write + Unpin {
        dueline::hyper::Io::new(stream)
    }

    fn hyper_timer() -> impl hyper::rt::Timer + Send + Sync {
        dueline::hyper::Timer
    }
}

impl Connection for TcpStream {
    async fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        AsyncReadExt::read(self, buffer).await
    }

    async fn write_all(&mut self, bytes: &[u8]) -> io::Result<()> {
        AsyncWriteExt::write_all(self, bytes).await
    }
}
