//! The thread that serves timers where no driver is entered. It follows the real clock.

use std::cell::Cell;
use std::num::NonZeroUsize;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::task::Waker;
use std::thread::{self, Thread};

use super::directory::{HomeId, MAX_SHARDS};
use super::metrics::Metrics;
use super::shard::{Shard, Unpark};
use crate::clock::{self, Clock, Instant};
use crate::slab::Key;
use crate::{sys, unwind};

struct Background {
    shards: Box<[Shard]>,
    thread: Thread,
    wakeups: AtomicU64,
}

static BACKGROUND: OnceLock<Background> = OnceLock::new();

thread_local! {
    static OWN_SHARD: Cell<HomeId> = const { Cell::new(HomeId::NOWHERE) };
}

#[inline]
fn background() -> &'static Background {
    BACKGROUND.get_or_init(|| {
        let spawned = thread::Builder::new()
            .name("dueline-timer".into())
            .spawn(|| background().serve());
        let thread = spawned
            .expect("cannot start dueline's timer thread")
            .thread()
            .clone();
        // Several for each core, so that threads which run together seldom share one.
        let cores = thread::available_parallelism().map_or(1, NonZeroUsize::get);
        let shards = (0..(4 * cores).min(MAX_SHARDS))
            .map(|_| Shard::new())
            .collect();
        Background {
            shards,
            thread,
            wakeups: AtomicU64::new(0),
        }
    })
}

impl Background {
    fn serve(&self) {
        const KEPT_CAPACITY: usize = 4096;
        sys::sharpen_timed_waits();
        let mut due = Vec::new();
        let mut now = Clock::Real.read();
        loop {
            let next = self
                .shards
                .iter()
                .map(|shard| shard.fire(now, &mut due))
                .fold(Instant::NEVER, Instant::min);
            if !due.is_empty() {
                // Stable, so each shard's ties keep their order.
                due.sort_by_key(|&(deadline, _)| deadline);
                unwind::wake_all(due.drain(..).map(|(_, waker)| waker));
                due.shrink_to(KEPT_CAPACITY);
                // A waker may have parked this thread itself, and so used up an unpark.
                continue;
            }
            match next {
                Instant::NEVER => thread::park(),
                _ => thread::park_timeout(next - Clock::Real.read()),
            }
            self.wakeups.fetch_add(1, Relaxed);
            now = Clock::Real.read();
        }
    }

    #[inline]
    fn unpark(&self, unpark: Unpark) {
        if unpark == Unpark::Needed {
            self.thread.unpark();
        }
    }
}

#[inline]
pub(super) fn shard(home: HomeId) -> &'static Shard {
    &background().shards[home.shard()]
}

/// Shards are dealt to threads in turn.
#[inline]
fn own_shard() -> HomeId {
    static DEALT: AtomicUsize = AtomicUsize::new(0);
    if OWN_SHARD.get() == HomeId::NOWHERE {
        OWN_SHARD.set(HomeId::of_shard(
            DEALT.fetch_add(1, Relaxed) % background().shards.len(),
        ));
    }
    OWN_SHARD.get()
}

/// A recent reading of the real clock.
#[inline]
fn recent() -> Instant {
    if clock::current().is_real() {
        clock::latest()
    } else {
        Clock::Real.read()
    }
}

#[inline]
pub(super) fn has_reached(deadline: Instant) -> bool {
    if clock::current().is_real() {
        clock::has_reached(deadline)
    } else {
        deadline <= recent()
    }
}

#[inline]
pub(super) fn arm(waker: Option<Waker>, deadline: Instant) -> (HomeId, Key) {
    let home = own_shard();
    let (node, unpark) = shard(home).arm(waker, deadline, recent());
    background().unpark(unpark);
    (home, node)
}

/// The node moves to this thread's shard, where it is in order with this thread's other timers.
#[inline]
pub(super) fn reset(home: HomeId, node: Key, deadline: Instant) -> (HomeId, Key) {
    if home != own_shard() {
        return arm(shard(home).release(node), deadline);
    }
    background().unpark(shard(home).reset(node, deadline, recent()));
    (home, node)
}

pub(super) fn metrics() -> Metrics {
    let mut metrics = Metrics::default();
    if let Some(background) = BACKGROUND.get() {
        background
            .shards
            .iter()
            .for_each(|shard| shard.count(&mut metrics));
        metrics.wakeups = background.wakeups.load(Relaxed);
    }
    metrics
}
