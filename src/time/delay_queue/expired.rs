//! An item that has left its queue.

use super::Key;
use crate::clock::Instant;

/// An item that has expired or been removed from a [`DelayQueue`](super::DelayQueue).
///
/// ```
/// use dueline::time::{DelayQueue, Duration, Instant};
///
/// let mut queue = DelayQueue::new();
/// let deadline = Instant::now() + Duration::from_secs(5);
/// let key = queue.insert_at(1, deadline);
///
/// let mut item = queue.remove(&key);
/// assert_eq!((item.key(), item.deadline()), (key, deadline));
/// *item.get_mut() += 1;
/// assert_eq!(item.get_ref(), &2);
/// assert_eq!(item.into_inner(), 2);
/// ```
#[derive(Clone, Debug)]
pub struct Expired<T> {
    pub(super) value: T,
    pub(super) deadline: Instant,
    pub(super) key: Key,
}

impl<T> Expired<T> {
    /// Borrows the value.
    ///
    /// ```
    /// # use dueline::time::{DelayQueue, Duration};
    /// # let mut queue = DelayQueue::new();
    /// let key = queue.insert(7, Duration::from_secs(5));
    /// assert_eq!(queue.remove(&key).get_ref(), &7);
    /// ```
    pub fn get_ref(&self) -> &T {
        &self.value
    }

    /// Borrows the value mutably.
    ///
    /// ```
    /// # use dueline::time::{DelayQueue, Duration};
    /// # let mut queue = DelayQueue::new();
    /// let key = queue.insert(7, Duration::from_secs(5));
    /// let mut item = queue.remove(&key);
    /// *item.get_mut() += 1;
    /// assert_eq!(item.into_inner(), 8);
    /// ```
    pub fn get_mut(&mut self) -> &mut T {
        &mut self.value
    }

    /// Gives up the value.
    ///
    /// ```
    /// # use dueline::time::{DelayQueue, Duration};
    /// # let mut queue = DelayQueue::new();
    /// let key = queue.insert(7, Duration::from_secs(5));
    /// assert_eq!(queue.remove(&key).into_inner(), 7);
    /// ```
    pub fn into_inner(self) -> T {
        self.value
    }

    /// The deadline that the item last had.
    ///
    /// ```
    /// # use dueline::time::{DelayQueue, Duration};
    /// # let mut queue = DelayQueue::new();
    /// let key = queue.insert(7, Duration::from_secs(5));
    /// let deadline = queue.deadline(&key);
    /// assert_eq!(queue.remove(&key).deadline(), deadline);
    /// ```
    pub fn deadline(&self) -> Instant {
        self.deadline
    }

    /// The key that the item had, which is now stale.
    ///
    /// ```
    /// # use dueline::time::{DelayQueue, Duration};
    /// # let mut queue = DelayQueue::new();
    /// let key = queue.insert(7, Duration::from_secs(5));
    /// assert_eq!(queue.remove(&key).key(), key);
    /// ```
    pub fn key(&self) -> Key {
        self.key
    }
}
