//! Which task runs first.

/// A task's rank: at every poll, the ready task with the smallest number runs.
///
/// Priorities are strict, so a task that is always ready keeps lower ones waiting. Timers and I/O are
/// served whatever is queued.
///
/// ```
/// # dueline::block_on(async {
/// use dueline::{Priority, spawn_with_priority};
///
/// let order = std::rc::Rc::new(std::cell::RefCell::new(Vec::new()));
/// let tasks = [Priority::LOW, Priority(100), Priority::HIGH].map(|priority| {
///     let order = order.clone();
///     spawn_with_priority(priority, async move { order.borrow_mut().push(priority) })
/// });
/// futures::future::join_all(tasks).await;
/// assert_eq!(order.take(), [Priority::HIGH, Priority(100), Priority::LOW]);
/// # });
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Priority(pub u8);

impl Priority {
    /// Ahead of ordinary tasks.
    ///
    /// ```
    /// # use dueline::Priority;
    /// assert!(Priority::HIGH < Priority::NORMAL);
    /// ```
    pub const HIGH: Priority = Priority(64);

    /// That of [`spawn`](crate::spawn) and [`block_on`](crate::block_on).
    ///
    /// ```
    /// # use dueline::Priority;
    /// assert_eq!(Priority::default(), Priority::NORMAL);
    /// ```
    pub const NORMAL: Priority = Priority(128);

    /// Behind ordinary tasks.
    ///
    /// ```
    /// # use dueline::Priority;
    /// assert!(Priority::LOW > Priority::NORMAL);
    /// ```
    pub const LOW: Priority = Priority(192);
}

impl Default for Priority {
    fn default() -> Self {
        Self::NORMAL
    }
}
