//! The workloads, each written once for all contestants.

pub mod callbacks;
pub mod churn;
pub mod delay_queue;
pub mod echo;
pub mod fire;
pub mod http;
pub mod idle;
pub mod late;
pub mod memory;
pub mod pause;
pub mod periodic;
pub mod remote;
pub mod rpc;
pub mod streams;
pub mod tasks;
