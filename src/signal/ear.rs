//! Waits on an event loop for the signal handler's bell.
//!
//! There is one bell, and silencing it hides it from every other loop. So whoever hears or silences
//! it wakes all the waiters, and a waiter enlists before it looks for news.

use std::io;
use std::sync::{Arc, LazyLock};
use std::task::{Context, Poll, Wake, Waker, ready};

use ::slab::Slab;
use parking_lot::Mutex;

use super::Subscription;
use super::post::Post;
use crate::budget::Turnstile;
use crate::unwind;

static WAITERS: Mutex<Slab<Option<Waker>>> = Mutex::new(Slab::new());
static EVERYONE: LazyLock<Waker> = LazyLock::new(|| Arc::new(Everyone).into());

struct Everyone;

impl Wake for Everyone {
    fn wake(self: Arc<Self>) {
        let mut waiters = WAITERS.lock();
        let wakers: Vec<Waker> = waiters
            .iter_mut()
            .filter_map(|(_, waker)| waker.take())
            .collect();
        drop(waiters);
        unwind::wake_all(wakers);
    }
}

#[derive(Debug)]
pub(crate) struct Ear {
    post: Post,
    waiter_key: usize,
    turnstile: Turnstile,
}

impl Ear {
    pub(crate) fn new() -> io::Result<Self> {
        Ok(Self {
            post: Post::on_this_runtime()?,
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
        self.post.follow();
        while !subscription.has_news() {
            ready!(self.post.poll_ring(&EVERYONE))?;
            EVERYONE.wake_by_ref();
        }
        ready!(self.turnstile.poll_pass(cx));
        subscription.catch_up();
        Poll::Ready(Ok(()))
    }
}

impl Drop for Ear {
    fn drop(&mut self) {
        let _dropped_unlocked = WAITERS.lock().remove(self.waiter_key);
    }
}
