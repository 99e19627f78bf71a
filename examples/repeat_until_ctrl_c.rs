//! A monitor gives a service 5 s to start, and then checks on it every 3 s until Ctrl-C.
//!
//! Left alone it stops after 12 s. Pass a number of seconds to watch for longer.

#[cfg(unix)]
#[path = "support/arguments.rs"]
mod arguments;

#[cfg(unix)]
fn main() -> std::io::Result<()> {
    use std::time::{Duration, Instant};

    use dueline::event::{self, Cause};
    use dueline::signal::SignalKind;

    const START_UP: Duration = Duration::from_secs(5);
    const BETWEEN_CHECKS: Duration = Duration::from_secs(3);

    let [seconds] = arguments::parse([arguments::Argument {
        name: "SECONDS",
        range: 1..=1_000_000,
        default: 12,
    }]);
    let watch = Duration::from_secs(seconds as u64);

    event::run(|| {
        let start = Instant::now();
        let check = event::timer(START_UP).on(move |check, _| {
            println!("{:.1?}: checking the service", start.elapsed());
            check.rearm(BETWEEN_CHECKS);
        });

        // Once this has fired and cancelled the checks, nothing is armed and `run` returns.
        event::signal(SignalKind::interrupt())?
            .timeout(watch)
            .on(move |_, cause| {
                let reason = if cause == Cause::Signal {
                    "Ctrl-C"
                } else {
                    "the watch is over"
                };
                let next_check = check.remaining().unwrap_or_default();
                println!("{reason}: stopping {next_check:.1?} before the next check");
                check.cancel();
            });

        println!("first check in {START_UP:?}; press Ctrl-C to stop");
        Ok(())
    })
}

#[cfg(not(unix))]
fn main() {
    println!("this example needs Unix signals");
}
