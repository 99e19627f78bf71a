//! Thousands of real connections with idle timeouts. Both ends are here, so it needs a process.
#![cfg(all(feature = "net", target_os = "linux"))]

mod sockets;

use std::io::ErrorKind;
use std::time::Duration;

use dueline::net::{TcpListener, TcpStream};
use dueline::spawn;
use dueline::time::{Instant, advance, hold_clock, metrics};
use futures::{AsyncReadExt, AsyncWriteExt};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use sockets::{LOOPBACK, run_paused};

const CONNECTIONS: usize = 9000;
const IDLE: Duration = Duration::from_secs(30);

/// Returns how the connection ended, and how long it had been silent by then.
async fn echo(mut stream: TcpStream) -> (Option<ErrorKind>, Duration) {
    stream.set_read_timeout(Some(IDLE)).unwrap();
    let mut buffer = [0; 16];
    loop {
        let heard = Instant::now();
        match stream.read(&mut buffer).await {
            Ok(length @ 1..) => stream.write_all(&buffer[..length]).await.unwrap(),
            end => return (end.err().map(|error| error.kind()), heard.elapsed()),
        }
    }
}

async fn chat(mut client: &TcpStream) {
    client.write_all(b"?").await.unwrap();
    client.read_exact(&mut [0]).await.unwrap();
}

#[test]
fn silent_connections_are_closed_on_time_and_busy_ones_are_not() {
    let needed = Rlimit {
        current: Some(2 * CONNECTIONS as u64 + 100),
        ..getrlimit(Resource::Nofile)
    };
    setrlimit(Resource::Nofile, needed)
        .expect("the hard limit allows two descriptors a connection");
    run_paused(async {
        let _hold = hold_clock();
        let listener = TcpListener::bind(LOOPBACK).await.unwrap();
        let (mut busy, mut silent) = (Vec::new(), Vec::new());
        for index in 0..CONNECTIONS {
            let client = TcpStream::connect(listener.local_addr().unwrap())
                .await
                .unwrap();
            let server = spawn(echo(listener.accept().await.unwrap().0));
            chat(&client).await;
            if index % 3 == 0 {
                &mut busy
            } else {
                &mut silent
            }
            .push((client, server));
            // No two deadlines are the same.
            advance(Duration::from_micros(100)).await;
        }
        assert_eq!((metrics().timers, metrics().heap_entries), (CONNECTIONS, 1));

        let spread = Duration::from_micros(100) * CONNECTIONS as u32;
        advance(IDLE / 2 - spread).await;
        for (client, _) in &busy {
            chat(client).await;
        }
        assert_eq!((metrics().timers, metrics().heap_entries), (CONNECTIONS, 1));

        advance(IDLE / 2).await;
        for _ in 0..CONNECTIONS {
            advance(Duration::from_micros(100)).await;
        }
        for (mut client, server) in silent {
            assert_eq!(server.await.unwrap(), (Some(ErrorKind::TimedOut), IDLE));
            assert_eq!(client.read(&mut [0]).await.unwrap(), 0);
        }
        assert_eq!((metrics().timers, metrics().heap_entries), (busy.len(), 1));

        for (client, server) in busy {
            chat(&client).await;
            drop(client);
            assert_eq!(server.await.unwrap(), (None, Duration::ZERO));
        }
        assert_eq!(metrics().timers, 0);
    });
}
