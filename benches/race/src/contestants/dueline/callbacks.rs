//! `dueline::event`.

use std::time::Duration;

use dueline::event::{self, Event};

use super::Dueline;
use crate::contestants::Callbacks;

impl Callbacks for Dueline {
    type Delay = Duration;
    type Timer = Event;

    const NEVER_EARLY: bool = true;

    fn delay(duration: Duration) -> Duration {
        duration
    }

    fn once(delay: Duration, callback: fn()) {
        drop(Self::arm(delay, callback));
    }

    fn arm(delay: Duration, callback: fn()) -> Event {
        event::timer(delay).on(move |_, _| callback())
    }

    fn rearm(timer: &Event, delay: Duration) {
        timer.rearm(delay);
    }

    fn discard(timer: Event) {
        timer.cancel();
    }
}
