//! The primitives of the cross-thread hand-offs, which loom replaces to check them.

#[cfg(not(all(test, dueline_loom)))]
pub(crate) use {parking_lot::Mutex, std::sync::atomic};

#[cfg(all(test, dueline_loom))]
pub(crate) use loom::sync::atomic;

#[cfg(all(test, dueline_loom))]
pub(crate) struct Mutex<T>(loom::sync::Mutex<T>);

#[cfg(all(test, dueline_loom))]
impl<T> Mutex<T> {
    pub(crate) fn new(value: T) -> Self {
        Self(loom::sync::Mutex::new(value))
    }

    pub(crate) fn lock(&self) -> loom::sync::MutexGuard<'_, T> {
        self.0.lock().unwrap()
    }
}
