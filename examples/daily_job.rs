//! A report must go out at the same time every day, on a laptop that is often suspended and whose
//! clock is corrected now and then. `sleep` counts neither, so it would drift by hours.
//! `sleep_until_wall` follows the clock on the wall.
//!
//! `cargo run --example daily_job -- 02:30` waits for 02:30 UTC, sends one report and exits.
//! With no argument it picks a time that is a second or two away.

use std::process::ExitCode;
use std::time::{Duration, SystemTime};
use std::{env, fmt};

use dueline::time::sleep_until_wall;

const SECS_PER_DAY: u64 = 24 * 60 * 60;

/// Seconds since midnight, UTC. For a local time zone, get the `SystemTime` from a calendar crate.
#[derive(Clone, Copy)]
struct TimeOfDay(u64);

impl TimeOfDay {
    fn of(time: SystemTime) -> Self {
        Self(unix_secs(time) % SECS_PER_DAY)
    }

    fn parse(text: &str) -> Option<Self> {
        let (hour, minute) = text.split_once(':')?;
        let (hour, minute): (u64, u64) = (hour.parse().ok()?, minute.parse().ok()?);
        (hour < 24 && minute < 60).then(|| Self((hour * 60 + minute) * 60))
    }

    /// Working this out afresh after each run means that a week in suspend costs one late report,
    /// not seven in a row.
    fn next_after(self, time: SystemTime) -> SystemTime {
        let now = unix_secs(time);
        let today = now - now % SECS_PER_DAY + self.0;
        let next = if today > now {
            today
        } else {
            today + SECS_PER_DAY
        };
        SystemTime::UNIX_EPOCH + Duration::from_secs(next)
    }
}

impl fmt::Display for TimeOfDay {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "{:02}:{:02}:{:02} UTC",
            self.0 / 3600,
            self.0 / 60 % 60,
            self.0 % 60
        )
    }
}

fn unix_secs(time: SystemTime) -> u64 {
    time.duration_since(SystemTime::UNIX_EPOCH)
        .unwrap_or_default()
        .as_secs()
}

fn main() -> ExitCode {
    let start = SystemTime::now();
    let soon = TimeOfDay::of(start + Duration::from_secs(2));
    let Some(report_time) = env::args()
        .nth(1)
        .map_or(Some(soon), |text| TimeOfDay::parse(&text))
    else {
        eprintln!("usage: daily_job [HH:MM]");
        return ExitCode::FAILURE;
    };

    // A real service would loop here.
    dueline::block_on(async {
        println!("the report is due at {report_time}");
        sleep_until_wall(report_time.next_after(start)).await;

        let now = SystemTime::now();
        println!("report sent at {}", TimeOfDay::of(now));
        let wait = report_time
            .next_after(now)
            .duration_since(now)
            .unwrap_or_default();
        println!(
            "the next would be due in {:.1} hours",
            wait.as_secs_f64() / 3600.0
        );
    });
    ExitCode::SUCCESS
}
