//! Why a task gave no output.

use std::any::Any;
use std::{fmt, io};

use parking_lot::Mutex;

use super::abort::Id;
use crate::unwind::Payload;

/// A task panicked, or was cancelled: aborted, or dropped with its runtime.
pub struct JoinError {
    id: Id,
    /// The lock makes the error `Sync`.
    panic: Option<Mutex<Payload>>,
}

impl JoinError {
    pub(super) fn new(id: Id, panic: Option<Payload>) -> Self {
        Self {
            id,
            panic: panic.map(Mutex::new),
        }
    }

    /// Whether the task was cancelled.
    #[must_use]
    pub fn is_cancelled(&self) -> bool {
        self.panic.is_none()
    }

    /// Whether the task panicked.
    #[must_use]
    pub fn is_panic(&self) -> bool {
        self.panic.is_some()
    }

    /// The task's name.
    #[must_use]
    pub fn id(&self) -> Id {
        self.id
    }

    /// The panic's payload, for [`std::panic::resume_unwind`].
    ///
    /// # Panics
    /// If the task was cancelled.
    #[must_use]
    #[track_caller]
    pub fn into_panic(self) -> Box<dyn Any + Send> {
        self.try_into_panic().expect("the task did not panic")
    }

    /// The panic's payload.
    ///
    /// # Errors
    /// Gives the error back if the task was cancelled.
    pub fn try_into_panic(mut self) -> Result<Box<dyn Any + Send>, JoinError> {
        self.panic.take().map(Mutex::into_inner).ok_or(self)
    }
}

impl fmt::Display for JoinError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Some(panic) = &self.panic else {
            return write!(f, "task {} was cancelled", self.id);
        };
        let message = {
            let payload = panic.lock();
            let literal = payload.downcast_ref::<&str>().map(|&text| text.to_owned());
            literal.or_else(|| payload.downcast_ref::<String>().cloned())
        };
        write!(f, "task {} panicked", self.id)?;
        message.map_or(Ok(()), |message| write!(f, " with message {message:?}"))
    }
}

impl fmt::Debug for JoinError {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "JoinError({self})")
    }
}

impl std::error::Error for JoinError {}

impl From<JoinError> for io::Error {
    fn from(error: JoinError) -> Self {
        io::Error::other(error)
    }
}
