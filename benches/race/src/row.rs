//! The shape of the catalog: groups of rows, each with its entrants.

use std::ops::RangeInclusive;

use crate::figure::Figures;
use crate::setup::Setup;

/// Rows that share a table.
pub struct Group {
    pub name: &'static str,
    pub title: &'static str,
    pub rows: Vec<Row>,
}

/// One workload.
pub struct Row {
    pub name: &'static str,
    /// The sizes to run by default. Empty if the workload has no size.
    pub sizes: &'static [usize],
    /// The sizes at which the row means something. It sits out the others.
    meaningful_sizes: RangeInclusive<usize>,
    pub entrants: Vec<Entrant>,
}

impl Row {
    pub fn new(name: &'static str, sizes: &'static [usize], entrants: Vec<Entrant>) -> Self {
        Self {
            name,
            sizes,
            meaningful_sizes: 1..=u32::MAX as usize,
            entrants,
        }
    }

    pub fn at_least(mut self, size: usize) -> Self {
        self.meaningful_sizes = size..=*self.meaningful_sizes.end();
        self
    }

    pub fn at_most(mut self, size: usize) -> Self {
        self.meaningful_sizes = *self.meaningful_sizes.start()..=size;
        self
    }

    pub fn check_size(&self, size: usize) -> Result<(), String> {
        let (&smallest, &largest) = (self.meaningful_sizes.start(), self.meaningful_sizes.end());
        if size < smallest {
            Err(format!("the row's smallest size is {smallest}"))
        } else if size > largest {
            Err(format!("the row's largest size is {largest}"))
        } else {
            Ok(())
        }
    }

    /// Adds entrants whose part in this row is not their usual one.
    pub fn with(mut self, role: Role, entrants: Vec<Entrant>) -> Self {
        let recast = entrants
            .into_iter()
            .map(|entrant| Entrant { role, ..entrant });
        self.entrants.extend(recast);
        self
    }

    pub fn needing(mut self, requirement: Requirement) -> Self {
        for entrant in &mut self.entrants {
            entrant.requirement = Some(requirement);
        }
        self
    }
}

/// One contestant, ready to run one workload.
pub struct Entrant {
    pub name: &'static str,
    pub role: Role,
    pub requirement: Option<Requirement>,
    pub run: Box<dyn Fn(Setup) -> Figures>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Role {
    /// Gets a ratio against the best peer.
    Ours,
    Peer,
    /// Shown but never the best peer, because its work differs.
    Aside,
}

/// Something that has to be installed on the machine.
#[derive(Clone, Copy)]
pub struct Requirement {
    pub name: &'static str,
    pub is_met: fn() -> bool,
}
