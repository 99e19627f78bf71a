//! Settings for a runtime.

use std::io;

use super::event_loop::EventLoop;
use super::{Precision, Runtime};

/// Settings for a [`Runtime`].
///
/// ```
/// let settings = dueline::Runtime::builder().precision(dueline::Precision::Exact);
/// let (first, second) = (settings.build()?, settings.build()?);
/// assert_eq!(first.block_on(async { 3 }) + second.block_on(async { 4 }), 7);
/// # std::io::Result::Ok(())
/// ```
#[derive(Clone, Debug, Default)]
#[must_use = "call `build` to make the runtime"]
pub struct Builder {
    start_paused: bool,
    precision: Precision,
}

impl Builder {
    /// The default settings: a running clock, and [`Precision::Balanced`].
    ///
    /// ```
    /// assert_eq!(dueline::Builder::new().build()?.block_on(async { 7 }), 7);
    /// # std::io::Result::Ok(())
    /// ```
    pub fn new() -> Self {
        Self::default()
    }

    /// Whether the clock starts [paused](crate::time::pause).
    ///
    /// ```
    /// # use dueline::time::{Duration, Instant, sleep};
    /// dueline::Runtime::builder().start_paused(true).build()?.block_on(async {
    ///     let start = Instant::now();
    ///     sleep(Duration::from_secs(3600)).await;
    ///     assert_eq!(start.elapsed(), Duration::from_secs(3600));
    /// });
    /// # std::io::Result::Ok(())
    /// ```
    pub fn start_paused(mut self, paused: bool) -> Self {
        self.start_paused = paused;
        self
    }

    /// How much CPU to spend on being punctual.
    ///
    /// ```
    /// # use dueline::time::{Duration, Instant, sleep};
    /// let runtime = dueline::Runtime::builder().precision(dueline::Precision::Exact).build()?;
    /// let start = Instant::now();
    /// runtime.block_on(sleep(Duration::from_micros(250)));
    /// assert!(start.elapsed() >= Duration::from_micros(250));
    /// # std::io::Result::Ok(())
    /// ```
    pub fn precision(mut self, precision: Precision) -> Self {
        self.precision = precision;
        self
    }

    /// Makes the runtime.
    ///
    /// # Errors
    /// If the system refuses its file descriptors: four, on Linux. Also past the limit on runtimes
    /// alive at once, which is 1,023 on 32-bit targets.
    ///
    /// # Examples
    /// ```
    /// let runtime = dueline::Runtime::builder().build()?;
    /// assert_eq!(runtime.block_on(async { 7 }), 7);
    /// # std::io::Result::Ok(())
    /// ```
    pub fn build(&self) -> io::Result<Runtime> {
        Ok(Runtime {
            event_loop: EventLoop::new(self.start_paused, self.precision)?,
        })
    }
}
