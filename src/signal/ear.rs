//! Waits on an event loop for the signal handler's bell.
//!
//! There is one bell, and silencing it hides it from every other loop. So whoever silences it
//! wakes all the waiters, and a waiter enlists before it looks for news.

use std::io;
use std::os::unix::net::UnixStream;
use std::task::{Context, Poll, Waker, ready};

use ::slab::Slab;
use parking_lot::Mutex;

use super::Subscription;
use crate::budget::Turnstile;
use crate::io::Async;
use crate::sys::signal::Bell;
use crate::unwind;

static WAITERS: Mutex<Slab<Option<Waker>>> = Mutex::new(Slab::new());

#[derive(Debug)]
pub(crate) struct Ear {
    socket: Async<UnixStream>,
    waiter_key: usize,
    turnstile: Turnstile,
}

impl Ear {
    pub(crate) fn new() -> io::Result<Self> {
        let socket = listen_on_this_runtime()?;
        Ok(Self {
            socket,
            waiter_key: WAITERS.lock().insert(None),
            turnstile: Turnstile::default(),
        })
    }

    /// Ready when the subscription's signal has come since it was last ready.
    pub(crate) fn poll_news(
        &mut self,
        subscription: &mut Subscription,
        cx: &mut Context<'_>,
    ) -> Poll<io::Result<()>> {
        let waker = cx.waker().clone();
        let _replaced = WAITERS.lock()[self.waiter_key].replace(waker);
        while !subscription.has_news() {
            match ready!(self.socket.poll_readable(cx)) {
                Ok(()) => {
                    Bell::silence(self.socket.get_ref());
                    self.wake_the_others();
                }
                // Its runtime has gone.
                Err(_) => self.socket = listen_on_this_runtime()?,
            }
        }
        ready!(self.turnstile.poll_pass(cx));
        subscription.catch_up();
        Poll::Ready(Ok(()))
    }

    fn wake_the_others(&self) {
        let mut waiters = WAITERS.lock();
        let others = waiters
            .iter_mut()
            .filter(|(key, _)| *key != self.waiter_key);
        let wakers: Vec<Waker> = others.filter_map(|(_, waker)| waker.take()).collect();
        drop(waiters);
        for waker in wakers {
            unwind::contain(|| waker.wake());
        }
    }
}

impl Drop for Ear {
    fn drop(&mut self) {
        let _dropped_unlocked = WAITERS.lock().remove(self.waiter_key);
    }
}

fn listen_on_this_runtime() -> io::Result<Async<UnixStream>> {
    Async::new(Bell::get()?.new_ear()?)
}
