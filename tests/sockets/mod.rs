//! What the socket tests share.
#![allow(dead_code)]

use std::pin::pin;
use std::time::Duration;

#[cfg(feature = "net")]
use dueline::net::{TcpListener, TcpStream};
use dueline::time::sleep;
use futures::future::{Either, select};

pub const MOMENT: Duration = Duration::from_millis(20);
pub const LOOPBACK: &str = "127.0.0.1:0";

/// Runs `test` on the real clock, and fails if it hangs.
pub fn run<T>(test: impl Future<Output = T>) -> T {
    dueline::block_on(async {
        // Not a `timeout`: that polls its future once more as it expires, hiding a lost wake-up.
        match select(sleep(Duration::from_secs(60)), pin!(test)).await {
            Either::Left(_) => panic!("the test hung"),
            Either::Right((output, _)) => output,
        }
    })
}

pub fn run_paused<T>(test: impl Future<Output = T>) -> T {
    dueline::Runtime::builder()
        .start_paused(true)
        .build()
        .unwrap()
        .block_on(test)
}

#[cfg(feature = "net")]
pub async fn tcp_pair() -> (TcpStream, TcpStream) {
    let listener = TcpListener::bind(LOOPBACK).await.unwrap();
    let client = TcpStream::connect(listener.local_addr().unwrap())
        .await
        .unwrap();
    (client, listener.accept().await.unwrap().0)
}

pub fn noise(length: usize) -> Vec<u8> {
    let mut bytes = vec![0; length];
    fastrand::Rng::with_seed(4).fill(&mut bytes);
    bytes
}
