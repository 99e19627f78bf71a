//! A thread's "current" something.

use std::cell::RefCell;
use std::mem::ManuallyDrop;

/// The contents of a thread-local that a guard fills and empties.
///
/// It has no destructor, so it costs no liveness check and still works while the thread's other
/// locals are being destroyed.
pub(crate) struct Ambient<T>(RefCell<ManuallyDrop<Option<T>>>);

impl<T> Ambient<T> {
    pub(crate) const fn new() -> Self {
        Self(RefCell::new(ManuallyDrop::new(None)))
    }

    pub(crate) fn replace(&self, value: Option<T>) -> Option<T> {
        std::mem::replace(&mut **self.0.borrow_mut(), value)
    }

    /// `visit` must run no foreign code, which could call `replace`.
    #[inline]
    pub(crate) fn with<R>(&self, visit: impl FnOnce(&T) -> R) -> Option<R> {
        self.0.borrow().as_ref().map(visit)
    }

    #[inline]
    pub(crate) fn get(&self) -> Option<T>
    where
        T: Clone,
    {
        self.with(T::clone)
    }
}

/// Puts back what an [`Ambient`] held before, when dropped.
#[cfg(feature = "rt")]
#[must_use]
pub(crate) struct Scope<T: 'static> {
    key: &'static std::thread::LocalKey<Ambient<T>>,
    previous: Option<T>,
}

#[cfg(feature = "rt")]
impl<T> Scope<T> {
    pub(crate) fn enter(key: &'static std::thread::LocalKey<Ambient<T>>, value: T) -> Self {
        let previous = key.with(|ambient| ambient.replace(Some(value)));
        Self { key, previous }
    }
}

#[cfg(feature = "rt")]
impl<T> Drop for Scope<T> {
    fn drop(&mut self) {
        self.key
            .with(|ambient| ambient.replace(self.previous.take()));
    }
}
