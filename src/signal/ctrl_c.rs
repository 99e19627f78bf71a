//! Waiting for Ctrl-C, with no gap between one wait and the next.

use std::future::poll_fn;
use std::io;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use parking_lot::Mutex;

use super::{Ear, SignalKind, Subscription};

static LEFTOVER: Mutex<Option<Leftover>> = Mutex::new(None);

/// How many waits have heard a Ctrl-C. Changed only under the lock of `LEFTOVER`.
static FINISHED: AtomicUsize = AtomicUsize::new(0);

/// What an unfinished wait leaves for the next.
enum Leftover {
    Listening(Subscription),
    /// It heard a Ctrl-C that also finished another wait, and so no longer holds the signal.
    Heard,
}

/// Waits for Ctrl-C (`SIGINT`), which is caught from the first poll.
///
/// When it finishes it stops listening, so a second Ctrl-C ends a program that is slow to exit.
///
/// # Errors
/// As for [`signal`](super::signal).
///
/// # Cancel safety
/// Dropped unfinished, it leaves its listener in place and the next call takes that over, so a
/// `select!` loop misses nothing. The process keeps one such listener: where several loops must
/// each be told, or a loop is hot, give each a [`signal`](super::signal) of its own.
///
/// # Examples
/// ```
/// use dueline::signal::ctrl_c;
/// use dueline::time::{Duration, timeout};
/// # use rustix::process::{Signal, getpid, kill_process};
///
/// dueline::block_on(async {
///     while timeout(Duration::from_millis(10), ctrl_c()).await.is_err() {
///         println!("still working");
/// #       kill_process(getpid(), Signal::INT).unwrap();
///     }
/// });
/// ```
pub async fn ctrl_c() -> io::Result<()> {
    let mut ear = Ear::new()?;
    let leftover = LEFTOVER.lock().take();
    let mut wait = Wait {
        subscription: None,
        finished_before: FINISHED.load(Relaxed),
    };
    let subscription = wait.subscription.insert(match leftover {
        Some(Leftover::Heard) => return Ok(()),
        Some(Leftover::Listening(subscription)) => subscription,
        None => Subscription::new(SignalKind::interrupt())?,
    });
    poll_fn(|cx| ear.poll_news(subscription, cx)).await?;
    wait.finish();
    Ok(())
}

/// Leaves its subscription for the next wait, if dropped unfinished.
///
/// A wait may have been abandoned for good. So once another has finished, in either order, it must
/// not keep the signal caught and swallow the second Ctrl-C.
struct Wait {
    subscription: Option<Subscription>,
    finished_before: usize,
}

impl Wait {
    fn finish(mut self) {
        self.subscription = None;
        let mut leftover = LEFTOVER.lock();
        FINISHED.fetch_add(1, Relaxed);
        if matches!(&*leftover, Some(Leftover::Listening(other)) if other.has_news()) {
            *leftover = Some(Leftover::Heard);
        }
    }
}

impl Drop for Wait {
    fn drop(&mut self) {
        let Some(subscription) = self.subscription.take() else {
            return;
        };
        let mut leftover = LEFTOVER.lock();
        if !subscription.has_news() {
            leftover.get_or_insert(Leftover::Listening(subscription));
        } else if FINISHED.load(Relaxed) == self.finished_before {
            *leftover = Some(Leftover::Listening(subscription));
        } else {
            *leftover = Some(Leftover::Heard);
        }
    }
}
