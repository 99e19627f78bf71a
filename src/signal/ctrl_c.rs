//! Waiting for Ctrl-C, with no gap between one wait and the next.

use std::future::poll_fn;
use std::io;

use parking_lot::Mutex;

use super::{Ear, SignalKind, Subscription};

static LEFTOVER: Mutex<Option<Leftover>> = Mutex::new(None);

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
/// Fails outside a runtime, or with no file descriptor left.
///
/// # Cancel safety
/// Dropped unfinished, it leaves its listener in place and the next call takes that over, so a
/// `select!` loop misses nothing. The process keeps one such listener: where several loops must
/// each be told, or a loop is hot, give each a [`signal`](super::signal) of its own.
///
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
    let mut unfinished = Unfinished(None);
    let subscription = unfinished.0.insert(match leftover {
        Some(Leftover::Heard) => return Ok(()),
        Some(Leftover::Listening(subscription)) => subscription,
        None => Subscription::new(SignalKind::interrupt())?,
    });
    poll_fn(|cx| ear.poll_news(subscription, cx)).await?;
    unfinished.0 = None;

    // A wait that was abandoned for good must not swallow the second Ctrl-C.
    let mut leftover = LEFTOVER.lock();
    if matches!(&*leftover, Some(Leftover::Listening(other)) if other.has_news()) {
        *leftover = Some(Leftover::Heard);
    }
    Ok(())
}

/// Leaves its subscription for the next wait, when dropped.
struct Unfinished(Option<Subscription>);

impl Drop for Unfinished {
    fn drop(&mut self) {
        let Some(subscription) = self.0.take() else {
            return;
        };
        let mut leftover = LEFTOVER.lock();
        if leftover.is_none() || subscription.has_news() {
            *leftover = Some(Leftover::Listening(subscription));
        }
    }
}
