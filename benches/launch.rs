//! Hands `cargo bench [-- args]` to the race, a package of its own so that the peers stay out of
//! this crate's dependencies.

use std::env;
use std::process::{Command, ExitCode};

const MANIFEST: &str = concat!(env!("CARGO_MANIFEST_DIR"), "/benches/race/Cargo.toml");

fn main() -> ExitCode {
    let (bench_flags, arguments): (Vec<_>, Vec<_>) = env::args_os()
        .skip(1)
        .partition(|argument| argument == "--bench");
    // `cargo test --all-targets` runs this target too, without the flag, and wants no race.
    if bench_flags.is_empty() {
        return ExitCode::SUCCESS;
    }

    let status = Command::new(env::var_os("CARGO").unwrap_or_else(|| "cargo".into()))
        .args(["run", "--release", "--manifest-path", MANIFEST, "--"])
        .args(arguments)
        .status();
    match status {
        Ok(status) if status.success() => ExitCode::SUCCESS,
        Ok(_) => ExitCode::FAILURE,
        Err(error) => {
            eprintln!("cannot run cargo: {error}");
            ExitCode::FAILURE
        }
    }
}
