//! Turns names into addresses, off the loop.

use std::io::{self, ErrorKind};
use std::net::{self, IpAddr, Ipv4Addr, Ipv6Addr, SocketAddr, SocketAddrV4, SocketAddrV6};

use sealed::{Sealed, Target};

/// An address, or a name to look up: the types that [`std::net::ToSocketAddrs`] covers.
///
/// A host name goes to the system's resolver through [`spawn_blocking`](crate::spawn_blocking). A
/// numeric address needs no thread. The trait is sealed.
///
/// ```
/// use dueline::net::{TcpListener, ToSocketAddrs};
///
/// async fn port_of(address: impl ToSocketAddrs) -> std::io::Result<u16> {
///     Ok(TcpListener::bind(address).await?.local_addr()?.port())
/// }
///
/// assert_ne!(dueline::block_on(port_of(("localhost", 0)))?, 0);
/// # std::io::Result::Ok(())
/// ```
pub trait ToSocketAddrs: Sealed {}

impl<T: Sealed + ?Sized> ToSocketAddrs for T {}

mod sealed {
    #[derive(Debug)]
    pub enum Target {
        One(std::net::SocketAddr),
        Several(Vec<std::net::SocketAddr>),
        HostAndPort(String),
        Host(String, u16),
    }

    pub trait Sealed {
        fn target(&self) -> Target;
    }
}

macro_rules! numeric {
    ($($address:ty),*) => {$(
        impl Sealed for $address {
            fn target(&self) -> Target {
                Target::One(SocketAddr::from(*self))
            }
        }
    )*};
}

numeric!(
    SocketAddr,
    SocketAddrV4,
    SocketAddrV6,
    (IpAddr, u16),
    (Ipv4Addr, u16),
    (Ipv6Addr, u16)
);

impl Sealed for [SocketAddr] {
    fn target(&self) -> Target {
        Target::Several(self.to_vec())
    }
}

impl Sealed for str {
    fn target(&self) -> Target {
        self.parse()
            .map_or_else(|_| Target::HostAndPort(self.into()), Target::One)
    }
}

impl Sealed for String {
    fn target(&self) -> Target {
        self.as_str().target()
    }
}

impl Sealed for (&str, u16) {
    fn target(&self) -> Target {
        let (host, port) = *self;
        host.parse().map_or_else(
            |_| Target::Host(host.into(), port),
            |ip: IpAddr| (ip, port).target(),
        )
    }
}

impl Sealed for (String, u16) {
    fn target(&self) -> Target {
        (self.0.as_str(), self.1).target()
    }
}

impl<T: Sealed + ?Sized> Sealed for &T {
    fn target(&self) -> Target {
        T::target(self)
    }
}

/// The addresses that `host` stands for.
///
/// # Errors
/// Fails if the name is malformed or unknown, or if it needs looking up outside a runtime.
///
/// # Cancel safety
/// A lookup that has started runs to its end on its thread, and the answer is dropped.
///
/// # Examples
/// ```
/// let mut addresses = dueline::block_on(dueline::net::lookup_host("localhost:80"))?;
/// assert!(addresses.all(|address| address.ip().is_loopback()));
/// # std::io::Result::Ok(())
/// ```
pub async fn lookup_host(host: impl ToSocketAddrs) -> io::Result<impl Iterator<Item = SocketAddr>> {
    // A lone address stays out of a `Vec`, so that `send_to` does not allocate.
    let (one, several) = match host.target() {
        Target::One(address) => (Some(address), Default::default()),
        Target::Several(addresses) => (None, addresses.into_iter()),
        Target::HostAndPort(name) => (None, ask_resolver(name).await?),
        Target::Host(name, port) => (None, ask_resolver((name, port)).await?),
    };
    Ok(one.into_iter().chain(several))
}

async fn ask_resolver<N>(name: N) -> io::Result<N::Iter>
where
    N: net::ToSocketAddrs<Iter: Send> + Send + 'static,
{
    crate::io::require_runtime()?;
    crate::spawn_blocking(move || name.to_socket_addrs())
        .await
        .map_err(io::Error::other)?
}

/// Tries each address in turn. Returns the first success, or the last error.
pub(super) async fn try_each<T, F>(
    host: impl ToSocketAddrs,
    attempt: impl Fn(SocketAddr) -> F,
) -> io::Result<T>
where
    F: Future<Output = io::Result<T>>,
{
    let mut last_error = None;
    for address in lookup_host(host).await? {
        match attempt(address).await {
            Ok(done) => return Ok(done),
            Err(error) => last_error = Some(error),
        }
    }
    Err(last_error.unwrap_or_else(no_address))
}

pub(super) fn no_address() -> io::Error {
    io::Error::new(ErrorKind::InvalidInput, "there is no address to try")
}
