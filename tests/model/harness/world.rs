//! Takes each step on the real timers and on the reference, and compares them.

use std::collections::BTreeMap;
use std::mem;
use std::sync::{Arc, Mutex};
use std::task::{Poll, Waker};

use dueline::time::{self, Instant};
use futures::FutureExt;

use super::hosts::DriverHost;
use super::probes::Probes;
use super::reference::{HostId, Reference, TaskId, Watcher};
use super::subject::{Outcome, Subject};
use super::tape::{Recipe, Step, Tape, TimerId, WakerChoice};
use super::tasks::Tasks;

/// A task waits only on the timers below this, so that it never runs out of budget.
const FIRST_UNAWAITED: TimerId = TimerId(64);

pub type Shared = Arc<Mutex<World>>;

pub struct World {
    pub tape: Tape,
    pub reference: Reference,
    pub tasks: Tasks,
    subjects: BTreeMap<TimerId, Subject>,
    probes: Probes,
}

/// Who takes a step.
#[derive(Clone, Copy)]
pub enum Actor<'a> {
    /// The owner of an entered driver, on the main thread.
    Owner(&'a DriverHost),
    /// The same, on another thread.
    Traveller(&'a DriverHost),
    Task(&'a Running<'a>),
}

pub struct Running<'a> {
    pub host: HostId,
    pub task: TaskId,
    pub waker: &'a Waker,
    pub world: &'a Shared,
}

impl<'a> Actor<'a> {
    fn host(self) -> HostId {
        match self {
            Actor::Owner(driver) | Actor::Traveller(driver) => driver.id,
            Actor::Task(running) => running.host,
        }
    }

    fn driver(self) -> Option<&'a DriverHost> {
        match self {
            Actor::Owner(driver) | Actor::Traveller(driver) => Some(driver),
            Actor::Task(_) => None,
        }
    }
}

impl World {
    pub fn new(tape: Tape) -> Self {
        Self {
            tape,
            reference: Reference::default(),
            tasks: Tasks::default(),
            subjects: BTreeMap::new(),
            probes: Probes::default(),
        }
    }

    pub fn take_steps(&mut self, actor: Actor<'_>, count: usize) {
        for _ in 0..count {
            let Some(step) = self.tape.step() else { return };
            self.take_step(actor, step);
        }
    }

    pub fn take_step(&mut self, actor: Actor<'_>, step: Step) {
        let here = actor.host();
        match (step, actor) {
            (Step::Make(id, recipe), _) => self.make(here, id, recipe),
            (Step::MakeAndPoll(id, recipe), _) => {
                self.make(here, id, recipe);
                self.poll_as(actor, id, WakerChoice::Usual);
            }
            (Step::Poll(id, choice), _) => self.poll_as(actor, id, choice),
            (Step::Reset(id, when), _) => {
                if (self.subjects.get_mut(&id)).is_some_and(|subject| subject.reset(when)) {
                    self.reference.reset(here, id, when);
                }
            }
            (Step::Fulfil(id), _) => {
                if let Some(Subject::Timeout(timeout)) = self.subjects.get_mut(&id) {
                    timeout.get_mut().is_done = true;
                    self.reference.fulfil(id);
                }
            }
            (Step::Inspect(id), _) => {
                if let Some(subject) = self.subjects.get(&id) {
                    assert_eq!(subject.view(), self.reference.view(id), "{id:?}");
                }
            }
            (Step::Drop(id), _) => self.remove(id),
            (Step::Turn, _) => match actor.driver() {
                Some(driver) => driver.turn(&mut self.reference),
                None => self.advance_to(actor, self.reference[here].now),
            },
            (Step::Advance(by), _) => self.advance_to(actor, self.reference[here].now + by),
            (Step::AdvanceToNext, _) => {
                if let Some(deadline) = self.reference.next_deadline(here) {
                    self.advance_to(actor, deadline);
                }
            }
            (Step::Audit, _) => self.audit(actor),
            (Step::Spawn, Actor::Task(parent)) => self.spawn(parent),
            (Step::Abort(choice), Actor::Owner(_) | Actor::Task(_)) => self.abort(choice),
            (Step::Travel, Actor::Owner(_) | Actor::Task(_)) => self.travel(),
            (Step::Spawn | Step::Abort(_) | Step::Travel, _) => {}
        }
        self.check_clock_and_wakes(here);
    }

    pub fn make(&mut self, here: HostId, id: TimerId, recipe: Recipe) {
        // The old one goes first, as when a task goes from one timeout to the next.
        self.remove(id);
        self.subjects.insert(id, Subject::new(recipe));
        self.reference.make(here, id, recipe);
    }

    pub fn remove(&mut self, id: TimerId) {
        self.subjects.remove(&id);
        self.reference.remove(id);
    }

    fn poll_as(&mut self, actor: Actor<'_>, id: TimerId, choice: WakerChoice) {
        if !self.subjects.contains_key(&id) {
            return;
        }
        let here = actor.host();
        let (probe, waker) = match (choice, actor, self.reference.probe_of(here, id)) {
            (WakerChoice::Usual, Actor::Task(running), _) if id < FIRST_UNAWAITED => {
                return self.poll_in_task(running, id);
            }
            (WakerChoice::Usual, _, Some(probe)) => (probe, self.probes.waker(probe)),
            _ => self.probes.issue(here),
        };
        self.poll(here, id, Watcher::Probe(probe), &waker);
    }

    pub fn poll_in_task(&mut self, running: &Running<'_>, id: TimerId) {
        self.poll(running.host, id, Watcher::Task(running.task), running.waker);
    }

    fn poll(&mut self, here: HostId, id: TimerId, watcher: Watcher, waker: &Waker) {
        let polled = self.subjects.get_mut(&id).unwrap().poll(waker);
        assert_eq!(polled, self.reference.poll(here, id, watcher), "{id:?}");
        if let Poll::Ready(Outcome::Fulfilled | Outcome::TimedOut) = polled {
            self.remove(id);
        }
    }

    fn advance_to(&mut self, actor: Actor<'_>, target: Instant) {
        match actor.driver() {
            Some(host) => host.driver.advance_to(target),
            // Its first poll moves the clock; the later ones only yield.
            None => _ = time::advance(target - Instant::now()).now_or_never(),
        }
        self.reference.advance_to(actor.host(), target);
    }

    /// A step of its own, because asking makes the driver catch up, which could hide a fault.
    fn audit(&mut self, actor: Actor<'_>) {
        let here = actor.host();
        if let Some(host) = actor.driver() {
            let next = self.reference.next_deadline(here);
            assert_eq!(host.driver.next_deadline(), next);
        }
        let metrics = time::metrics();
        assert_eq!(metrics.timers, self.reference.armed(here).len());
        assert_eq!(metrics.fired, self.reference[here].fired);
        assert!(metrics.heap_entries <= metrics.timers);
        self.check_wakers_held(here);
    }

    fn check_wakers_held(&mut self, host: HostId) {
        let expected = self.reference.probes_held_by(host);
        assert_eq!(self.probes.held_by(host), expected, "the wakers held");
    }

    pub fn check_clock_and_wakes(&mut self, here: HostId) {
        assert_eq!(Instant::now(), self.reference[here].now, "the clock");
        let expected = mem::take(&mut self.reference.wakes);
        assert_eq!(self.probes.take_wakes(), expected, "the wakes");
    }

    /// Checks that a host which has just been dropped woke all who waited on it, in any order.
    pub fn check_closed(&mut self, host: HostId) {
        self.reference.close(host);
        let [woken, expected] = [
            self.probes.take_wakes(),
            mem::take(&mut self.reference.wakes),
        ]
        .map(|mut wakes| {
            wakes.sort();
            Vec::from_iter(wakes.into_iter().map(|(probe, _)| probe))
        });
        assert_eq!(woken, expected, "the wakes of a dropped host");
        self.check_wakers_held(host);
    }
}
