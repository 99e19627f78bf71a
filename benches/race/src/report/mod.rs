//! Turns the cells' results into something to read.

mod chart;
mod standings;
mod table;

pub use chart::Chart;
pub use standings::standings;
pub use table::Table;

/// About three significant digits, with commas between thousands.
fn rounded(value: f64) -> String {
    if value < 9.995 {
        return format!("{value:.2}");
    }
    if value < 99.95 {
        return format!("{value:.1}");
    }
    let mut digits = format!("{value:.0}");
    for position in (1..digits.len()).rev().skip(2).step_by(3) {
        digits.insert(position, ',');
    }
    digits
}
