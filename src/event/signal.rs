//! Events on signals.

use std::io;
use std::task::{Context, Poll};

use super::source::Source;
use super::{Builder, Cause};
use crate::signal::{Ear, SignalKind, Subscription};

/// Describes an event that fires when a signal comes.
///
/// The signal is caught from this call on, and for as long as the event is armed. A one-shot event
/// that re-arms itself in its callback leaves no gap.
///
/// # Errors
/// As for [`signal::signal`](crate::signal::signal).
///
/// # Examples
/// ```
/// use std::time::Duration;
///
/// use dueline::event::{self, Cause};
/// use dueline::signal::SignalKind;
///
/// event::run(|| {
///     let stop = event::signal(SignalKind::terminate())?.timeout(Duration::from_millis(10));
///     stop.on(|_, cause| match cause {
///         Cause::Signal => println!("asked to stop"),
///         _ => println!("the shift is over"),
///     });
///     std::io::Result::Ok(())
/// })?;
/// # std::io::Result::Ok(())
/// ```
pub fn signal(kind: SignalKind) -> io::Result<Builder> {
    let mut source = SignalSource {
        kind,
        ear: Ear::new()?,
        subscription: None,
    };
    source.acquire()?;
    Ok(Builder::watching(source))
}

struct SignalSource {
    kind: SignalKind,
    ear: Ear,
    subscription: Option<Subscription>,
}

impl Source for SignalSource {
    fn poll_cause(&mut self, cx: &mut Context<'_>) -> Poll<io::Result<Cause>> {
        let Some(subscription) = &mut self.subscription else {
            return Poll::Pending;
        };
        self.ear
            .poll_news(subscription, cx)
            .map_ok(|()| Cause::Signal)
    }

    fn release(&mut self) {
        self.subscription = None;
    }

    fn acquire(&mut self) -> io::Result<()> {
        if self.subscription.is_none() {
            self.subscription = Some(Subscription::new(self.kind)?);
        }
        Ok(())
    }
}
