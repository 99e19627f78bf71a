//! How punctual the loop is.

/// How much CPU a runtime spends on being punctual. No timer is early under either.
///
/// ```
/// # use dueline::time::{Duration, Instant, interval};
/// use dueline::{Precision, Runtime};
///
/// // Paces packets 100 µs apart.
/// Runtime::builder().precision(Precision::Exact).build()?.block_on(async {
///     let mut pace = interval(Duration::from_micros(100));
///     for _ in 0..10 {
///         assert!(pace.tick().await <= Instant::now());
///     }
/// });
/// # std::io::Result::Ok(())
/// ```
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Precision {
    /// A lone timer is as punctual as the kernel. When timers fall due densely, wake-ups are spaced:
    /// a timer may wait 1% longer, and 1 ms at most. The loop never spins.
    #[default]
    Balanced,
    /// The loop wakes ahead of each deadline and spins the rest, 1 ms at most. That brings lateness to
    /// about a microsecond, and keeps a core busy if deadlines are dense.
    Exact,
}
