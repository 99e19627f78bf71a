//! Races dueline against its peers. README.md describes the rows and the rules.

mod catalog;
mod cell;
mod contestants;
mod figure;
mod harness;
mod options;
mod race;
mod report;
mod row;
mod selection;
mod setup;
mod workloads;

use std::process::ExitCode;

use options::Options;

fn main() -> ExitCode {
    match run(&argh::from_env()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(message) => {
            eprintln!("error: {message}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<(), String> {
    options.check()?;
    let groups = catalog::groups();
    let heats = selection::select(&groups, options)?;
    if options.list {
        heats.iter().for_each(|heat| println!("{}", heat.listing()));
        return Ok(());
    }
    if options.cell {
        return cell::run_here(&heats, options);
    }

    if !monoio::utils::detect_uring() {
        println!("io_uring is not available here: monoio and compio are not at their best.\n");
    }
    let results = race::run(&heats, options);
    let standings = report::standings(&results);
    for group in &standings {
        println!("{}", report::Table(group));
    }
    if let Some(path) = &options.chart {
        let chart = report::Chart::of_first_contest(&standings)
            .ok_or("a chart needs a row with figures for both dueline and a peer")?;
        std::fs::write(path, chart.to_string())
            .map_err(|error| format!("cannot write {}: {error}", path.display()))?;
    }
    match results
        .iter()
        .filter(|result| result.is_failure(options))
        .count()
    {
        0 => Ok(()),
        failures => Err(format!("{failures} of {} cells failed", results.len())),
    }
}
