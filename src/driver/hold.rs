//! Keeps a paused clock from jumping.

use std::fmt;
use std::sync::Arc;

use super::core::Core;
use super::home::Home;

/// While one lives, a paused clock moves only by [`advance`](crate::time::advance).
///
/// Made by [`hold_clock`](crate::time::hold_clock). It can be dropped on any thread.
///
/// ```
/// # use dueline::time::{self, Duration, sleep};
/// # dueline::block_on(async {
/// time::pause();
/// let hold = time::hold_clock();
/// let nap = sleep(Duration::from_secs(3600));
/// std::thread::spawn(move || drop(hold));
/// nap.await; // Ends once the hold has gone.
/// # });
/// ```
#[must_use = "the clock is held only until this is dropped"]
pub struct ClockHold(Option<Arc<Home>>);

impl ClockHold {
    pub(crate) fn new(holdable: Option<&Holdable>) -> Self {
        Self(holdable.map(|Holdable(home)| {
            home.add_hold();
            Arc::clone(home)
        }))
    }
}

impl Drop for ClockHold {
    fn drop(&mut self) {
        if let Some(home) = &self.0 {
            home.remove_hold();
        }
    }
}

impl fmt::Debug for ClockHold {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("ClockHold").finish_non_exhaustive()
    }
}

/// A driver's clock, for taking a hold on it from any thread.
pub(crate) struct Holdable(Arc<Home>);

impl Holdable {
    pub(crate) fn of(core: &Core) -> Self {
        Self(Arc::clone(&core.home))
    }
}
