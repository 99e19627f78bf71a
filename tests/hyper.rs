//! hyper's clients and servers on dueline's timer, executor and I/O.
#![cfg(feature = "hyper")]

mod sockets;

use std::cell::Cell;
use std::future::poll_fn;
use std::io;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use dueline::hyper::{Executor, Io, Timer};
use dueline::time::{self, Duration, Instant, sleep};
use futures::channel::mpsc;
use futures::{AsyncRead, AsyncReadExt, AsyncWrite, AsyncWriteExt, TryStreamExt, poll};
use http_body_util::{BodyExt, Full};
use hyper::body::{Bytes, Incoming};
use hyper::rt::{self, Read as _, ReadBuf, Timer as _, Write as _};
use hyper::service::service_fn;
use hyper::{Request, Response, client, server};
use sockets::{run, run_paused, tcp_pair};

const SECOND: Duration = Duration::from_secs(1);

/// One end of a connection in memory, which a paused clock cannot outrun.
struct Pipe {
    incoming: futures::stream::IntoAsyncRead<mpsc::UnboundedReceiver<io::Result<Vec<u8>>>>,
    outgoing: mpsc::UnboundedSender<io::Result<Vec<u8>>>,
    /// Stops it from reading, without closing it.
    is_frozen: Rc<Cell<bool>>,
}

fn pipe() -> (Pipe, Pipe) {
    let (there, back) = (mpsc::unbounded(), mpsc::unbounded());
    let end = |incoming: mpsc::UnboundedReceiver<_>, outgoing| Pipe {
        incoming: incoming.into_async_read(),
        outgoing,
        is_frozen: Rc::default(),
    };
    (end(back.1, there.0), end(there.1, back.0))
}

impl AsyncRead for Pipe {
    fn poll_read(
        mut self: Pin<&mut Self>,
        cx: &mut Context<'_>,
        buf: &mut [u8],
    ) -> Poll<io::Result<usize>> {
        if self.is_frozen.get() {
            Poll::Pending
        } else {
            Pin::new(&mut self.incoming).poll_read(cx, buf)
        }
    }
}

impl AsyncWrite for Pipe {
    fn poll_write(
        self: Pin<&mut Self>,
        _: &mut Context<'_>,
        buf: &[u8],
    ) -> Poll<io::Result<usize>> {
        let sent = self.outgoing.unbounded_send(Ok(buf.to_vec()));
        Poll::Ready(
            sent.map(|()| buf.len())
                .map_err(|_| io::ErrorKind::BrokenPipe.into()),
        )
    }

    fn poll_flush(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        Poll::Ready(Ok(()))
    }

    fn poll_close(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<io::Result<()>> {
        self.outgoing.close_channel();
        Poll::Ready(Ok(()))
    }
}

async fn echo(request: Request<Incoming>) -> hyper::Result<Response<Full<Bytes>>> {
    Ok(Response::new(Full::new(
        request.collect().await?.to_bytes(),
    )))
}

async fn serve_http1(
    io: impl rt::Read + rt::Write + Unpin,
    header_limit: Duration,
) -> hyper::Result<()> {
    let mut builder = server::conn::http1::Builder::new();
    builder
        .timer(Timer)
        .header_read_timeout(header_limit)
        .serve_connection(io, service_fn(echo))
        .await
}

fn post(body: impl Into<Bytes>) -> Request<Full<Bytes>> {
    Request::post("http://localhost/")
        .body(Full::new(body.into()))
        .unwrap()
}

async fn body_of(response: hyper::Result<Response<Incoming>>) -> Bytes {
    response.unwrap().collect().await.unwrap().to_bytes()
}

fn noise(seed: u64, length: usize) -> Bytes {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(seed).fill(&mut bytes);
    bytes.into()
}

#[test]
fn timer_reports_the_paused_clock() {
    run_paused(async {
        let start = Timer.now();
        Timer.sleep(90 * SECOND).await;
        assert_eq!(Timer.now() - start, 90 * SECOND);
        Timer.sleep_until(start + 100 * SECOND).await;
        assert_eq!(Timer.now() - start, 100 * SECOND);
    });
}

#[test]
fn idle_timeout_takes_its_paused_time_on_later_rounds_too() {
    run_paused(async {
        for requests in 0..4 {
            let (near, far) = pipe();
            let served = dueline::spawn(serve_http1(Io::new(far), 90 * SECOND));
            let (mut sender, connection) =
                client::conn::http1::handshake(Io::new(near)).await.unwrap();
            dueline::spawn(connection);
            for _ in 0..requests {
                sleep(89 * SECOND).await;
                assert_eq!(
                    body_of(sender.send_request(post("ping")).await).await,
                    "ping"
                );
            }
            let idle_since = Instant::now();
            // hyper counts the end of a connection that has served a request as no error.
            let _ = served.await.unwrap();
            assert_eq!(
                idle_since.elapsed(),
                90 * SECOND,
                "after {requests} requests"
            );
        }
    });
}

#[test]
fn trickling_headers_does_not_put_the_cut_off_back() {
    run_paused(async {
        let (mut near, far) = pipe();
        dueline::spawn(async move {
            near.write_all(b"GET / HTTP/1.1\r\nX-Slow: ").await.unwrap();
            while near.write_all(b"z").await.is_ok() {
                sleep(7 * SECOND).await;
            }
        });
        let start = Instant::now();
        assert!(
            serve_http1(Io::new(far), 30 * SECOND)
                .await
                .unwrap_err()
                .is_timeout()
        );
        assert_eq!(start.elapsed(), 30 * SECOND);
    });
}

#[test]
fn client_that_never_finishes_its_headers_is_cut_off() {
    run(async {
        let (mut near, far) = tcp_pair().await;
        near.write_all(b"GET / HTTP/1.1\r\nHost: loc")
            .await
            .unwrap();
        let timers_before = time::metrics().timers;
        let (start, limit) = (std::time::Instant::now(), Duration::from_millis(100));
        assert!(
            serve_http1(Io::new(far), limit)
                .await
                .unwrap_err()
                .is_timeout()
        );
        assert!((limit..30 * SECOND).contains(&start.elapsed()));
        assert!(!matches!(near.read(&mut [0]).await, Ok(1)));
        assert_eq!(time::metrics().timers, timers_before);
    });
}

#[test]
fn http2_keep_alive_spares_a_live_peer_and_drops_a_frozen_one() {
    run_paused(async {
        let (near, far) = pipe();
        let mut builder = server::conn::http2::Builder::new(Executor);
        builder
            .timer(Timer)
            .keep_alive_interval(10 * SECOND)
            .keep_alive_timeout(5 * SECOND);
        let served = dueline::spawn(builder.serve_connection(Io::new(far), service_fn(echo)));

        let is_frozen = Rc::clone(&near.is_frozen);
        let (mut sender, connection) = client::conn::http2::handshake(Executor, Io::new(near))
            .await
            .unwrap();
        dueline::spawn(connection);
        sleep(1003 * SECOND).await;
        assert_eq!(
            body_of(sender.send_request(post("ping")).await).await,
            "ping"
        );

        is_frozen.set(true);
        let start = Instant::now();
        let _ = served.await.unwrap();
        assert_eq!(start.elapsed(), 15 * SECOND);
    });
}

#[test]
fn http1_carries_large_bodies_with_and_without_vectored_writes() {
    run(async {
        let (near, far) = tcp_pair().await;
        dueline::spawn(serve_http1(
            Io::new(far).with_vectored_writes(),
            600 * SECOND,
        ));
        let (mut sender, connection) = client::conn::http1::handshake(Io::new(near)).await.unwrap();
        dueline::spawn(connection);
        for length in [0, 1, 65_537, 5_000_000] {
            let body = noise(1, length);
            sender.ready().await.unwrap();
            assert!(body_of(sender.send_request(post(body.clone())).await).await == body);
        }
    });
}

#[test]
fn http2_runs_streams_at_once_with_a_service_that_is_not_send() {
    run(async {
        let (near, far) = tcp_pair().await;
        let answered = Rc::new(Cell::new(0));
        let counter = Rc::clone(&answered);
        let counting_echo = service_fn(move |request| {
            let counter = Rc::clone(&counter);
            async move {
                echo(request)
                    .await
                    .inspect(|_| counter.set(counter.get() + 1))
            }
        });
        dueline::spawn(
            server::conn::http2::Builder::new(Executor)
                .serve_connection(Io::new(far), counting_echo),
        );
        let (mut sender, connection) = client::conn::http2::handshake(Executor, Io::new(near))
            .await
            .unwrap();
        dueline::spawn(connection);

        let responses: Vec<_> = (0..8)
            .map(|seed| (seed, sender.send_request(post(noise(seed, 100_000)))))
            .collect();
        for (seed, response) in responses {
            assert!(body_of(response.await).await == noise(seed, 100_000));
        }
        assert_eq!(answered.get(), 8);
    });
}

#[test]
fn header_timeouts_of_many_connections_share_one_heap_entry() {
    const CONNECTIONS: usize = 200;
    run_paused(async {
        let mut senders = Vec::new();
        for _ in 0..CONNECTIONS {
            let (near, far) = pipe();
            dueline::spawn(serve_http1(Io::new(far), 600 * SECOND));
            let (sender, connection) = client::conn::http1::handshake(Io::new(near)).await.unwrap();
            dueline::spawn(connection);
            senders.push(sender);
            sleep(SECOND / 10).await;
        }
        fastrand::Rng::with_seed(1).shuffle(&mut senders);
        for sender in &mut senders {
            body_of(sender.send_request(post("ping")).await).await;
            sleep(SECOND / 10).await;
        }
        let metrics = time::metrics();
        assert_eq!((metrics.timers, metrics.heap_entries), (CONNECTIONS, 1));
    });
}

#[test]
fn reset_moves_a_sleep_either_way_and_revives_a_finished_one() {
    run_paused(async {
        let start = Timer.now();
        let mut sleep = Timer.sleep(50 * SECOND);
        for (first, second) in [(60, 10), (20, 30)] {
            Timer.reset(&mut sleep, start + first * SECOND);
            assert!(poll!(&mut sleep).is_pending());
            Timer.reset(&mut sleep, start + second * SECOND);
            sleep.as_mut().await;
            assert_eq!(Timer.now() - start, second * SECOND);
            assert!(poll!(&mut sleep).is_ready());
        }
        Timer.reset(&mut sleep, start);
        assert!(poll!(&mut sleep).is_ready());
    });
}

#[test]
fn reset_replaces_another_timers_sleep() {
    struct Foreign;
    impl rt::Sleep for Foreign {}
    impl Future for Foreign {
        type Output = ();
        fn poll(self: Pin<&mut Self>, _: &mut Context<'_>) -> Poll<()> {
            Poll::Ready(())
        }
    }

    run_paused(async {
        let (start, mut sleep): (_, Pin<Box<dyn rt::Sleep>>) = (Timer.now(), Box::pin(Foreign));
        Timer.reset(&mut sleep, start + SECOND);
        sleep.await;
        assert_eq!(Timer.now() - start, SECOND);
    });
}

#[test]
fn timer_works_under_another_executor() {
    let deadline = std::time::Instant::now() + Duration::from_millis(20);
    futures::executor::block_on(Timer.sleep_until(deadline));
    assert!(std::time::Instant::now() >= deadline);
}

/// One read through an `Io`, from a stream that is always ready.
fn read_once(stream: impl AsyncRead + Unpin, room: usize) -> io::Result<Vec<u8>> {
    let mut storage = vec![0; room];
    let mut buf = ReadBuf::new(&mut storage);
    match Pin::new(&mut Io::new(stream))
        .poll_read(&mut Context::from_waker(Waker::noop()), buf.unfilled())
    {
        Poll::Ready(outcome) => outcome.map(|()| buf.filled().to_vec()),
        Poll::Pending => panic!("the stream was not ready"),
    }
}

struct ReadWith<F>(F);

impl<F: FnMut(&mut [u8]) -> io::Result<usize> + Unpin> AsyncRead for ReadWith<F> {
    fn poll_read(
        mut self: Pin<&mut Self>,
        _: &mut Context<'_>,
        buf: &mut [u8],
    ) -> Poll<io::Result<usize>> {
        Poll::Ready((self.0)(buf))
    }
}

#[test]
fn read_takes_no_more_than_fits() {
    let mut stream = futures::io::Cursor::new(b"abcde");
    assert_eq!(
        [(); 3].map(|()| read_once(&mut stream, 3).unwrap()),
        [&b"abc"[..], b"de", b""]
    );
}

#[test]
fn read_passes_errors_on() {
    let failing = ReadWith(|_: &mut [u8]| Err(io::ErrorKind::ConnectionReset.into()));
    assert_eq!(
        read_once(failing, 8).unwrap_err().kind(),
        io::ErrorKind::ConnectionReset
    );
}

#[test]
fn read_does_not_zero_its_buffer_again() {
    assert_eq!(read_once(&b"mark"[..], 4).unwrap(), b"mark");
    let inspecting = ReadWith(|buf: &mut [u8]| {
        assert_eq!(buf, b"mark");
        Ok(0)
    });
    assert_eq!(read_once(inspecting, 4).unwrap(), b"");
}

#[test]
fn stream_may_read_through_another_io() {
    let tunnel = ReadWith(|buf: &mut [u8]| {
        buf[..3].copy_from_slice(b"out");
        buf[3..5].copy_from_slice(&read_once(&b"in"[..], 2)?);
        Ok(5)
    });
    assert_eq!(read_once(tunnel, 8).unwrap(), b"outin");
}

#[test]
fn shutdown_closes_only_the_write_half() {
    run(async {
        let (near, mut far) = tcp_pair().await;
        let mut io = Io::new(near);
        poll_fn(|cx| Pin::new(&mut io).poll_shutdown(cx))
            .await
            .unwrap();
        assert_eq!(far.read(&mut [0]).await.unwrap(), 0);
        far.write_all(b"!").await.unwrap();
        assert_eq!(io.get_mut().read(&mut [0]).await.unwrap(), 1);
    });
}
