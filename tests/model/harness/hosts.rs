//! The real drivers and runtimes.

use std::cell::Cell;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::task::Wake;
use std::thread;
use std::time::Duration;

use dueline::Runtime;
use dueline::time::{self, Driver, Instant};

use super::reference::{HostId, Reference, TaskId};
use super::tape::{HostKind, Step};
use super::tasks;
use super::world::{Actor, Shared, World};

pub enum Host {
    Driver(DriverHost),
    Runtime {
        runtime: Runtime,
        id: HostId,
        /// Every `block_on` is the same task, which takes up the timers that the last one left.
        main: TaskId,
    },
}

impl Host {
    pub fn open(kind: HostKind, world: &Shared) -> Self {
        let world = &mut *world.lock().unwrap();
        match kind {
            HostKind::Driver => Self::Driver(DriverHost::open(&mut world.reference)),
            HostKind::Runtime => {
                let runtime = Runtime::builder().start_paused(true).build().unwrap();
                Self::Runtime {
                    id: (world.reference).open(runtime.block_on(async { Instant::now() })),
                    main: world.tasks.new_id(),
                    runtime,
                }
            }
        }
    }

    pub fn visit(&self, world: &Shared) {
        match self {
            Self::Driver(host) => {
                let world = &mut *world.lock().unwrap();
                let _entered = host.driver.enter();
                let count = world.tape.steps_on_driver();
                world.take_steps(Actor::Owner(host), count);
            }
            Self::Runtime { runtime, id, main } => {
                runtime.block_on(tasks::main_task(world, *id, *main));
            }
        }
    }

    /// Fires every timer that is left, so that none goes unchecked.
    pub fn run_out(&self, world: &Shared) {
        let is_armed = |id| world.lock().unwrap().reference.next_deadline(id).is_some();
        match self {
            Self::Driver(host) => {
                let _entered = host.driver.enter();
                while is_armed(host.id) {
                    let world = &mut *world.lock().unwrap();
                    world.take_step(Actor::Owner(host), Step::AdvanceToNext);
                }
                let world = &mut *world.lock().unwrap();
                world.take_step(Actor::Owner(host), Step::Audit);
            }
            Self::Runtime { runtime, id, main } => {
                runtime.block_on(tasks::last_main_task(world, *id, *main));
            }
        }
    }

    pub fn close(self, world: &Shared) {
        let id = match &self {
            Self::Driver(DriverHost { id, .. }) | Self::Runtime { id, .. } => *id,
        };
        world.lock().unwrap().reference[id].is_open = false;
        drop(self);
        world.lock().unwrap().check_closed(id);
    }
}

pub struct DriverHost {
    pub driver: Driver,
    pub id: HostId,
    /// Whether the last turn said that the host may park.
    is_parked: Cell<bool>,
    unparked: Arc<Flag>,
}

#[derive(Default)]
struct Flag(AtomicBool);

impl Wake for Flag {
    fn wake(self: Arc<Self>) {
        self.0.store(true, SeqCst);
    }
}

impl DriverHost {
    fn open(reference: &mut Reference) -> Self {
        let unparked = Arc::new(Flag::default());
        let driver = Driver::new(Arc::clone(&unparked).into());
        let entered = driver.enter();
        time::pause();
        let id = reference.open(Instant::now());
        drop(entered);
        Self {
            driver,
            id,
            is_parked: Cell::new(false),
            unparked,
        }
    }

    pub fn turn(&self, reference: &mut Reference) {
        let has_due = reference.has_due(self.id);
        let was_unparked = self.unparked.0.swap(false, SeqCst);
        if has_due && self.is_parked.get() {
            assert!(was_unparked, "a timer fell due while the host slept on");
        }
        assert_eq!(self.driver.turn(), has_due.then_some(Duration::ZERO));
        self.is_parked.set(!has_due);
        reference.advance_to(self.id, reference[self.id].now);
    }
}

impl World {
    pub fn travel(&mut self) {
        let journey = || {
            let host = DriverHost::open(&mut self.reference);
            let (id, entered) = (host.id, host.driver.enter());
            let count = self.tape.steps_in_passing();
            self.take_steps(Actor::Traveller(&host), count);
            drop(entered);
            self.reference[id].is_open = false;
            drop(host);
            self.check_closed(id);
        };
        thread::scope(|scope| scope.spawn(journey).join().unwrap());
    }
}
