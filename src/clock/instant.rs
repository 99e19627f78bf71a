//! Points and lengths of time, as nanoseconds.

use std::ops::{Add, AddAssign, Sub, SubAssign};
use std::time::Duration;

use crate::sys;

/// A length of time. The longest takes any instant to "never".
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Span(u64);

impl Span {
    pub(crate) const ZERO: Span = Span(0);

    #[inline]
    pub(crate) const fn from_nanos(nanos: u64) -> Self {
        Self(nanos)
    }

    pub(crate) const fn from_micros(micros: u64) -> Self {
        Self(micros * 1000)
    }

    #[inline]
    pub(crate) const fn as_nanos(self) -> u64 {
        self.0
    }
}

impl From<Duration> for Span {
    #[inline]
    fn from(duration: Duration) -> Self {
        const NANOS_PER_SEC: u64 = 1_000_000_000;
        if duration.as_secs() < u64::MAX / NANOS_PER_SEC {
            Self(duration.as_secs() * NANOS_PER_SEC + u64::from(duration.subsec_nanos()))
        } else {
            Self(u64::MAX)
        }
    }
}

impl From<Span> for Duration {
    #[inline]
    fn from(span: Span) -> Self {
        Duration::from_nanos(span.0)
    }
}

/// A point on the monotonic clock, or on a paused one.
///
/// It is 8 bytes, and reaches about 292 years either side of the system's start. Its operators
/// saturate, and the latest instant means "never": no clock reaches it.
///
/// ```
/// use dueline::time::{Duration, Instant};
///
/// let start = Instant::now();
/// assert_eq!((start + Duration::from_secs(2)) - start, Duration::from_secs(2));
/// assert!(start + Duration::MAX > start);
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Instant(i64);

impl Instant {
    pub(crate) const EARLIEST: Instant = Instant(i64::MIN);
    /// As far as a clock goes.
    pub(crate) const LAST: Instant = Instant(i64::MAX - 1);
    pub(crate) const NEVER: Instant = Instant(i64::MAX);

    #[inline]
    pub(crate) const fn from_nanos(nanos: i64) -> Self {
        Self(nanos)
    }

    #[inline]
    pub(crate) const fn as_nanos(self) -> i64 {
        self.0
    }

    #[inline]
    pub(crate) const fn plus(self, span: Span) -> Self {
        Self(self.0.saturating_add_unsigned(span.0))
    }

    #[inline]
    pub(crate) const fn minus(self, span: Span) -> Self {
        Self(self.0.saturating_sub_unsigned(span.0))
    }

    /// Zero if `earlier` is later.
    #[inline]
    pub(crate) const fn since(self, earlier: Self) -> Span {
        if self.0 > earlier.0 {
            Span(self.0.abs_diff(earlier.0))
        } else {
            Span::ZERO
        }
    }

    /// Reads the clock of this thread's runtime or [`Driver`](crate::time::Driver), or else the
    /// real one.
    ///
    /// ```
    /// # use dueline::time::{self, Duration, Instant};
    /// # dueline::block_on(async {
    /// time::pause();
    /// let start = Instant::now();
    /// time::advance(Duration::from_secs(5)).await;
    /// assert_eq!(Instant::now(), start + Duration::from_secs(5));
    /// # });
    /// ```
    #[inline]
    #[must_use]
    pub fn now() -> Self {
        super::now()
    }

    /// Converts from std's type. One too far ahead becomes "never".
    ///
    /// ```
    /// # use dueline::time::{Duration, Instant};
    /// let start = std::time::Instant::now();
    /// let end = start + Duration::from_secs(5);
    /// assert_eq!(Instant::from_std(end) - Instant::from_std(start), Duration::from_secs(5));
    /// ```
    #[must_use]
    pub fn from_std(instant: std::time::Instant) -> Self {
        let (anchor, nanos) = sys::std_anchor();
        match instant.checked_duration_since(anchor) {
            Some(after) => Self(nanos) + after,
            None => Self(nanos) - anchor.duration_since(instant),
        }
    }

    /// Converts to std's type. One beyond the platform's range becomes a far instant within it.
    ///
    /// ```
    /// # use dueline::time::Instant;
    /// let now = Instant::now();
    /// assert_eq!(Instant::from_std(now.into_std()), now);
    /// ```
    #[must_use]
    pub fn into_std(self) -> std::time::Instant {
        let (anchor, nanos) = sys::std_anchor();
        let mut distance = Duration::from_nanos(self.0.abs_diff(nanos));
        loop {
            let moved = if self.0 >= nanos {
                anchor.checked_add(distance)
            } else {
                anchor.checked_sub(distance)
            };
            match moved {
                Some(instant) => return instant,
                None => distance /= 2,
            }
        }
    }

    /// The time from `earlier` to this instant, or zero if `earlier` is later.
    ///
    /// ```
    /// # use dueline::time::{Duration, Instant};
    /// let start = Instant::now();
    /// let end = start + Duration::from_secs(5);
    /// assert_eq!(end.duration_since(start), Duration::from_secs(5));
    /// assert_eq!(start.duration_since(end), Duration::ZERO);
    /// ```
    #[inline]
    #[must_use]
    pub fn duration_since(&self, earlier: Instant) -> Duration {
        self.since(earlier).into()
    }

    /// The time from `earlier` to this instant, or `None` if `earlier` is later.
    ///
    /// ```
    /// # use dueline::time::{Duration, Instant};
    /// let start = Instant::now();
    /// let end = start + Duration::from_secs(5);
    /// assert_eq!(end.checked_duration_since(start), Some(Duration::from_secs(5)));
    /// assert_eq!(start.checked_duration_since(end), None);
    /// ```
    #[must_use]
    pub fn checked_duration_since(&self, earlier: Instant) -> Option<Duration> {
        (*self >= earlier).then(|| self.duration_since(earlier))
    }

    /// The same as [`duration_since`](Self::duration_since).
    ///
    /// ```
    /// # use dueline::time::{Duration, Instant};
    /// let start = Instant::now();
    /// let end = start + Duration::from_secs(5);
    /// assert_eq!(start.saturating_duration_since(end), Duration::ZERO);
    /// ```
    #[inline]
    #[must_use]
    pub fn saturating_duration_since(&self, earlier: Instant) -> Duration {
        self.duration_since(earlier)
    }

    /// The time from this instant to now, or zero if it is still ahead.
    ///
    /// ```
    /// # use dueline::time::{Duration, Instant};
    /// let earlier = Instant::now() - Duration::from_secs(5);
    /// assert!(earlier.elapsed() >= Duration::from_secs(5));
    /// ```
    #[inline]
    #[must_use]
    pub fn elapsed(&self) -> Duration {
        Self::now().duration_since(*self)
    }

    /// The instant `duration` later, or `None` where `+` would saturate.
    ///
    /// ```
    /// # use dueline::time::{Duration, Instant};
    /// let (now, second) = (Instant::now(), Duration::from_secs(1));
    /// assert_eq!(now.checked_add(second), Some(now + second));
    /// assert_eq!(now.checked_add(Duration::MAX), None);
    /// ```
    #[must_use]
    pub fn checked_add(&self, duration: Duration) -> Option<Instant> {
        let nanos = u64::try_from(duration.as_nanos()).ok()?;
        self.0.checked_add_unsigned(nanos).map(Self)
    }

    /// The instant `duration` earlier, or `None` where `-` would saturate.
    ///
    /// ```
    /// # use dueline::time::{Duration, Instant};
    /// let (now, second) = (Instant::now(), Duration::from_secs(1));
    /// assert_eq!(now.checked_sub(second), Some(now - second));
    /// assert_eq!(now.checked_sub(Duration::MAX), None);
    /// ```
    #[must_use]
    pub fn checked_sub(&self, duration: Duration) -> Option<Instant> {
        let nanos = u64::try_from(duration.as_nanos()).ok()?;
        self.0.checked_sub_unsigned(nanos).map(Self)
    }
}

impl From<std::time::Instant> for Instant {
    fn from(instant: std::time::Instant) -> Self {
        Self::from_std(instant)
    }
}

impl From<Instant> for std::time::Instant {
    fn from(instant: Instant) -> Self {
        instant.into_std()
    }
}

impl Add<Duration> for Instant {
    type Output = Instant;

    #[inline]
    fn add(self, duration: Duration) -> Instant {
        self.plus(duration.into())
    }
}

impl AddAssign<Duration> for Instant {
    #[inline]
    fn add_assign(&mut self, duration: Duration) {
        *self = *self + duration;
    }
}

impl Sub<Duration> for Instant {
    type Output = Instant;

    #[inline]
    fn sub(self, duration: Duration) -> Instant {
        self.minus(duration.into())
    }
}

impl SubAssign<Duration> for Instant {
    #[inline]
    fn sub_assign(&mut self, duration: Duration) {
        *self = *self - duration;
    }
}

impl Sub for Instant {
    type Output = Duration;

    #[inline]
    fn sub(self, earlier: Instant) -> Duration {
        self.duration_since(earlier)
    }
}
