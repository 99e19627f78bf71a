//! A queue that gives back each item when its deadline comes. See [`DelayQueue`].
//!
//! ```
//! use dueline::time::{DelayQueue, Duration};
//!
//! let mut retries = DelayQueue::new();
//! retries.insert("ping", Duration::from_millis(1));
//! assert_eq!(futures::executor::block_on(retries.next_expired()).into_inner(), "ping");
//! ```

mod agenda;
mod consumer;
mod expired;
mod key;
mod queue;
mod timeline;

pub use expired::Expired;
pub use key::Key;
pub use queue::DelayQueue;
