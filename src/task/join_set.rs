//! A group of tasks that are joined as they finish.

use std::collections::VecDeque;
use std::future::poll_fn;
use std::sync::Arc;
use std::task::{Context, Poll, Wake, Waker, ready};
use std::{fmt, mem, panic};

use parking_lot::Mutex;
use slab::Slab;

use super::{AbortHandle, Id, JoinError, JoinHandle};
use crate::budget::Turnstile;

/// Tasks with one output type, joined in the order in which they finish.
///
/// Dropping the set aborts the tasks that are still in it. Their futures need not be `Send`; the
/// set is `Send` if `T` is.
///
/// ```
/// use dueline::task::JoinSet;
///
/// dueline::block_on(async {
///     let mut squares = JoinSet::new();
///     for n in 1..=3 {
///         squares.spawn(async move { n * n });
///     }
///     let mut sum = 0;
///     while let Some(square) = squares.join_next().await {
///         sum += square.unwrap();
///     }
///     assert_eq!(sum, 14);
/// });
/// ```
pub struct JoinSet<T> {
    members: Slab<Member<T>>,
    /// One for each seat in `members`, kept for the seat's next task.
    bells: Vec<Waker>,
    inbox: Arc<Mutex<Inbox>>,
    /// The last batch taken from the inbox.
    finished: VecDeque<Seat>,
    turnstile: Turnstile,
}

enum Member<T> {
    Awaited(JoinHandle<T>),
    /// It finished, on another thread, before it was seated.
    Early(Box<Joined<T>>),
}

type Joined<T> = Result<(Id, T), JoinError>;

/// A key of `members`. A bell that rings too soon costs a needless look and nothing more.
#[derive(Clone, Copy)]
struct Seat(usize);

#[derive(Default)]
struct Inbox {
    finished: VecDeque<Seat>,
    joiner: Option<Waker>,
}

/// What a task wakes when it finishes.
struct Bell {
    seat: Seat,
    inbox: Arc<Mutex<Inbox>>,
}

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        self.wake_by_ref();
    }

    fn wake_by_ref(self: &Arc<Self>) {
        let mut inbox = self.inbox.lock();
        inbox.finished.push_back(self.seat);
        let joiner = inbox.joiner.take();
        drop(inbox);
        if let Some(joiner) = joiner {
            joiner.wake();
        }
    }
}

fn poll_joined<T>(task: &mut JoinHandle<T>, bell: &Waker) -> Poll<Joined<T>> {
    task.poll_outcome(bell).map_ok(|output| (task.id(), output))
}

fn without_id<T>(joined: Joined<T>) -> Result<T, JoinError> {
    joined.map(|(_, output)| output)
}

impl<T> JoinSet<T> {
    /// An empty set. It needs no runtime until something is spawned.
    ///
    /// ```
    /// assert!(dueline::task::JoinSet::<()>::new().is_empty());
    /// ```
    #[must_use]
    pub fn new() -> Self {
        Self {
            members: Slab::new(),
            bells: Vec::new(),
            inbox: Arc::default(),
            finished: VecDeque::new(),
            turnstile: Turnstile::default(),
        }
    }

    /// How many tasks are yet to be joined, finished or not.
    ///
    /// ```
    /// # dueline::block_on(async {
    /// let mut set = dueline::task::JoinSet::new();
    /// set.spawn(async {});
    /// assert_eq!(set.len(), 1);
    /// # });
    /// ```
    #[must_use]
    pub fn len(&self) -> usize {
        self.members.len()
    }

    /// Whether no task is left to join.
    ///
    /// ```
    /// # dueline::block_on(async {
    /// let mut set = dueline::task::JoinSet::new();
    /// set.spawn(async {});
    /// set.join_next().await;
    /// assert!(set.is_empty());
    /// # });
    /// ```
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.members.is_empty()
    }

    /// Starts `future` on the current runtime, as a member of the set.
    ///
    /// # Panics
    /// As [`spawn`](crate::spawn) does: outside a runtime, or past the limit on tasks.
    ///
    /// # Examples
    /// ```
    /// # dueline::block_on(async {
    /// let mut set = dueline::task::JoinSet::new();
    /// let stuck = set.spawn(std::future::pending::<()>());
    /// stuck.abort();
    /// assert!(set.join_next().await.unwrap().unwrap_err().is_cancelled());
    /// # });
    /// ```
    #[track_caller]
    pub fn spawn<F>(&mut self, future: F) -> AbortHandle
    where
        F: Future<Output = T> + 'static,
        T: 'static,
    {
        self.insert(super::spawn(future))
    }

    /// The same as [`spawn`](Self::spawn), under tokio's name for futures that are not `Send`.
    ///
    /// # Panics
    /// As [`spawn`](crate::spawn) does: outside a runtime, or past the limit on tasks.
    ///
    /// # Examples
    /// ```
    /// # dueline::block_on(async {
    /// let mut set = dueline::task::JoinSet::new();
    /// set.spawn_local(async { std::rc::Rc::new(7) });
    /// assert_eq!(*set.join_all().await[0], 7);
    /// # });
    /// ```
    #[track_caller]
    pub fn spawn_local<F>(&mut self, future: F) -> AbortHandle
    where
        F: Future<Output = T> + 'static,
        T: 'static,
    {
        self.spawn(future)
    }

    pub(crate) fn insert(&mut self, mut task: JoinHandle<T>) -> AbortHandle {
        let abort = task.abort_handle();
        let seat = Seat(self.members.vacant_key());
        if seat.0 == self.bells.len() {
            self.bells.push(
                Arc::new(Bell {
                    seat,
                    inbox: Arc::clone(&self.inbox),
                })
                .into(),
            );
        }
        let bell = &self.bells[seat.0];
        match poll_joined(&mut task, bell) {
            Poll::Pending => _ = self.members.insert(Member::Awaited(task)),
            Poll::Ready(joined) => {
                self.members.insert(Member::Early(Box::new(joined)));
                bell.wake_by_ref();
            }
        }
        abort
    }

    /// Waits for the next task to finish and returns its result, or `None` if the set is empty.
    /// The result is an error if the task panicked or was aborted.
    ///
    /// # Cancel safety
    /// Cancel safe: a task leaves the set only when its result is returned.
    ///
    /// # Examples
    /// ```
    /// # dueline::block_on(async {
    /// let mut set = dueline::task::JoinSet::new();
    /// set.spawn(async { 7 });
    /// assert_eq!(set.join_next().await.unwrap().unwrap(), 7);
    /// assert!(set.join_next().await.is_none());
    /// # });
    /// ```
    pub async fn join_next(&mut self) -> Option<Result<T, JoinError>> {
        poll_fn(|cx| self.poll_join_next(cx)).await
    }

    /// Like [`join_next`](Self::join_next), with the task's id. An error carries the id itself.
    ///
    /// # Cancel safety
    /// Cancel safe.
    ///
    /// # Examples
    /// ```
    /// # dueline::block_on(async {
    /// let mut set = dueline::task::JoinSet::new();
    /// let id = set.spawn(async { 7 }).id();
    /// assert_eq!(set.join_next_with_id().await.unwrap().unwrap(), (id, 7));
    /// # });
    /// ```
    pub async fn join_next_with_id(&mut self) -> Option<Result<(Id, T), JoinError>> {
        poll_fn(|cx| self.poll_join_next_with_id(cx)).await
    }

    /// The result of a task that has already finished, if there is one.
    ///
    /// ```
    /// # dueline::block_on(async {
    /// let mut set = dueline::task::JoinSet::new();
    /// set.spawn(async { 7 });
    /// assert!(set.try_join_next().is_none());
    /// dueline::task::yield_now().await;
    /// assert_eq!(set.try_join_next().unwrap().unwrap(), 7);
    /// # });
    /// ```
    pub fn try_join_next(&mut self) -> Option<Result<T, JoinError>> {
        self.try_join_next_with_id().map(without_id)
    }

    /// Like [`try_join_next`](Self::try_join_next), with the task's id.
    ///
    /// ```
    /// # dueline::block_on(async {
    /// let mut set = dueline::task::JoinSet::new();
    /// let id = set.spawn(async { 7 }).id();
    /// dueline::task::yield_now().await;
    /// assert_eq!(set.try_join_next_with_id().unwrap().unwrap(), (id, 7));
    /// # });
    /// ```
    pub fn try_join_next_with_id(&mut self) -> Option<Result<(Id, T), JoinError>> {
        loop {
            if self.finished.is_empty() {
                mem::swap(&mut self.finished, &mut self.inbox.lock().finished);
            }
            let seat = self.finished.pop_front()?;
            if let Some(joined) = self.take_if_finished(seat) {
                return Some(joined);
            }
        }
    }

    fn take_if_finished(&mut self, Seat(seat): Seat) -> Option<Joined<T>> {
        if let Member::Awaited(task) = self.members.get_mut(seat)? {
            let Poll::Ready(joined) = poll_joined(task, &self.bells[seat]) else {
                return None;
            };
            self.members.remove(seat);
            return Some(joined);
        }
        match self.members.remove(seat) {
            Member::Early(joined) => Some(*joined),
            Member::Awaited(_) => unreachable!("handled above"),
        }
    }

    /// The polling form of [`join_next`](Self::join_next). Only the latest waker is woken.
    ///
    /// ```
    /// # dueline::block_on(async {
    /// let mut set = dueline::task::JoinSet::new();
    /// set.spawn(async { 7 });
    /// let joined = std::future::poll_fn(|cx| set.poll_join_next(cx)).await;
    /// assert_eq!(joined.unwrap().unwrap(), 7);
    /// # });
    /// ```
    pub fn poll_join_next(&mut self, cx: &mut Context<'_>) -> Poll<Option<Result<T, JoinError>>> {
        self.poll_join_next_with_id(cx)
            .map(|joined| joined.map(without_id))
    }

    /// The polling form of [`join_next_with_id`](Self::join_next_with_id).
    ///
    /// ```
    /// # dueline::block_on(async {
    /// let mut set = dueline::task::JoinSet::new();
    /// let id = set.spawn(async { 7 }).id();
    /// let joined = std::future::poll_fn(|cx| set.poll_join_next_with_id(cx)).await;
    /// assert_eq!(joined.unwrap().unwrap(), (id, 7));
    /// # });
    /// ```
    pub fn poll_join_next_with_id(
        &mut self,
        cx: &mut Context<'_>,
    ) -> Poll<Option<Result<(Id, T), JoinError>>> {
        while !self.is_empty() {
            let seat = ready!(self.poll_first_finished(cx));
            ready!(self.turnstile.poll_pass(cx));
            self.finished.pop_front();
            if let Some(joined) = self.take_if_finished(seat) {
                return Poll::Ready(Some(joined));
            }
        }
        Poll::Ready(None)
    }

    fn poll_first_finished(&mut self, cx: &Context<'_>) -> Poll<Seat> {
        if self.finished.is_empty() {
            let joiner = cx.waker().clone();
            let mut inbox = self.inbox.lock();
            mem::swap(&mut self.finished, &mut inbox.finished);
            let spare = if self.finished.is_empty() {
                inbox.joiner.replace(joiner)
            } else {
                Some(joiner)
            };
            drop(inbox);
            drop(spare);
        }
        self.finished
            .front()
            .copied()
            .map_or(Poll::Pending, Poll::Ready)
    }

    /// Waits for every task, and returns their outputs in the order in which they finished.
    ///
    /// # Panics
    /// If a task panics, with its payload, or is aborted. The other tasks are then aborted.
    ///
    /// # Cancel safety
    /// Dropping the future aborts the tasks that are left, and drops the outputs gathered so far.
    ///
    /// # Examples
    /// ```
    /// # dueline::block_on(async {
    /// let mut set = dueline::task::JoinSet::new();
    /// set.extend((1..=3).map(|n| async move { n * 10 }));
    /// assert_eq!(set.join_all().await, [10, 20, 30]);
    /// # });
    /// ```
    pub async fn join_all(mut self) -> Vec<T> {
        let mut outputs = Vec::with_capacity(self.len());
        while let Some(joined) = self.join_next().await {
            outputs.push(joined.unwrap_or_else(|error| match error.try_into_panic() {
                Ok(payload) => panic::resume_unwind(payload),
                Err(cancelled) => panic!("{cancelled}"),
            }));
        }
        outputs
    }

    /// Aborts every task, and waits until all have ended. Outputs and panics are discarded.
    ///
    /// # Cancel safety
    /// Tasks that have not ended stay in the set, aborted.
    ///
    /// # Examples
    /// ```
    /// # dueline::block_on(async {
    /// let mut set = dueline::task::JoinSet::new();
    /// set.spawn(std::future::pending::<()>());
    /// set.shutdown().await;
    /// assert!(set.is_empty());
    /// # });
    /// ```
    pub async fn shutdown(&mut self) {
        self.abort_all();
        while self.join_next().await.is_some() {}
    }

    /// Aborts every task. They stay in the set until joined; one that had finished keeps its output.
    ///
    /// ```
    /// # dueline::block_on(async {
    /// let mut set = dueline::task::JoinSet::new();
    /// set.spawn(std::future::pending::<()>());
    /// set.abort_all();
    /// assert!(set.join_next().await.unwrap().unwrap_err().is_cancelled());
    /// # });
    /// ```
    pub fn abort_all(&mut self) {
        for (_, member) in &self.members {
            if let Member::Awaited(task) = member {
                task.abort();
            }
        }
    }

    /// Empties the set, and lets its tasks run on.
    ///
    /// ```
    /// # dueline::block_on(async {
    /// let mut set = dueline::task::JoinSet::new();
    /// let (done, is_done) = futures::channel::oneshot::channel();
    /// set.spawn(async { done.send(()) });
    /// set.detach_all();
    /// drop(set);
    /// assert!(is_done.await.is_ok());
    /// # });
    /// ```
    pub fn detach_all(&mut self) {
        self.members.clear();
        // Their bells go with them, so that none rings for a later task in the same seat.
        *self = Self::new();
    }
}

impl<T> Drop for JoinSet<T> {
    fn drop(&mut self) {
        self.abort_all();
        // Tasks hold the inbox until they end, and must not keep the joiner alive through it.
        let joiner = self.inbox.lock().joiner.take();
        drop(joiner);
    }
}

impl<T> Default for JoinSet<T> {
    fn default() -> Self {
        Self::new()
    }
}

impl<T> fmt::Debug for JoinSet<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("JoinSet").field("len", &self.len()).finish()
    }
}

/// Spawns each future, so it panics outside a runtime.
impl<T: 'static, F: Future<Output = T> + 'static> Extend<F> for JoinSet<T> {
    fn extend<I: IntoIterator<Item = F>>(&mut self, futures: I) {
        for future in futures {
            self.spawn(future);
        }
    }
}

/// Spawns each future, so it panics outside a runtime.
impl<T: 'static, F: Future<Output = T> + 'static> FromIterator<F> for JoinSet<T> {
    fn from_iter<I: IntoIterator<Item = F>>(futures: I) -> Self {
        let mut set = Self::new();
        set.extend(futures);
        set
    }
}
