//! A spawned future, with its type erased. No panic gets out of these methods.

use std::pin::Pin;
use std::task::{Context, Poll};

use pin_project_lite::pin_project;
use triomphe::Arc;

use super::abort::AbortHandle;
use super::address::Address;
use super::join_handle::JoinHandle;
use super::outcome::{Ending, Outcome};
use crate::unwind;

pub(super) type LocalTask = Pin<Box<dyn Task>>;
pub(crate) type SendTask = Pin<Box<dyn Task + Send>>;

pub(crate) trait Task {
    /// Polls the task, and gives it back unless it has ended.
    fn run(self: Pin<Box<Self>>, cx: &mut Context<'_>) -> Option<LocalTask>;

    fn cancel(self: Pin<Box<Self>>);

    /// Tells the task's handles where to wake it.
    fn place(&self, address: usize);

    /// Lets go of the task's outcome if it is the one at `outcome`, whose handle is being dropped.
    fn shed(self: Pin<&mut Self>, outcome: *const ()) -> bool;
}

pin_project! {
    pub(super) struct Cell<F: Future> {
        #[pin]
        future: F,
        // `None` once no handle is left, so that a detached task is one allocation.
        outcome: Option<Arc<Outcome<F::Output>>>,
    }
}

impl<F: Future> Cell<F> {
    #[inline]
    pub(super) fn new(future: F) -> (Pin<Box<Self>>, JoinHandle<F::Output>) {
        let outcome = Arc::new(Outcome::new());
        (
            Box::pin(Self {
                future,
                outcome: Some(Arc::clone(&outcome)),
            }),
            JoinHandle::new(outcome),
        )
    }

    #[inline]
    pub(super) fn detached(future: F) -> Pin<Box<Self>> {
        Box::pin(Self {
            future,
            outcome: None,
        })
    }

    /// The future is dropped before the handle hears of the end.
    fn end(mut self: Pin<Box<Self>>, mut ending: Ending<F::Output>) {
        let outcome = self.as_mut().project().outcome.take();
        if let Err(panic) = unwind::catch(|| drop(self)) {
            let unwanted = match ending {
                Err(Some(_)) => Err(Some(panic)),
                _ => std::mem::replace(&mut ending, Err(Some(panic))),
            };
            unwind::contain(|| drop(unwanted));
        }
        unwind::contain(|| match outcome {
            Some(outcome) => outcome.finish(ending),
            None => drop(ending),
        });
    }
}

pub(crate) fn send_task<F>(future: F) -> (SendTask, JoinHandle<F::Output>)
where
    F: Future<Output: Send> + Send + 'static,
{
    let (task, handle) = Cell::new(future);
    (task, handle)
}

impl<F: Future + 'static> Task for Cell<F> {
    fn run(mut self: Pin<Box<Self>>, cx: &mut Context<'_>) -> Option<LocalTask> {
        let this = self.as_mut().project();
        if let Some(outcome) = this.outcome {
            if outcome
                .existing_control()
                .is_some_and(AbortHandle::is_aborted)
            {
                self.cancel();
                return None;
            }
            if outcome.is_unique() && outcome.existing_control().is_none() {
                *this.outcome = None;
            }
        }
        let ending = match unwind::catch(|| this.future.poll(cx)) {
            Ok(Poll::Pending) => return Some(self),
            Ok(Poll::Ready(output)) => Ok(output),
            Err(panic) => Err(Some(panic)),
        };
        self.end(ending);
        None
    }

    fn cancel(self: Pin<Box<Self>>) {
        self.end(Err(None));
    }

    fn place(&self, address: usize) {
        if let Some(outcome) = &self.outcome {
            outcome.place(Address(address));
        }
    }

    fn shed(self: Pin<&mut Self>, outcome: *const ()) -> bool {
        self.project()
            .outcome
            .take_if(|own| Arc::as_ptr(own).cast() == outcome)
            .is_some()
    }
}
