//! Where a runtime listens for the signal handler's bell.
//!
//! A runtime can watch a descriptor only once, so its listeners share one post. None of them needs a
//! descriptor of its own, so a server that has run out can still be told to stop.

use std::io;
use std::os::unix::net::UnixStream;
use std::sync::Arc;
use std::task::{Context, Poll, Waker};

use parking_lot::Mutex;

use crate::io::Async;
use crate::sys::signal::Bell;

type Socket = Arc<Async<&'static UnixStream>>;

/// Sockets are registered and dropped under this lock, so that no runtime ever has two.
static SOCKETS: Mutex<Vec<Socket>> = Mutex::new(Vec::new());

/// A share in one runtime's watch on the bell. It is `None` only while it is being dropped.
#[derive(Debug)]
pub(super) struct Post(Option<Socket>);

impl Post {
    pub(super) fn on_this_runtime() -> io::Result<Self> {
        let mut sockets = SOCKETS.lock();
        if let Some(socket) = sockets.iter().find(|socket| socket.is_served_here()) {
            return Ok(Self(Some(Arc::clone(socket))));
        }
        let socket = Arc::new(Async::new_nonblocking(Bell::get()?.ear())?);
        sockets.push(Arc::clone(&socket));
        Ok(Self(Some(socket)))
    }

    /// Moves to the runtime that is running on this thread, if one is and it can take another source.
    pub(super) fn follow(&mut self) {
        if !self.socket().is_served_here() {
            if let Ok(here) = Self::on_this_runtime() {
                *self = here;
            }
        }
    }

    /// Waits for the bell and silences it. Fails if the runtime is gone.
    ///
    /// `waker` may be dropped under a lock, so it must be one of ours.
    pub(super) fn poll_ring(&self, waker: &'static Waker) -> Poll<io::Result<()>> {
        let socket = self.socket();
        let rung = socket.poll_readable(&mut Context::from_waker(waker));
        rung.map_ok(|()| Bell::silence(socket.get_ref()))
    }

    fn socket(&self) -> &Socket {
        self.0.as_ref().expect("the post is alive")
    }
}

impl Drop for Post {
    fn drop(&mut self) {
        let mut sockets = SOCKETS.lock();
        self.0 = None;
        sockets.retain(|socket| Arc::strong_count(socket) > 1);
    }
}
