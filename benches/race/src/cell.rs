//! Runs a cell (one contestant, row and size) in a process of its own.

use std::io;
use std::process::{Command, Stdio};
use std::sync::mpsc;
use std::time::Duration;
use std::{env, panic, process, thread};

use crate::figure::Figures;
use crate::options::Options;
use crate::row::Entrant;
use crate::selection::Heat;

/// Why a cell has no figures.
pub enum Mishap {
    OverLimit(Duration),
    Failed(String),
}

impl From<io::Error> for Mishap {
    fn from(error: io::Error) -> Self {
        Self::Failed(error.to_string())
    }
}

/// The parent's side.
pub fn run_in_child(heat: &Heat, entrant: &Entrant, options: &Options) -> Result<Figures, Mishap> {
    let mut child = Command::new(env::current_exe()?)
        .args(["--cell", &heat.to_string(), "--only", entrant.name])
        .args(options.setup_arguments())
        .stdout(Stdio::piped())
        .spawn()?;
    let stdout = child.stdout.take().expect("stdout is piped");
    let (sender, receiver) = mpsc::channel();
    thread::spawn(move || sender.send(io::read_to_string(stdout)));

    let limit = options.limit();
    let Ok(output) = receiver.recv_timeout(limit) else {
        child.kill()?;
        child.wait()?;
        return Err(Mishap::OverLimit(limit));
    };
    let status = child.wait()?;
    if !status.success() {
        return Err(Mishap::Failed(status.to_string()));
    }
    let figures: Result<_, _> = output?.lines().map(str::parse).collect();
    figures.map_err(Mishap::Failed)
}

/// The child's side.
pub fn run_here(heats: &[Heat], options: &Options) -> Result<(), String> {
    let (size, entrant) = match heats {
        [heat] if heat.entrants.len() == 1 => (heat.size, heat.entrants[0]),
        _ => return Err("--cell takes one cell, such as: idle/1000 --only dueline".into()),
    };

    // Runtimes catch a task's panic, which would turn a failed check into a hang.
    let report_panic = panic::take_hook();
    panic::set_hook(Box::new(move |info| {
        report_panic(info);
        process::exit(1);
    }));

    for figure in (entrant.run)(options.setup(size.unwrap_or(1))) {
        println!("{figure}");
    }
    Ok(())
}
