//! Thousands of real connections with idle timeouts. Both ends are here, so it needs a process.
#![cfg(all(feature = "net", target_os = "linux"))]

mod sockets;

use std::io::ErrorKind;
use std::time::Duration;

use dueline::net::{TcpListener, TcpStream};
use dueline::spawn;
use dueline::task::{JoinHandle, yield_now};
use dueline::time::{Instant, advance, hold_clock, metrics};
use futures::future::join_all;
use futures::{AsyncReadExt, AsyncWriteExt};
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use sockets::{LOOPBACK, run, run_paused};

/// How a connection ended, and how long it had been silent by then.
type Ending = (Option<ErrorKind>, Duration);

async fn echo(mut stream: TcpStream, idle: Duration) -> Ending {
    stream.set_read_timeout(Some(idle)).unwrap();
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

/// 9,000, or as many as the hard limit on descriptors allows.
fn make_room_for_connections() -> usize {
    const WANTED: u64 = 9000;
    const SPARE: u64 = 100;
    let limit = getrlimit(Resource::Nofile);
    let room = limit.maximum.map_or(WANTED, |hard| (hard - SPARE) / 2);
    if room < WANTED {
        eprintln!("the hard limit on descriptors leaves room for only {room} connections");
    }
    let connections = room.min(WANTED);
    let current = Some(2 * connections + SPARE);
    setrlimit(Resource::Nofile, Rlimit { current, ..limit }).unwrap();
    connections as usize
}

async fn connect(listener: &TcpListener) -> (TcpStream, TcpStream) {
    let client = TcpStream::connect(listener.local_addr().unwrap()).await;
    (client.unwrap(), listener.accept().await.unwrap().0)
}

#[test]
fn silent_connections_are_closed_on_time_and_busy_ones_are_not() {
    let connections = make_room_for_connections();
    exactly_on_a_paused_clock(connections);
    never_early_on_the_real_clock(connections);
}

fn never_early_on_the_real_clock(connections: usize) {
    const IDLE: Duration = Duration::from_secs(5);
    run(async {
        let listener = TcpListener::bind(LOOPBACK).await.unwrap();
        let mut pairs = Vec::new();
        for _ in 0..connections {
            pairs.push(connect(&listener).await);
        }
        let serve = |(client, server)| (client, spawn(echo(server, IDLE)));
        let mut busy: Vec<(_, JoinHandle<_>)> = pairs.into_iter().map(serve).collect();
        let silent = busy.split_off(connections / 3);
        yield_now().await;
        assert_eq!(metrics().timers, connections + 1);

        while !silent.iter().all(|(_, server)| server.is_finished()) {
            join_all(busy.iter().map(|(client, _)| chat(client))).await;
            // The other entry is that of `run`.
            assert!(metrics().heap_entries <= 2, "{:?}", metrics());
        }
        for (_, server) in silent {
            let (error, silence) = server.await.unwrap();
            assert_eq!(error, Some(ErrorKind::TimedOut));
            assert!(silence >= IDLE, "closed after {silence:?}");
        }
        assert!(!busy.iter().any(|(_, server)| server.is_finished()));
    });
}

fn exactly_on_a_paused_clock(connections: usize) {
    const IDLE: Duration = Duration::from_secs(30);
    run_paused(async {
        let _hold = hold_clock();
        let listener = TcpListener::bind(LOOPBACK).await.unwrap();
        let (mut busy, mut silent) = (Vec::new(), Vec::new());
        for index in 0..connections {
            let (client, server) = connect(&listener).await;
            let server = spawn(echo(server, IDLE));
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
        assert_eq!((metrics().timers, metrics().heap_entries), (connections, 1));

        let spread = Duration::from_micros(100) * connections as u32;
        advance(IDLE / 2 - spread).await;
        for (client, _) in &busy {
            chat(client).await;
        }
        assert_eq!((metrics().timers, metrics().heap_entries), (connections, 1));

        advance(IDLE / 2).await;
        for _ in 0..connections {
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
