//! Spaces wake-ups when timers fall due densely, delaying none by over 1% of its duration.

use crate::clock::{Instant, Span};

/// The gaps that may be kept between wake-ups, narrowest first.
const GAPS: [Span; 7] = [
    Span::ZERO,
    Span::from_micros(25),
    Span::from_micros(50),
    Span::from_micros(100),
    Span::from_micros(200),
    Span::from_micros(400),
    Span::from_micros(950),
];
const WIDEST: usize = GAPS.len() - 1;

/// Shared among this many timers a wake-up is cheap enough, and the widest gap only adds lateness.
const CROWD: usize = 256;

pub(super) struct Pacer {
    /// For each gap but the widest, the latest deadline of a timer that can bear no wider one.
    needed_until: [Instant; WIDEST],
    last_firing: Instant,
    fired_since_wait: usize,
    is_crowded: bool,
}

impl Pacer {
    pub(super) fn new() -> Self {
        Self {
            needed_until: [Instant::EARLIEST; WIDEST],
            last_firing: Instant::EARLIEST,
            fired_since_wait: 0,
            is_crowded: false,
        }
    }

    #[inline]
    pub(super) fn note_armed(&mut self, deadline: Instant, now: Instant) {
        let duration = deadline.since(now).as_nanos();
        let bears = |gap: &Span| gap.as_nanos() * 100 <= duration;
        if !bears(&GAPS[WIDEST]) {
            let class = GAPS[1..].iter().filter(|gap| bears(gap)).count();
            self.needed_until[class] = self.needed_until[class].max(deadline);
        }
    }

    pub(super) fn note_fired(&mut self, timers: usize, now: Instant) {
        self.fired_since_wait = self.fired_since_wait.saturating_add(timers);
        self.last_firing = now;
    }

    /// When to wake for the earliest deadline.
    pub(super) fn wake_time(&mut self, earliest: Instant) -> Instant {
        let class = self
            .needed_until
            .iter()
            .position(|&until| until > self.last_firing);
        if self.fired_since_wait > 0 {
            self.is_crowded = std::mem::take(&mut self.fired_since_wait) > CROWD;
        }
        let class = class.unwrap_or(WIDEST - usize::from(self.is_crowded));
        earliest.max(self.last_firing.plus(GAPS[class]))
    }
}
