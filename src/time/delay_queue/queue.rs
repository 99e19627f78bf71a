//! The public face of the queue, which joins its items to the clock and the consumer.

use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_core::Stream;
use parking_lot::Mutex;

use super::agenda::{Agenda, MAX_ITEMS};
use super::consumer::{Consumer, IfEmpty};
use super::timeline::{Skew, Timeline};
use super::{Expired, Key};
use crate::budget::Turnstile;
use crate::clock::{self, Instant};

const STALE_KEY: &str = "invalid key: its item has expired, was removed, or is in another queue";

/// A queue that gives back each item when its deadline comes.
///
/// It suits many things that expire, such as cache entries or sessions, with one task to deal with
/// them. However many items it holds, it arms one timer, and only while a task is waiting on it.
///
/// Items come out in deadline order and never early. Those with equal deadlines come in the order
/// they were inserted or last reset. A deadline may be any distance away: [`Duration::MAX`] means
/// never. Memory is returned as the queue drains, and dropping the queue drops its items.
///
/// Like every timer it works under any executor, and its items keep their remaining time when it
/// moves between a paused clock and another.
///
/// ```
/// use dueline::time::{DelayQueue, Duration};
/// use futures::StreamExt;
///
/// # futures::executor::block_on(async {
/// let mut sessions = DelayQueue::new();
/// let ada = sessions.insert("ada", Duration::from_millis(1));
/// sessions.insert("bob", Duration::from_millis(2));
/// sessions.reset(&ada, Duration::from_millis(3));
///
/// let expired: Vec<_> = sessions.map(|session| session.into_inner()).collect().await;
/// assert_eq!(expired, ["bob", "ada"]);
/// # });
/// ```
pub struct DelayQueue<T> {
    /// Locked only by the `&self` methods, which must bring the order up to date before they answer.
    agenda: Mutex<Agenda<T>>,
    timeline: Timeline,
    was_polled: bool,
    consumer: Consumer,
    turnstile: Turnstile,
}

impl<T> DelayQueue<T> {
    /// Makes an empty queue, without allocating.
    ///
    /// ```
    /// let queue = dueline::time::DelayQueue::<u32>::new();
    /// assert!(queue.is_empty());
    /// ```
    #[must_use]
    pub fn new() -> Self {
        Self {
            agenda: Mutex::default(),
            timeline: Timeline::real(),
            was_polled: false,
            consumer: Consumer::new(),
            turnstile: Turnstile::default(),
        }
    }

    /// Makes an empty queue and [reserves](Self::reserve) room for `capacity` items.
    ///
    /// # Panics
    /// If `capacity` is 2³⁰ or more.
    ///
    /// # Examples
    /// ```
    /// let queue = dueline::time::DelayQueue::<u32>::with_capacity(10);
    /// assert!(queue.capacity() >= 10);
    /// ```
    #[must_use]
    #[track_caller]
    pub fn with_capacity(capacity: usize) -> Self {
        let mut queue = Self::new();
        queue.reserve(capacity);
        queue
    }

    /// Adds an item that expires `timeout` from now.
    ///
    /// # Panics
    /// If the queue would hold 2³⁰ items.
    ///
    /// # Examples
    /// ```
    /// # use dueline::time::{DelayQueue, Duration};
    /// let mut queue = DelayQueue::new();
    /// let key = queue.insert("token", Duration::from_secs(60));
    /// assert_eq!(queue.peek(), Some(key));
    /// ```
    #[inline]
    #[track_caller]
    pub fn insert(&mut self, value: T, timeout: Duration) -> Key {
        let deadline = self.deadline_after(timeout);
        self.add(value, deadline)
    }

    /// Adds an item that expires at `when`. If that is past, the item is due at once.
    ///
    /// # Panics
    /// If the queue would hold 2³⁰ items.
    ///
    /// # Examples
    /// ```
    /// # use dueline::time::{DelayQueue, Duration, Instant};
    /// let mut queue = DelayQueue::new();
    /// let when = Instant::now() + Duration::from_secs(60);
    /// let key = queue.insert_at("token", when);
    /// assert_eq!(queue.deadline(&key), when);
    /// ```
    #[inline]
    #[track_caller]
    pub fn insert_at(&mut self, value: T, when: Instant) -> Key {
        let deadline = self.deadline_at(when);
        self.add(value, deadline)
    }

    #[inline]
    #[track_caller]
    fn add(&mut self, value: T, deadline: Instant) -> Key {
        let agenda = self.agenda.get_mut();
        assert!(
            agenda.len() < MAX_ITEMS,
            "a DelayQueue holds {MAX_ITEMS} items at most"
        );
        let key = agenda.insert(value, deadline);
        self.announce(key, deadline);
        key
    }

    /// Makes an item expire `timeout` from now, even if it is already due.
    ///
    /// # Panics
    /// If the key is stale. [`try_reset`](Self::try_reset) does not.
    ///
    /// # Examples
    /// ```
    /// # use dueline::time::{DelayQueue, Duration};
    /// let mut queue = DelayQueue::new();
    /// let busy = queue.insert("busy", Duration::from_secs(30));
    /// let idle = queue.insert("idle", Duration::from_secs(30));
    /// queue.reset(&busy, Duration::from_secs(30));
    /// assert_eq!(queue.peek(), Some(idle));
    /// ```
    #[inline]
    #[track_caller]
    pub fn reset(&mut self, key: &Key, timeout: Duration) {
        assert!(self.try_reset(key, timeout), "{STALE_KEY}");
    }

    /// Like [`reset`](Self::reset), but returns `false` and does nothing if the key is stale.
    ///
    /// ```
    /// # use dueline::time::{DelayQueue, Duration};
    /// let mut queue = DelayQueue::new();
    /// let key = queue.insert("lease", Duration::from_secs(1));
    /// assert!(queue.try_reset(&key, Duration::from_secs(9)));
    /// queue.remove(&key);
    /// assert!(!queue.try_reset(&key, Duration::from_secs(9)));
    /// ```
    #[inline]
    pub fn try_reset(&mut self, key: &Key, timeout: Duration) -> bool {
        // The item loads while the clock is read.
        self.agenda.get_mut().prefetch(*key);
        let deadline = self.deadline_after(timeout);
        self.reschedule(*key, deadline)
    }

    /// Makes an item expire at `when`, even if it is already due.
    ///
    /// # Panics
    /// If the key is stale.
    ///
    /// # Examples
    /// ```
    /// # use dueline::time::{DelayQueue, Duration, Instant};
    /// let mut queue = DelayQueue::new();
    /// let key = queue.insert("lease", Duration::MAX);
    /// let when = Instant::now() + Duration::from_secs(5);
    /// queue.reset_at(&key, when);
    /// assert_eq!(queue.deadline(&key), when);
    /// ```
    #[inline]
    #[track_caller]
    pub fn reset_at(&mut self, key: &Key, when: Instant) {
        let deadline = self.deadline_at(when);
        assert!(self.reschedule(*key, deadline), "{STALE_KEY}");
    }

    #[inline]
    fn reschedule(&mut self, key: Key, deadline: Instant) -> bool {
        let agenda = self.agenda.get_mut();
        let Some(slot) = agenda.find(key) else {
            return false;
        };
        agenda.reschedule(slot, deadline);
        self.announce(key, deadline);
        true
    }

    /// Takes an item out, whether or not it is due.
    ///
    /// # Panics
    /// If the key is stale. [`try_remove`](Self::try_remove) does not.
    ///
    /// # Examples
    /// ```
    /// # use dueline::time::{DelayQueue, Duration};
    /// let mut queue = DelayQueue::new();
    /// let key = queue.insert("retry", Duration::from_secs(5));
    /// assert_eq!(queue.remove(&key).into_inner(), "retry");
    /// ```
    #[inline]
    #[track_caller]
    pub fn remove(&mut self, key: &Key) -> Expired<T> {
        self.try_remove(key).expect(STALE_KEY)
    }

    /// Like [`remove`](Self::remove), but returns `None` if the key is stale.
    ///
    /// ```
    /// # use dueline::time::{DelayQueue, Duration};
    /// let mut queue = DelayQueue::new();
    /// let key = queue.insert("retry", Duration::from_secs(5));
    /// assert!(queue.try_remove(&key).is_some());
    /// assert!(queue.try_remove(&key).is_none());
    /// ```
    #[inline]
    pub fn try_remove(&mut self, key: &Key) -> Option<Expired<T>> {
        let agenda = self.agenda.get_mut();
        let mut item = agenda.remove(agenda.find(*key)?);
        item.deadline = self.on_thread_clock(item.deadline);
        self.announce(*key, Instant::NEVER);
        Some(item)
    }

    /// Drops every item, which makes every key stale. Room that was reserved stays.
    ///
    /// ```
    /// # use dueline::time::{DelayQueue, Duration};
    /// let mut queue = DelayQueue::new();
    /// queue.insert("retry", Duration::from_secs(5));
    /// queue.clear();
    /// assert!(queue.is_empty());
    /// ```
    pub fn clear(&mut self) {
        // Dropped last, so that a destructor which panics leaves the queue in order.
        let _items = self.agenda.get_mut().take();
        self.consumer.update(None);
    }

    #[inline]
    fn announce(&mut self, key: Key, deadline: Instant) {
        if self.consumer.minds(key, deadline) {
            self.update_consumer();
        }
    }

    #[inline(never)]
    fn update_consumer(&mut self) {
        match self.timeline.skew() {
            None => self.consumer.update(self.agenda.get_mut().first()),
            // Only on its own clock can the task set its alarm exactly.
            Some(_) => self.consumer.wake(),
        }
    }

    #[inline]
    fn deadline_after(&mut self, timeout: Duration) -> Instant {
        self.skew_for_edit()
            .map_or_else(clock::now, |skew| skew.queue)
            + timeout
    }

    #[inline]
    fn deadline_at(&mut self, when: Instant) -> Instant {
        self.skew_for_edit()
            .map_or(when, |skew| skew.onto_queue(when))
    }

    #[inline]
    fn on_thread_clock(&self, deadline: Instant) -> Instant {
        self.timeline
            .skew()
            .map_or(deadline, |skew| skew.onto_thread(deadline))
    }

    /// A queue in use stays on the clock where it was last polled. Any other follows its editor.
    #[inline]
    fn skew_for_edit(&mut self) -> Option<Skew> {
        if self.was_polled && (self.agenda.get_mut().len() > 0 || self.consumer.is_waiting()) {
            return self.timeline.skew();
        }
        self.adopt_thread_clock();
        None
    }

    #[inline]
    fn adopt_thread_clock(&mut self) {
        if !self.timeline.is_real_here() {
            self.move_to_thread_clock();
        }
    }

    #[inline(never)]
    fn move_to_thread_clock(&mut self) {
        if let Some(skew) = self.timeline.skew() {
            self.agenda
                .get_mut()
                .shift_deadlines(|deadline| skew.onto_thread(deadline));
        }
        self.timeline = Timeline::of_this_thread();
    }

    /// Waits for the next item to expire. While the queue is empty it keeps waiting, where the
    /// [`Stream`] gives `None`, so a `select!` loop needs no guard round it.
    ///
    /// # Cancel safety
    /// No item is lost if the future is dropped unfinished.
    ///
    /// # Examples
    /// ```
    /// # use dueline::time::{DelayQueue, Duration};
    /// # futures::executor::block_on(async {
    /// let mut queue = DelayQueue::new();
    /// queue.insert("ping", Duration::from_millis(1));
    /// assert_eq!(queue.next_expired().await.into_inner(), "ping");
    /// # });
    /// ```
    pub async fn next_expired(&mut self) -> Expired<T> {
        poll_fn(|cx| self.poll_item(cx, IfEmpty::Wait)).await
    }

    /// Takes out the first item if it is due, or gives `None` if the queue is empty. It may be
    /// polled again after `None`.
    ///
    /// After `Pending`, the latest waker is woken when an item is due or the queue becomes empty,
    /// whatever is inserted, reset or removed meanwhile. After `None`, it is woken by an insert.
    ///
    /// ```
    /// # use dueline::time::{DelayQueue, Duration};
    /// use std::future::poll_fn;
    ///
    /// # futures::executor::block_on(async {
    /// let mut queue = DelayQueue::new();
    /// queue.insert("ping", Duration::from_millis(1));
    /// assert!(poll_fn(|cx| queue.poll_expired(cx)).await.is_some());
    /// assert!(poll_fn(|cx| queue.poll_expired(cx)).await.is_none());
    /// # });
    /// ```
    #[inline]
    pub fn poll_expired(&mut self, cx: &mut Context<'_>) -> Poll<Option<Expired<T>>> {
        match self.poll_item(cx, IfEmpty::End) {
            Poll::Pending if self.agenda.get_mut().len() == 0 => Poll::Ready(None),
            polled => polled.map(Some),
        }
    }

    #[inline]
    fn poll_item(&mut self, cx: &Context<'_>, if_empty: IfEmpty) -> Poll<Expired<T>> {
        self.adopt_thread_clock();
        self.was_polled = true;
        let agenda = self.agenda.get_mut();
        let slot = match agenda.first_due(clock::latest()) {
            Some(slot) => {
                ready!(self.turnstile.poll_pass(cx));
                slot
            }
            None => {
                let first = agenda.first();
                // The timer spends the budget here.
                ready!(self.consumer.poll_due(cx, first, if_empty));
                first.expect("an empty queue's timer never fires").1.slot
            }
        };
        self.consumer.dismiss();
        Poll::Ready(agenda.remove_first(slot))
    }

    /// The key of the item that will expire next, whether or not it is due yet.
    ///
    /// ```
    /// # use dueline::time::{DelayQueue, Duration};
    /// let mut queue = DelayQueue::new();
    /// queue.insert("later", Duration::from_secs(3600));
    /// let sooner = queue.insert("sooner", Duration::from_secs(1));
    /// assert_eq!(queue.peek(), Some(sooner));
    /// ```
    #[must_use]
    pub fn peek(&self) -> Option<Key> {
        self.agenda.lock().first().map(|(_, key)| key)
    }

    /// When an item expires.
    ///
    /// # Panics
    /// If the key is stale.
    ///
    /// # Examples
    /// ```
    /// # use dueline::time::{DelayQueue, Duration, Instant};
    /// let mut queue = DelayQueue::new();
    /// let key = queue.insert("token", Duration::from_secs(60));
    /// assert!(queue.deadline(&key) <= Instant::now() + Duration::from_secs(60));
    /// ```
    #[must_use]
    #[track_caller]
    pub fn deadline(&self, key: &Key) -> Instant {
        let mut agenda = self.agenda.lock();
        let deadline = agenda.find(*key).map(|slot| agenda.deadline(slot));
        drop(agenda);
        self.on_thread_clock(deadline.expect(STALE_KEY))
    }

    /// How many items there are, due or not.
    ///
    /// ```
    /// # use dueline::time::{DelayQueue, Duration};
    /// let mut queue = DelayQueue::new();
    /// queue.insert("token", Duration::ZERO);
    /// assert_eq!(queue.len(), 1);
    /// ```
    #[must_use]
    pub fn len(&self) -> usize {
        self.agenda.lock().len()
    }

    /// Whether there are no items.
    ///
    /// ```
    /// assert!(dueline::time::DelayQueue::<u32>::new().is_empty());
    /// ```
    #[must_use]
    pub fn is_empty(&self) -> bool {
        self.len() == 0
    }

    /// How many items fit in the memory that the queue holds. Each further distinct timeout in use
    /// may take up the room of one.
    ///
    /// ```
    /// assert_eq!(dueline::time::DelayQueue::<u32>::new().capacity(), 0);
    /// ```
    #[must_use]
    pub fn capacity(&self) -> usize {
        self.agenda.lock().capacity()
    }

    /// Makes room for `additional` more items, and keeps it until the queue is
    /// [shrunk](Self::shrink_to_fit) or [compacted](Self::compact).
    ///
    /// # Panics
    /// If that is room for 2³⁰ items or more.
    ///
    /// # Examples
    /// ```
    /// # use dueline::time::{DelayQueue, Duration};
    /// let mut queue = DelayQueue::new();
    /// queue.insert("token", Duration::from_secs(60));
    /// queue.reserve(10);
    /// assert!(queue.capacity() >= 11);
    /// ```
    #[track_caller]
    pub fn reserve(&mut self, additional: usize) {
        let agenda = self.agenda.get_mut();
        let total = agenda.len().saturating_add(additional);
        assert!(
            total <= MAX_ITEMS,
            "a DelayQueue holds {MAX_ITEMS} items at most"
        );
        agenda.reserve_total(total);
    }

    /// Returns the memory that can be freed without moving an item.
    ///
    /// ```
    /// let mut queue = dueline::time::DelayQueue::<u32>::with_capacity(100);
    /// queue.shrink_to_fit();
    /// assert_eq!(queue.capacity(), 0);
    /// ```
    pub fn shrink_to_fit(&mut self) {
        self.agenda.get_mut().shrink_to_fit();
    }

    /// Moves the items together and returns the memory between them. Keys stay valid.
    ///
    /// This is for the scattered survivors of a spike. It visits every item, and until a moved item
    /// leaves, its key goes through a hash table.
    ///
    /// ```
    /// # use dueline::time::{DelayQueue, Duration};
    /// let mut queue = DelayQueue::new();
    /// let keys: Vec<_> = (0..100).map(|n| queue.insert(n, Duration::from_secs(60))).collect();
    /// for key in &keys[..99] {
    ///     queue.remove(key);
    /// }
    /// queue.compact();
    /// assert_eq!(queue.capacity(), 1);
    /// assert_eq!(queue.remove(&keys[99]).into_inner(), 99);
    /// ```
    pub fn compact(&mut self) {
        self.agenda.get_mut().compact();
    }
}

impl<T> Default for DelayQueue<T> {
    fn default() -> Self {
        Self::new()
    }
}

// No item is ever pinned.
impl<T> Unpin for DelayQueue<T> {}

/// Gives `None` whenever the queue is empty: see [`DelayQueue::poll_expired`].
impl<T> Stream for DelayQueue<T> {
    type Item = Expired<T>;

    #[inline]
    fn poll_next(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Self::Item>> {
        self.get_mut().poll_expired(cx)
    }
}

impl<T> fmt::Debug for DelayQueue<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("DelayQueue")
            .field("len", &self.len())
            .finish_non_exhaustive()
    }
}
