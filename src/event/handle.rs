//! An event, as its users control it.

use std::cell::{Cell, RefCell};
use std::fmt;
use std::rc::Rc;
use std::time::Duration;

use super::Cause;
use super::schedule::Schedule;
use super::source::Source;
use super::task::Task;
use crate::Priority;
use crate::clock::Span;

/// A handle to an event, made by [`Builder::on`](super::Builder::on). Its callback is lent one too.
///
/// An armed event stays armed when its handles are dropped. Its callback is dropped once it is
/// neither pending nor held, so one that captures a handle to its own event is never dropped.
/// Dropping a runtime cancels its events.
///
/// ```
/// use std::time::Duration;
///
/// use dueline::event;
///
/// event::run(|| {
///     let watchdog = event::timer(Duration::from_secs(10)).on(|_, _| panic!("stuck"));
///     watchdog.rearm(Duration::from_secs(60));
///     assert!(watchdog.remaining() > Some(Duration::from_secs(10)));
///     watchdog.cancel();
///     assert!(!watchdog.is_pending());
/// });
/// ```
#[derive(Clone)]
pub struct Event(pub(super) Rc<Shared>);

pub(super) struct Shared<F: ?Sized = dyn FnMut(&Event, Cause)> {
    /// Never borrowed while a callback or a destructor runs.
    pub(super) schedule: RefCell<Schedule>,
    pub(super) task: Task,
    /// A pending event owns itself. Its task does not, so that cancelling frees the callback at once.
    keep_alive: Cell<Option<Event>>,
    source: Cell<Option<Box<dyn Source>>>,
    pub(super) callback: RefCell<F>,
}

impl Event {
    pub(super) fn new(
        schedule: Schedule,
        source: Option<Box<dyn Source>>,
        priority: Priority,
        callback: impl FnMut(&Event, Cause) + 'static,
    ) -> Self {
        Self(Rc::new(Shared {
            schedule: RefCell::new(schedule),
            task: Task::new(priority),
            keep_alive: Cell::new(None),
            source: Cell::new(source),
            callback: RefCell::new(callback),
        }))
    }

    /// Arms the event, whether or not it is armed, with a new timeout that is also its period from
    /// now on. A `Timeout` call that is due and has not been made is withdrawn.
    ///
    /// Moving a running timeout reads no clock. It counts from the loop's next reading, which is
    /// later than this call and never earlier.
    ///
    /// # Panics
    /// If the event is no longer pending and there is no runtime to arm it on.
    ///
    /// # Examples
    /// ```
    /// # use std::time::Duration;
    /// # use dueline::event;
    /// # event::run(|| {
    /// let save = event::timer(Duration::from_secs(60)).on(|_, _| println!("saved"));
    /// save.rearm(Duration::from_millis(1));
    /// # });
    /// ```
    #[inline]
    #[track_caller]
    pub fn rearm(&self, timeout: Duration) {
        let timeout = timeout.into();
        if !self.0.schedule.borrow_mut().try_reschedule(timeout) {
            self.arm(Some(timeout));
        }
    }

    /// Disarms the event, and withdraws every call that has not been made.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use dueline::event;
    /// # event::run(|| {
    /// let retry = event::timer(Duration::ZERO).on(|_, _| unreachable!());
    /// retry.cancel();
    /// # });
    /// ```
    #[inline]
    pub fn cancel(&self) {
        self.0.schedule.borrow_mut().cancel();
        self.with_source(|source| source.release());
        self.0.task.wake_if(|_| true);
        self.0.keep_alive.set(None);
    }

    /// Adds one call with [`Cause::Manual`], which the loop makes. The event stays armed as it was.
    ///
    /// # Panics
    /// As [`rearm`](Self::rearm) does.
    ///
    /// # Examples
    /// ```
    /// use std::time::Duration;
    ///
    /// use dueline::event::{self, Cause};
    ///
    /// event::run(|| {
    ///     let flush = event::timer(Duration::from_secs(60)).on(|flush, cause| {
    ///         assert_eq!(cause, Cause::Manual);
    ///         flush.cancel();
    ///     });
    ///     flush.activate();
    /// });
    /// ```
    #[track_caller]
    pub fn activate(&self) {
        self.ask_for_service();
        self.0.schedule.borrow_mut().activate();
        self.0.task.wake_if(|_| true);
    }

    /// Whether the event is armed or is owed a call. A one-shot event is disarmed before its call.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use dueline::event;
    /// # event::run(|| {
    /// let once = event::timer(Duration::from_millis(1)).on(|once, _| assert!(!once.is_pending()));
    /// assert!(once.is_pending());
    /// # });
    /// ```
    #[must_use]
    pub fn is_pending(&self) -> bool {
        self.0.schedule.borrow().is_pending()
    }

    /// The time until the timeout, or `None` if no timeout is armed.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use dueline::event;
    /// # event::run(|| {
    /// let lease = event::timer(Duration::from_secs(60)).on(|_, _| {});
    /// assert!(lease.remaining().is_some_and(|left| left <= Duration::from_secs(60)));
    /// lease.cancel();
    /// assert_eq!(lease.remaining(), None);
    /// # });
    /// ```
    #[must_use]
    pub fn remaining(&self) -> Option<Duration> {
        self.0.schedule.borrow().remaining()
    }

    #[track_caller]
    pub(super) fn arm(&self, timeout: Option<Span>) {
        self.ask_for_service();
        let acquired = self.with_source(|source| source.acquire());
        let has_source = acquired.is_some();
        acquired
            .transpose()
            .expect("a signal that was caught before can be caught again");
        let mut schedule = self.0.schedule.borrow_mut();
        schedule.arm(timeout);
        // Polling the timeout here puts it in order with other timers, and spares the task a poll.
        self.0
            .task
            .wake_if(|cx| schedule.poll_is_due(cx) || has_source);
    }

    #[track_caller]
    fn ask_for_service(&self) {
        self.0.task.ensure_spawned(self);
        self.0.keep_alive.set(Some(self.clone()));
    }

    /// A source may run foreign wakers, so it is taken out for the visit and not borrowed.
    #[inline]
    pub(super) fn with_source<R>(&self, visit: impl FnOnce(&mut dyn Source) -> R) -> Option<R> {
        let mut source = self.0.source.take()?;
        let result = visit(&mut *source);
        self.0.source.set(Some(source));
        Some(result)
    }
}

impl fmt::Debug for Event {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Event")
            .field("is_pending", &self.is_pending())
            .field("remaining", &self.remaining())
            .finish_non_exhaustive()
    }
}
