//! Events on file descriptors.

use std::io;
use std::os::fd::{AsFd, OwnedFd};
use std::task::{Context, Poll, ready};

use super::source::Source;
use super::{Builder, Cause};
use crate::io::Async;

/// Describes an event that fires when a read from `io` would not block.
///
/// It is level-triggered: a persistent event fires until the data is read, and at the end of the
/// file until it is cancelled. The event owns `io`, so pass an `Rc` to share it with the callback or
/// with other events. Each event takes one more descriptor, and leaves the blocking mode alone.
///
/// # Errors
/// Fails outside a runtime, with no descriptor left, or if `io` cannot be polled, as a regular
/// file cannot on Linux.
///
/// # Examples
/// ```
/// use std::io::{Read, Write};
/// use std::os::unix::net::UnixStream;
/// use std::rc::Rc;
///
/// use dueline::event;
///
/// let (ours, mut theirs) = UnixStream::pair()?;
/// let ours = Rc::new(ours);
/// event::run(|| {
///     event::readable(Rc::clone(&ours))?.on(move |_, _| {
///         assert_eq!((&*ours).read(&mut [0; 16]).unwrap(), 4);
///     });
///     theirs.write_all(b"ping")
/// })?;
/// # std::io::Result::Ok(())
/// ```
pub fn readable(io: impl AsFd + 'static) -> io::Result<Builder> {
    watch(io, Cause::Readable, Async::poll_readable)
}

/// Describes an event that fires when a write to `io` would not block. Otherwise it is like
/// [`readable`].
///
/// # Errors
/// As for [`readable`].
///
/// # Examples
/// ```
/// use std::os::unix::net::UnixStream;
///
/// use dueline::event;
///
/// let (ours, _theirs) = UnixStream::pair()?;
/// event::run(|| event::writable(ours).map(|room| room.on(|_, _| println!("there is room"))))?;
/// # std::io::Result::Ok(())
/// ```
pub fn writable(io: impl AsFd + 'static) -> io::Result<Builder> {
    watch(io, Cause::Writable, Async::poll_writable)
}

type PollReady = fn(&Async<OwnedFd>, &mut Context<'_>) -> Poll<io::Result<()>>;

fn watch(io: impl AsFd + 'static, cause: Cause, poll_ready: PollReady) -> io::Result<Builder> {
    let duplicate = register_duplicate(&io)?;
    Ok(Builder::watching(Descriptor {
        duplicate,
        io,
        cause,
        poll_ready,
    }))
}

/// A loop takes each descriptor only once, so events that share one register a duplicate each.
fn register_duplicate(io: &impl AsFd) -> io::Result<Async<OwnedFd>> {
    Async::new_nonblocking(io.as_fd().try_clone_to_owned()?)
}

struct Descriptor<T> {
    duplicate: Async<OwnedFd>,
    io: T,
    cause: Cause,
    poll_ready: PollReady,
}

impl<T: AsFd> Source for Descriptor<T> {
    fn poll_cause(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<Cause>> {
        if ready!((self.poll_ready)(&self.duplicate, cx)).is_err() {
            // The runtime that made the event has gone, and this one has re-armed it.
            self.duplicate = register_duplicate(&self.io)?;
            ready!((self.poll_ready)(&self.duplicate, cx))?;
        }
        Poll::Ready(Ok(self.cause))
    }
}
