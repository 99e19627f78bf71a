//! Names for the places where a timer can live.

use std::collections::BTreeMap;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering::Relaxed};

use parking_lot::RwLock;

use super::home::{Home, Occupancy};
use crate::clock::Clock;

pub(super) const MAX_SHARDS: usize = 256;

/// Names a driver, a shard of the background thread, or nowhere. A name is never used twice.
///
/// It is 48 bits, which keeps a timer to three words.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
#[repr(C, packed(2))]
pub(crate) struct HomeId {
    low: u32,
    high: u16,
}

impl HomeId {
    pub(super) const NOWHERE: Self = Self::from_number(0);

    #[inline]
    const fn from_number(number: u64) -> Self {
        Self {
            low: number as u32,
            high: (number >> 32) as u16,
        }
    }

    #[inline]
    pub(super) fn of_shard(shard: usize) -> Self {
        Self::from_number(shard as u64 + 1)
    }

    /// Meaningful only for a shard's name.
    #[inline]
    pub(super) fn shard(self) -> usize {
        self.low as usize - 1
    }

    #[inline]
    pub(super) fn is_driver(self) -> bool {
        self.low as usize > MAX_SHARDS || self.high != 0
    }
}

struct Directory {
    homes: BTreeMap<HomeId, Arc<Home>>,
    /// A ring of the last clocks of vacated homes, if they were not the real one. A timer that was made
    /// before its driver paused, and never polled, has no node to keep its home alive.
    last_clocks: [(HomeId, Clock); LAST_CLOCKS_KEPT],
    oldest_clock: usize,
}

const LAST_CLOCKS_KEPT: usize = 1024;

static DIRECTORY: RwLock<Directory> = RwLock::new(Directory {
    homes: BTreeMap::new(),
    last_clocks: [(HomeId::NOWHERE, Clock::Real); LAST_CLOCKS_KEPT],
    oldest_clock: 0,
});

pub(super) fn add(home: Arc<Home>) -> HomeId {
    static NEXT: AtomicU64 = AtomicU64::new(MAX_SHARDS as u64 + 1);
    let number = NEXT.fetch_add(1, Relaxed);
    assert!(
        number < 1 << 48,
        "too many timer drivers: a process can make 2^48"
    );
    let id = HomeId::from_number(number);
    DIRECTORY.write().homes.insert(id, home);
    id
}

/// `None` once the driver is gone and no timer has a node there.
pub(super) fn find(id: HomeId) -> Option<Arc<Home>> {
    DIRECTORY.read().homes.get(&id).cloned()
}

/// The clock of a driver, which may be gone.
pub(super) fn clock_of(id: HomeId) -> Clock {
    find(id).map_or_else(|| last_clock(id), |home| home.clock())
}

fn last_clock(id: HomeId) -> Clock {
    let directory = DIRECTORY.read();
    let last = directory.last_clocks.iter().find(|(gone, _)| *gone == id);
    last.map_or(Clock::Real, |&(_, clock)| clock)
}

pub(super) fn remove_if_vacated(id: HomeId, occupancy: Occupancy) {
    let Occupancy::Vacated(clock) = occupancy else {
        return;
    };
    let mut directory = DIRECTORY.write();
    directory.homes.remove(&id);
    if !clock.is_real() {
        let place = directory.oldest_clock;
        directory.last_clocks[place] = (id, clock);
        directory.oldest_clock = (place + 1) % LAST_CLOCKS_KEPT;
    }
}
