//! Watching through mio's own socket types, which re-arm themselves and leave when dropped.

use std::io;

use mio::{Interest, Registry, Token};

use super::Direction;

pub(crate) use mio::event::Source;

pub(crate) struct Watch;

impl Watch {
    pub(crate) fn start(
        registry: &Registry,
        source: &mut impl Source,
        token: Token,
    ) -> io::Result<Self> {
        registry.register(source, token, Interest::READABLE | Interest::WRITABLE)?;
        Ok(Self)
    }

    pub(crate) fn covers_writes(&self) -> bool {
        true
    }

    pub(crate) fn cover_writes(&self, _: &Registry, _: Token) -> io::Result<()> {
        Ok(())
    }

    pub(crate) fn stop(&self, _: &Registry) {}
}

pub(crate) fn probe(_: &impl Source, _: Direction) -> Option<bool> {
    None
}
