//! hyper's I/O traits, over those of futures-io.

use std::cell::Cell;
use std::io::{self, IoSlice};
use std::pin::Pin;
use std::task::{Context, Poll};

use futures_io::{AsyncRead, AsyncWrite};
use hyper::rt::{self, ReadBufCursor};
use pin_project_lite::pin_project;

pin_project! {
    /// Lets hyper read and write any futures-io stream. When hyper shuts it down, it is closed for writing.
    ///
    /// ```
    /// use dueline::hyper::Io;
    ///
    /// let stream = futures::io::Cursor::new(Vec::new());
    /// let handshake = hyper::client::conn::http1::handshake::<_, String>(Io::new(stream));
    /// assert!(dueline::block_on(handshake).is_ok());
    /// ```
    #[derive(Debug)]
    pub struct Io<T> {
        #[pin]
        stream: T,
        is_write_vectored: bool,
    }
}

impl<T> Io<T> {
    /// Wraps `stream`.
    ///
    /// ```
    /// # dueline::block_on(async {
    /// # let listener = dueline::net::TcpListener::bind("127.0.0.1:0").await?;
    /// let stream = dueline::net::TcpStream::connect(listener.local_addr()?).await?;
    /// let io = dueline::hyper::Io::new(stream);
    /// # std::io::Result::Ok(()) }).unwrap();
    /// ```
    pub fn new(stream: T) -> Self {
        Self {
            stream,
            is_write_vectored: false,
        }
    }

    /// Tells hyper that the stream can write several buffers at once, as dueline's sockets can, so
    /// that large bodies are sent without being copied.
    ///
    /// It is not the default because futures-io cannot be asked, and a stream that lacks the ability
    /// would send a head and its body in separate writes.
    ///
    /// ```
    /// use hyper::rt::Write;
    ///
    /// assert!(dueline::hyper::Io::new(Vec::new()).with_vectored_writes().is_write_vectored());
    /// ```
    #[must_use]
    pub fn with_vectored_writes(self) -> Self {
        Self {
            is_write_vectored: true,
            ..self
        }
    }

    /// Borrows the stream.
    ///
    /// ```
    /// assert_eq!(dueline::hyper::Io::new(b"GET").get_ref().len(), 3);
    /// ```
    pub fn get_ref(&self) -> &T {
        &self.stream
    }

    /// Borrows the stream mutably.
    ///
    /// ```
    /// let mut io = dueline::hyper::Io::new(futures::io::Cursor::new(b"GET"));
    /// io.get_mut().set_position(1);
    /// ```
    pub fn get_mut(&mut self) -> &mut T {
        &mut self.stream
    }

    /// Gives the stream back, as after an upgrade.
    ///
    /// ```
    /// assert_eq!(dueline::hyper::Io::new(b"GET").into_inner(), b"GET");
    /// ```
    pub fn into_inner(self) -> T {
        self.stream
    }
}

/// Lends this thread's buffer. hyper reads into uninitialised memory and futures-io cannot, so reads
/// pass through one that is zeroed only once, and costs an idle connection nothing.
fn with_scratch<R>(use_it: impl FnOnce(&mut [u8]) -> R) -> R {
    const SIZE: usize = 64 * 1024;
    thread_local! {
        static SCRATCH: Cell<Option<Box<[u8]>>> = const { Cell::new(None) };
    }

    // Taken rather than borrowed: the stream may read from another `Io`, as a tunnel does.
    let kept = SCRATCH.try_with(Cell::take).ok().flatten();
    let mut scratch = kept.unwrap_or_else(|| vec![0; SIZE].into());
    let result = use_it(&mut scratch);
    // A thread that is ending has nowhere to keep it.
    let _ = SCRATCH.try_with(|kept| kept.set(Some(scratch)));
    result
}

impl<T: AsyncRead> rt::Read for Io<T> {
    fn poll_read(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        mut buf: ReadBufCursor<'_>,
    ) -> Poll<io::Result<()>> {
        with_scratch(|scratch| {
            let room = buf.remaining().min(scratch.len());
            let polled = self.project().stream.poll_read(cx, &mut scratch[..room]);
            polled.map_ok(|count| buf.put_slice(&scratch[..count]))
        })
    }
}

impl<T: AsyncWrite> rt::Write for Io<T> {
    fn poll_write(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &[u8],
    ) -> Poll<io::Result<usize>> {
        self.project().stream.poll_write(cx, buf)
    }

    fn poll_write_vectored(
        self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        bufs: &[IoSlice<'_>],
    ) -> Poll<io::Result<usize>> {
        self.project().stream.poll_write_vectored(cx, bufs)
    }

    fn is_write_vectored(&self) -> bool {
        self.is_write_vectored
    }

    fn poll_flush(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.project().stream.poll_flush(cx)
    }

    fn poll_shutdown(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.project().stream.poll_close(cx)
    }
}
