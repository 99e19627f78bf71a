//! hyper's timeouts, as sleeps.

use std::pin::Pin;
use std::time::{Duration, Instant as StdInstant};

use hyper::rt;

use crate::time::{self, Instant, Sleep};

/// Gives hyper its sleeps and its clock. It works under any executor, and follows a paused clock.
///
/// A connection allocates its sleep once; resetting it for each request allocates nothing.
///
/// ```
/// let mut server = hyper::server::conn::http1::Builder::new();
/// server.timer(dueline::hyper::Timer).header_read_timeout(std::time::Duration::from_secs(10));
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Timer;

impl rt::Sleep for Sleep {}

impl rt::Timer for Timer {
    fn sleep(&self, duration: Duration) -> Pin<Box<dyn rt::Sleep>> {
        Box::pin(time::sleep(duration))
    }

    fn sleep_until(&self, deadline: StdInstant) -> Pin<Box<dyn rt::Sleep>> {
        Box::pin(time::sleep_until(deadline.into()))
    }

    fn now(&self) -> StdInstant {
        Instant::now().into()
    }

    fn reset(&self, sleep: &mut Pin<Box<dyn rt::Sleep>>, deadline: StdInstant) {
        match sleep.as_mut().downcast_mut_pin::<Sleep>() {
            Some(ours) => Sleep::reset(ours.get_mut(), deadline.into()),
            None => *sleep = self.sleep_until(deadline),
        }
    }
}
