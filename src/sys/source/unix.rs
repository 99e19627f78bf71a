//! Watching with epoll or kqueue.

use std::io;
use std::os::fd::{AsRawFd, RawFd};
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use mio::unix::SourceFd;
use mio::{Interest, Registry, Token};
use rustix::event::{PollFd, PollFlags, Timespec, poll};

use super::Direction;

pub(crate) use std::os::fd::AsFd as Source;

/// Writes are left out until one has to wait, or a UDP or Unix socket would wake the loop after
/// each of them. Urgent data is reported because a read stops short at it.
#[cfg(target_os = "linux")]
const FIRST_INTEREST: Interest = Interest::READABLE.add(Interest::PRIORITY);
#[cfg(not(target_os = "linux"))]
const FIRST_INTEREST: Interest = Interest::READABLE.add(Interest::WRITABLE);

/// It must be stopped before its source is closed.
pub(crate) struct Watch {
    fd: RawFd,
    covers_writes: AtomicBool,
}

impl Watch {
    pub(crate) fn start(
        registry: &Registry,
        source: &mut impl Source,
        token: Token,
    ) -> io::Result<Self> {
        let fd = source.as_fd().as_raw_fd();
        registry.register(&mut SourceFd(&fd), token, FIRST_INTEREST)?;
        Ok(Self {
            fd,
            covers_writes: FIRST_INTEREST.is_writable().into(),
        })
    }

    pub(crate) fn covers_writes(&self) -> bool {
        self.covers_writes.load(Relaxed)
    }

    pub(crate) fn cover_writes(&self, registry: &Registry, token: Token) -> io::Result<()> {
        registry.reregister(
            &mut SourceFd(&self.fd),
            token,
            FIRST_INTEREST | Interest::WRITABLE,
        )?;
        self.covers_writes.store(true, Relaxed);
        Ok(())
    }

    pub(crate) fn stop(&self, registry: &Registry) {
        // This fails only if the entry is gone already.
        let _ = registry.deregister(&mut SourceFd(&self.fd));
    }
}

/// A hang-up or an error counts as ready: an operation would not wait.
pub(crate) fn probe(source: &impl Source, direction: Direction) -> Option<bool> {
    let wanted = match direction {
        Direction::Read => PollFlags::IN,
        Direction::Write => PollFlags::OUT,
    };
    let mut fds = [PollFd::new(source, wanted)];
    let ready = rustix::io::retry_on_intr(|| poll(&mut fds, Some(&Timespec::default())));
    ready.ok().map(|count| count > 0)
}

pub(crate) fn set_nonblocking(source: &impl Source) -> io::Result<()> {
    Ok(rustix::io::ioctl_fionbio(source, true)?)
}
