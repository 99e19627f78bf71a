//! Socket calls whose behaviour depends on the target.

use std::io::{self, ErrorKind};
use std::net::SocketAddr;

use socket2::{Domain, Socket, Type};

pub(crate) use transfer::*;

/// A connected socket that carries a stream of bytes.
pub(crate) trait ByteStream: super::source::Source {
    /// Whether a short read or write proves that the next would block, and that an event will follow.
    const SHORT_TRANSFER_EXHAUSTS: bool;
}

impl ByteStream for mio::net::TcpStream {
    /// A read also stops short at urgent data, which only epoll reports. On Windows, mio watches a
    /// socket again only after it has seen `WouldBlock`.
    const SHORT_TRANSFER_EXHAUSTS: bool = cfg!(target_os = "linux");
}

#[cfg(unix)]
impl ByteStream for mio::net::UnixStream {
    /// A read also stops short at bytes that came with a descriptor or with other credentials.
    const SHORT_TRANSFER_EXHAUSTS: bool = false;
}

/// The most slices that every system takes in one call.
pub(crate) const MAX_SLICES: usize = 1024;

/// Unlike std's and mio's, it has the longest backlog that the system allows.
pub(crate) fn listen(address: SocketAddr, reuse_port: bool) -> io::Result<std::net::TcpListener> {
    let socket = Socket::new(Domain::for_address(address), Type::STREAM, None)?;
    // On Windows this would let another program take the port over.
    #[cfg(unix)]
    socket.set_reuse_address(true)?;
    if reuse_port {
        share_port(&socket)?;
    }
    socket.bind(&address.into())?;
    socket.listen(i32::MAX)?;
    Ok(socket.into())
}

#[allow(unreachable_code, unused_variables)]
fn share_port(socket: &Socket) -> io::Result<()> {
    #[cfg(target_os = "freebsd")]
    return socket.set_reuse_port_lb(true);
    #[cfg(all(
        unix,
        not(any(target_os = "solaris", target_os = "illumos", target_os = "cygwin"))
    ))]
    return socket.set_reuse_port(true);
    Err(io::Error::new(
        ErrorKind::Unsupported,
        "this system has no SO_REUSEPORT",
    ))
}

#[cfg(unix)]
pub(crate) fn duplicate<S: std::os::fd::AsFd + From<std::os::fd::OwnedFd>>(
    socket: &S,
) -> io::Result<S> {
    socket.as_fd().try_clone_to_owned().map(S::from)
}

#[cfg(windows)]
pub(crate) fn duplicate<S>(socket: &S) -> io::Result<S>
where
    S: std::os::windows::io::AsSocket + From<std::os::windows::io::OwnedSocket>,
{
    socket.as_socket().try_clone_to_owned().map(S::from)
}

/// Whether `accept` ran out of descriptors or memory, leaving the connection in the queue.
pub(crate) fn is_exhaustion(error: &io::Error) -> bool {
    #[cfg(unix)]
    let codes = {
        use rustix::io::Errno;
        [Errno::MFILE, Errno::NFILE, Errno::NOBUFS, Errno::NOMEM].map(Errno::raw_os_error)
    };
    // WSAEMFILE and WSAENOBUFS.
    #[cfg(windows)]
    let codes = [10024, 10055];
    error
        .raw_os_error()
        .is_some_and(|code| codes.contains(&code))
}

/// Whether `accept` failed only because the connection it took was dead already.
pub(crate) fn is_dead_on_arrival(error: &io::Error) -> bool {
    #[cfg(unix)]
    {
        use rustix::io::Errno;
        if let Some(Errno::PROTO | Errno::NOPROTOOPT | Errno::HOSTDOWN) =
            Errno::from_io_error(error)
        {
            return true;
        }
    }
    matches!(
        error.kind(),
        ErrorKind::ConnectionAborted
            | ErrorKind::ConnectionReset
            | ErrorKind::HostUnreachable
            | ErrorKind::NetworkDown
            | ErrorKind::NetworkUnreachable
    )
}

/// Whether `peer_addr` failed because the handshake is still under way.
pub(crate) fn is_still_connecting(error: &io::Error) -> bool {
    #[cfg(unix)]
    if rustix::io::Errno::from_io_error(error) == Some(rustix::io::Errno::INPROGRESS) {
        return true;
    }
    error.kind() == ErrorKind::NotConnected
}

/// Socket calls made directly: they skip libc's cancellation points and the file layer that `writev`
/// goes through, and never raise `SIGPIPE`.
#[cfg(target_os = "linux")]
mod transfer {
    use std::io::{self, IoSlice};
    use std::os::fd::AsFd;

    use rustix::net::{self, RecvFlags, SendAncillaryBuffer, SendFlags};

    #[inline]
    pub(crate) fn receive(socket: impl AsFd, buffer: &mut [u8]) -> io::Result<usize> {
        Ok(net::recv(socket, buffer, RecvFlags::empty())?.0)
    }

    #[inline]
    pub(crate) fn send(socket: impl AsFd, bytes: &[u8]) -> io::Result<usize> {
        Ok(net::send(socket, bytes, SendFlags::NOSIGNAL)?)
    }

    #[inline]
    pub(crate) fn send_vectored(socket: impl AsFd, slices: &[IoSlice<'_>]) -> io::Result<usize> {
        if let [only] = slices {
            return send(socket, only);
        }
        Ok(net::sendmsg(
            socket,
            slices,
            &mut SendAncillaryBuffer::default(),
            SendFlags::NOSIGNAL,
        )?)
    }
}

#[cfg(not(target_os = "linux"))]
mod transfer {
    use std::io::{self, IoSlice, Read, Write};

    pub(crate) fn receive(mut socket: impl Read, buffer: &mut [u8]) -> io::Result<usize> {
        socket.read(buffer)
    }

    pub(crate) fn send(mut socket: impl Write, bytes: &[u8]) -> io::Result<usize> {
        socket.write(bytes)
    }

    pub(crate) fn send_vectored(
        mut socket: impl Write,
        slices: &[IoSlice<'_>],
    ) -> io::Result<usize> {
        socket.write_vectored(slices)
    }
}

/// Implements the target's traits for borrowing a socket's handle, given a method `socket`.
macro_rules! expose_handle {
    ($socket:ty) => {
        #[cfg(unix)]
        impl std::os::fd::AsFd for $socket {
            fn as_fd(&self) -> std::os::fd::BorrowedFd<'_> {
                self.socket().as_fd()
            }
        }

        #[cfg(unix)]
        impl std::os::fd::AsRawFd for $socket {
            fn as_raw_fd(&self) -> std::os::fd::RawFd {
                self.socket().as_raw_fd()
            }
        }

        #[cfg(windows)]
        impl std::os::windows::io::AsSocket for $socket {
            fn as_socket(&self) -> std::os::windows::io::BorrowedSocket<'_> {
                self.socket().as_socket()
            }
        }

        #[cfg(windows)]
        impl std::os::windows::io::AsRawSocket for $socket {
            fn as_raw_socket(&self) -> std::os::windows::io::RawSocket {
                self.socket().as_raw_socket()
            }
        }
    };
}

pub(crate) use expose_handle;
