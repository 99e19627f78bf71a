//! Turns bytes into operations.

use std::time::Duration;

use dueline::time::MissedTickBehavior;

/// How many hosts live at once on the main thread.
pub const SEATS: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct TimerId(pub u16);

#[derive(Clone, Copy)]
pub enum HostKind {
    Driver,
    Runtime,
}

pub enum Episode {
    /// Takes steps on the seat's host, first opening one of that kind if the seat is empty.
    Visit(usize, HostKind),
    Close(usize),
}

/// A deadline, as it is given to the API.
#[derive(Clone, Copy, Debug)]
pub enum When {
    After(Duration),
    Ahead(Duration),
    Ago(Duration),
}

#[derive(Clone, Copy, Debug)]
pub enum Recipe {
    Sleep(When),
    Timeout(When),
    LazyTimeout(Duration),
    Interval(When, Duration, MissedTickBehavior),
}

#[derive(Clone, Copy, Debug)]
pub enum WakerChoice {
    /// The running task's, or else the one that the timer holds already.
    Usual,
    New,
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    /// Drops the timer that had this id before.
    Make(TimerId, Recipe),
    MakeAndPoll(TimerId, Recipe),
    Poll(TimerId, WakerChoice),
    Reset(TimerId, When),
    /// Makes the future inside a timeout ready.
    Fulfil(TimerId),
    Inspect(TimerId),
    Drop(TimerId),
    Turn,
    Advance(Duration),
    AdvanceToNext,
    Audit,
    Spawn,
    Abort(usize),
    /// Takes some steps on another thread, under a driver that ends with it.
    Travel,
}

pub struct Tape {
    bytes: std::vec::IntoIter<u8>,
    /// With few timers each has an eventful life. With many, the store grows.
    timers: u16,
    /// How many steps in 256 go to the host. With few, changes pile up between its turns.
    host_share: u8,
}

impl Tape {
    pub fn new(bytes: &[u8]) -> Self {
        let mut tape = Self {
            bytes: Vec::from(bytes).into_iter(),
            timers: 0,
            host_share: 0,
        };
        tape.timers = tape.pick([2, 4, 16, 64, 256]);
        tape.host_share = tape.pick([2, 16, 64]);
        tape
    }

    fn byte(&mut self) -> u8 {
        self.bytes.next().unwrap_or(0)
    }

    fn pick<T: Copy, const N: usize>(&mut self, choices: [T; N]) -> T {
        choices[usize::from(self.byte()) % N]
    }

    pub fn episode(&mut self) -> Option<Episode> {
        let byte = self.bytes.next()?;
        let seat = usize::from(byte / 8) % SEATS;
        Some(match byte % 8 {
            0..4 => Episode::Visit(seat, HostKind::Driver),
            4..7 => Episode::Visit(seat, HostKind::Runtime),
            _ => Episode::Close(seat),
        })
    }

    pub fn steps_on_driver(&mut self) -> usize {
        self.pick([1, 2, 4, 8, 16, 32, 64, 400])
    }

    pub fn steps_in_passing(&mut self) -> usize {
        self.pick([0, 1, 2, 3, 5, 8, 13, 40])
    }

    /// A task goes on only while there are bytes left, so every history ends.
    pub fn task_goes_on(&mut self) -> bool {
        self.byte() % 8 != 0
    }

    /// Mostly a few multiples of 5 ms, so that deadlines tie and ticks are just missed or just not.
    pub fn finite_duration(&mut self) -> Duration {
        let byte = self.byte();
        let size = u64::from(byte / 8);
        match byte % 8 {
            0..4 => Duration::from_millis(5 * (size % 8)),
            4 | 5 => Duration::from_millis(size * size),
            6 => Duration::from_nanos(size % 4),
            _ => Duration::from_micros(1 << size),
        }
    }

    fn when(&mut self) -> When {
        match self.byte() % 32 {
            0..16 => When::After(self.finite_duration()),
            16..28 => When::Ahead(self.finite_duration()),
            28 | 29 => When::Ago(self.finite_duration()),
            30 => When::After(Duration::MAX),
            _ => When::Ahead(Duration::MAX),
        }
    }

    fn recipe(&mut self) -> Recipe {
        use MissedTickBehavior::{Burst, Delay, Skip};
        match self.byte() % 8 {
            0..5 => Recipe::Sleep(self.when()),
            5 => Recipe::Timeout(self.when()),
            6 => Recipe::LazyTimeout(self.finite_duration()),
            _ => Recipe::Interval(
                self.when(),
                self.finite_duration().max(Duration::from_nanos(1)),
                self.pick([Burst, Delay, Skip]),
            ),
        }
    }

    pub fn step(&mut self) -> Option<Step> {
        let byte = self.bytes.next()?;
        if byte < self.host_share {
            return Some(self.host_step());
        }
        let timer = TimerId(u16::from(self.byte()) % self.timers);
        Some(match byte % 16 {
            0 => Step::Make(timer, self.recipe()),
            1..5 => Step::MakeAndPoll(timer, self.recipe()),
            5..8 => Step::Poll(timer, WakerChoice::Usual),
            8 => Step::Poll(timer, WakerChoice::New),
            9..13 => Step::Reset(timer, self.when()),
            13 => Step::Fulfil(timer),
            14 => Step::Inspect(timer),
            _ => Step::Drop(timer),
        })
    }

    fn host_step(&mut self) -> Step {
        match self.byte() % 16 {
            0..2 => Step::Turn,
            2..5 => Step::Advance(self.finite_duration()),
            5..7 => Step::AdvanceToNext,
            7..9 => Step::Audit,
            9..13 => Step::Spawn,
            13 | 14 => Step::Abort(self.byte().into()),
            _ => Step::Travel,
        }
    }
}
