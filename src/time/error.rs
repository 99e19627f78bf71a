//! The error of a timeout.
//!
//! ```
//! use dueline::time::{Duration, error::Elapsed, timeout};
//!
//! let silence = timeout(Duration::from_millis(1), std::future::pending::<()>());
//! let error: Elapsed = futures::executor::block_on(silence).unwrap_err();
//! assert_eq!(error.to_string(), "deadline has elapsed");
//! ```

use std::{fmt, io};

/// The time allowed ran out. It converts into an [`io::Error`] of kind `TimedOut`.
///
/// ```
/// # use dueline::time::{Duration, timeout};
/// # dueline::block_on(async {
/// # dueline::time::pause();
/// use std::io;
///
/// async fn fetch() -> io::Result<String> {
///     timeout(Duration::from_secs(5), std::future::pending()).await?
/// }
/// assert_eq!(fetch().await.unwrap_err().kind(), io::ErrorKind::TimedOut);
/// # });
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Elapsed(pub(crate) ());

impl fmt::Display for Elapsed {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad("deadline has elapsed")
    }
}

impl std::error::Error for Elapsed {}

impl From<Elapsed> for io::Error {
    fn from(_: Elapsed) -> Self {
        io::ErrorKind::TimedOut.into()
    }
}
