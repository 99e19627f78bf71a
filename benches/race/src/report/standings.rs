//! Medians, best peers and ratios.

use std::ptr;

use crate::cell::Mishap;
use crate::harness::percentile;
use crate::race::CellResult;
use crate::row::{Entrant, Group, Role};

/// One group's results.
pub struct Standings<'a> {
    pub group: &'a Group,
    /// Everyone who took part in any of its rows.
    pub entrants: Vec<&'a Entrant>,
    /// Lines of one unit are adjacent.
    pub lines: Vec<Line<'a>>,
}

/// One figure of one heat, for every contestant.
pub struct Line<'a> {
    pub label: String,
    pub unit: &'a str,
    medians: Vec<(&'a Entrant, Result<f64, &'a Mishap>)>,
}

/// How one of our entrants did over several lines.
pub struct Summary<'a> {
    /// How many of the lines have a ratio. The others are not in the mean.
    pub ratios: usize,
    pub geometric_mean: f64,
    pub worst_ratio: f64,
    pub worst_label: &'a str,
}

pub fn standings<'a>(results: &'a [CellResult<'a>]) -> Vec<Standings<'a>> {
    let groups = results.chunk_by(|a, b| ptr::eq(a.heat.group, b.heat.group));
    groups.map(Standings::new).collect()
}

impl<'a> Standings<'a> {
    fn new(cells: &'a [CellResult<'a>]) -> Self {
        let mut entrants: Vec<&Entrant> = Vec::new();
        for cell in cells {
            if entrants.iter().all(|seen| seen.name != cell.entrant.name) {
                entrants.push(cell.entrant);
            }
        }
        entrants.sort_by_key(|entrant| entrant.role as u8);

        let heats = cells.chunk_by(|a, b| ptr::eq(a.heat, b.heat));
        let mut lines: Vec<_> = heats.flat_map(Line::all_of_heat).collect();
        let units: Vec<_> = lines.iter().map(|line| line.unit).collect();
        lines.sort_by_key(|line| units.iter().position(|unit| *unit == line.unit));
        Self {
            group: cells[0].heat.group,
            entrants,
            lines,
        }
    }

    pub fn ours(&self) -> impl Iterator<Item = &'a str> {
        let ours = self
            .entrants
            .iter()
            .filter(|entrant| entrant.role == Role::Ours);
        ours.map(|entrant| entrant.name)
    }

    pub fn lines_by_unit(&self) -> impl Iterator<Item = &[Line<'a>]> {
        self.lines.chunk_by(|a, b| a.unit == b.unit)
    }
}

impl<'a> Line<'a> {
    fn all_of_heat(cells: &'a [CellResult<'a>]) -> Vec<Self> {
        let line = |index: usize, part: &str, unit| Self {
            label: format!("{} {part}", cells[0].heat).trim_end().into(),
            unit,
            medians: cells
                .iter()
                .map(|cell| (cell.entrant, median(cell, index)))
                .collect(),
        };
        match cells
            .iter()
            .find_map(|cell| cell.runs.as_ref().ok()?.first())
        {
            Some(figures) => (figures.iter().enumerate())
                .map(|(index, figure)| line(index, &figure.part, figure.unit.as_str()))
                .collect(),
            // Nobody finished, and the table should still say so.
            None => vec![line(0, "", "")],
        }
    }

    /// `None` if that contestant did not take part.
    pub fn median(&self, name: &str) -> Option<Result<f64, &'a Mishap>> {
        let entry = self
            .medians
            .iter()
            .find(|(entrant, _)| entrant.name == name);
        entry.map(|(_, median)| *median)
    }

    pub fn best_peer(&self) -> Option<(&'a str, f64)> {
        (self.medians.iter())
            .filter(|(entrant, _)| entrant.role == Role::Peer)
            .filter_map(|(entrant, median)| Some((entrant.name, median.ok()?)))
            .min_by(|a, b| a.1.total_cmp(&b.1))
    }

    /// The best peer's figure over ours: above one, we are ahead.
    pub fn ratio(&self, ours: &str) -> Option<f64> {
        let ratio = self.best_peer()?.1 / self.median(ours)?.ok()?;
        ratio.is_normal().then_some(ratio)
    }
}

fn median<'a>(cell: &'a CellResult, figure: usize) -> Result<f64, &'a Mishap> {
    let runs = cell.runs.as_ref()?;
    let mut values: Vec<_> = runs.iter().map(|figures| figures[figure].value).collect();
    Ok(percentile(&mut values, 50))
}

impl<'a> Summary<'a> {
    pub fn of(lines: &'a [Line], ours: &str) -> Option<Self> {
        let ratios: Vec<_> = (lines.iter())
            .filter_map(|line| Some((line.ratio(ours)?, line.label.as_str())))
            .collect();
        let &(worst_ratio, worst_label) = ratios.iter().min_by(|a, b| a.0.total_cmp(&b.0))?;
        let log_sum: f64 = ratios.iter().map(|(ratio, _)| ratio.ln()).sum();
        let geometric_mean = (log_sum / ratios.len() as f64).exp();
        Some(Self {
            ratios: ratios.len(),
            geometric_mean,
            worst_ratio,
            worst_label,
        })
    }
}
