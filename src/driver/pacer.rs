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

#[cfg(test)]
mod tests {
    use super::*;

    /// How late a timer is woken if `others` fire just before it is due.
    fn delay(duration: Span, others: usize) -> Span {
        let (mut pacer, start) = (Pacer::new(), Instant::from_nanos(0));
        let deadline = start.plus(duration);
        pacer.note_armed(deadline, start);
        pacer.note_fired(others, Instant::from_nanos(deadline.as_nanos() - 1));
        pacer.wake_time(deadline).since(deadline)
    }

    #[test]
    fn no_timer_is_delayed_by_over_a_hundredth_of_its_duration() {
        for micros in (50..200_000).step_by(50) {
            let duration = Span::from_micros(micros);
            assert!(delay(duration, 1).as_nanos() * 100 <= duration.as_nanos());
        }
    }

    #[test]
    fn a_crowd_narrows_the_gap() {
        let nanos_after = |others| delay(Span::from_micros(1_000_000), others).as_nanos();
        assert!((1..nanos_after(CROWD)).contains(&nanos_after(2 * CROWD)));
    }
}
