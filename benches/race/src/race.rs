//! Runs every selected cell several times, interleaved so that drift hits all contestants alike.

use std::time::Instant;

use crate::cell::{self, Mishap};
use crate::figure::Figures;
use crate::options::Options;
use crate::row::{Entrant, Role};
use crate::selection::Heat;

pub struct CellResult<'a> {
    pub heat: &'a Heat<'a>,
    pub entrant: &'a Entrant,
    /// The figures of each run. The first mishap ends the cell's part in the race.
    pub runs: Result<Vec<Figures>, Mishap>,
}

impl CellResult<'_> {
    /// A peer may be too slow for a full-sized cell. Any other mishap is a fault.
    pub fn is_failure(&self, options: &Options) -> bool {
        match self.runs {
            Ok(_) => false,
            Err(Mishap::OverLimit(_)) => options.small || self.entrant.role == Role::Ours,
            Err(Mishap::Failed(_)) => true,
        }
    }

    /// Returns a few words on how it went.
    fn run_again(&mut self, options: &Options) -> String {
        let Ok(runs) = &mut self.runs else {
            return "skipped".into();
        };
        match cell::run_in_child(self.heat, self.entrant, options) {
            Ok(figures) => {
                let values: Vec<_> = figures
                    .iter()
                    .map(|it| format!("{:.1}", it.value))
                    .collect();
                runs.push(figures);
                values.join("/")
            }
            Err(mishap) => {
                let words = match &mishap {
                    Mishap::OverLimit(_) => "stopped".into(),
                    Mishap::Failed(reason) => format!("FAILED ({reason})"),
                };
                self.runs = Err(mishap);
                words
            }
        }
    }
}

/// The results come heat by heat, in the order given.
pub fn run<'a>(heats: &'a [Heat<'a>], options: &Options) -> Vec<CellResult<'a>> {
    let mut results: Vec<Vec<_>> = (heats.iter())
        .map(|heat| {
            let entrants = heat.entrants.iter();
            entrants
                .map(|entrant| CellResult {
                    heat,
                    entrant,
                    runs: Ok(Vec::new()),
                })
                .collect()
        })
        .collect();

    let start = Instant::now();
    let runs = options.runs();
    for run in 0..runs {
        for (index, (heat, cells)) in heats.iter().zip(&mut results).enumerate() {
            let (step, steps) = (run * heats.len() + index + 1, runs * heats.len());
            eprint!("[{step}/{steps}, {} s] {heat}:", start.elapsed().as_secs());
            // Each run starts with another contestant and goes the other way round, so that none
            // always follows the same one.
            let count = cells.len();
            for turn in 0..count {
                let offset = if run % 2 == 0 { turn } else { count - turn };
                let cell = &mut cells[(run + offset) % count];
                let outcome = cell.run_again(options);
                eprint!("  {} {outcome}", cell.entrant.name);
            }
            eprintln!();
        }
    }
    results.into_iter().flatten().collect()
}
