//! The villages, as numbers.

use std::collections::{BTreeMap, HashSet};
use std::io::Read;

use serde::{Deserialize, Serialize};

use super::plan::Plan;
use crate::tables::{self, Columns, Layout, Row, TableError};
use crate::values::text::{header_key, is_placeholder, is_total_label, tidy, unwrap_code};
use crate::values::{Kind, Notation, NotationClues, read_amount};

const MAX_AREAS: usize = 1_000_000;
const MAX_CELLS: usize = 30_000_000;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Area {
    pub id: String,
    pub region: String,
    /// `None` if it is blank; the region's usual size then stands in.
    pub size: Option<f64>,
    /// The count that was found, and among how many.
    pub found: Option<(f64, f64)>,
}

#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Table {
    pub areas: Vec<Area>,
    /// By header key; each has an entry for every area.
    pub covariates: BTreeMap<String, Vec<Option<f64>>>,
}

impl Table {
    pub fn read(
        input: impl Read,
        layout: &Layout,
        plan: &Plan,
        notation: Notation,
    ) -> Result<Self, TableError> {
        plan.check().map_err(TableError::Malformed)?;
        let mut names = vec![plan.id.as_str(), &plan.region, &plan.size, &plan.outcome];
        names.extend(
            plan.covariates()
                .into_iter()
                .filter(|name| header_key(name) != header_key(&plan.size)),
        );
        let (mut numbers, mut clues) = (
            vec![Vec::new(); names.len()],
            vec![NotationClues::default(); names.len()],
        );
        let (mut areas, mut ids) = (Vec::new(), HashSet::new());
        tables::read(
            input,
            layout,
            &mut Columns::required(names.clone()),
            |row| {
                if is_total_label(row.cell(0)) || is_total_label(row.cell(1)) {
                    return Ok(());
                }
                row.require_whole()?;
                if areas.len() >= MAX_AREAS.min(MAX_CELLS / names.len()) {
                    return Err(TableError::TooLarge(format!(
                        "the table is over the limit of {MAX_AREAS} rows or {MAX_CELLS} cells"
                    )));
                }
                for column in 2..names.len() {
                    numbers[column].push(number(
                        &row,
                        column,
                        names[column],
                        notation,
                        &mut clues[column],
                    )?);
                }
                let area = area(&row, numbers[2][areas.len()], numbers[3][areas.len()])?;
                if !ids.insert(area.id.clone()) {
                    return Err(row.error("an earlier row has the same id"));
                }
                areas.push(area);
                Ok(())
            },
        )?;
        for (column, (name, clues)) in names.iter().zip(clues).enumerate() {
            // The size and the outcome are counts, and nobody gives a count to three places.
            let unit = (column > 3).then_some("any");
            clues
                .check(Kind::Number, unit, notation)
                .map_err(|reason| TableError::Malformed(format!("column `{name}`: {reason}")))?;
        }
        let covariates = names
            .iter()
            .zip(numbers)
            .enumerate()
            .filter(|(column, _)| *column == 2 || *column > 3);
        Ok(Self {
            areas,
            covariates: covariates
                .map(|(_, (name, values))| (header_key(name).into(), values))
                .collect(),
        })
    }
}

fn number(
    row: &Row,
    column: usize,
    name: &str,
    notation: Notation,
    clues: &mut NotationClues,
) -> Result<Option<f64>, TableError> {
    let text = tidy(row.cell(column));
    // Official tables write a count of none this way.
    if text.eq_ignore_ascii_case("nil") {
        return Ok(Some(0.0));
    }
    if is_placeholder(&text) {
        return Ok(None);
    }
    clues.observe(Kind::Number, &text);
    let (digits, scale) = text
        .strip_suffix('%')
        .map_or((&*text, 1.0), |digits| (digits.trim_end(), 0.01));
    let read = |decimal_comma| {
        read_amount(digits, decimal_comma)
            .ok()
            .filter(|amount| amount.unit.is_none())
    };
    match read(notation.decimal_comma()) {
        Some(amount) => Ok(Some(scale * amount.number)),
        None if read(true).is_some() => Err(row.error(format_args!(
            "`{name}` has a decimal comma; if the whole file does, say `decimals=comma`"
        ))),
        // Programs write very small shares with an exponent.
        None => text
            .parse()
            .ok()
            .filter(|number: &f64| number.abs() < 1.0)
            .map(Some)
            .ok_or_else(|| row.error(format_args!("`{name}` is not a number"))),
    }
}

fn area(row: &Row, size: Option<f64>, outcome: Option<f64>) -> Result<Area, TableError> {
    let id = unwrap_code(&tidy(row.cell(0))).to_owned();
    if id.is_empty() {
        return Err(row.error("the id is blank"));
    }
    if [size, outcome]
        .into_iter()
        .flatten()
        .any(|count| count < 0.0)
    {
        return Err(row.error("neither the size nor the outcome can be negative"));
    }
    Ok(Area {
        id,
        region: header_key(row.cell(1)).into(),
        size,
        found: outcome.map(|found| (found, size.unwrap_or(0.0))),
    })
}
