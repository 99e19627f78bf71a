//! The primitives of the cross-thread hand-offs, which loom replaces to check them.

#[cfg(all(test, dueline_loom))]
pub(crate) mod bell;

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

/// Runs `check` in every order of its threads that needs at most three preemptions.
#[cfg(all(test, dueline_loom))]
pub(crate) fn model(check: impl Fn() + Send + Sync + 'static) {
    let mut builder = loom::model::Builder::new();
    builder.preemption_bound.get_or_insert(3);
    builder.check(check);
}
