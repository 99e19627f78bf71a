//! What an event waits for, other than time.

use std::io;
use std::task::{Context, Poll};

use super::Cause;

pub(super) trait Source {
    fn poll_cause(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<Cause>>;

    /// Gives up whatever a disarmed event must not hold.
    fn release(&mut self) {}

    /// Takes it back, if it was given up.
    fn acquire(&mut self) -> io::Result<()> {
        Ok(())
    }
}
