//! Lets a workload wait for a blocking client without using any contestant's thread pool.

use futures_channel::oneshot;

pub fn run<T: Send + 'static>(job: impl FnOnce() -> T + Send + 'static) -> impl Future<Output = T> {
    let (sender, receiver) = oneshot::channel();
    std::thread::spawn(move || drop(sender.send(job())));
    async { receiver.await.expect("the thread finishes") }
}
