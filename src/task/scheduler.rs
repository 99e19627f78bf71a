//! One runtime's tasks, on its own thread.

use std::cell::{self, RefCell};
use std::io;
use std::rc::Rc;
use std::sync::Arc;
use std::task::{Context, RawWakerVTable, Waker};

use super::address::{Address, MAX_SLOTS, RuntimeId, VTABLE};
use super::cell::{Cell, LocalTask, Task};
use super::join_handle::JoinHandle;
use super::mailbox::{Letter, Mailbox};
use super::priority::Priority;
use super::run_queue::RunQueue;
use crate::ambient::{Ambient, Scope};
use crate::slab::{Key, Slab};
use crate::unwind::{self, Payload};
use crate::{budget, sys};

thread_local! {
    static RUNNING: Ambient<Rc<Scheduler>> = const { Ambient::new() };
}

/// The slot of `block_on`'s future, which stays on the stack.
const MAIN: Key = Key::from_index(0);

/// How many polls ahead a task's future is prefetched. Its slot is prefetched twice as far ahead.
const LOOKAHEAD: usize = 6;

const CACHE_LINE: usize = 64;
const PREFETCHED_BYTES: usize = 4 * CACHE_LINE;

/// Below this many tasks they are all in the second cache, and a glance ahead is enough.
const FEW_TASKS: usize = 2048;

pub(crate) struct Scheduler {
    id: RuntimeId,
    mailbox: Arc<Mailbox>,
    tasks: RefCell<Tasks>,
    escalated: cell::Cell<Option<Payload>>,
    has_escalated: cell::Cell<bool>,
}

#[derive(Default)]
struct Tasks {
    /// A slot is empty while its task is polled, and from the task's end until it leaves the queue.
    slots: Slab<Option<LocalTask>>,
    queue: RunQueue,
    /// The most tasks there have been since freed memory was last merged.
    peak: usize,
}

/// What came of taking the next slot off the queue.
pub(crate) enum Next {
    Polled,
    /// The caller is to poll `block_on`'s future.
    Main,
    Idle,
}

/// The scheduler of the runtime that is running on this thread.
#[inline]
pub(super) fn running() -> Option<Rc<Scheduler>> {
    RUNNING.with(Ambient::get)
}

/// Adds a task that has no handle, and is first polled when the waker returned is woken. `None` outside a
/// runtime.
#[inline]
pub(crate) fn spawn_parked(
    priority: Priority,
    future: impl Future<Output = ()> + 'static,
) -> Option<Waker> {
    Some(running()?.admit(Cell::detached(future), priority).waker())
}

/// Whether a runtime is running on this thread, and `waker` is a task of some other one.
#[inline]
pub(crate) fn is_in_another_runtime(waker: &Waker) -> bool {
    let runtime = Address(waker.data().addr()).runtime();
    RUNNING.with(|running| running.with(|scheduler| scheduler.id != runtime)) == Some(true)
}

/// Makes the running loop unwind with `panic`, straight after the current poll.
pub(crate) fn escalate_panic(panic: Payload) {
    if let Some(scheduler) = running() {
        scheduler.has_escalated.set(true);
        scheduler.escalated.set(Some(panic));
    }
}

#[inline]
fn with_tasks<R>(runtime: RuntimeId, visit: impl FnOnce(&mut Tasks) -> R) -> Option<R> {
    let visit = |scheduler: &Rc<Scheduler>| {
        (scheduler.id == runtime).then(|| visit(&mut scheduler.tasks.borrow_mut()))
    };
    RUNNING.with(|running| running.with(visit)).flatten()
}

/// Returns `false` if the task's runtime is not the one running on this thread.
#[inline]
pub(super) fn wake_if_running(address: Address) -> bool {
    with_tasks(address.runtime(), |tasks| tasks.queue.wake(address.slot())).is_some()
}

/// Has a task let go of its outcome, if the task is within reach.
#[inline]
pub(super) fn shed(address: Address, outcome: *const ()) -> bool {
    let shed = |tasks: &mut Tasks| {
        tasks.slots.get(address.slot())?;
        Some(tasks.slots[address.slot()].as_mut()?.as_mut().shed(outcome))
    };
    with_tasks(address.runtime(), shed) == Some(Some(true))
}

impl Scheduler {
    pub(crate) fn new(unpark: Waker) -> io::Result<Rc<Self>> {
        let mailbox = Arc::new(Mailbox::new(unpark));
        let mut tasks = Tasks::default();
        let main = tasks.slots.insert(None);
        tasks.queue.admit(main, Priority::NORMAL);
        Ok(Rc::new(Self {
            id: RuntimeId::register(Arc::clone(&mailbox))?,
            mailbox,
            tasks: RefCell::new(tasks),
            escalated: cell::Cell::new(None),
            has_escalated: cell::Cell::new(false),
        }))
    }

    pub(crate) fn mailbox(&self) -> &Arc<Mailbox> {
        &self.mailbox
    }

    /// The vtable of this runtime's wakers, the data of the first, and how many there can be.
    pub(crate) fn waker_range(&self) -> (&'static RawWakerVTable, usize, u32) {
        (&VTABLE, Address::new(self.id, MAIN).0, MAX_SLOTS as u32)
    }

    pub(crate) fn main_waker(&self) -> Waker {
        Address::new(self.id, MAIN).waker()
    }

    pub(crate) fn is_any_running() -> bool {
        RUNNING.with(|running| running.with(|_| ())).is_some()
    }

    pub(crate) fn enter(self: &Rc<Self>) -> Scope<Rc<Self>> {
        Scope::enter(&RUNNING, Rc::clone(self))
    }

    #[inline]
    #[track_caller]
    pub(crate) fn spawn<F: Future + 'static>(
        &self,
        priority: Priority,
        future: F,
    ) -> JoinHandle<F::Output> {
        let (task, handle) = Cell::new(future);
        handle.place(self.start(task, priority));
        handle
    }

    #[track_caller]
    fn start(&self, task: LocalTask, priority: Priority) -> Address {
        let address = self.admit(task, priority);
        self.tasks.borrow_mut().queue.wake(address.slot());
        address
    }

    #[inline]
    #[track_caller]
    fn admit(&self, task: LocalTask, priority: Priority) -> Address {
        let mut tasks = self.tasks.borrow_mut();
        assert!(
            tasks.slots.len() < MAX_SLOTS,
            "too many tasks: the limit is {MAX_SLOTS}"
        );
        let slot = tasks.slots.insert(Some(task));
        tasks.queue.admit(slot, priority);
        Address::new(self.id, slot)
    }

    /// Polls the task that is next in the queue, with a full budget.
    #[inline]
    pub(crate) fn run_next(&self) -> Next {
        let mut tasks = self.tasks.borrow_mut();
        let Some(slot) = tasks.queue.pop() else {
            return Next::Idle;
        };
        budget::grant();
        if slot == MAIN {
            return Next::Main;
        }
        if tasks.slots.len() > FEW_TASKS {
            tasks.prefetch();
        } else if let Some(next) = tasks.upcoming_task(1) {
            sys::prefetch(std::ptr::from_ref(next).cast());
        }
        let task = tasks.slots[slot].take();
        drop(tasks);
        let waker = std::mem::ManuallyDrop::new(Address::new(self.id, slot).waker());
        let task = task.and_then(|task| task.run(&mut Context::from_waker(&waker)));
        let mut tasks = self.tasks.borrow_mut();
        if task.is_some() {
            // The slot is empty, so there is nothing to drop.
            std::mem::forget(std::mem::replace(&mut tasks.slots[slot], task));
        } else if tasks.queue.retire(slot) {
            tasks.slots.remove(slot);
        }
        drop(tasks);
        if self.has_escalated.get() {
            self.resume_escalated();
        }
        Next::Polled
    }

    #[cold]
    fn resume_escalated(&self) {
        self.has_escalated.set(false);
        if let Some(panic) = self.escalated.take() {
            std::panic::resume_unwind(panic);
        }
    }

    /// Queues what other threads have woken or spawned.
    #[inline]
    pub(crate) fn collect_mail(&self) {
        if self.mailbox.has_letters() {
            self.open_letters();
        }
    }

    #[inline(never)]
    fn open_letters(&self) {
        for letter in self.mailbox.take() {
            match letter {
                Letter::Wake(slot) => self.tasks.borrow_mut().queue.wake(slot),
                Letter::Spawn(task) => {
                    let address = self.start(task, Priority::NORMAL);
                    if let Some(task) = &self.tasks.borrow().slots[address.slot()] {
                        task.place(address.0);
                    }
                }
            }
        }
    }

    #[inline]
    pub(crate) fn has_ready(&self) -> bool {
        !self.tasks.borrow().queue.is_empty()
    }

    pub(crate) fn has_tasks(&self) -> bool {
        self.tasks.borrow().slots.len() > 1
    }

    /// Keeps the allocator's work in step with a fall in the number of tasks.
    #[inline]
    pub(crate) fn merge_freed_tasks(&self) {
        const FALL: usize = 1024;
        let tasks = &mut *self.tasks.borrow_mut();
        tasks.peak = tasks.peak.max(tasks.slots.len());
        if tasks.peak - tasks.slots.len() > FALL {
            tasks.peak = tasks.slots.len();
            sys::merge_freed_blocks();
        }
    }

    pub(crate) fn trim(&self) {
        let tasks = &mut *self.tasks.borrow_mut();
        tasks.queue.shrink_for(tasks.slots.len(), tasks.slots.end());
    }

    /// Drops every task, and any that their destructors spawn.
    pub(crate) fn shut_down(&self) {
        self.mailbox.close();
        self.open_letters();
        loop {
            let doomed: Vec<LocalTask> = self
                .tasks
                .borrow_mut()
                .slots
                .places()
                .filter_map(Option::take)
                .collect();
            if doomed.is_empty() {
                break;
            }
            doomed.into_iter().for_each(|task| task.cancel());
        }
        unwind::contain(|| drop(self.escalated.take()));
    }
}

impl Tasks {
    #[inline]
    fn upcoming_task(&self, distance: usize) -> Option<&dyn Task> {
        self.slots.get(self.queue.upcoming(distance)?)?.as_deref()
    }

    #[inline]
    fn prefetch(&self) {
        if let Some(task) = self.upcoming_task(LOOKAHEAD) {
            let start = std::ptr::from_ref(task).cast::<u8>();
            let last = size_of_val(task).min(PREFETCHED_BYTES) - 1;
            for offset in (0..last).step_by(CACHE_LINE).chain([last]) {
                sys::prefetch(start.wrapping_add(offset));
            }
        }
        if let Some(far) = self.queue.upcoming(2 * LOOKAHEAD) {
            self.slots.prefetch(far);
        }
    }
}

impl Drop for Scheduler {
    fn drop(&mut self) {
        self.id.deregister();
    }
}
