//! Holds `DelayQueue`, and the wake-ups it gives, to a plain map on a paused clock.

use std::collections::{BTreeMap, HashMap};
use std::task::{Context, Poll, Waker};

use dueline::time::delay_queue::{Expired, Key};
use dueline::time::{self, DelayQueue, Driver, Duration, Instant};
use fastrand::Rng;

use crate::support::wakers::Probe;

/// A deadline, then the step that gave it.
type Place = (Instant, u32);

#[derive(Default)]
struct Model {
    order: BTreeMap<Place, (Key, u32)>,
    places: HashMap<Key, Place>,
}

impl Model {
    fn put(&mut self, key: Key, value: u32, place: Place) {
        assert!(
            self.places.insert(key, place).is_none(),
            "a key was given out twice"
        );
        self.order.insert(place, (key, value));
    }

    fn take(&mut self, key: Key) -> Option<(Key, u32, Instant)> {
        let place = self.places.remove(&key)?;
        self.order
            .remove(&place)
            .map(|(key, value)| (key, value, place.0))
    }

    fn first(&self) -> Option<(Instant, Key)> {
        self.order
            .first_key_value()
            .map(|(place, item)| (place.0, item.0))
    }

    fn answer(&self) -> Poll<Option<Key>> {
        match self.first() {
            Some((deadline, _)) if deadline > Instant::now() => Poll::Pending,
            first => Poll::Ready(first.map(|(_, key)| key)),
        }
    }
}

fn parts(item: Expired<u32>) -> (Key, u32, Instant) {
    (item.key(), *item.get_ref(), item.deadline())
}

struct Trial {
    rng: Rng,
    spread: u64,
    step: u32,
    queue: DelayQueue<u32>,
    model: Model,
    /// Stale ones among them.
    keys: Vec<Key>,
    /// The last poll's waker and answer, while a wake-up is owed for any other answer.
    consumer: Option<(Probe, Poll<Option<Key>>)>,
}

impl Trial {
    fn timeout(&mut self) -> Duration {
        match self.rng.u8(..25) {
            0 => Duration::MAX,
            1 => Duration::ZERO,
            _ => Duration::from_millis(self.rng.u64(..self.spread)),
        }
    }

    /// Sometimes in the past.
    fn instant(&mut self) -> Instant {
        Instant::now() - Duration::from_millis(1) + self.timeout()
    }

    fn key(&mut self) -> Key {
        match self.model.first() {
            Some((_, first)) if self.rng.u8(..4) == 0 => first,
            _ if self.rng.bool() => {
                self.keys[self.keys.len().saturating_sub(self.rng.usize(1..10))]
            }
            _ => self.keys[self.rng.usize(..self.keys.len())],
        }
    }

    fn insert(&mut self) {
        let (key, deadline) = if self.rng.bool() {
            let timeout = self.timeout();
            (
                self.queue.insert(self.step, timeout),
                Instant::now() + timeout,
            )
        } else {
            let deadline = self.instant();
            (self.queue.insert_at(self.step, deadline), deadline)
        };
        self.model.put(key, self.step, (deadline, self.step));
        self.keys.push(key);
    }

    fn reset(&mut self) {
        let (key, timeout) = (self.key(), self.timeout());
        let Some((_, value, _)) = self.model.take(key) else {
            return assert!(!self.queue.try_reset(&key, timeout));
        };
        let mut deadline = Instant::now() + timeout;
        if self.rng.bool() {
            assert!(self.queue.try_reset(&key, timeout));
        } else {
            deadline = self.instant();
            self.queue.reset_at(&key, deadline);
        }
        self.model.put(key, value, (deadline, self.step));
    }

    fn remove(&mut self) {
        let key = self.key();
        assert_eq!(self.queue.try_remove(&key).map(parts), self.model.take(key));
    }

    fn inspect(&mut self) {
        let key = self.key();
        if let Some(place) = self.model.places.get(&key) {
            assert_eq!(self.queue.deadline(&key), place.0);
        }
        assert_eq!(self.queue.peek(), self.model.first().map(|(_, key)| key));
        assert!(self.queue.capacity() >= self.queue.len());
    }

    fn poll(&mut self) -> bool {
        let probe = Probe::new();
        let polled = self
            .queue
            .poll_expired(&mut Context::from_waker(&probe.waker()));
        let answer = self.model.answer();
        let expected = answer.map(|key| self.model.take(key?));
        assert_eq!(polled.map(|item| item.map(parts)), expected);
        let gave_item = matches!(answer, Poll::Ready(Some(_)));
        self.consumer = (!gave_item).then_some((probe, answer));
        gave_item
    }

    fn rearrange(&mut self) {
        match self.rng.u8(..4) {
            0 => self.queue.compact(),
            1 => self.queue.shrink_to_fit(),
            2 => self.queue.reserve(self.rng.usize(..5000)),
            _ if self.model.order.len() > 1000 => {}
            _ => {
                self.queue.clear();
                self.model = Model::default();
            }
        }
    }

    fn take_step(&mut self, driver: &Driver, growing: bool) {
        self.step += 1;
        match self.rng.u32(..1000) {
            0..300 if growing => self.insert(),
            0..450 => self.remove(),
            450..550 => self.insert(),
            550..750 => self.reset(),
            750..800 => self.inspect(),
            800..900 => drop(self.poll()),
            900..930 => while self.poll() {},
            930..997 => {
                driver.advance_to(Instant::now() + Duration::from_millis(self.rng.u64(..3)));
            }
            _ => self.rearrange(),
        }
        assert_eq!(self.queue.len(), self.model.order.len());
        self.check_wake_up(driver);
    }

    fn check_wake_up(&mut self, driver: &Driver) {
        let Some((probe, answer)) = &self.consumer else {
            return;
        };
        let woken = probe.wakes() > 0;
        assert_eq!(woken, *answer != self.model.answer(), "step {}", self.step);
        let never = Instant::now() + Duration::MAX;
        let alarm = self
            .model
            .first()
            .map(|first| first.0)
            .filter(|&due| !woken && due != never);
        assert_eq!(driver.next_deadline(), alarm, "step {}", self.step);
        if woken {
            self.consumer = None;
        }
    }
}

fn run_trial(seed: u64, spread: u64, initial_items: u32, steps: u32) {
    println!("seed {seed}");
    let driver = Driver::new(Waker::noop().clone());
    let _guard = driver.enter();
    time::pause();
    let mut trial = Trial {
        rng: Rng::with_seed(seed),
        spread,
        step: 0,
        queue: DelayQueue::new(),
        model: Model::default(),
        keys: Vec::new(),
        consumer: None,
    };
    for _ in 0..initial_items {
        trial.step += 1;
        trial.insert();
    }
    for step in 0..steps {
        trial.take_step(&driver, step % 1000 < 500);
    }
    driver.advance_to(Instant::now() + Duration::from_millis(spread));
    while trial.poll() {}
    assert_eq!(trial.queue.len(), trial.model.order.len());
}

#[test]
fn small_queues_agree_with_the_model() {
    for seed in 0..60 {
        run_trial(seed, [3, 30, 3000][seed as usize % 3], 1, 3000);
    }
}

/// Large queues put more of their work off.
#[test]
fn large_queues_agree_with_the_model() {
    for seed in 100..103 {
        run_trial(seed, 10_000, 14_000, 10_000);
    }
}
