//! Settings for a runtime.

use std::io;

use super::event_loop::EventLoop;
use super::{Precision, Runtime};

/// Settings for a [`Runtime`].
#[derive(Clone, Debug, Default)]
#[must_use = "call `build` to make the runtime"]
pub struct Builder {
    start_paused: bool,
    precision: Precision,
}

impl Builder {
    /// The default settings: a running clock, and [`Precision::Balanced`].
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether the clock starts [paused](crate::time::pause).
    pub fn start_paused(mut self, paused: bool) -> Self {
        self.start_paused = paused;
        self
    }

    /// How much CPU to spend on being punctual.
    pub fn precision(mut self, precision: Precision) -> Self {
        self.precision = precision;
        self
    }

    /// Makes the runtime.
    ///
    /// # Errors
    /// If the system refuses its file descriptors: three, on Linux.
    pub fn build(&self) -> io::Result<Runtime> {
        Ok(Runtime {
            event_loop: EventLoop::new(self.start_paused, self.precision)?,
        })
    }
}
