//! TCP, UDP and Unix sockets, over loopback.
#![cfg(feature = "net")]

mod sockets;

use std::io::{ErrorKind, IoSlice, IoSliceMut, Write};
use std::net::{Shutdown, SocketAddr};
use std::pin::{Pin, pin};
use std::rc::Rc;
use std::time::Duration;

use dueline::net::{TcpListener, TcpStream, UdpSocket, lookup_host};
use dueline::time::{sleep, timeout};
use dueline::{Runtime, spawn};
use futures::future::{join, poll_fn, try_join_all};
use futures::{AsyncRead, AsyncReadExt, AsyncWriteExt, StreamExt, poll};
use socket2::{Domain, SockRef, Socket, Type};
use sockets::{LOOPBACK, MOMENT, noise, run, tcp_pair};

/// A port that is ours for as long as the socket lives, and on which nothing listens.
#[cfg(not(target_vendor = "apple"))]
fn deaf_port() -> (Socket, SocketAddr) {
    let socket = Socket::new(Domain::IPV4, Type::STREAM, None).unwrap();
    socket
        .bind(&LOOPBACK.parse::<SocketAddr>().unwrap().into())
        .unwrap();
    let address = socket.local_addr().unwrap().as_socket().unwrap();
    (socket, address)
}

async fn read_all(mut stream: &TcpStream) -> Vec<u8> {
    let mut bytes = Vec::new();
    stream.read_to_end(&mut bytes).await.unwrap();
    bytes
}

#[test]
fn sockets_and_their_futures_can_cross_threads() {
    fn shareable<T: Send + Sync + Unpin>(_: &T) {}
    fn sendable(_: impl Send) {}
    run(async {
        let listener = TcpListener::bind(LOOPBACK).await.unwrap();
        let (udp, (stream, _)) = (UdpSocket::bind(LOOPBACK).await.unwrap(), tcp_pair().await);
        shareable(&(&listener, &udp, &stream));
        sendable((
            listener.accept(),
            TcpStream::connect("localhost:0"),
            TcpListener::bind(LOOPBACK),
        ));
        sendable((
            udp.send_to(&[], LOOPBACK),
            udp.recv(&mut []),
            stream.peek(&mut []),
        ));
    });
}

#[test]
fn a_large_transfer_is_echoed_intact() {
    run(async {
        let (client, server) = tcp_pair().await;
        spawn(async move { futures::io::copy(&server, &mut &server).await.unwrap() });
        let sent = noise(8 << 20);
        let send = async {
            (&client).write_all(&sent).await.unwrap();
            (&client).close().await.unwrap();
        };
        assert!(join(send, read_all(&client)).await.1 == sent);
    });
}

#[test]
fn vectored_transfers_keep_order_whatever_the_number_of_slices() {
    run(async {
        let (mut client, mut server) = tcp_pair().await;
        let sent = noise(5000);
        let mut slices: Vec<_> = sent.chunks(1).map(IoSlice::new).collect();
        let mut left = &mut slices[..];
        while !left.is_empty() {
            let length = client.write_vectored(left).await.unwrap();
            IoSlice::advance_slices(&mut left, length);
        }
        let mut received = vec![0; sent.len()];
        let mut slices: Vec<_> = received.chunks_mut(1).map(IoSliceMut::new).collect();
        let mut left = &mut slices[..];
        while !left.is_empty() {
            let read = poll_fn(|cx| Pin::new(&mut server).poll_read_vectored(cx, left));
            let length = read.await.unwrap();
            IoSliceMut::advance_slices(&mut left, length);
        }
        assert_eq!(received, sent);
    });
}

#[test]
fn the_end_is_seen_when_it_arrives_with_the_last_data() {
    run(async {
        let (mut client, mut server) = tcp_pair().await;
        let mut buffer = [0; 64];
        assert!(poll!(server.read(&mut buffer)).is_pending());
        client.write_all(b"bye").await.unwrap();
        drop(client);
        sleep(MOMENT).await;
        assert_eq!(server.read(&mut buffer).await.unwrap(), 3);
        assert_eq!(server.read(&mut buffer).await.unwrap(), 0);
        assert_eq!(server.read(&mut buffer).await.unwrap(), 0);
    });
}

#[test]
#[cfg(target_os = "linux")]
fn urgent_data_does_not_hide_what_follows_it() {
    run(async {
        let (mut client, mut server) = tcp_pair().await;
        client.set_nodelay(true).unwrap();
        client.write_all(b"ab").await.unwrap();
        SockRef::from(&client).send_out_of_band(b"!").unwrap();
        client.write_all(b"cd").await.unwrap();
        sleep(MOMENT).await;
        let mut received = [0; 4];
        server.read_exact(&mut received).await.unwrap();
        assert_eq!(&received, b"abcd");
    });
}

#[test]
fn peeking_leaves_the_data_to_be_read() {
    run(async {
        let (mut client, mut server) = tcp_pair().await;
        let mut buffer = [0; 64];
        let (peeked, _) = join(server.peek(&mut buffer), client.write(b"x")).await;
        assert_eq!(peeked.unwrap(), 1);
        assert_eq!(server.read(&mut buffer).await.unwrap(), 1);
    });
}

#[test]
fn a_half_closed_connection_still_carries_the_reply() {
    run(async {
        let (mut client, mut server) = tcp_pair().await;
        client.write_all(b"request").await.unwrap();
        client.shutdown(Shutdown::Write).unwrap();
        assert!(client.write(b"more").await.is_err());
        assert_eq!(read_all(&server).await, b"request");
        let reply = noise(8 << 20);
        let send = async {
            server.write_all(&reply).await.unwrap();
            server.close().await.unwrap();
        };
        assert!(join(send, read_all(&client)).await.1 == reply);
    });
}

#[test]
fn a_reset_fails_a_waiting_reader() {
    run(async {
        let (client, mut server) = tcp_pair().await;
        let mut buffer = [0; 8];
        let mut read = server.read(&mut buffer);
        assert!(poll!(&mut read).is_pending());
        SockRef::from(&client)
            .set_linger(Some(Duration::ZERO))
            .unwrap();
        drop(client);
        assert_eq!(read.await.unwrap_err().kind(), ErrorKind::ConnectionReset);
        assert!(server.write(b"x").await.is_err());
    });
}

#[test]
fn a_reset_fails_a_waiting_writer() {
    run(async {
        let (client, mut server) = tcp_pair().await;
        let mut flood = pin!(futures::io::copy(futures::io::repeat(0), &mut server));
        assert!(timeout(MOMENT * 5, &mut flood).await.is_err());
        // Closing with data unread sends a reset.
        drop(client);
        let kind = flood.await.unwrap_err().kind();
        assert!(
            matches!(kind, ErrorKind::ConnectionReset | ErrorKind::BrokenPipe),
            "{kind}"
        );
    });
}

#[test]
fn a_full_send_buffer_holds_the_writer_back_and_loses_nothing() {
    run(async {
        let (mut client, server) = tcp_pair().await;
        let (chunk, mut sent) = (noise(100_000), Vec::new());
        while let Ok(written) = timeout(MOMENT, client.write(&chunk)).await {
            sent.extend_from_slice(&chunk[..written.unwrap()]);
        }
        let finish = async {
            client.write_all(b"end").await.unwrap();
            client.close().await.unwrap();
        };
        sent.extend_from_slice(b"end");
        assert!(join(finish, read_all(&server)).await.1 == sent);
    });
}

#[test]
#[cfg(not(target_vendor = "apple"))]
fn a_refused_connection_is_an_error_and_the_next_address_is_tried() {
    run(async {
        let (_reserved, deaf) = deaf_port();
        assert_eq!(
            TcpStream::connect(deaf).await.unwrap_err().kind(),
            ErrorKind::ConnectionRefused
        );
        let listener = TcpListener::bind(LOOPBACK).await.unwrap();
        let open = listener.local_addr().unwrap();
        let stream = TcpStream::connect(&[deaf, open][..]).await.unwrap();
        assert_eq!(stream.peer_addr().unwrap(), open);
    });
}

#[test]
#[cfg(target_os = "linux")]
fn connecting_to_a_full_backlog_times_out() {
    run(async {
        let (socket, address) = deaf_port();
        socket.listen(0).unwrap();
        let _queued = TcpStream::connect(address).await.unwrap();
        sleep(MOMENT).await;
        let error = TcpStream::connect_timeout(&address, MOMENT)
            .await
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::TimedOut);
    });
}

#[test]
fn host_names_are_resolved_and_malformed_ones_refused() {
    run(async {
        let listener = TcpListener::bind(("localhost", 0)).await.unwrap();
        let address = listener.local_addr().unwrap();
        let found = lookup_host(format!("localhost:{}", address.port()))
            .await
            .unwrap();
        assert!(Vec::from_iter(found).contains(&address));
        let stream = TcpStream::connect(("localhost", address.port()))
            .await
            .unwrap();
        assert_eq!(stream.peer_addr().unwrap(), address);

        for malformed in ["localhost", "localhost:http", "127.0.0.1:65536"] {
            assert_eq!(
                lookup_host(malformed).await.err().unwrap().kind(),
                ErrorKind::InvalidInput
            );
        }
        let nothing: &[SocketAddr] = &[];
        assert_eq!(
            TcpStream::connect(nothing).await.unwrap_err().kind(),
            ErrorKind::InvalidInput
        );
    });
}

#[test]
fn a_port_in_use_is_refused() {
    run(async {
        let listener = TcpListener::bind(LOOPBACK).await.unwrap();
        let error = TcpListener::bind(listener.local_addr().unwrap())
            .await
            .unwrap_err();
        assert_eq!(error.kind(), ErrorKind::AddrInUse);
    });
}

#[test]
#[cfg(target_os = "linux")]
fn listeners_that_share_a_port_each_get_connections() {
    run(async {
        let first = TcpListener::bind_reuse_port(LOOPBACK.parse().unwrap()).unwrap();
        let address = first.local_addr().unwrap();
        let second = TcpListener::bind_reuse_port(address).unwrap();
        let _clients = try_join_all((0..64).map(|_| TcpStream::connect(address)))
            .await
            .unwrap();
        for listener in [first, second] {
            assert_eq!(
                listener.accept().await.unwrap().0.local_addr().unwrap(),
                address
            );
        }
    });
}

#[test]
fn several_tasks_accept_from_one_listener() {
    run(async {
        let listener = Rc::new(TcpListener::bind(LOOPBACK).await.unwrap());
        let acceptor = |_| {
            let listener = Rc::clone(&listener);
            spawn(async move {
                listener
                    .incoming()
                    .next()
                    .await
                    .unwrap()
                    .unwrap()
                    .peer_addr()
                    .unwrap()
            })
        };
        let acceptors: Vec<_> = (0..50).map(acceptor).collect();
        let mut clients = Vec::new();
        for _ in 0..50 {
            clients.push(
                TcpStream::connect(listener.local_addr().unwrap())
                    .await
                    .unwrap(),
            );
        }
        let peers = try_join_all(acceptors).await.unwrap();
        assert!(
            clients
                .iter()
                .all(|client| peers.contains(&client.local_addr().unwrap()))
        );
    });
}

#[test]
fn reading_a_socket_that_is_always_full_starves_nobody() {
    run(async {
        let (mut client, mut server) = tcp_pair().await;
        server.write_all(&noise(32 << 10)).await.unwrap();
        let ticker = spawn(sleep(MOMENT));
        // Each byte is sent round again, so there is always more to read.
        let endless = async {
            loop {
                client.read_exact(&mut [0]).await.unwrap();
                server.write_all(&[0]).await.unwrap();
            }
        };
        assert!(timeout(MOMENT * 5, endless).await.is_err());
        assert!(ticker.is_finished());

        let endless = async { while client.peek(&mut [0]).await.is_ok() {} };
        assert!(timeout(MOMENT, endless).await.is_err());
    });
}

#[test]
fn sockets_that_outlive_their_runtime_give_errors_and_keep_their_data() {
    let runtime = Runtime::new().unwrap();
    let ((mut client, server), listener, udp) = runtime.block_on(async {
        let (client, mut server) = tcp_pair().await;
        server.write_all(b"kept").await.unwrap();
        let listener = TcpListener::bind(LOOPBACK).await.unwrap();
        (
            (client, server),
            listener,
            UdpSocket::bind(LOOPBACK).await.unwrap(),
        )
    });
    drop((runtime, server));
    run(async {
        let errors = [
            client.read(&mut [0]).await.unwrap_err(),
            client.write(&[0]).await.unwrap_err(),
            client.try_clone().unwrap_err(),
            listener.accept().await.unwrap_err(),
            udp.recv(&mut [0]).await.unwrap_err(),
        ];
        assert!(
            errors
                .iter()
                .all(|error| error.to_string().contains("runtime")),
            "{errors:?}"
        );
        let adopted = TcpStream::from_std(client.into_std().unwrap()).unwrap();
        assert_eq!(read_all(&adopted).await, b"kept");
    });
}

#[test]
fn making_a_socket_outside_a_runtime_is_an_error() {
    for address in [LOOPBACK, "localhost:0"] {
        let error = futures::executor::block_on(TcpListener::bind(address)).unwrap_err();
        assert!(error.to_string().contains("block_on"), "{error}");
    }
}

#[test]
fn a_stream_used_on_other_threads_misses_no_event() {
    run(async {
        let (client, server) = tcp_pair().await;
        let play = |mut stream: TcpStream, serves: bool| {
            stream
                .set_read_timeout(Some(Duration::from_secs(30)))
                .unwrap();
            dueline::spawn_blocking(move || {
                futures::executor::block_on(async {
                    stream.write_all(&[0][..serves.into()]).await.unwrap();
                    let mut ball = [0; 8];
                    for _ in 0..2000 {
                        assert_eq!(stream.read(&mut ball).await.unwrap(), 1);
                        stream.write_all(&ball[..1]).await.unwrap();
                    }
                    stream
                })
            })
        };
        try_join_all([play(client, true), play(server, false)])
            .await
            .unwrap();
    });
}

#[test]
fn a_clone_outlives_the_stream_it_came_from() {
    run(async {
        let (client, server) = tcp_pair().await;
        server.set_read_timeout(Some(Duration::MAX)).unwrap();
        let twin = server.try_clone().unwrap();
        drop(server);
        assert_eq!(twin.read_timeout().unwrap(), Some(Duration::MAX));
        let send = async { client.into_std().unwrap().write_all(b"hi").unwrap() };
        assert_eq!(join(read_all(&twin), send).await.0, b"hi");
    });
}

#[test]
fn datagrams_that_arrive_together_are_all_received() {
    run(async {
        let receiver = UdpSocket::bind(LOOPBACK).await.unwrap();
        let sender = UdpSocket::bind(LOOPBACK).await.unwrap();
        let mut buffer = [0; 64];
        assert!(poll!(pin!(receiver.recv(&mut buffer))).is_pending());
        for length in 0..10 {
            sender
                .send_to(&buffer[..length], receiver.local_addr().unwrap())
                .await
                .unwrap();
        }
        for length in 0..10 {
            let expected = (length, sender.local_addr().unwrap());
            assert_eq!(receiver.peek_from(&mut buffer).await.unwrap(), expected);
            assert_eq!(receiver.recv_from(&mut buffer).await.unwrap(), expected);
        }
    });
}

#[test]
#[cfg(target_os = "linux")]
fn a_refused_datagram_fails_one_receive() {
    run(async {
        let socket = UdpSocket::bind(LOOPBACK).await.unwrap();
        // Connected to itself, it refuses everyone else.
        let peer = UdpSocket::bind(LOOPBACK).await.unwrap();
        peer.connect(peer.local_addr().unwrap()).await.unwrap();
        socket.connect(peer.local_addr().unwrap()).await.unwrap();
        let (received, _) = join(socket.recv(&mut [0]), socket.send(b"x")).await;
        assert_eq!(received.unwrap_err().kind(), ErrorKind::ConnectionRefused);

        let reply = peer.send_to(b"y", socket.local_addr().unwrap());
        assert_eq!(join(socket.recv(&mut [0]), reply).await.0.unwrap(), 1);
    });
}

#[cfg(unix)]
mod unix {
    use std::path::PathBuf;

    use dueline::net::{UnixListener, UnixStream};

    use super::*;

    struct SocketFile(PathBuf);

    impl SocketFile {
        fn new(name: &str) -> Self {
            Self(std::env::temp_dir().join(format!("dueline-{name}-{}", std::process::id())))
        }
    }

    impl Drop for SocketFile {
        fn drop(&mut self) {
            let _ = std::fs::remove_file(&self.0);
        }
    }

    #[test]
    fn a_listener_serves_a_large_transfer() {
        run(async {
            let file = SocketFile::new("transfer");
            assert_eq!(
                UnixStream::connect(&file.0).await.unwrap_err().kind(),
                ErrorKind::NotFound
            );
            let listener = UnixListener::bind(&file.0).unwrap();
            assert_eq!(
                UnixListener::bind(&file.0).unwrap_err().kind(),
                ErrorKind::AddrInUse
            );
            let (accepted, client) = join(listener.accept(), UnixStream::connect(&file.0)).await;
            let (mut server, mut client) = (accepted.unwrap().0, client.unwrap());
            spawn(async move { client.write_all(&noise(4 << 20)).await.unwrap() });
            let mut received = Vec::new();
            server.read_to_end(&mut received).await.unwrap();
            assert!(received == noise(4 << 20));
        });
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn a_passed_descriptor_does_not_hide_what_follows_it() {
        use std::os::fd::AsFd;

        use rustix::net::{SendAncillaryBuffer, SendAncillaryMessage, SendFlags, sendmsg};

        run(async {
            let (mut ours, mut theirs) = UnixStream::pair().unwrap();
            let (passed, _) = std::os::unix::net::UnixStream::pair().unwrap();
            let descriptors = [passed.as_fd()];
            let mut space = [std::mem::MaybeUninit::uninit(); rustix::cmsg_space!(ScmRights(1))];
            let mut control = SendAncillaryBuffer::new(&mut space);
            assert!(control.push(SendAncillaryMessage::ScmRights(&descriptors)));
            sendmsg(
                &theirs,
                &[IoSlice::new(b"ab")],
                &mut control,
                SendFlags::empty(),
            )
            .unwrap();
            theirs.write_all(b"cd").await.unwrap();
            sleep(MOMENT).await;
            let mut received = [0; 4];
            ours.read_exact(&mut received).await.unwrap();
            assert_eq!(&received, b"abcd");
        });
    }

    #[test]
    fn shutting_down_fails_a_waiting_writer() {
        run(async {
            let (ours, _theirs) = UnixStream::pair().unwrap();
            let mut writer = &ours;
            let mut flood = pin!(futures::io::copy(futures::io::repeat(0), &mut writer));
            assert!(timeout(MOMENT * 5, &mut flood).await.is_err());
            ours.shutdown(Shutdown::Write).unwrap();
            assert_eq!(flood.await.unwrap_err().kind(), ErrorKind::BrokenPipe);
        });
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn connecting_waits_for_room_in_the_backlog() {
        run(async {
            let file = SocketFile::new("backlog");
            let listener = UnixListener::bind(&file.0).unwrap();
            SockRef::from(&listener).listen(0).unwrap();
            let _queued = UnixStream::connect(&file.0).await.unwrap();
            let mut waiting = pin!(UnixStream::connect(&file.0));
            assert!(timeout(MOMENT, &mut waiting).await.is_err());
            listener.accept().await.unwrap();
            waiting.await.unwrap();
        });
    }

    #[test]
    #[cfg(target_os = "linux")]
    fn writes_that_never_wait_do_not_wake_the_loop() {
        run(async {
            let (ours, mut theirs) = std::os::unix::net::UnixStream::pair().unwrap();
            let mut ours = UnixStream::from_std(ours).unwrap();
            for _ in 0..50 {
                ours.write_all(&[0]).await.unwrap();
            }
            let before = dueline::time::metrics().wakeups;
            let reader = dueline::spawn_blocking(move || {
                for _ in 0..50 {
                    std::thread::sleep(Duration::from_millis(1));
                    std::io::Read::read_exact(&mut theirs, &mut [0]).unwrap();
                }
            });
            reader.await.unwrap();
            assert!(dueline::time::metrics().wakeups - before < 5);
        });
    }
}
