//! The examples' command lines: optional whole numbers, in a fixed order.

use std::ops::RangeInclusive;

pub struct Argument {
    pub name: &'static str,
    pub range: RangeInclusive<usize>,
    pub default: usize,
}

/// Exits with one line of usage if the command line does not fit.
pub fn parse<const N: usize>(expected: [Argument; N]) -> [usize; N] {
    let mut given = std::env::args_os().skip(1);
    let values = expected.each_ref().map(|argument| match given.next() {
        None => argument.default,
        Some(text) => match text.to_str().map(str::parse) {
            Some(Ok(value)) if argument.range.contains(&value) => value,
            _ => exit_with_usage(&expected),
        },
    });
    if given.next().is_some() {
        exit_with_usage(&expected);
    }
    values
}

fn exit_with_usage(expected: &[Argument]) -> ! {
    eprint!("usage: {}", env!("CARGO_CRATE_NAME"));
    for Argument {
        name,
        range,
        default,
    } in expected
    {
        eprint!(
            " [{name}: {} to {}, default {default}]",
            range.start(),
            range.end()
        );
    }
    eprintln!();
    std::process::exit(2)
}
