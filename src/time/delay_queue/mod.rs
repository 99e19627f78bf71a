//! A queue that gives back each item when its deadline comes. See [`DelayQueue`].

mod agenda;
mod consumer;
mod expired;
mod key;
mod queue;
mod timeline;

pub use expired::Expired;
pub use key::Key;
pub use queue::DelayQueue;
