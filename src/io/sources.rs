//! The table of one runtime's sources.

use std::io;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};
use std::task::Waker;

use mio::{Events, Registry, Token};
use parking_lot::Mutex;
use slab::Slab;

use super::readiness::Readiness;
use crate::ambient::{Ambient, Scope};
use crate::sys::source::{Source, Watch};
use crate::unwind::wake_all;

thread_local! {
    static CURRENT: Ambient<Arc<Sources>> = const { Ambient::new() };
}

pub(super) fn runtime_gone() -> io::Error {
    io::Error::other("the dueline runtime that served this I/O object has been dropped")
}

/// Shared with every source, since one may be dropped on any thread or outlive the runtime.
pub(crate) struct Sources {
    /// `None` once the runtime is gone.
    table: Mutex<Option<Table>>,
    occupied: AtomicBool,
}

struct Table {
    registry: Registry,
    /// Tokens are keys here. They need no generation, as readiness is only a hint.
    entries: Slab<Arc<Readiness>>,
}

impl Sources {
    pub(super) fn new(registry: &Registry) -> io::Result<Arc<Self>> {
        let table = Table {
            registry: registry.try_clone()?,
            entries: Slab::new(),
        };
        Ok(Arc::new(Self {
            table: Mutex::new(Some(table)),
            occupied: false.into(),
        }))
    }

    pub(super) fn enter(self: &Arc<Self>) -> Scope<Arc<Self>> {
        Scope::enter(&CURRENT, Arc::clone(self))
    }

    pub(super) fn current() -> io::Result<Arc<Self>> {
        CURRENT.with(Ambient::get).ok_or_else(|| {
            io::Error::other(
                "no dueline runtime is running on this thread: \
                 make I/O objects inside `dueline::block_on` or a task",
            )
        })
    }

    #[cfg(all(unix, feature = "signal"))]
    pub(super) fn is_current(self: &Arc<Self>) -> bool {
        CURRENT.with(|current| current.with(|current| Arc::ptr_eq(current, self))) == Some(true)
    }

    pub(super) fn is_occupied(&self) -> bool {
        self.occupied.load(Relaxed)
    }

    /// Notes `events`, and puts their waiters in `to_wake`.
    pub(super) fn record(&self, events: &Events, to_wake: &mut Vec<Waker>) {
        if events.is_empty() || !self.is_occupied() {
            return;
        }
        if let Some(table) = &*self.table.lock() {
            for event in events {
                if let Some(readiness) = table.entries.get(event.token().0) {
                    readiness.record(event, to_wake);
                }
            }
        }
    }

    /// Makes every wait, now and later, end in an error.
    pub(super) fn close(&self) {
        let Some(table) = self.table.lock().take() else {
            return;
        };
        let mut to_wake = Vec::new();
        for (_, readiness) in &table.entries {
            readiness.orphan(&mut to_wake);
        }
        wake_all(to_wake);
    }

    fn edit<R>(&self, change: impl FnOnce(&mut Table) -> io::Result<R>) -> io::Result<R> {
        let mut table = self.table.lock();
        let table = table.as_mut().ok_or_else(runtime_gone)?;
        let outcome = change(table);
        self.occupied.store(!table.entries.is_empty(), Relaxed);
        outcome
    }
}

/// One source's place in the table, which it leaves when this is dropped.
pub(super) struct Entry {
    pub(super) readiness: Arc<Readiness>,
    pub(super) sources: Arc<Sources>,
    token: Token,
    watch: Watch,
}

impl Entry {
    pub(super) fn new(sources: Arc<Sources>, source: &mut impl Source) -> io::Result<Self> {
        let readiness = Arc::<Readiness>::default();
        let (token, watch) = sources.edit(|table| {
            let vacancy = table.entries.vacant_entry();
            let token = Token(vacancy.key());
            let watch = Watch::start(&table.registry, source, token)?;
            vacancy.insert(Arc::clone(&readiness));
            Ok((token, watch))
        })?;
        Ok(Self {
            readiness,
            sources,
            token,
            watch,
        })
    }

    /// Call this before waiting to write.
    pub(super) fn cover_writes(&self) -> io::Result<()> {
        if self.watch.covers_writes() {
            return Ok(());
        }
        self.sources
            .edit(|table| self.watch.cover_writes(&table.registry, self.token))
    }
}

impl Drop for Entry {
    fn drop(&mut self) {
        // If the runtime is gone, so is the table.
        let _ = self.sources.edit(|table| {
            self.watch.stop(&table.registry);
            table.entries.remove(self.token.0);
            Ok(())
        });
    }
}
