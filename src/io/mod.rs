//! Readiness of file descriptors.
//!
//! On Unix, `Async` lets tasks wait on any descriptor that can be polled.
//!
//! ```
//! # #[cfg(unix)]
//! dueline::block_on(async {
//!     let (ours, _theirs) = std::os::unix::net::UnixStream::pair()?;
//!     dueline::io::Async::new(ours)?.writable().await
//! })?;
//! # std::io::Result::Ok(())
//! ```
#![cfg_attr(
    not(any(unix, feature = "net")),
    allow(unused, reason = "Windows can watch only sockets")
)]

#[cfg(unix)]
mod async_fd;
mod parking;
mod reactor;
mod readiness;
mod registered;
mod sources;
mod waiters;

#[cfg(unix)]
pub use async_fd::Async;
#[cfg(all(test, dueline_loom))]
pub(crate) use parking::Parking;
pub(crate) use reactor::Reactor;
pub(crate) use registered::Registered;

/// Fails as making a source would, before any step that cannot be undone.
#[cfg(feature = "net")]
pub(crate) fn require_runtime() -> std::io::Result<()> {
    sources::Sources::current().map(drop)
}
