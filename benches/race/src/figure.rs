//! What a cell measured, as the line of text that carries it from process to process.

use std::fmt;
use std::str::FromStr;

pub const CPU_NS: &str = "CPU ns";
pub const BYTES: &str = "bytes";

/// One measurement. In every unit, less is better.
pub struct Figure {
    pub value: f64,
    /// Figures of one unit are averaged together in their group's summary.
    pub unit: String,
    /// Tells apart a cell's figures of one unit. Empty where there is just one.
    pub part: String,
}

pub type Figures = Vec<Figure>;

impl Figure {
    pub fn new(value: f64, unit: &str) -> Self {
        Self::of_part("", value, unit)
    }

    pub fn of_part(part: &str, value: f64, unit: &str) -> Self {
        Self {
            value,
            unit: unit.into(),
            part: part.into(),
        }
    }
}

impl fmt::Display for Figure {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:.3}\t{}\t{}", self.value, self.unit, self.part)
    }
}

impl FromStr for Figure {
    type Err = String;

    fn from_str(line: &str) -> Result<Self, String> {
        if let [value, unit, part] = line.split('\t').collect::<Vec<_>>()[..]
            && let Ok(value) = value.parse::<f64>()
            && value.is_finite()
        {
            Ok(Self::of_part(part, value, unit))
        } else {
            Err(format!("not a figure: {line:?}"))
        }
    }
}
