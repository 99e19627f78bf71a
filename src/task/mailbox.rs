//! Wakes and new tasks for a runtime, from outside it.

use std::mem;
use std::sync::atomic::Ordering::Relaxed;
use std::task::Waker;

use super::bit_set::BitSet;
use super::cell::SendTask;
use crate::slab::Key;
use crate::sync::Mutex;
use crate::sync::atomic::AtomicBool;

pub(crate) struct Mailbox {
    state: Mutex<State>,
    /// Only a hint: `unpark` is what keeps the loop from missing a letter.
    has_letters: AtomicBool,
    unpark: Waker,
}

#[derive(Default)]
struct State {
    letters: Vec<Letter>,
    /// The slots with a wake among the letters, so that the letters cannot outgrow the tasks.
    woken: BitSet,
    closed: bool,
}

pub(super) enum Letter {
    Wake(Key),
    Spawn(SendTask),
}

impl Mailbox {
    pub(super) fn new(unpark: Waker) -> Self {
        Self {
            state: Mutex::new(State::default()),
            has_letters: AtomicBool::new(false),
            unpark,
        }
    }

    pub(super) fn wake(&self, slot: Key) {
        self.post(Letter::Wake(slot));
    }

    /// If the runtime is gone, the task is cancelled.
    pub(crate) fn spawn(&self, task: SendTask) {
        if let Some(Letter::Spawn(task)) = self.post(Letter::Spawn(task)) {
            task.cancel();
        }
    }

    /// Gives back a letter that is not wanted.
    fn post(&self, letter: Letter) -> Option<Letter> {
        let mut state = self.state.lock();
        if state.closed || matches!(letter, Letter::Wake(slot) if !state.woken.insert(slot)) {
            return Some(letter);
        }
        state.letters.push(letter);
        self.has_letters.store(true, Relaxed);
        drop(state);
        self.unpark();
        None
    }

    pub(crate) fn unpark(&self) {
        self.unpark.wake_by_ref();
    }

    #[inline]
    pub(super) fn has_letters(&self) -> bool {
        self.has_letters.load(Relaxed)
    }

    pub(super) fn take(&self) -> Vec<Letter> {
        let mut state = self.state.lock();
        self.has_letters.store(false, Relaxed);
        let letters = mem::take(&mut state.letters);
        for letter in &letters {
            if let Letter::Wake(slot) = letter {
                state.woken.remove(*slot);
            }
        }
        letters
    }

    /// Refuses all letters from now on. Those already here can still be taken.
    pub(super) fn close(&self) {
        self.state.lock().closed = true;
    }
}
