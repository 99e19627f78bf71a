//! A bar chart of one group's ratios, as SVG.

use std::fmt;

use super::rounded;
use super::standings::{Line, Standings, Summary};

// The background is transparent, so these are mid-tones that show on white and on black.
const INK: &str = "#737d8a";
const AHEAD: &str = "#2f81f7";
const BEHIND: &str = "#db6d28";

const WIDTH: f64 = 760.0;
const BARS_LEFT: f64 = 175.0;
const BARS_TOP: f64 = 72.0;
const LONGEST_BAR: f64 = 350.0;
const PITCH: f64 = 20.0;

pub struct Chart<'a> {
    ours: &'a str,
    unit: &'a str,
    summary: Summary<'a>,
    bars: Vec<Bar<'a>>,
}

struct Bar<'a> {
    label: &'a str,
    ratio: f64,
    ours: f64,
    peer: (&'a str, f64),
}

impl<'a> Chart<'a> {
    /// Charts the first group in which we met a peer.
    pub fn of_first_contest(standings: &'a [Standings]) -> Option<Self> {
        standings.iter().find_map(|group| {
            let ours = group.ours().next()?;
            let lines = group.lines_by_unit().next()?;
            Some(Self {
                ours,
                unit: lines[0].unit,
                summary: Summary::of(lines, ours)?,
                bars: lines
                    .iter()
                    .filter_map(|line| Bar::new(line, ours))
                    .collect(),
            })
        })
    }
}

impl<'a> Bar<'a> {
    fn new(line: &'a Line, ours: &str) -> Option<Self> {
        Some(Self {
            label: &line.label,
            ratio: line.ratio(ours)?,
            ours: line.median(ours)?.ok()?,
            peer: line.best_peer()?,
        })
    }

    fn draw(&self, f: &mut fmt::Formatter<'_>, top: f64, scale: f64) -> fmt::Result {
        let (length, baseline) = (self.ratio * scale, top + 11.5);
        let colour = if self.ratio >= 1.0 { AHEAD } else { BEHIND };
        let ratio_left = BARS_LEFT + length.max(scale) + 6.0;
        let figures = format!(
            "{} / {} {}",
            rounded(self.ours),
            rounded(self.peer.1),
            self.peer.0
        );

        text(f, BARS_LEFT - 8.0, baseline, RIGHT, self.label)?;
        writeln!(
            f,
            r#"<rect x="{BARS_LEFT}" y="{top}" width="{length:.1}" height="14" rx="2" fill="{colour}"/>"#
        )?;
        text(f, ratio_left, baseline, BOLD, &(rounded(self.ratio) + "×"))?;
        text(f, FIGURES_LEFT, baseline, "", &figures)
    }
}

const FIGURES_LEFT: f64 = BARS_LEFT + LONGEST_BAR + 65.0;
const BOLD: &str = r#"font-weight="bold""#;
const HEADING: &str = r#"font-weight="bold" font-size="16""#;
const RIGHT: &str = r#"text-anchor="end""#;
const CENTRED: &str = r#"text-anchor="middle""#;

fn text(f: &mut fmt::Formatter<'_>, x: f64, y: f64, style: &str, content: &str) -> fmt::Result {
    writeln!(f, r#"<text x="{x:.1}" y="{y:.1}" {style}>{content}</text>"#)
}

impl fmt::Display for Chart<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let scale = LONGEST_BAR / self.bars.iter().map(|bar| bar.ratio).fold(1.0, f64::max);
        let bottom = BARS_TOP + PITCH * self.bars.len() as f64;
        let height = bottom + 8.0;
        let heading = format!(
            "{} against the best peer in each row: {}× on the geometric mean",
            self.ours,
            rounded(self.summary.geometric_mean),
        );

        writeln!(
            f,
            r#"<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{height}" viewBox="0 0 {WIDTH} {height}" role="img" font-family="Helvetica, Arial, sans-serif" font-size="13" fill="{INK}">"#
        )?;
        writeln!(f, "<title>{heading}</title>")?;
        text(f, 8.0, 24.0, HEADING, &heading)?;
        let (level, captions) = (BARS_LEFT + scale, BARS_TOP - 12.0);
        text(f, BARS_LEFT - 8.0, captions, RIGHT, "row/size")?;
        text(f, level, captions, CENTRED, "best peer")?;
        text(
            f,
            FIGURES_LEFT,
            captions,
            "",
            &format!("{}: ours / peer", self.unit),
        )?;
        for (index, bar) in self.bars.iter().enumerate() {
            bar.draw(f, BARS_TOP + PITCH * index as f64, scale)?;
        }
        writeln!(
            f,
            r#"<path d="M{level:.1} {}V{bottom}" stroke="{INK}" stroke-width="1.5" stroke-dasharray="4 3"/>"#,
            BARS_TOP - 6.0,
        )?;
        writeln!(f, "</svg>")
    }
}
