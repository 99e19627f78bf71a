//! Tasks that take a few steps whenever they are polled. Each poll must be one that the reference
//! expects: of that task, at that time.

use std::collections::BTreeMap;
use std::future::poll_fn;
use std::mem;
use std::pin::Pin;
use std::sync::Arc;
use std::task::{Context, Poll};
use std::time::Duration;

use dueline::task::JoinHandle;
use dueline::time::metrics;
use futures::FutureExt;

use super::reference::{HostId, Place, TaskId};
use super::tape::{Recipe, Step, TimerId, When};
use super::world::{Actor, Running, Shared, World};

/// Out of the tape's reach, so that nothing can leave `block_on` waiting for ever.
const MAIN_ALARM: TimerId = TimerId(u16::MAX);

#[derive(Default)]
pub struct Tasks {
    issued: usize,
    live: BTreeMap<TaskId, Live>,
    /// With whether each was cancelled.
    ended: Vec<(JoinHandle<()>, bool)>,
}

struct Live {
    host: HostId,
    handle: JoinHandle<()>,
    is_aborted: bool,
}

impl Tasks {
    pub fn new_id(&mut self) -> TaskId {
        self.issued += 1;
        TaskId(self.issued)
    }
}

struct Spawned {
    host: HostId,
    task: TaskId,
    world: Shared,
}

impl Future for Spawned {
    type Output = ();

    fn poll(self: Pin<&mut Self>, cx: &mut Context<'_>) -> Poll<()> {
        let (task, waker) = (self.task, cx.waker());
        let running = Running {
            host: self.host,
            task,
            waker,
            world: &self.world,
        };
        running.take_turn(|world| {
            assert!(!world.tasks.live[&task].is_aborted, "polled after abort");
            world.act(&running);
            if world.tape.task_goes_on() {
                return Poll::Pending;
            }
            world.end(task, false);
            Poll::Ready(())
        })
    }
}

impl Drop for Spawned {
    fn drop(&mut self) {
        let Ok(mut world) = self.world.lock() else {
            return;
        };
        if let Some(live) = world.tasks.live.get(&self.task) {
            if world.reference[self.host].is_open {
                assert!(live.is_aborted, "a task was dropped for no reason");
                world.catch_up_with_loop(self.host);
            }
            world.end(self.task, true);
        }
    }
}

/// Takes steps and sleeps, for as long as the tape says.
pub fn main_task(world: &Shared, host: HostId, task: TaskId) -> impl Future<Output = ()> {
    as_main(world, host, task, |world, running| {
        if !world.tape.task_goes_on() {
            return Poll::Ready(());
        }
        let nap = world.tape.finite_duration();
        world.nap(running, nap);
        Poll::Pending
    })
}

/// Sleeps until no timer is left.
pub fn last_main_task(world: &Shared, host: HostId, task: TaskId) -> impl Future<Output = ()> {
    as_main(world, host, task, move |world, running| {
        let Some(&(last, _)) = world.reference.armed(host).last() else {
            world.take_step(Actor::Task(running), Step::Audit);
            return Poll::Ready(());
        };
        world.nap(running, last - world.reference[host].now);
        Poll::Pending
    })
}

fn as_main(
    world: &Shared,
    host: HostId,
    task: TaskId,
    body: impl Fn(&mut World, &Running<'_>) -> Poll<()>,
) -> impl Future<Output = ()> {
    {
        let runtime = &mut world.lock().unwrap().reference[host];
        runtime.forget(task);
        runtime.make_ready(task, Place::Anywhere);
    }
    poll_fn(move |cx| {
        let waker = cx.waker();
        let running = Running {
            host,
            task,
            waker,
            world,
        };
        running.take_turn(|world| {
            world.remove(MAIN_ALARM);
            world.act(&running);
            body(world, &running)
        })
    })
}

impl Running<'_> {
    fn take_turn(&self, body: impl FnOnce(&mut World) -> Poll<()>) -> Poll<()> {
        let (world, host) = (&mut *self.world.lock().unwrap(), self.host);
        world.catch_up_with_loop(host);
        let reference = &mut world.reference;
        while reference[host].ready.is_empty() {
            let next = reference.next_deadline(host);
            reference.advance_to(host, next.expect("a poll with nothing to cause it"));
        }
        let (task, runtime) = (self.task, &mut reference[host]);
        assert!(
            runtime.may_run(task),
            "{task:?} ran out of turn: {:?}",
            runtime.ready
        );
        runtime.forget(task);
        world.check_clock_and_wakes(host);
        body(world)
    }
}

impl World {
    /// A busy loop may fire a timer that was reset to the past after any poll, so ask whether it has.
    fn catch_up_with_loop(&mut self, host: HostId) {
        let reference = &mut self.reference;
        if reference.has_due(host) && metrics().fired > reference[host].fired {
            reference.advance_to(host, reference[host].now);
        }
    }

    /// Polls the timers that woke the task, as `select!` would, and then follows the tape.
    fn act(&mut self, running: &Running<'_>) {
        for (id, was_woken) in self.reference.watched_by(running.task) {
            if was_woken {
                self.poll_in_task(running, id);
            }
        }
        let count = self.tape.steps_in_passing();
        self.take_steps(Actor::Task(running), count);
    }

    fn nap(&mut self, running: &Running<'_>, at_least: Duration) {
        let nap = at_least.max(Duration::from_nanos(1));
        self.make(running.host, MAIN_ALARM, Recipe::Sleep(When::After(nap)));
        self.poll_in_task(running, MAIN_ALARM);
    }

    pub fn spawn(&mut self, parent: &Running<'_>) {
        let (host, task) = (parent.host, self.tasks.new_id());
        let world = Arc::clone(parent.world);
        let live = Live {
            host,
            handle: dueline::spawn(Spawned { host, task, world }),
            is_aborted: false,
        };
        self.tasks.live.insert(task, live);
        self.reference[host].make_ready(task, Place::Anywhere);
    }

    pub fn abort(&mut self, choice: usize) {
        let place = choice % self.tasks.live.len().max(1);
        if let Some((&task, live)) = self.tasks.live.iter_mut().nth(place) {
            live.handle.abort();
            live.is_aborted = true;
            let runtime = &mut self.reference[live.host];
            // It goes without a poll, so the tasks behind it need not see it go first.
            runtime.forget(task);
            runtime.make_ready(task, Place::Anywhere);
        }
    }

    /// A task takes with it the timers that it waits on.
    fn end(&mut self, task: TaskId, is_cancelled: bool) {
        let live = self.tasks.live.remove(&task).unwrap();
        self.reference[live.host].forget(task);
        self.tasks.ended.push((live.handle, is_cancelled));
        for (id, _) in self.reference.watched_by(task) {
            self.remove(id);
        }
    }

    pub fn check_outcomes(&mut self) {
        for (handle, is_cancelled) in mem::take(&mut self.tasks.ended) {
            let outcome = handle.now_or_never().expect("the task has ended");
            let expected = if is_cancelled { Err(true) } else { Ok(()) };
            assert_eq!(outcome.map_err(|error| error.is_cancelled()), expected);
        }
        for live in self.tasks.live.values() {
            assert!(self.reference[live.host].is_open, "outlived its runtime");
            assert!(!live.handle.is_finished());
        }
    }
}
