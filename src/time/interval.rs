//! Ticks at a steady pace.

use std::fmt;
use std::future::poll_fn;
use std::pin::Pin;
use std::task::{Context, Poll, ready};
use std::time::Duration;

use futures_core::{FusedStream, Stream};

use crate::clock::{self, Instant, Span};
use crate::driver::Timer;

/// Ordinary wake-up jitter is not a missed tick.
const TOLERANCE: Span = Span::from_micros(5000);

/// Ticks at once, and then every `period`.
///
/// # Panics
/// If `period` is zero.
///
/// # Examples
/// ```
/// # use dueline::time::{Duration, Instant, interval};
/// # dueline::block_on(async {
/// # dueline::time::pause();
/// let start = Instant::now();
/// let mut ticks = interval(Duration::from_secs(10));
/// for seconds in [0, 10, 20] {
///     ticks.tick().await;
///     assert_eq!(start.elapsed(), Duration::from_secs(seconds));
/// }
/// # });
/// ```
#[track_caller]
pub fn interval(period: Duration) -> Interval {
    interval_at(Instant::now(), period)
}

/// Ticks at `start`, and then every `period`.
///
/// # Panics
/// If `period` is zero.
///
/// # Examples
/// ```
/// # use dueline::time::{self, Duration, Instant};
/// # dueline::block_on(async {
/// # dueline::time::pause();
/// let period = Duration::from_secs(10);
/// let first = Instant::now() + period;
/// let mut ticks = time::interval_at(first, period);
/// assert_eq!(ticks.tick().await, first);
/// assert_eq!(ticks.tick().await, first + period);
/// # });
/// ```
#[track_caller]
pub fn interval_at(start: Instant, period: Duration) -> Interval {
    assert!(!period.is_zero(), "an interval's period must be non-zero");
    Interval {
        timer: Timer::at(start),
        period,
        missed: MissedTickBehavior::default(),
    }
}

/// What an [`Interval`] does after a tick that was taken over 5 ms late.
///
/// Each variant gives the next ticks for a period of 10 s, with the tick due at 10 s taken at 25 s.
///
/// ```
/// # use dueline::time::{Duration, MissedTickBehavior, interval, sleep};
/// # dueline::block_on(async {
/// # dueline::time::pause();
/// use MissedTickBehavior::{Burst, Delay, Skip};
///
/// for (behavior, next) in [(Burst, 20), (Delay, 35), (Skip, 30)] {
///     let mut ticks = interval(Duration::from_secs(10));
///     ticks.set_missed_tick_behavior(behavior);
///     let start = ticks.tick().await;
///     sleep(Duration::from_secs(25)).await;
///     ticks.tick().await;
///     assert_eq!(ticks.deadline() - start, Duration::from_secs(next));
/// }
/// # });
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum MissedTickBehavior {
    /// 20, 30 and 40 s: it catches up with the original schedule.
    #[default]
    Burst,
    /// 35, 45 and 55 s: the schedule starts again from the late tick.
    Delay,
    /// 30, 40 and 50 s: it keeps the original schedule, less the ticks that are past.
    Skip,
}

impl MissedTickBehavior {
    #[inline]
    fn tick_after(self, tick: Instant, period: Span) -> Instant {
        let late = if self == Self::Burst {
            Span::ZERO
        } else {
            clock::now().since(tick)
        };
        let skipped = match self {
            _ if late <= TOLERANCE => 0,
            Self::Skip => late.as_nanos() - late.as_nanos() % period.as_nanos(),
            _ => late.as_nanos(),
        };
        tick.plus(Span::from_nanos(skipped)).plus(period)
    }
}

/// A source of ticks that do not drift. It is also a [`Stream`] of them, which never ends.
///
/// Between a tick and the next poll it has no wake-up armed.
///
/// ```
/// # use dueline::time::{Duration, Instant, interval};
/// # dueline::block_on(async {
/// # dueline::time::pause();
/// use futures::StreamExt;
///
/// let start = Instant::now();
/// let ticks = interval(Duration::from_secs(10)).take(3);
/// let seconds: Vec<_> = ticks.map(|tick| (tick - start).as_secs()).collect().await;
/// assert_eq!(seconds, [0, 10, 20]);
/// # });
/// ```
#[must_use = "an interval does nothing unless polled"]
pub struct Interval {
    timer: Timer,
    period: Duration,
    missed: MissedTickBehavior,
}

impl Interval {
    /// Waits for the next tick, and returns the instant at which it was due.
    ///
    /// # Cancel safety
    /// Dropping the future loses no tick.
    ///
    /// # Examples
    /// ```
    /// # use dueline::time::{Duration, interval, sleep};
    /// # dueline::block_on(async {
    /// # dueline::time::pause();
    /// let mut ticks = interval(Duration::from_secs(10));
    /// let first = ticks.tick().await;
    /// sleep(Duration::from_secs(13)).await;
    /// assert_eq!(ticks.tick().await - first, Duration::from_secs(10));
    /// # });
    /// ```
    #[inline]
    pub fn tick(&mut self) -> impl Future<Output = Instant> + Send + Sync + Unpin + '_ {
        poll_fn(|cx| self.poll_tick(cx))
    }

    /// Polls for the next tick. Only the waker of the latest poll is woken.
    ///
    /// ```
    /// # use dueline::time::{Duration, Instant, interval};
    /// # dueline::block_on(async {
    /// # dueline::time::pause();
    /// let mut ticks = interval(Duration::from_secs(10));
    /// let tick = std::future::poll_fn(|cx| ticks.poll_tick(cx)).await;
    /// assert_eq!(tick, Instant::now());
    /// # });
    /// ```
    #[inline]
    pub fn poll_tick(&mut self, cx: &mut Context<'_>) -> Poll<Instant> {
        ready!(self.timer.poll(cx));
        let tick = self.timer.deadline();
        self.timer = Timer::fresh(self.missed.tick_after(tick, self.period.into()));
        Poll::Ready(tick)
    }

    /// Makes the next tick due one period from now.
    ///
    /// ```
    /// # use dueline::time::{Duration, Instant, interval};
    /// # dueline::block_on(async {
    /// # dueline::time::pause();
    /// let mut ticks = interval(Duration::from_secs(10));
    /// ticks.reset();
    /// assert_eq!(ticks.deadline(), Instant::now() + Duration::from_secs(10));
    /// # });
    /// ```
    pub fn reset(&mut self) {
        self.reset_after(self.period);
    }

    /// Makes the next tick due now.
    ///
    /// ```
    /// # use dueline::time::{Duration, interval};
    /// # dueline::block_on(async {
    /// # dueline::time::pause();
    /// let mut ticks = interval(Duration::from_secs(10));
    /// let first = ticks.tick().await;
    /// ticks.reset_immediately();
    /// assert_eq!(ticks.tick().await, first);
    /// # });
    /// ```
    pub fn reset_immediately(&mut self) {
        self.reset_at(Instant::now());
    }

    /// Makes the next tick due `after` from now.
    ///
    /// ```
    /// # use dueline::time::{Duration, Instant, interval};
    /// # dueline::block_on(async {
    /// # dueline::time::pause();
    /// let mut ticks = interval(Duration::from_secs(10));
    /// ticks.reset_after(Duration::from_secs(3));
    /// assert_eq!(ticks.deadline(), Instant::now() + Duration::from_secs(3));
    /// # });
    /// ```
    pub fn reset_after(&mut self, after: Duration) {
        self.reset_at(Instant::now() + after);
    }

    /// Makes the next tick due at `deadline`.
    ///
    /// ```
    /// # use dueline::time::{Duration, Instant, interval};
    /// # dueline::block_on(async {
    /// # dueline::time::pause();
    /// let mut ticks = interval(Duration::from_secs(10));
    /// let next = Instant::now() + Duration::from_secs(3);
    /// ticks.reset_at(next);
    /// assert_eq!(ticks.tick().await, next);
    /// assert_eq!(ticks.tick().await, next + Duration::from_secs(10));
    /// # });
    /// ```
    pub fn reset_at(&mut self, deadline: Instant) {
        self.timer.reset(deadline);
    }

    /// When the next tick is due.
    ///
    /// ```
    /// # use dueline::time::{Duration, interval};
    /// # dueline::block_on(async {
    /// let mut ticks = interval(Duration::from_secs(10));
    /// let first = ticks.tick().await;
    /// assert_eq!(ticks.deadline(), first + Duration::from_secs(10));
    /// # });
    /// ```
    #[must_use]
    pub fn deadline(&self) -> Instant {
        self.timer.deadline()
    }

    /// The time between ticks.
    ///
    /// ```
    /// # use dueline::time::{Duration, interval};
    /// assert_eq!(interval(Duration::from_secs(10)).period(), Duration::from_secs(10));
    /// ```
    #[must_use]
    pub fn period(&self) -> Duration {
        self.period
    }

    /// What it does after a late tick.
    ///
    /// ```
    /// # use dueline::time::{Duration, MissedTickBehavior, interval};
    /// let ticks = interval(Duration::from_secs(10));
    /// assert_eq!(ticks.missed_tick_behavior(), MissedTickBehavior::Burst);
    /// ```
    #[must_use]
    pub fn missed_tick_behavior(&self) -> MissedTickBehavior {
        self.missed
    }

    /// Sets what it does after a late tick.
    ///
    /// ```
    /// # use dueline::time::{Duration, MissedTickBehavior, interval};
    /// let mut ticks = interval(Duration::from_secs(10));
    /// ticks.set_missed_tick_behavior(MissedTickBehavior::Skip);
    /// assert_eq!(ticks.missed_tick_behavior(), MissedTickBehavior::Skip);
    /// ```
    pub fn set_missed_tick_behavior(&mut self, behavior: MissedTickBehavior) {
        self.missed = behavior;
    }
}

impl Stream for Interval {
    type Item = Instant;

    #[inline]
    fn poll_next(mut self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<Option<Instant>> {
        self.poll_tick(cx).map(Some)
    }

    fn size_hint(&self) -> (usize, Option<usize>) {
        (usize::MAX, None)
    }
}

impl FusedStream for Interval {
    fn is_terminated(&self) -> bool {
        false
    }
}

impl fmt::Debug for Interval {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Interval")
            .field("deadline", &self.deadline())
            .field("period", &self.period)
            .field("missed_tick_behavior", &self.missed)
            .finish()
    }
}
