//! A TCP server must not let silent clients keep its sockets, nor slow ones hold up a restart.
//!
//! This one answers each line in capitals, and closes idle connections. On SIGTERM, or when its time
//! is up, it stops accepting, and lines that have been started get a deadline to finish: see
//! `support/service.rs`.
//!
//! `cargo run --example line_server [PORT] [SECONDS]`, then `nc 127.0.0.1 PORT`

#[path = "support/service.rs"]
mod service;

use std::io;

use dueline::net::{TcpListener, TcpStream};
use dueline::time::Duration;
use futures::future::{Either, select};
use futures::io::{AsyncBufReadExt, AsyncReadExt, AsyncWriteExt, BufReader};
use service::Draining;

const IDLE_LIMIT: Duration = Duration::from_secs(8);
const LONGEST_LINE: u64 = 4096;

async fn answer_lines(stream: &TcpStream, mut draining: Draining) -> io::Result<()> {
    let (mut reader, mut writer, mut line) = (BufReader::new(stream), stream, Vec::new());
    loop {
        // Between lines there is nothing to finish, so a drain ends the connection at once.
        match select(reader.fill_buf(), &mut draining).await {
            Either::Left((Ok([]), _)) => return Ok(()),
            Either::Left((started, _)) => started?,
            Either::Right(_) => return writer.write_all(b"closing: shutting down\n").await,
        };
        line.clear();
        (&mut reader)
            .take(LONGEST_LINE)
            .read_until(b'\n', &mut line)
            .await?;
        if line.len() as u64 == LONGEST_LINE && !line.ends_with(b"\n") {
            return writer.write_all(b"closing: line too long\n").await;
        }
        line.make_ascii_uppercase();
        writer.write_all(&line).await?;
    }
}

async fn serve(mut stream: TcpStream, draining: Draining) -> io::Result<()> {
    // Each counts from the last progress, so only a client that has stalled is closed.
    stream.set_read_timeout(Some(IDLE_LIMIT))?;
    stream.set_write_timeout(Some(IDLE_LIMIT))?;
    match answer_lines(&stream, draining).await {
        Err(error) if error.kind() == io::ErrorKind::TimedOut => {
            stream.write_all(b"closing: idle\n").await
        }
        outcome => outcome,
    }
}

fn main() -> io::Result<()> {
    let (address, lifetime) = service::command_line();
    dueline::block_on(async {
        let stop = service::stop_request(lifetime)?;
        let listener = TcpListener::bind(address).await?;
        println!("listening on {} for {lifetime:?}", listener.local_addr()?);
        let cut_off = service::serve_until(stop, listener, serve).await;
        println!("stopped; connections cut off: {cut_off}");
        Ok(())
    })
}
