//! Tasks, and the handles that join or abort them.
//!
//! A task stays on its runtime's thread, so its future need not be `Send`. It runs until it yields,
//! and its panic reaches its [`JoinHandle`] and no one else.
//!
//! ```
//! dueline::block_on(async {
//!     let good = dueline::spawn(async { 7 });
//!     let bad = dueline::spawn(async { panic!("out of order") });
//!     assert!(bad.await.unwrap_err().is_panic());
//!     assert_eq!(good.await.unwrap(), 7);
//! });
//! ```

mod abort;
mod address;
mod bit_set;
mod cell;
mod fifo;
mod id;
mod join_error;
mod join_handle;
mod join_set;
mod mailbox;
mod outcome;
mod priority;
mod run_queue;
mod scheduler;
mod spawn;
mod yielding;

pub use crate::runtime::spawn_blocking;
pub use abort::AbortHandle;
pub(crate) use cell::{SendTask, send_task};
pub use id::Id;
pub use join_error::JoinError;
pub use join_handle::JoinHandle;
pub use join_set::JoinSet;
pub(crate) use mailbox::Mailbox;
pub use priority::Priority;
pub(crate) use scheduler::{Next, Scheduler, escalate_panic, is_in_another_runtime, spawn_parked};
pub use spawn::{spawn, spawn_with_priority};
pub use yielding::{consume_budget, yield_now};
