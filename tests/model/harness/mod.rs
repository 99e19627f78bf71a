//! Plays a byte string as a history of calls, on dueline and on a reference side by side, and panics
//! where they differ. Every string is a valid history, and plays the same way each time.
//!
//! A history visits a few hosts in turn: drivers and runtimes, each with a paused clock of its own.
//! All share one set of timers, so a timer is often reset, polled or dropped away from its home.

mod hosts;
mod probes;
mod reference;
mod subject;
mod tape;
mod tasks;
mod world;

use std::sync::{Arc, Mutex};

use hosts::Host;
use tape::{Episode, SEATS, Tape};
use world::World;

pub fn play(bytes: &[u8]) {
    // A runtime catches a task's panic, but the lock stays poisoned and fails the whole history.
    let world = Arc::new(Mutex::new(World::new(Tape::new(bytes))));
    let lock = || world.lock().unwrap();
    let mut seats: [Option<Host>; SEATS] = Default::default();
    loop {
        let Some(episode) = lock().tape.episode() else {
            break;
        };
        match episode {
            Episode::Visit(seat, kind) => seats[seat]
                .get_or_insert_with(|| Host::open(kind, &world))
                .visit(&world),
            Episode::Close(seat) => {
                if let Some(host) = seats[seat].take() {
                    host.close(&world);
                }
            }
        }
        lock().check_outcomes();
    }
    for host in seats.into_iter().flatten() {
        host.run_out(&world);
        host.close(&world);
    }
    lock().check_outcomes();
}
