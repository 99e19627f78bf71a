//! A loopback echo server that closes idle connections.

use std::io::{self, Read, Write};
use std::net::{SocketAddr, TcpStream};

use crate::contestants::{Connection, Network};
use crate::figure::Figures;
use crate::harness::measure::{self, Cost};
use crate::harness::{thread, usage};
use crate::setup::Setup;

const MESSAGE: [u8; 64] = [b'e'; 64];

pub async fn server<R: Network>(setup: Setup) -> Figures {
    let limit = setup.timeout();
    let address = R::serve(move |stream| async move {
        echo(R::with_idle_timeout(stream, limit))
            .await
            .expect("the connection ends cleanly");
    })
    .expect("the server starts");
    thread::run(move || drive(setup, address)).await.figures()
}

async fn echo(mut connection: impl Connection) -> io::Result<()> {
    let mut buffer = [0; 1024];
    loop {
        match connection.read(&mut buffer).await? {
            0 => return Ok(()),
            length => connection.write_all(&buffer[..length]).await?,
        }
    }
}

/// Keeps one request in flight on each connection, and returns the server's cost.
fn drive(setup: Setup, server: SocketAddr) -> Cost {
    let connect = |_| {
        let stream = TcpStream::connect(server)?;
        stream.set_nodelay(true)?;
        Ok(stream)
    };
    let clients: io::Result<Vec<_>> = (0..setup.size).map(connect).collect();
    let clients = clients.expect("the clients connect");

    measure::blocking(setup, usage::other_threads_cpu, || {
        for mut client in &clients {
            client.write_all(&MESSAGE).expect("the request is sent");
        }
        for mut client in &clients {
            let mut reply = [0; MESSAGE.len()];
            client.read_exact(&mut reply).expect("the reply arrives");
            assert_eq!(reply, MESSAGE);
        }
        clients.len()
    })
}
