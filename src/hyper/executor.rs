//! hyper's background work, as tasks.

/// Runs hyper's futures, such as HTTP/2 streams, with [`spawn`](crate::spawn). They need not be `Send`.
///
/// # Panics
/// `execute` panics outside a dueline runtime.
///
/// # Examples
/// ```
/// use dueline::hyper::{Executor, Timer};
///
/// let mut server = hyper::server::conn::http2::Builder::new(Executor);
/// server.timer(Timer).keep_alive_interval(std::time::Duration::from_secs(20));
/// ```
#[derive(Clone, Copy, Debug, Default)]
pub struct Executor;

impl<F: Future + 'static> hyper::rt::Executor<F> for Executor {
    #[track_caller]
    fn execute(&self, future: F) {
        crate::spawn(future);
    }
}
