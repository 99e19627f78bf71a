//! The driver as its host sees it.

use std::cell::Cell;
use std::fmt;
use std::rc::Rc;
use std::task::Waker;
use std::time::Duration;

use super::core::Core;
use super::current;
use super::inert::InertWakers;
use crate::clock::Instant;

/// Timers for an executor of your own, with no thread behind them: you turn the driver, and it says
/// how long you may park.
///
/// A driver stays on the thread that made it. Dropping it wakes its timers, which carry on under
/// whichever driver polls them next.
///
/// ```
/// use std::sync::Arc;
/// use std::task::{Context, Poll, Wake, Waker};
/// use std::thread::{self, Thread};
///
/// use dueline::time::{Driver, Duration, timeout};
///
/// struct Unpark(Thread);
///
/// impl Wake for Unpark {
///     fn wake(self: Arc<Self>) {
///         self.0.unpark();
///     }
/// }
///
/// fn block_on<F: Future>(future: F) -> F::Output {
///     let waker = Waker::from(Arc::new(Unpark(thread::current())));
///     let driver = Driver::new(waker.clone());
///     let _guard = driver.enter();
///     let mut future = std::pin::pin!(future);
///     loop {
///         if let Poll::Ready(output) = future.as_mut().poll(&mut Context::from_waker(&waker)) {
///             return output;
///         }
///         match driver.turn() {
///             Some(wait) => thread::park_timeout(wait),
///             None => thread::park(),
///         }
///     }
/// }
///
/// let silence = std::future::pending::<()>();
/// assert!(block_on(timeout(Duration::from_millis(10), silence)).is_err());
/// ```
pub struct Driver {
    core: Rc<Core>,
    /// Whether the last turn let the host park.
    parked: Cell<bool>,
}

impl Driver {
    /// Makes a driver on the real clock.
    ///
    /// `unpark` is woken, from this thread or another, when the last answer of [`turn`](Self::turn)
    /// has become too long. The host must then turn the driver again.
    ///
    /// # Panics
    /// Once a process has made about 2⁴⁸ drivers and runtimes.
    ///
    /// # Examples
    /// ```
    /// # use dueline::time;
    /// // A host that never parks has no need to be unparked.
    /// let driver = time::Driver::new(std::task::Waker::noop().clone());
    /// assert_eq!(driver.turn(), None);
    /// ```
    #[must_use]
    pub fn new(unpark: Waker) -> Self {
        Self::around(Core::new(unpark, InertWakers::NONE, Instant::NEVER))
    }

    /// For a host that fires timers after every batch of polls, so only other threads need unpark it.
    #[cfg(feature = "rt")]
    pub(crate) fn for_runtime(unpark: Waker, inert: InertWakers) -> Self {
        Self::around(Core::new(unpark, inert, Instant::EARLIEST))
    }

    fn around(core: Core) -> Self {
        let core = Rc::new(core);
        current::adopt(&core);
        Self {
            core,
            parked: Cell::new(false),
        }
    }

    #[cfg(feature = "rt")]
    #[inline]
    pub(crate) fn core(&self) -> &Core {
        &self.core
    }

    /// Until the guard is dropped, timers polled on this thread belong to this driver, and
    /// [`Instant::now`] reads its clock. Of several drivers, the one entered last is used.
    ///
    /// ```
    /// # use dueline::time::{self, Duration, sleep};
    /// # use futures::FutureExt;
    /// # let driver = time::Driver::new(std::task::Waker::noop().clone());
    /// let _guard = driver.enter();
    /// let mut nap = sleep(Duration::from_secs(60));
    /// assert!((&mut nap).now_or_never().is_none());
    /// assert!(driver.next_deadline().is_some());
    /// ```
    pub fn enter(&self) -> EnterGuard<'_> {
        current::enter(&self.core);
        EnterGuard(self)
    }

    #[inline]
    pub(crate) fn ensure_entered(&self) -> Option<EnterGuard<'_>> {
        (current::home() != self.core.id).then(|| self.enter())
    }

    /// Wakes the timers that are due, and returns how long the host may park: zero if any was due,
    /// and `None` if there is no deadline to wait for.
    ///
    /// It never moves a paused clock, so there the answer is zero or `None`.
    ///
    /// ```
    /// # use dueline::time::{self, Duration, sleep};
    /// # use futures::FutureExt;
    /// # let driver = time::Driver::new(std::task::Waker::noop().clone());
    /// let _guard = driver.enter();
    /// let mut nap = sleep(Duration::from_secs(60));
    /// assert!((&mut nap).now_or_never().is_none());
    /// assert!(driver.turn().unwrap() <= Duration::from_secs(60));
    /// drop(nap);
    /// assert_eq!(driver.turn(), None);
    /// ```
    pub fn turn(&self) -> Option<Duration> {
        let _guard = self.ensure_entered();
        let core = &self.core;
        if self.parked.take() {
            core.note_wakeup();
        }
        core.promised.set(Instant::EARLIEST);
        let (now, fired) = core.fire_due(usize::MAX);
        let next = if fired { now } else { core.next_deadline() };
        if next <= now {
            return Some(Duration::ZERO);
        }
        self.parked.set(true);
        if core.clock.get().is_paused() {
            core.promise_nothing();
            return None;
        }
        core.promised.set(next);
        (next != Instant::NEVER).then(|| next - now)
    }

    /// The earliest deadline among the armed timers.
    ///
    /// ```
    /// # use dueline::time::{self, Duration, sleep};
    /// # use futures::FutureExt;
    /// # let driver = time::Driver::new(std::task::Waker::noop().clone());
    /// let _guard = driver.enter();
    /// let mut nap = sleep(Duration::from_secs(60));
    /// assert_eq!(driver.next_deadline(), None); // The first poll arms it.
    /// assert!((&mut nap).now_or_never().is_none());
    /// assert_eq!(driver.next_deadline(), Some(nap.deadline()));
    /// ```
    #[must_use]
    pub fn next_deadline(&self) -> Option<Instant> {
        let _guard = self.ensure_entered();
        Some(self.core.next_deadline()).filter(|&deadline| deadline != Instant::NEVER)
    }

    /// Moves the paused clock forward to `instant`, and wakes what is due. It never moves back.
    ///
    /// # Panics
    /// If the driver's clock is not [paused](crate::time::pause).
    ///
    /// # Examples
    /// ```
    /// # use dueline::time::{self, Duration, sleep};
    /// # use futures::FutureExt;
    /// # let driver = time::Driver::new(std::task::Waker::noop().clone());
    /// let _guard = driver.enter();
    /// time::pause();
    /// let nap = sleep(Duration::from_secs(3600));
    /// driver.advance_to(nap.deadline());
    /// assert!(nap.now_or_never().is_some());
    /// ```
    #[track_caller]
    pub fn advance_to(&self, instant: Instant) {
        let _guard = self.ensure_entered();
        self.core.advance_to(instant);
    }
}

impl Drop for Driver {
    fn drop(&mut self) {
        current::disown(&self.core);
        self.core.close();
    }
}

impl fmt::Debug for Driver {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Driver")
            .field("clock", &self.core.clock.get())
            .finish_non_exhaustive()
    }
}

/// Keeps a [`Driver`] entered. Made by [`Driver::enter`].
///
/// ```
/// # use dueline::time::{self, Duration, Instant};
/// # let driver = time::Driver::new(std::task::Waker::noop().clone());
/// let guard = driver.enter();
/// time::pause();
/// let tomorrow = Instant::now() + Duration::from_secs(86_400);
/// driver.advance_to(tomorrow);
/// assert_eq!(Instant::now(), tomorrow);
/// drop(guard);
/// assert!(Instant::now() < tomorrow); // The real clock again.
/// ```
#[derive(Debug)]
#[must_use = "the driver is entered only until this is dropped"]
pub struct EnterGuard<'a>(&'a Driver);

impl Drop for EnterGuard<'_> {
    fn drop(&mut self) {
        current::exit(&self.0.core);
    }
}
