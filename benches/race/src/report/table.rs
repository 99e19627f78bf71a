//! One group's standings as Markdown.

use std::fmt;

use super::rounded;
use super::standings::{Line, Standings, Summary};
use crate::cell::Mishap;
use crate::row::Role;

pub struct Table<'a>(pub &'a Standings<'a>);

impl Table<'_> {
    fn header(&self) -> Vec<String> {
        let mut cells = vec!["row".into(), "unit".into()];
        cells.extend(self.0.entrants.iter().map(|entrant| match entrant.role {
            Role::Aside => format!("({})", entrant.name),
            Role::Ours | Role::Peer => entrant.name.into(),
        }));
        cells.push("best peer".into());
        cells.extend(self.0.ours().enumerate().map(|(index, name)| match index {
            0 => "ratio".into(),
            _ => format!("ratio, {name}"),
        }));
        cells
    }

    fn cells(&self, line: &Line) -> Vec<String> {
        let mut cells = vec![line.label.clone(), line.unit.into()];
        cells.extend(
            self.0
                .entrants
                .iter()
                .map(|entrant| match line.median(entrant.name) {
                    None => String::new(),
                    Some(Ok(median)) => rounded(median),
                    Some(Err(Mishap::OverLimit(limit))) => format!("stopped at {limit:?}"),
                    Some(Err(Mishap::Failed(_))) => "failed".into(),
                }),
        );
        cells.push(line.best_peer().map_or("", |(name, _)| name).into());
        let ratios = self.0.ours().map(|ours| line.ratio(ours));
        cells.extend(ratios.map(|ratio| ratio.map(|it| rounded(it) + "×").unwrap_or_default()));
        cells
    }

    fn write_grid(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut grid = vec![self.header()];
        grid.extend(self.0.lines.iter().map(|line| self.cells(line)));
        let widths: Vec<_> = (0..grid[0].len())
            .map(|column| {
                grid.iter()
                    .map(|cells| cells[column].chars().count())
                    .fold(3, usize::max)
            })
            .collect();
        let is_text = |column| column < 2;

        let rule = widths
            .iter()
            .enumerate()
            .map(|(column, width)| "-".repeat(width - 1) + if is_text(column) { "-" } else { ":" });
        grid.insert(1, rule.collect());
        for cells in &grid {
            for (column, (cell, width)) in cells.iter().zip(&widths).enumerate() {
                if is_text(column) {
                    write!(f, "| {cell:<width$} ")?;
                } else {
                    write!(f, "| {cell:>width$} ")?;
                }
            }
            writeln!(f, "|")?;
        }
        Ok(())
    }

    fn write_summaries(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        for ours in self.0.ours() {
            for lines in self.0.lines_by_unit() {
                if let Some(summary) = Summary::of(lines, ours) {
                    writeln!(
                        f,
                        "- {ours}, {}: geometric mean **{}×** over {} of {} rows, worst {}× ({})",
                        lines[0].unit,
                        rounded(summary.geometric_mean),
                        summary.ratios,
                        lines.len(),
                        rounded(summary.worst_ratio),
                        summary.worst_label,
                    )?;
                }
            }
        }
        if self
            .0
            .entrants
            .iter()
            .any(|entrant| entrant.role == Role::Aside)
        {
            writeln!(
                f,
                "- A contestant in brackets does different work, and is not counted."
            )?;
        }
        Ok(())
    }
}

impl fmt::Display for Table<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "### `{}`: {}\n", self.0.group.name, self.0.group.title)?;
        self.write_grid(f)?;
        writeln!(f)?;
        self.write_summaries(f)
    }
}
