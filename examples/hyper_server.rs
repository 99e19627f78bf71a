//! A web server should use every core, and a dueline runtime uses one.
//!
//! So run a runtime on each. They share nothing but a port, over which Linux spreads the connections.
//! Each speaks HTTP/1.1 and HTTP/2, cuts off clients that stall, and drains on SIGTERM.
//!
//! `cargo run --release --features hyper --example hyper_server [PORT] [SECONDS]`, then
//! `curl http://127.0.0.1:PORT`, with or without `--http2-prior-knowledge`

#[path = "support/service.rs"]
mod service;

use std::convert::Infallible;
use std::net::SocketAddr;
use std::pin::{Pin, pin};
use std::sync::mpsc;
use std::{io, thread};

use dueline::hyper::{Executor, Io, Timer};
use dueline::net::{TcpListener, TcpStream};
use dueline::time::{Duration, sleep, timeout};
use futures::future::{Either, select};
use hyper::body::Incoming;
use hyper::server::conn::{http1, http2};
use hyper::service::service_fn;
use hyper::{Request, Response};
use service::Draining;

/// How long a client may take over its headers, or to answer a ping.
const PATIENCE: Duration = Duration::from_secs(5);

async fn hello(request: Request<Incoming>) -> Result<Response<String>, Infallible> {
    Ok(Response::new(format!(
        "hello over {:?}\n",
        request.version()
    )))
}

/// Without TLS to negotiate the protocol, an HTTP/2 client is known by its first bytes.
async fn speaks_http2(stream: &TcpStream) -> io::Result<bool> {
    const PREFACE: &[u8] = b"PRI * HTTP/2.0\r\n\r\nSM\r\n\r\n";
    let mut buffer = [0; PREFACE.len()];
    loop {
        let count = stream.peek(&mut buffer).await?;
        let start = &buffer[..count];
        if start.is_empty() || start == PREFACE || !PREFACE.starts_with(start) {
            return Ok(start == PREFACE);
        }
        // A peek does not wait for more than has already arrived.
        sleep(Duration::from_millis(20)).await;
    }
}

/// Runs a connection. At a drain, it finishes the requests under way and takes no more.
async fn run_gracefully<C>(
    connection: C,
    shut_down: fn(Pin<&mut C>),
    draining: Draining,
) -> io::Result<()>
where
    C: Future<Output = hyper::Result<()>>,
{
    let outcome = match select(pin!(connection), draining).await {
        Either::Left((outcome, _)) => outcome,
        Either::Right((_, mut connection)) => {
            shut_down(connection.as_mut());
            connection.await
        }
    };
    outcome.map_err(io::Error::other)
}

async fn serve(stream: TcpStream, mut draining: Draining) -> io::Result<()> {
    stream.set_nodelay(true)?;
    // A client that has asked for nothing yet does not hold a drain up.
    let is_http2 = match select(
        pin!(timeout(PATIENCE, speaks_http2(&stream))),
        &mut draining,
    )
    .await
    {
        Either::Left((answer, _)) => answer??,
        Either::Right(_) => return Ok(()),
    };
    if is_http2 {
        let connection = http2::Builder::new(Executor)
            .timer(Timer)
            .keep_alive_interval(PATIENCE)
            .keep_alive_timeout(PATIENCE)
            .serve_connection(Io::new(stream), service_fn(hello));
        run_gracefully(connection, http2::Connection::graceful_shutdown, draining).await
    } else {
        let connection = http1::Builder::new()
            .timer(Timer)
            .header_read_timeout(PATIENCE)
            .serve_connection(Io::new(stream), service_fn(hello));
        run_gracefully(connection, http1::Connection::graceful_shutdown, draining).await
    }
}

/// One core's share of the server. It reports its address once it is ready.
async fn serve_on_this_core(
    address: SocketAddr,
    lifetime: Duration,
    ready: mpsc::Sender<SocketAddr>,
) -> io::Result<usize> {
    let stop = service::stop_request(lifetime)?;
    let listener = TcpListener::bind_reuse_port(address)?;
    ready
        .send(listener.local_addr()?)
        .map_err(io::Error::other)?;
    Ok(service::serve_until(stop, listener, serve).await)
}

fn main() -> io::Result<()> {
    let (mut address, lifetime) = service::command_line();
    let mut cores = Vec::new();
    for _ in 0..thread::available_parallelism()?.get() {
        let (ready, bound) = mpsc::channel();
        let core =
            thread::spawn(move || dueline::block_on(serve_on_this_core(address, lifetime, ready)));
        // The first core picks the port, if the user did not.
        match bound.recv() {
            Ok(bound) => address = bound,
            Err(_failed) => return core.join().expect("a core panicked").map(drop),
        }
        cores.push(core);
    }
    println!(
        "listening on {address} for {lifetime:?}, with {} runtimes",
        cores.len()
    );

    let cut_off: io::Result<usize> = cores
        .into_iter()
        .map(|core| core.join().expect("a core panicked"))
        .sum();
    println!("stopped; connections cut off: {}", cut_off?);
    Ok(())
}
