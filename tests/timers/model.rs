//! Random use of the public API, checked against a plain sorted list.

use std::time::Duration;

use dueline::time::{Driver, Instant, Sleep, metrics, sleep};
use fastrand::Rng;

use crate::driver::with_paused_driver;
use crate::support::wakers::{armed, poll_with};
use crate::support::{Log, elsewhere, ms};

/// Real sleeps beside a list of the order in which they should fire.
struct Model {
    sleeps: Vec<Option<Sleep>>,
    expected: Vec<(Instant, usize)>,
    woken: Log<usize>,
    random: Rng,
}

impl Model {
    fn new(seed: u64) -> Self {
        Self {
            sleeps: Vec::new(),
            expected: Vec::new(),
            woken: Log::new(),
            random: Rng::with_seed(seed),
        }
    }

    /// Mostly a few common durations, so that there are ties.
    fn duration(&mut self) -> Duration {
        match self.random.u8(..4) {
            0 => ms(self.random.u64(1..200)),
            _ => ms(self.random.choice([5, 30, 100]).unwrap()),
        }
    }

    fn expect(&mut self, id: usize, deadline: Instant) {
        let place = self
            .expected
            .partition_point(|&(other, _)| other <= deadline);
        self.expected.insert(place, (deadline, id));
    }

    /// Takes a random pending sleep out of the model.
    fn pick(&mut self) -> Option<(usize, Sleep)> {
        let place = self.random.choice(0..self.expected.len())?;
        let (_, id) = self.expected.remove(place);
        Some((id, self.sleeps[id].take().unwrap()))
    }

    fn arm(&mut self) {
        let (id, duration) = (self.sleeps.len(), self.duration());
        self.sleeps
            .push(Some(armed(&self.woken.waker(id), sleep(duration))));
        self.expect(id, Instant::now() + duration);
    }

    fn reset(&mut self) {
        let Some((id, mut timer)) = self.pick() else {
            return;
        };
        let duration = self.duration();
        if self.random.bool() {
            timer.reset_after(duration);
        } else {
            timer.reset(Instant::now() + duration);
        }
        self.sleeps[id] = Some(timer);
        self.expect(id, Instant::now() + duration);
    }

    fn poll_again(&mut self) {
        if let Some(&(_, id)) = self.random.choice(&self.expected) {
            armed(&self.woken.waker(id), self.sleeps[id].as_mut().unwrap());
        }
    }

    fn cancel(&mut self) {
        let timer = self.pick();
        if self.random.u8(..100) == 0 {
            elsewhere(|| drop(timer));
        }
    }

    fn advance_to(&mut self, driver: &Driver, now: Instant) {
        driver.turn();
        assert_eq!(
            driver.next_deadline(),
            self.expected.first().map(|&(deadline, _)| deadline)
        );
        driver.advance_to(now);
        let due = self
            .expected
            .partition_point(|&(deadline, _)| deadline <= now);
        let due: Vec<_> = self.expected.drain(..due).map(|(_, id)| id).collect();
        assert_eq!(self.woken.take(), due, "seed {}", self.random.get_seed());
        for id in due {
            assert!(poll_with(&self.woken.waker(id), self.sleeps[id].as_mut().unwrap()).is_ready());
        }
        assert_eq!(metrics().timers, self.expected.len());
    }
}

#[test]
fn random_arms_resets_and_cancels_fire_like_a_sorted_list() {
    for seed in 0..20 {
        with_paused_driver(|driver| {
            let mut model = Model::new(seed);
            // Some seeds advance often; others let hundreds of changes pile up between turns.
            let changes_per_turn = 1 << (seed % 10);
            for _ in 0..3000 {
                match model.random.u8(..10) {
                    0..4 => model.arm(),
                    4..7 => model.reset(),
                    7 => model.poll_again(),
                    _ => model.cancel(),
                }
                if model.random.u32(..changes_per_turn) == 0 {
                    let step = ms(model.random.u64(..10));
                    model.advance_to(driver, Instant::now() + step);
                }
            }
            model.advance_to(driver, Instant::now() + ms(200));
            assert_eq!(driver.next_deadline(), None);
        });
    }
}

#[test]
fn survivors_fire_in_order_when_each_firing_cancels_a_fifth() {
    for seed in 0..10 {
        with_paused_driver(|driver| {
            let mut model = Model::new(seed);
            (0..1000).for_each(|_| model.arm());
            while let Some(deadline) = driver.next_deadline() {
                model.advance_to(driver, deadline);
                (0..model.expected.len() / 5).for_each(|_| model.cancel());
                driver.turn();
            }
            assert_eq!(model.expected, []);
            assert_eq!(metrics().heap_entries, 0);
        });
    }
}
