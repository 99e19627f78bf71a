//! Why a task gave no output.

use std::any::Any;
use std::{fmt, io};

use parking_lot::Mutex;

use super::id::Id;
use crate::unwind::Payload;

/// A task panicked, or was cancelled: aborted, or dropped with its runtime.
///
/// It converts into an [`io::Error`] of kind `Other`.
///
/// ```
/// # dueline::block_on(async {
/// let error = dueline::spawn(async { panic!("out of order") }).await.unwrap_err();
/// assert!(error.to_string().contains("out of order"));
/// # });
/// ```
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
    ///
    /// ```
    /// let runtime = dueline::Runtime::new().unwrap();
    /// let task = runtime.spawn(async {});
    /// drop(runtime);
    /// assert!(dueline::block_on(task).unwrap_err().is_cancelled());
    /// ```
    #[must_use]
    pub fn is_cancelled(&self) -> bool {
        self.panic.is_none()
    }

    /// Whether the task panicked.
    ///
    /// ```
    /// # dueline::block_on(async {
    /// let task = dueline::spawn(async { panic!("out of order") });
    /// assert!(task.await.unwrap_err().is_panic());
    /// # });
    /// ```
    #[must_use]
    pub fn is_panic(&self) -> bool {
        self.panic.is_some()
    }

    /// The task's name.
    ///
    /// ```
    /// # dueline::block_on(async {
    /// let task = dueline::spawn(async { panic!("out of order") });
    /// let id = task.id();
    /// assert_eq!(task.await.unwrap_err().id(), id);
    /// # });
    /// ```
    #[must_use]
    pub fn id(&self) -> Id {
        self.id
    }

    /// The panic's payload, for [`std::panic::resume_unwind`].
    ///
    /// # Panics
    /// If the task was cancelled.
    ///
    /// # Examples
    /// ```
    /// # dueline::block_on(async {
    /// let error = dueline::spawn(async { panic!("out of order") }).await.unwrap_err();
    /// assert_eq!(error.into_panic().downcast_ref(), Some(&"out of order"));
    /// # });
    /// ```
    #[must_use]
    #[track_caller]
    pub fn into_panic(self) -> Box<dyn Any + Send> {
        self.try_into_panic().expect("the task did not panic")
    }

    /// The panic's payload.
    ///
    /// # Errors
    /// Gives the error back if the task was cancelled.
    ///
    /// # Examples
    /// ```
    /// # dueline::block_on(async {
    /// let task = dueline::spawn(async {});
    /// task.abort();
    /// let error = task.await.unwrap_err();
    /// assert!(error.try_into_panic().unwrap_err().is_cancelled());
    /// # });
    /// ```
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
