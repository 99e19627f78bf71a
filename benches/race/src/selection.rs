//! Picks the rows, sizes and contestants that the command line asks for.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;
use std::num::NonZeroUsize;

use crate::options::Options;
use crate::row::{Entrant, Group, Row};

const SMALL_SIZE: usize = 200;

/// One row at one size.
pub struct Heat<'a> {
    pub group: &'a Group,
    pub row: &'a Row,
    pub size: Option<usize>,
    pub entrants: Vec<&'a Entrant>,
}

impl Heat<'_> {
    pub fn listing(&self) -> String {
        let names: Vec<_> = self.entrants.iter().map(|entrant| entrant.name).collect();
        format!(
            "{:10}{:30}{}",
            self.group.name,
            self.to_string(),
            names.join(" ")
        )
    }
}

/// Writes the filter that selects this heat alone.
impl fmt::Display for Heat<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(self.row.name)?;
        self.size.map_or(Ok(()), |size| write!(f, "/{size}"))
    }
}

pub fn select<'a>(groups: &'a [Group], options: &Options) -> Result<Vec<Heat<'a>>, String> {
    let rows = || {
        groups
            .iter()
            .flat_map(|group| group.rows.iter().map(move |row| (group, row)))
    };

    let mut filters = Vec::new();
    for text in &options.filters {
        let filter = Filter::parse(text)?;
        if !rows().any(|(group, row)| filter.matches(group, row)) {
            return Err(format!(
                "no group or row is called `{}`; try --list",
                filter.name
            ));
        }
        filters.push(filter);
    }
    if filters.is_empty() {
        filters.extend(groups.iter().map(|group| Filter {
            name: group.name,
            size: None,
        }));
    }
    for name in options.only.iter().flat_map(|only| &only.0) {
        if !rows().any(|(_, row)| row.entrants.iter().any(|entrant| entrant.name == name)) {
            return Err(format!("no contestant is called `{name}`; try --list"));
        }
    }

    let mut heats = Vec::new();
    let mut installed = Installed::default();
    for (group, row) in rows() {
        let matching = filters.iter().filter(|filter| filter.matches(group, row));
        let sizes: BTreeSet<_> = matching
            .flat_map(|filter| filter.sizes(row, options))
            .collect();
        for size in sizes {
            if let Some(size) = size
                && !options.small
                && let Err(reason) = row.check_size(size)
            {
                eprintln!("{}/{size} is left out: {reason}", row.name);
                continue;
            }
            let entrants: Vec<_> = (row.entrants.iter())
                .filter(|entrant| is_wanted(entrant, options) && installed.allows(entrant))
                .collect();
            if !entrants.is_empty() {
                heats.push(Heat {
                    group,
                    row,
                    size,
                    entrants,
                });
            }
        }
    }
    if heats.is_empty() {
        return Err("the selection leaves nothing to run; try --list".into());
    }
    Ok(heats)
}

fn is_wanted(entrant: &Entrant, options: &Options) -> bool {
    let only = options.only.as_ref();
    only.is_none_or(|only| only.0.iter().any(|name| name == entrant.name))
}

struct Filter<'a> {
    name: &'a str,
    size: Option<NonZeroUsize>,
}

impl<'a> Filter<'a> {
    fn parse(text: &'a str) -> Result<Self, String> {
        let Some((name, size)) = text.split_once('/') else {
            return Ok(Self {
                name: text,
                size: None,
            });
        };
        let size = size
            .parse()
            .map_err(|error| format!("bad size in `{text}`: {error}"))?;
        Ok(Self {
            name,
            size: Some(size),
        })
    }

    fn matches(&self, group: &Group, row: &Row) -> bool {
        self.name == group.name || self.name == row.name
    }

    fn sizes(&self, row: &Row, options: &Options) -> Vec<Option<usize>> {
        if row.sizes.is_empty() {
            return vec![None];
        }
        let sizes = match (self.size, &options.sizes) {
            (Some(size), _) => vec![size.get()],
            (None, Some(sizes)) => sizes.0.iter().map(|size| size.get()).collect(),
            (None, None) if options.small => vec![SMALL_SIZE],
            (None, None) => row.sizes.to_vec(),
        };
        sizes.into_iter().map(Some).collect()
    }
}

/// Checks each requirement once, so that a missing one is reported once.
#[derive(Default)]
struct Installed(BTreeMap<&'static str, bool>);

impl Installed {
    fn allows(&mut self, entrant: &Entrant) -> bool {
        entrant.requirement.is_none_or(|requirement| {
            *self.0.entry(requirement.name).or_insert_with(|| {
                let is_met = (requirement.is_met)();
                if !is_met {
                    eprintln!(
                        "{} is not installed: its cells are left out",
                        requirement.name
                    );
                }
                is_met
            })
        })
    }
}
