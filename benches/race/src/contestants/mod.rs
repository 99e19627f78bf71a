//! A thin adapter for each contestant, so that every workload is written once.

mod adapter;
mod compio;
mod dueline;
mod fallback;
mod libevent;
mod monoio;
mod smol;
mod tokio;
mod tokio_shaped;
mod toolkit;

use futures_util::FutureExt;

pub use self::adapter::{Callbacks, Deadlines, EventLoop, IdleTimer, Runtime, Ticker, Timers};
pub use self::compio::Compio;
pub use self::dueline::{Dueline, HostedDelay, HostedDueline};
pub use self::libevent::Libevent;
pub use self::monoio::Monoio;
pub use self::smol::{HostedFuturesTimer, Smol};
pub use self::tokio::{Pingora, Tokio};
pub use self::toolkit::{Connection, DelayQueue, Network, StreamTimers, TaskTools};
use crate::figure::Figures;
use crate::row::{Entrant, Requirement, Role};
use crate::setup::Setup;

/// An event loop with one choice of settings.
pub struct Contestant<L> {
    name: &'static str,
    role: Role,
    requirement: Option<Requirement>,
    build: fn() -> L,
}

impl<L: EventLoop> Contestant<L> {
    const fn new(name: &'static str, role: Role, build: fn() -> L) -> Self {
        Self {
            name,
            role,
            requirement: None,
            build,
        }
    }

    /// Enters a workload that runs inside the loop.
    pub fn enter<W: Future<Output = Figures> + 'static>(self, workload: fn(Setup) -> W) -> Entrant {
        // Boxed, so that each loop is compiled once and not once for each workload.
        self.enter_from_outside(move |setup, build| build().run(workload(setup).boxed_local()))
    }

    /// Enters a workload that builds its own loops.
    pub fn enter_from_outside(
        self,
        workload: impl Fn(Setup, fn() -> L) -> Figures + 'static,
    ) -> Entrant {
        let Self {
            name,
            role,
            requirement,
            build,
        } = self;
        Entrant {
            name,
            role,
            requirement,
            run: Box::new(move |setup| workload(setup, build)),
        }
    }
}

/// Polls between visits to the driver, for the peers that let us choose. Their default of 61 would
/// cost them a turn, or a system call, many times in each batch.
const EVENT_INTERVAL: u32 = 1024;
