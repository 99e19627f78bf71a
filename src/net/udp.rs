//! `UdpSocket`.

use std::future::ready;
use std::io;
use std::net::{Ipv4Addr, Ipv6Addr, SocketAddr};

use super::delegate::{delegate, socket_traits, std_conversions};
use super::example::example;
use super::resolve::{ToSocketAddrs, lookup_host, no_address, try_each};
use crate::io::Registered;
use crate::sys::socket;
use crate::sys::source::Direction;

/// A UDP socket.
///
/// A datagram that does not fit the buffer is cut short, or on Windows gives an error.
///
/// ```
/// use dueline::net::UdpSocket;
///
/// # dueline::block_on(async {
/// let server = UdpSocket::bind("127.0.0.1:0").await?;
/// let client = UdpSocket::bind("127.0.0.1:0").await?;
/// client.connect(server.local_addr()?).await?;
/// client.send(b"ping").await?;
///
/// let mut buffer = [0; 1500];
/// let (length, sender) = server.recv_from(&mut buffer).await?;
/// server.send_to(&buffer[..length], sender).await?;
/// assert_eq!(client.recv(&mut buffer).await?, 4);
/// # std::io::Result::Ok(()) }).unwrap();
/// ```
pub struct UdpSocket(Registered<mio::net::UdpSocket>);

impl UdpSocket {
    /// Binds to the first of `address`'s addresses that can be bound.
    ///
    /// # Errors
    /// Fails outside a runtime or if the name is unknown. Otherwise it gives the last address's error.
    ///
    /// # Cancel safety
    /// Dropping the future leaves nothing bound.
    ///
    /// # Examples
    #[doc = example!(Nothing:
        r#"let socket = UdpSocket::bind("127.0.0.1:0").await?;"#,
        r#"println!("bound to {}", socket.local_addr()?);"#,
    )]
    pub async fn bind(address: impl ToSocketAddrs) -> io::Result<Self> {
        let bind = |address| ready(mio::net::UdpSocket::bind(address).and_then(Registered::new));
        try_each(address, bind).await.map(Self)
    }

    /// Chooses the peer that [`send`](Self::send) sends to, and the only one to receive from.
    ///
    /// # Errors
    /// Fails if the name is unknown. Otherwise it gives the last address's error.
    ///
    /// # Cancel safety
    /// If it is cancelled, the peer is unchanged.
    ///
    /// # Examples
    #[doc = example!(UdpSocket:
        "socket.connect(peer.local_addr()?).await?;",
        r#"socket.send(b"ping").await?;"#,
    )]
    pub async fn connect(&self, address: impl ToSocketAddrs) -> io::Result<()> {
        try_each(address, |address| ready(self.socket().connect(address))).await
    }

    /// Sends one datagram to the first of `target`'s addresses.
    ///
    /// # Errors
    /// Fails if the name is unknown, if the system refuses the datagram or if the runtime is gone.
    ///
    /// # Cancel safety
    /// If it is cancelled, nothing has been sent.
    ///
    /// # Examples
    #[doc = example!(UdpSocket:
        r#"assert_eq!(socket.send_to(b"ping", peer.local_addr()?).await?, 4);"#,
    )]
    pub async fn send_to(&self, bytes: &[u8], target: impl ToSocketAddrs) -> io::Result<usize> {
        let target = lookup_host(target).await?.next().ok_or_else(no_address)?;
        self.0
            .run(Direction::Write, |socket| socket.send_to(bytes, target))
            .await
    }

    /// Sends one datagram to the connected peer.
    ///
    /// # Errors
    /// Fails if there is no peer, if this datagram or an earlier one was refused, or if the runtime
    /// is gone.
    ///
    /// # Cancel safety
    /// If it is cancelled, nothing has been sent.
    ///
    /// # Examples
    #[doc = example!(UdpSocket:
        "socket.connect(peer.local_addr()?).await?;",
        r#"assert_eq!(socket.send(b"ping").await?, 4);"#,
    )]
    pub async fn send(&self, bytes: &[u8]) -> io::Result<usize> {
        self.0
            .run(Direction::Write, |socket| socket.send(bytes))
            .await
    }

    /// Waits for a datagram, and returns its length and its sender.
    ///
    /// # Errors
    /// Fails if the runtime is gone, and once if the connected peer has refused a datagram.
    ///
    /// # Cancel safety
    /// No datagram is lost.
    ///
    /// # Examples
    #[doc = example!(UdpSocket:
        r#"peer.send(b"ping").await?;"#,
        "assert_eq!(socket.recv_from(&mut [0; 1500]).await?, (4, peer.local_addr()?));",
    )]
    pub async fn recv_from(&self, buffer: &mut [u8]) -> io::Result<(usize, SocketAddr)> {
        self.0
            .run(Direction::Read, |socket| socket.recv_from(buffer))
            .await
    }

    /// Waits for a datagram, and returns its length.
    ///
    /// # Errors
    /// Those of [`recv_from`](Self::recv_from).
    ///
    /// # Cancel safety
    /// No datagram is lost.
    ///
    /// # Examples
    #[doc = example!(UdpSocket:
        r#"peer.send(b"ping").await?;"#,
        "assert_eq!(socket.recv(&mut [0; 1500]).await?, 4);",
    )]
    pub async fn recv(&self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0
            .run(Direction::Read, |socket| socket.recv(buffer))
            .await
    }

    /// Like [`recv_from`](Self::recv_from), but leaves the datagram queued.
    ///
    /// # Errors
    /// Those of `recv_from`.
    ///
    /// # Cancel safety
    /// It consumes nothing.
    ///
    /// # Examples
    #[doc = example!(UdpSocket:
        r#"peer.send(b"ping").await?;"#,
        "let peeked = socket.peek_from(&mut [0; 1500]).await?;",
        "assert_eq!(socket.recv_from(&mut [0; 1500]).await?, peeked);",
    )]
    pub async fn peek_from(&self, buffer: &mut [u8]) -> io::Result<(usize, SocketAddr)> {
        self.0
            .run(Direction::Read, |socket| socket.peek_from(buffer))
            .await
    }

    /// Like [`recv`](Self::recv), but leaves the datagram queued.
    ///
    /// # Errors
    /// Those of `recv`.
    ///
    /// # Cancel safety
    /// It consumes nothing.
    ///
    /// # Examples
    #[doc = example!(UdpSocket:
        r#"peer.send(b"ping").await?;"#,
        "assert_eq!(socket.peek(&mut [0; 1500]).await?, 4);",
        "assert_eq!(socket.recv(&mut [0; 1500]).await?, 4);",
    )]
    pub async fn peek(&self, buffer: &mut [u8]) -> io::Result<usize> {
        self.0
            .run(Direction::Read, |socket| socket.peek(buffer))
            .await
    }

    /// Another handle to the same socket, served by the same runtime.
    ///
    /// # Errors
    /// Fails if descriptors have run out or the runtime is gone.
    ///
    /// # Examples
    #[doc = example!(UdpSocket:
        "assert_eq!(socket.try_clone()?.local_addr()?, socket.local_addr()?);",
    )]
    pub fn try_clone(&self) -> io::Result<Self> {
        self.0.sibling(socket::duplicate(self.socket())?).map(Self)
    }

    std_conversions!(UdpSocket, std::net::UdpSocket, mio::net::UdpSocket);

    delegate! { "std::net::UdpSocket":
        /// The address it is bound to.
        fn local_addr() -> SocketAddr
            => example!(UdpSocket: "assert_ne!(socket.local_addr()?.port(), 0);");
        /// The address it is connected to.
        fn peer_addr() -> SocketAddr
            => example!(UdpSocket:
                "socket.connect(peer.local_addr()?).await?;",
                "assert_eq!(socket.peer_addr()?, peer.local_addr()?);",
            );
        /// Sets `SO_BROADCAST`, which allows sending to a broadcast address.
        fn set_broadcast(on: bool) -> ()
            => example!(UdpSocket: "socket.set_broadcast(true)?;");
        /// Reads `SO_BROADCAST`.
        fn broadcast() -> bool
            => example!(UdpSocket: "assert!(!socket.broadcast()?);");
        /// Sets `IP_TTL`.
        fn set_ttl(ttl: u32) -> ()
            => example!(UdpSocket: "socket.set_ttl(32)?;");
        /// Reads `IP_TTL`.
        fn ttl() -> u32
            => example!(UdpSocket: "assert!(socket.ttl()? > 0);");
        /// Sets `IP_MULTICAST_LOOP`.
        fn set_multicast_loop_v4(on: bool) -> ()
            => example!(UdpSocket: "socket.set_multicast_loop_v4(false)?;");
        /// Reads `IP_MULTICAST_LOOP`.
        fn multicast_loop_v4() -> bool
            => example!(UdpSocket: "assert!(socket.multicast_loop_v4()?);");
        /// Sets `IP_MULTICAST_TTL`.
        fn set_multicast_ttl_v4(ttl: u32) -> ()
            => example!(UdpSocket: "socket.set_multicast_ttl_v4(4)?;");
        /// Reads `IP_MULTICAST_TTL`.
        fn multicast_ttl_v4() -> u32
            => example!(UdpSocket: "assert_eq!(socket.multicast_ttl_v4()?, 1);");
        /// Sets `IPV6_MULTICAST_LOOP`.
        fn set_multicast_loop_v6(on: bool) -> ()
            => example!(UdpSocketV6: "socket.set_multicast_loop_v6(false)?;");
        /// Reads `IPV6_MULTICAST_LOOP`.
        fn multicast_loop_v6() -> bool
            => example!(UdpSocketV6: "assert!(socket.multicast_loop_v6()?);");
        /// Joins an IPv4 multicast group.
        fn join_multicast_v4(group: &Ipv4Addr, interface: &Ipv4Addr) -> ()
            => example!(UdpSocket:
                "let (group, interface) = ([239, 0, 0, 7].into(), [127, 0, 0, 1].into());",
                "socket.join_multicast_v4(&group, &interface)?;",
            );
        /// Leaves an IPv4 multicast group.
        fn leave_multicast_v4(group: &Ipv4Addr, interface: &Ipv4Addr) -> ()
            => example!(UdpSocket:
                "let (group, interface) = ([239, 0, 0, 7].into(), [127, 0, 0, 1].into());",
                "socket.join_multicast_v4(&group, &interface)?;",
                "socket.leave_multicast_v4(&group, &interface)?;",
            );
        /// Joins an IPv6 multicast group.
        fn join_multicast_v6(group: &Ipv6Addr, interface: u32) -> ()
            => example!(UdpSocketV6:
                "let (group, interface) = ([0xff01, 0, 0, 0, 0, 0, 0, 7].into(), 1);",
                "socket.join_multicast_v6(&group, interface)?;",
            );
        /// Leaves an IPv6 multicast group.
        fn leave_multicast_v6(group: &Ipv6Addr, interface: u32) -> ()
            => example!(UdpSocketV6:
                "let (group, interface) = ([0xff01, 0, 0, 0, 0, 0, 0, 7].into(), 1);",
                "socket.join_multicast_v6(&group, interface)?;",
                "socket.leave_multicast_v6(&group, interface)?;",
            );
        /// Reads and clears `SO_ERROR`.
        fn take_error() -> Option<io::Error>
            => example!(UdpSocket: "assert!(socket.take_error()?.is_none());");
    }

    fn wrap(io: Registered<mio::net::UdpSocket>) -> Self {
        Self(io)
    }

    fn into_registered(self) -> Registered<mio::net::UdpSocket> {
        self.0
    }

    fn socket(&self) -> &mio::net::UdpSocket {
        self.0.source()
    }
}

socket_traits!(UdpSocket, std::net::UdpSocket);
