//! The life of an example server: it accepts until it is asked to stop, then drains within a deadline.

#[path = "arguments.rs"]
mod arguments;

use std::io;
use std::net::{Ipv4Addr, SocketAddr};

use arguments::Argument;
use dueline::net::{TcpListener, TcpStream};
use dueline::task::JoinSet;
use dueline::time::{Duration, timeout};
use futures::FutureExt;
use futures::channel::oneshot;
use futures::future::{self, Either, Shared};

const DRAIN_LIMIT: Duration = Duration::from_secs(3);

/// Completes when the server wants its connections to finish.
pub type Draining = Shared<oneshot::Receiver<()>>;

/// Where to listen, and for how long. Port 0 means any free one.
pub fn command_line() -> (SocketAddr, Duration) {
    let [port, seconds] = arguments::parse([
        Argument {
            name: "PORT",
            range: 0..=u16::MAX.into(),
            default: 0,
        },
        Argument {
            name: "SECONDS",
            range: 1..=1_000_000,
            default: 60,
        },
    ]);
    (
        (Ipv4Addr::LOCALHOST, port as u16).into(),
        Duration::from_secs(seconds as u64),
    )
}

/// Listens for SIGTERM from now on. The future completes at the first, or after `lifetime`.
#[cfg(unix)]
pub fn stop_request(lifetime: Duration) -> io::Result<impl Future> {
    let mut terminate = dueline::signal::signal(dueline::signal::SignalKind::terminate())?;
    Ok(timeout(lifetime, async move { terminate.recv().await }))
}

#[cfg(not(unix))]
pub fn stop_request(lifetime: Duration) -> io::Result<impl Future> {
    Ok(dueline::time::sleep(lifetime))
}

/// Serves each connection in a task until `stop`, then drains. Returns how many had to be cut off.
pub async fn serve_until<F>(
    stop: impl Future,
    listener: TcpListener,
    serve: impl Fn(TcpStream, Draining) -> F,
) -> usize
where
    F: Future<Output = io::Result<()>> + 'static,
{
    let (start_draining, draining) = oneshot::channel();
    let (draining, mut stop) = (draining.shared(), std::pin::pin!(stop));
    let mut connections = JoinSet::new();

    while let Either::Right((accepted, _)) =
        future::select(&mut stop, std::pin::pin!(listener.accept())).await
    {
        match accepted {
            Ok((stream, peer)) => {
                connections.spawn(serve(stream, draining.clone()).map(move |served| {
                    served.unwrap_or_else(|error| eprintln!("{peer}: {error}"));
                }));
            }
            // If descriptors have run out, the next `accept` starts with a pause.
            Err(error) => eprintln!("accept: {error}"),
        }
        while connections.try_join_next().is_some() {}
    }

    drop((listener, start_draining));
    let _ = timeout(DRAIN_LIMIT, async {
        while connections.join_next().await.is_some() {}
    })
    .await;
    // Dropping the set aborts them.
    connections.len()
}
