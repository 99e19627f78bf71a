//! Your library must retry a flaky call, and cannot know which executor its users will run it on.
//!
//! `retry` uses only `dueline::time`, so it runs unchanged on all three executors below.
//!
//! `cargo run --example retry_with_backoff`

use std::io;

use dueline::time::{Duration, sleep, timeout};

const ATTEMPTS: u32 = 6;
const ATTEMPT_LIMIT: Duration = Duration::from_millis(100);
const FIRST_BACKOFF: Duration = Duration::from_millis(20);
const LONGEST_BACKOFF: Duration = Duration::from_secs(1);

/// Returns the first success, or the last error. `call` is given the number of the attempt.
async fn retry<T, F: Future<Output = io::Result<T>>>(
    mut call: impl FnMut(u32) -> F,
) -> io::Result<T> {
    let (mut attempt, mut backoff) = (1, FIRST_BACKOFF);
    loop {
        let error = match timeout(ATTEMPT_LIMIT, call(attempt)).await {
            Ok(Ok(value)) => return Ok(value),
            Ok(Err(error)) => error,
            Err(elapsed) => elapsed.into(),
        };
        if attempt == ATTEMPTS {
            return Err(error);
        }
        // Jitter keeps clients that failed together from all coming back together.
        let pause = backoff.mul_f64(fastrand::f64());
        println!("  attempt {attempt}: {error}; trying again in {pause:.0?}");
        sleep(pause).await;
        attempt += 1;
        backoff = (backoff * 2).min(LONGEST_BACKOFF);
    }
}

/// A service that is restarting: it refuses, then hangs, then answers.
async fn flaky_service(attempt: u32) -> io::Result<String> {
    match attempt {
        1 | 2 => Err(io::ErrorKind::ConnectionRefused.into()),
        3 => std::future::pending().await,
        _ => Ok(format!("answered on attempt {attempt}")),
    }
}

fn main() -> io::Result<()> {
    println!("On dueline's runtime:");
    println!("  {}", dueline::block_on(retry(flaky_service))?);

    println!("On futures' executor:");
    println!("  {}", futures::executor::block_on(retry(flaky_service))?);

    println!("On tokio's thread pool, without tokio's timers:");
    let tokio = tokio::runtime::Builder::new_multi_thread().build()?;
    println!("  {}", tokio.block_on(tokio.spawn(retry(flaky_service)))??);
    Ok(())
}
