//! How a descriptor is watched by a mio `Poll`.
//!
//! A backend supplies:
//! - `Source`: what can be watched;
//! - `Watch`: one source's entry in a `Poll`;
//! - `probe`: whether a source is ready at this moment, where the system can tell.
#![cfg_attr(
    not(any(unix, feature = "net")),
    allow(unused, reason = "Windows can watch only sockets")
)]

#[cfg_attr(unix, path = "unix.rs")]
#[cfg_attr(windows, path = "windows.rs")]
mod backend;

pub(crate) use backend::*;

/// One of the two halves of a source, which become ready separately.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Direction {
    Read,
    Write,
}
