//! Running out of descriptors. It affects the whole process, so this file has one test.
#![cfg(all(feature = "net", target_os = "linux"))]

mod sockets;

use std::os::fd::{AsFd, OwnedFd};

use dueline::net::TcpListener;
use dueline::time::timeout;
use rustix::io::Errno;
use rustix::process::{Resource, Rlimit, getrlimit, setrlimit};
use sockets::{LOOPBACK, MOMENT, run};

fn hoard_descriptors(any: impl AsFd) -> Vec<OwnedFd> {
    std::iter::from_fn(|| any.as_fd().try_clone_to_owned().ok()).collect()
}

#[test]
fn accept_reports_exhaustion_without_spinning_and_recovers() {
    setrlimit(
        Resource::Nofile,
        Rlimit {
            current: Some(128),
            ..getrlimit(Resource::Nofile)
        },
    )
    .unwrap();
    run(async {
        let listener = TcpListener::bind(LOOPBACK).await.unwrap();
        let connect = || std::net::TcpStream::connect(listener.local_addr().unwrap()).unwrap();

        let mut hoard = hoard_descriptors(&listener);
        assert!(
            timeout(MOMENT, listener.accept()).await.is_err(),
            "with nobody queued it just waits"
        );

        hoard.truncate(hoard.len() - 3);
        let clients = [connect(), connect(), connect()];
        let start = std::time::Instant::now();
        for _ in 0..5 {
            let error = listener.accept().await.unwrap_err();
            assert_eq!(Errno::from_io_error(&error), Some(Errno::MFILE));
        }
        assert!(start.elapsed() >= MOMENT * 4, "each retry pauses");

        // No new event comes, and the caller keeps cancelling.
        drop(hoard);
        for client in &clients {
            let peer = loop {
                if let Ok(accepted) = timeout(MOMENT / 10, listener.accept()).await {
                    break accepted.unwrap().1;
                }
            };
            assert_eq!(peer, client.local_addr().unwrap());
        }
    });
}
