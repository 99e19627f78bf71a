//! What should happen, worked out the dull way: a map of timers, searched and sorted at each use.

use std::collections::BTreeMap;
use std::mem;
use std::ops::{Index, IndexMut};
use std::task::Poll;
use std::time::Duration;

use dueline::time::{Instant, MissedTickBehavior};

use super::probes::ProbeId;
use super::subject::{Outcome, View};
use super::tape::{Recipe, TimerId, When};

/// A tick that is taken later than this is missed.
const TOLERANCE: Duration = Duration::from_millis(5);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct HostId(usize);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TaskId(pub usize);

/// Whose waker a timer was polled with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Watcher {
    Probe(ProbeId),
    Task(TaskId),
}

pub struct Host {
    pub now: Instant,
    pub fired: u64,
    pub is_open: bool,
    /// The tasks that must run before the clock may jump.
    pub ready: Vec<(TaskId, Place)>,
}

/// What is promised about a ready task's place in the queue.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Place {
    /// Behind the tasks that timers woke earlier.
    InOrder,
    Anywhere,
}

struct Timer {
    recipe: Recipe,
    home: HostId,
    deadline: Instant,
    phase: Phase,
    /// Whether the future inside a timeout is ready.
    is_fulfilled: bool,
}

#[derive(Clone, Copy, PartialEq)]
enum Phase {
    /// A lazy timeout before its first poll.
    Unstarted(Duration),
    Unpolled,
    Pending {
        watcher: Watcher,
        was_woken: bool,
        /// Its rank among equal deadlines, until it fires.
        armed: Option<u64>,
    },
    Finished,
}

#[derive(Default)]
pub struct Reference {
    hosts: Vec<Host>,
    timers: BTreeMap<TimerId, Timer>,
    armings: u64,
    /// The probes that should have been woken, in order, and when.
    pub wakes: Vec<(ProbeId, Instant)>,
}

impl Index<HostId> for Reference {
    type Output = Host;

    fn index(&self, host: HostId) -> &Host {
        &self.hosts[host.0]
    }
}

impl IndexMut<HostId> for Reference {
    fn index_mut(&mut self, host: HostId) -> &mut Host {
        &mut self.hosts[host.0]
    }
}

impl Host {
    pub fn make_ready(&mut self, task: TaskId, place: Place) {
        if self.ready.iter().all(|&(other, _)| other != task) {
            self.ready.push((task, place));
        }
    }

    pub fn forget(&mut self, task: TaskId) {
        self.ready.retain(|&(other, _)| other != task);
    }

    pub fn may_run(&self, task: TaskId) -> bool {
        let first = self.ready.iter().find(|(_, at)| *at == Place::InOrder);
        first == Some(&(task, Place::InOrder)) || self.ready.contains(&(task, Place::Anywhere))
    }
}

impl When {
    pub fn counted_from(self, now: Instant) -> Instant {
        match self {
            When::After(duration) | When::Ahead(duration) => now + duration,
            When::Ago(duration) => now - duration,
        }
    }
}

impl Timer {
    /// Who waits for it, and whether they have been woken since they polled it.
    fn watcher(&self) -> Option<(Watcher, bool)> {
        match self.phase {
            Phase::Pending {
                watcher, was_woken, ..
            } => Some((watcher, was_woken)),
            _ => None,
        }
    }

    fn complete(&mut self, now: Instant) -> Outcome {
        let Recipe::Interval(_, period, missed) = self.recipe else {
            self.phase = Phase::Finished;
            return match self.recipe {
                Recipe::Sleep(_) => Outcome::Slept,
                _ => Outcome::TimedOut,
            };
        };
        let (tick, late) = (self.deadline, now - self.deadline);
        self.phase = Phase::Unpolled;
        self.deadline = match missed {
            MissedTickBehavior::Delay if late > TOLERANCE => now + period,
            MissedTickBehavior::Skip if late > TOLERANCE => {
                let off_grid = u64::try_from(late.as_nanos() % period.as_nanos()).unwrap();
                now - Duration::from_nanos(off_grid) + period
            }
            _ => tick + period,
        };
        Outcome::Ticked(tick)
    }
}

fn is_never(deadline: Instant) -> bool {
    deadline == deadline + Duration::MAX
}

/// The deadline that leaves as much time on a clock that reads `to` as it had on one that reads `from`.
fn translate(deadline: Instant, from: Instant, to: Instant) -> Instant {
    if from == to || is_never(deadline) {
        deadline
    } else {
        to + (deadline - from)
    }
}

impl Reference {
    pub fn open(&mut self, now: Instant) -> HostId {
        self.hosts.push(Host {
            now,
            fired: 0,
            is_open: true,
            ready: Vec::new(),
        });
        HostId(self.hosts.len() - 1)
    }

    pub fn make(&mut self, here: HostId, id: TimerId, recipe: Recipe) {
        let now = self[here].now;
        let (deadline, phase) = match recipe {
            Recipe::LazyTimeout(duration) => (now, Phase::Unstarted(duration)),
            Recipe::Sleep(when) | Recipe::Timeout(when) | Recipe::Interval(when, ..) => {
                (when.counted_from(now), Phase::Unpolled)
            }
        };
        let timer = Timer {
            recipe,
            home: here,
            deadline,
            phase,
            is_fulfilled: false,
        };
        self.timers.insert(id, timer);
    }

    pub fn remove(&mut self, id: TimerId) {
        self.timers.remove(&id);
    }

    pub fn fulfil(&mut self, id: TimerId) {
        self.timers.get_mut(&id).unwrap().is_fulfilled = true;
    }

    pub fn poll(&mut self, here: HostId, id: TimerId, watcher: Watcher) -> Poll<Outcome> {
        let (now, now_at_home) = (self[here].now, self[self.timers[&id].home].now);
        let timer = self.timers.get_mut(&id).unwrap();
        if timer.is_fulfilled {
            return Poll::Ready(Outcome::Fulfilled);
        }
        self.armings += 1;
        let mut armed = Some(self.armings);
        match timer.phase {
            Phase::Finished => return Poll::Ready(Outcome::Slept),
            Phase::Unstarted(duration) => timer.deadline = now + duration,
            Phase::Pending { armed: rank, .. } if timer.home == here => armed = rank,
            _ => timer.deadline = translate(timer.deadline, now_at_home, now),
        }
        timer.home = here;
        if timer.deadline <= now {
            return Poll::Ready(timer.complete(now));
        }
        timer.phase = Phase::Pending {
            watcher,
            was_woken: false,
            armed,
        };
        Poll::Pending
    }

    pub fn reset(&mut self, here: HostId, id: TimerId, when: When) {
        let now = self[here].now;
        let deadline = when.counted_from(now);
        let timer = self.timers.get_mut(&id).unwrap();
        let home = &self.hosts[timer.home.0];
        match &mut timer.phase {
            Phase::Pending { armed, .. } if home.is_open => {
                self.armings += 1;
                *armed = Some(self.armings);
                timer.deadline = translate(deadline, now, home.now);
            }
            _ => (timer.home, timer.deadline, timer.phase) = (here, deadline, Phase::Unpolled),
        }
    }

    pub fn view(&self, id: TimerId) -> View {
        let timer = &self.timers[&id];
        let is_terminated = timer.phase == Phase::Finished;
        let remaining = match timer.deadline {
            deadline if is_never(deadline) => Duration::MAX,
            deadline => deadline - self[timer.home].now,
        };
        match timer.recipe {
            Recipe::Sleep(_) => View::Sleep {
                deadline: timer.deadline,
                remaining,
                is_elapsed: remaining.is_zero() && timer.phase != Phase::Unpolled,
                is_terminated,
            },
            Recipe::Interval(..) => View::Interval(timer.deadline),
            Recipe::Timeout(_) | Recipe::LazyTimeout(_) => View::Timeout,
        }
    }

    /// The host's armed timers, in the order in which they fire.
    pub fn armed(&self, host: HostId) -> Vec<(Instant, TimerId)> {
        let mut armed: Vec<_> = (self.timers.iter())
            .filter(|(_, timer)| timer.home == host && !is_never(timer.deadline))
            .filter_map(|(&id, timer)| match timer.phase {
                Phase::Pending { armed, .. } => Some((timer.deadline, armed?, id)),
                _ => None,
            })
            .collect();
        armed.sort();
        armed.into_iter().map(|(at, _, id)| (at, id)).collect()
    }

    pub fn next_deadline(&self, host: HostId) -> Option<Instant> {
        self.armed(host).first().map(|&(deadline, _)| deadline)
    }

    pub fn has_due(&self, host: HostId) -> bool {
        self.next_deadline(host)
            .is_some_and(|deadline| deadline <= self[host].now)
    }

    pub fn advance_to(&mut self, host: HostId, target: Instant) {
        let now = self[host].now.max(target);
        self[host].now = now;
        for (deadline, id) in self.armed(host) {
            if deadline <= now {
                self[host].fired += 1;
                self.fire(id);
            }
        }
    }

    /// Its clock stays as it was, for the timers that have yet to move.
    pub fn close(&mut self, host: HostId) {
        let at_home = self.timers.iter().filter(|(_, timer)| timer.home == host);
        for id in at_home.map(|(&id, _)| id).collect::<Vec<_>>() {
            self.fire(id);
        }
    }

    fn fire(&mut self, id: TimerId) {
        let timer = self.timers.get_mut(&id).unwrap();
        let host = &mut self.hosts[timer.home.0];
        if let Phase::Pending {
            watcher,
            was_woken,
            armed,
        } = &mut timer.phase
        {
            *armed = None;
            match (*watcher, mem::replace(was_woken, true)) {
                (_, true) => {}
                (Watcher::Probe(probe), _) => self.wakes.push((probe, host.now)),
                (Watcher::Task(task), _) => host.make_ready(task, Place::InOrder),
            }
        }
    }

    /// The timers that the task was the last to poll, and whether each has woken it since.
    pub fn watched_by(&self, task: TaskId) -> Vec<(TimerId, bool)> {
        let watched = |(&id, timer): (_, &Timer)| {
            let (watcher, was_woken) = timer.watcher()?;
            (watcher == Watcher::Task(task)).then_some((id, was_woken))
        };
        self.timers.iter().filter_map(watched).collect()
    }

    /// The probe whose waker the host holds for that timer.
    pub fn probe_of(&self, host: HostId, id: TimerId) -> Option<ProbeId> {
        let timer = &self.timers[&id];
        match timer.watcher() {
            Some((Watcher::Probe(probe), false)) if timer.home == host => Some(probe),
            _ => None,
        }
    }

    pub fn probes_held_by(&self, host: HostId) -> Vec<ProbeId> {
        let probes = self.timers.keys().filter_map(|&id| self.probe_of(host, id));
        let mut probes: Vec<_> = probes.collect();
        probes.sort();
        probes
    }
}
