//! Readiness of file descriptors.

mod parking;
mod reactor;

pub(crate) use reactor::Reactor;
