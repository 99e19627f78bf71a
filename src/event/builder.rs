//! The description of an event that is not yet armed.

use std::fmt;
use std::time::Duration;

use super::schedule::{Repeat, Schedule};
use super::source::Source;
use super::{Cause, Event};
use crate::Priority;
use crate::clock::Span;

/// Describes an event that fires `delay` after it is armed, and never sooner.
///
/// ```
/// use std::time::Duration;
///
/// use dueline::event;
///
/// event::run(|| event::timer(Duration::from_millis(1)).on(|_, _| println!("ring")));
/// ```
#[inline]
pub fn timer(delay: Duration) -> Builder {
    Builder::new(None).timeout(delay)
}

/// An event's settings. By default it fires once, at normal priority.
///
/// ```
/// use std::time::Duration;
///
/// use dueline::{Priority, event};
///
/// event::run(|| {
///     let mut beats = 0;
///     let heart = event::timer(Duration::from_millis(1)).persist().priority(Priority::HIGH);
///     heart.on(move |event, _| {
///         beats += 1;
///         if beats == 3 {
///             event.cancel();
///         }
///     });
/// });
/// ```
#[must_use = "nothing is armed until `on` is called"]
pub struct Builder {
    source: Option<Box<dyn Source>>,
    timeout: Option<Span>,
    persists: bool,
    priority: Priority,
}

impl Builder {
    #[inline]
    fn new(source: Option<Box<dyn Source>>) -> Self {
        Self {
            source,
            timeout: None,
            persists: false,
            priority: Priority::NORMAL,
        }
    }

    #[cfg(unix)]
    pub(super) fn watching(source: impl Source + 'static) -> Self {
        Self::new(Some(Box::new(source)))
    }

    /// Fires with [`Cause::Timeout`] if `timeout` passes first. For a timer, it replaces the delay.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use dueline::event;
    /// # event::run(|| {
    /// let sooner = event::timer(Duration::from_secs(60)).timeout(Duration::from_millis(1));
    /// assert!(sooner.on(|_, _| {}).remaining() <= Some(Duration::from_millis(1)));
    /// # });
    /// ```
    #[inline]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.timeout = Some(timeout.into());
        self
    }

    /// Keeps the event armed after it fires, until it is cancelled.
    ///
    /// A timer keeps its schedule without drift, and makes up any calls that a busy loop delayed.
    /// The timeout of any other event starts again each time it fires.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use dueline::event;
    /// # event::run(|| {
    /// event::timer(Duration::from_millis(1)).persist().on(|tick, _| {
    ///     assert!(tick.is_pending());
    ///     tick.cancel();
    /// });
    /// # });
    /// ```
    #[inline]
    pub fn persist(mut self) -> Self {
        self.persists = true;
        self
    }

    /// Sets the callback's place among the callbacks and tasks that are ready with it.
    ///
    /// ```
    /// # use std::time::Duration;
    /// # use dueline::event;
    /// # event::run(|| {
    /// let chore = event::timer(Duration::ZERO).on(|_, _| unreachable!());
    /// let urgent = event::timer(Duration::ZERO).priority(dueline::Priority::HIGH);
    /// urgent.on(move |_, _| chore.cancel());
    /// # });
    /// ```
    #[inline]
    pub fn priority(mut self, priority: Priority) -> Self {
        self.priority = priority;
        self
    }

    /// Arms the event on the current runtime. It stays armed if the handle is dropped.
    ///
    /// # Panics
    /// Outside a runtime.
    ///
    /// # Examples
    /// ```
    /// # use std::time::Duration;
    /// # use dueline::event;
    /// # event::run(|| {
    /// event::timer(Duration::from_millis(1)).on(|_event, cause| println!("{cause:?}"));
    /// # });
    /// ```
    #[track_caller]
    pub fn on(self, callback: impl FnMut(&Event, Cause) + 'static) -> Event {
        let repeat = match (self.persists, &self.source) {
            (false, _) => Repeat::Never,
            (true, None) => Repeat::FromDeadline,
            (true, Some(_)) => Repeat::FromFiring,
        };
        let event = Event::new(Schedule::new(repeat), self.source, self.priority, callback);
        event.arm(self.timeout);
        event
    }
}

impl fmt::Debug for Builder {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Builder")
            .field("timeout", &self.timeout.map(Duration::from))
            .field("persists", &self.persists)
            .field("priority", &self.priority)
            .finish_non_exhaustive()
    }
}
