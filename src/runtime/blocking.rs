//! The threads that run blocking jobs.
//!
//! An idle thread waits with no timeout, so an idle pool makes no wake-ups. A few are kept, and the
//! rest end as soon as they find no job.

use std::collections::VecDeque;
use std::sync::Arc;
use std::task::{Context, Waker};
use std::thread;

use parking_lot::{Condvar, Mutex, MutexGuard};

use crate::driver::{ClockHold, Holdable};
use crate::task::{Mailbox, SendTask};

const MAX_THREADS: usize = 512;
const MAX_IDLE_THREADS: usize = 32;

pub(super) struct Pool {
    pub(super) mailbox: Arc<Mailbox>,
    clock: Holdable,
    state: Mutex<State>,
    job_added: Condvar,
}

#[derive(Default)]
struct State {
    jobs: VecDeque<(SendTask, ClockHold)>,
    threads: usize,
    /// Threads that are in a job. The others will look at `jobs` before they wait or end.
    working: usize,
    /// Whether the loop is waiting to hear that no job is left.
    watched: bool,
    closed: bool,
}

impl Pool {
    pub(super) fn new(mailbox: Arc<Mailbox>, clock: Holdable) -> Self {
        Self {
            mailbox,
            clock,
            state: Mutex::default(),
            job_added: Condvar::new(),
        }
    }

    /// `worker` makes the body of a new thread, which must call [`work`](Self::work).
    #[track_caller]
    pub(super) fn submit<W: FnOnce() + Send + 'static>(
        &self,
        task: SendTask,
        worker: impl FnOnce() -> W,
    ) {
        let mut state = self.state.lock();
        if state.closed {
            drop(state);
            return task.cancel();
        }
        if state.working + state.jobs.len() >= state.threads && state.threads < MAX_THREADS {
            match thread::Builder::new()
                .name("dueline-blocking".into())
                .spawn(worker())
            {
                Ok(_) => state.threads += 1,
                Err(error) => assert!(
                    state.threads > 0,
                    "cannot start a thread for a blocking task: {error}"
                ),
            }
        }
        state
            .jobs
            .push_back((task, ClockHold::new(Some(&self.clock))));
        drop(state);
        self.job_added.notify_one();
    }

    pub(super) fn work(&self) {
        let mut state = self.state.lock();
        loop {
            if let Some((task, hold)) = state.jobs.pop_front() {
                state.working += 1;
                MutexGuard::unlocked(&mut state, || {
                    task.run(&mut Context::from_waker(Waker::noop()));
                    drop(hold);
                });
                state.working -= 1;
                if !state.is_busy() && std::mem::take(&mut state.watched) {
                    self.mailbox.unpark();
                }
            } else if state.closed || state.threads - state.working > MAX_IDLE_THREADS {
                state.threads -= 1;
                return;
            } else {
                state.jobs.shrink_to(MAX_THREADS);
                self.job_added.wait(&mut state);
            }
        }
    }

    /// If it is, the loop will be unparked when it no longer is.
    pub(super) fn is_busy(&self) -> bool {
        let mut state = self.state.lock();
        state.watched = state.is_busy();
        state.watched
    }

    /// Refuses new jobs. The threads end once they have run those already queued.
    pub(super) fn close(&self) {
        self.state.lock().closed = true;
        self.job_added.notify_all();
    }
}

impl State {
    fn is_busy(&self) -> bool {
        self.working > 0 || !self.jobs.is_empty()
    }
}
