//! What a task shares with its join handle.

use std::mem;
use std::sync::OnceLock;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::task::{Poll, Waker};

use parking_lot::Mutex;

use super::abort::AbortHandle;
use super::address::Address;
use crate::unwind::Payload;

/// The output, or the panic, or neither for a task that was cancelled.
pub(super) type Ending<T> = Result<T, Option<Payload>>;

pub(super) struct Outcome<T> {
    stage: Mutex<Stage<T>>,
    address: AtomicUsize,
    /// Made when first asked for, under the lock, as few tasks ever need one.
    control: OnceLock<AbortHandle>,
}

enum Stage<T> {
    Running { joiner: Option<Waker> },
    Ended(Ending<T>),
    Taken,
}

impl<T> Stage<T> {
    #[inline]
    #[track_caller]
    fn take_ending(&mut self) -> Ending<T> {
        match mem::replace(self, Stage::Taken) {
            Stage::Ended(ending) => ending,
            _ => panic!("a JoinHandle was polled after it had completed"),
        }
    }
}

impl<T> Outcome<T> {
    #[inline]
    pub(super) fn new() -> Self {
        Self {
            stage: Mutex::new(Stage::Running { joiner: None }),
            address: AtomicUsize::new(Address::NONE.0),
            control: OnceLock::new(),
        }
    }

    #[inline]
    pub(super) fn address(&self) -> Address {
        Address(self.address.load(Relaxed))
    }

    /// For a task whose handle has not been given out.
    #[inline]
    pub(super) fn place_unshared(&self, address: Address) {
        self.address.store(address.0, Relaxed);
    }

    pub(super) fn place(&self, address: Address) {
        let _stage = self.stage.lock();
        self.place_unshared(address);
        if let Some(control) = self.control.get() {
            control.place(address);
        }
    }

    pub(super) fn control(&self) -> &AbortHandle {
        self.control.get().unwrap_or_else(|| {
            let stage = self.stage.lock();
            let finished = !matches!(*stage, Stage::Running { .. });
            self.control
                .get_or_init(|| AbortHandle::new(self.address(), finished))
        })
    }

    #[inline]
    pub(super) fn existing_control(&self) -> Option<&AbortHandle> {
        self.control.get()
    }

    pub(super) fn is_finished(&self) -> bool {
        !matches!(*self.stage.lock(), Stage::Running { .. })
    }

    #[inline]
    pub(super) fn finish(&self, ending: Ending<T>) {
        let mut stage = self.stage.lock();
        let before = mem::replace(&mut *stage, Stage::Ended(ending));
        if let Some(control) = self.control.get() {
            control.set_finished();
        }
        drop(stage);
        if let Stage::Running {
            joiner: Some(joiner),
        } = before
        {
            joiner.wake();
        }
    }

    /// The task must have ended.
    #[inline]
    #[track_caller]
    pub(super) fn take_ending(&mut self) -> Ending<T> {
        self.stage.get_mut().take_ending()
    }

    /// Takes the ending if there is one, or else arranges to wake `waker`.
    #[inline]
    #[track_caller]
    pub(super) fn poll(&self, waker: &Waker) -> Poll<Ending<T>> {
        let mut clone = None;
        loop {
            let mut stage = self.stage.lock();
            match &mut *stage {
                Stage::Running {
                    joiner: Some(joiner),
                } if joiner.will_wake(waker) => return Poll::Pending,
                Stage::Running { joiner } if clone.is_some() => {
                    mem::swap(joiner, &mut clone);
                    return Poll::Pending;
                }
                Stage::Running { .. } => {}
                ended => return Poll::Ready(ended.take_ending()),
            }
            drop(stage);
            clone = Some(waker.clone());
        }
    }

    /// Drops the joiner's waker, or the output that it did not take.
    pub(super) fn detach(&self) {
        let mut stage = self.stage.lock();
        let after = if matches!(*stage, Stage::Running { .. }) {
            Stage::Running { joiner: None }
        } else {
            Stage::Taken
        };
        let before = mem::replace(&mut *stage, after);
        drop(stage);
        drop(before);
    }
}
