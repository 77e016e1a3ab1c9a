//! Keeps count of a load's rejected rows and set-aside cells, in bounded memory.

use std::collections::BTreeMap;
use std::fmt::Display;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use crate::values::text::{masked, tidy};

/// The counts stay exact past this.
const MOST_LISTED: usize = 100_000;
const LONGEST_SHOWN: usize = 80;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Problem {
    /// The line of a CSV file, the row of a sheet, or the position of a JSON object, from 1.
    pub row: u64,
    /// Null when the fault is the whole row's.
    pub column: Option<String>,
    pub reason: String,
    /// The start of the cell. Its digits are hidden if it could hold an Aadhaar or account number.
    pub value: String,
    /// Whether the row was left out. Otherwise only this cell was set aside.
    pub rejected: bool,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct ProblemCount {
    pub column: Option<String>,
    pub reason: String,
    pub count: u64,
}

#[derive(Default)]
pub struct Problems {
    pub listed: Vec<Problem>,
    pub rejected_rows: u64,
    pub set_aside_cells: u64,
    counts: BTreeMap<(Option<String>, String), u64>,
}

impl Problems {
    pub fn reject(&mut self, row: u64, column: Option<&str>, reason: impl Display) {
        self.rejected_rows += 1;
        let column = column.map(String::from);
        self.add(Problem {
            row,
            column,
            reason: reason.to_string(),
            value: String::new(),
            rejected: true,
        });
    }

    pub fn set_aside(&mut self, row: u64, column: &str, reason: impl Display, written: &str) {
        self.set_aside_cells += 1;
        let value = shown(written);
        self.add(Problem {
            row,
            column: Some(column.into()),
            reason: reason.to_string(),
            value,
            rejected: false,
        });
    }

    /// `later` are those of later rows.
    pub fn merge(&mut self, later: Self) {
        self.rejected_rows += later.rejected_rows;
        self.set_aside_cells += later.set_aside_cells;
        later
            .counts
            .into_iter()
            .for_each(|(kind, count)| *self.counts.entry(kind).or_default() += count);
        self.listed.extend(
            later
                .listed
                .into_iter()
                .take(MOST_LISTED - self.listed.len()),
        );
    }

    pub fn counts(&self) -> Vec<ProblemCount> {
        let counts = self.counts.clone().into_iter();
        counts
            .map(|((column, reason), count)| ProblemCount {
                column,
                reason,
                count,
            })
            .collect()
    }

    fn add(&mut self, problem: Problem) {
        *self
            .counts
            .entry((problem.column.clone(), problem.reason.clone()))
            .or_default() += 1;
        if self.listed.len() < MOST_LISTED {
            self.listed.push(problem);
        }
    }
}

/// A cell as a report may show it.
pub fn shown(written: &str) -> String {
    masked(&tidy(written)).chars().take(LONGEST_SHOWN).collect()
}
