//! Record linkage from a file of records to a file of entities, without a database.

use std::io::Read;

use rayon::prelude::*;

use crate::fuse::{Fields, SetAside};
use crate::linkage::{self, Group, People, Scorer};
use crate::tables::{self, Columns, CsvWriter, Layout, TableError};
use crate::values::text::tidy;
use crate::values::{CellReader, Context, Dialect, Field, Notation, NotationClues, Places};

/// Past this, load the records into the service, which links them village by village.
const MAX_RECORDS: usize = 5_000_000;

pub struct RecordsFile {
    /// Sorted, as are `people`'s records, so that the order of the rows does not matter.
    ids: Vec<String>,
    /// For each row of the file, its position among those.
    positions: Vec<usize>,
    people: People,
    pub set_aside: SetAside,
}

impl RecordsFile {
    /// Reads `record_id`, and a column for each field that `identifies`.
    pub fn read(
        input: impl Read,
        layout: &Layout,
        fields: &Fields,
        notation: Notation,
    ) -> Result<Self, TableError> {
        let fields: Vec<(&str, &Field)> = fields
            .iter()
            .filter(|(_, field)| field.identifies)
            .map(|(name, field)| (name.as_str(), field))
            .collect();
        if fields.is_empty() {
            return Err(TableError::Malformed(
                "no field is marked `\"identifies\": true`".into(),
            ));
        }
        let rows = read_rows(input, layout, &fields)?;
        let mut order: Vec<usize> = (0..rows.len()).collect();
        order.par_sort_unstable_by_key(|row| &rows[*row][0]);
        if let Some(pair) = order
            .windows(2)
            .find(|pair| rows[pair[0]][0] == rows[pair[1]][0])
        {
            let [first, second] = [pair[0].min(pair[1]) + 1, pair[0].max(pair[1]) + 1];
            return Err(TableError::Malformed(format!(
                "records {first} and {second} have the same record_id"
            )));
        }

        let (places, mut set_aside, mut columns) = (Places::default(), SetAside::new(), Vec::new());
        let context = Context {
            notation,
            ..Context::today(&places)
        };
        for (column, (name, field)) in (1..).zip(&fields) {
            let refuse = |reason| TableError::Malformed(format!("field `{name}`: {reason}"));
            let (reader, mut clues) = (
                CellReader::new(field, Dialect::default()).map_err(refuse)?,
                NotationClues::default(),
            );
            rows.iter()
                .for_each(|row| clues.observe(field.kind, &row[column]));
            clues
                .check(field.kind, field.unit.as_deref(), notation)
                .map_err(refuse)?;
            let values: Vec<_> = order
                .par_iter()
                .map(|row| reader.read_in_memory(&rows[*row][column], &context))
                .collect();
            for fault in values.iter().filter_map(|value| value.as_ref().err()) {
                *set_aside.entry((name.to_string(), *fault)).or_default() += 1;
            }
            columns.push(values.into_iter());
        }

        let (mut people, mut positions) = (People::new(fields), vec![0; rows.len()]);
        for (position, row) in order.iter().enumerate() {
            people.push(
                columns
                    .iter_mut()
                    .map(|values| values.next().and_then(|value| value.ok()?)),
            );
            positions[*row] = position;
        }
        people.clean(|_| false);
        Ok(Self {
            ids: order.iter().map(|row| rows[*row][0].to_owned()).collect(),
            positions,
            people,
            set_aside,
        })
    }

    /// `record_id,entity`, in the file's order. An entity is named after the lowest of its record ids.
    pub fn link(&self) -> Vec<u8> {
        let model = linkage::fit(&self.people, 1.0);
        let alone = |record: u32| Group {
            records: record..record + 1,
            is_open: true,
            is_established: false,
        };
        let groups: Vec<Group> = (0..self.ids.len() as u32).map(alone).collect();
        let outcome = linkage::cluster(&Scorer::new(&model, &self.people), &groups, &[]);
        let mut csv = CsvWriter::with_header(&["record_id", "entity"]);
        for position in &self.positions {
            csv.row(&[&self.ids[*position], &self.ids[outcome.people[*position]]]);
        }
        csv.into_bytes()
    }
}

fn read_rows(
    input: impl Read,
    layout: &Layout,
    fields: &[(&str, &Field)],
) -> Result<Vec<csv::StringRecord>, TableError> {
    let mut columns = Columns::required(
        ["record_id"]
            .into_iter()
            .chain(fields.iter().map(|(name, _)| *name)),
    );
    let mut rows = Vec::new();
    tables::read(input, layout, &mut columns, |row| {
        row.require_whole()?;
        let id = tidy(row.cell(0));
        if id.is_empty() {
            return Err(row.error("the record_id is blank"));
        }
        if rows.len() == MAX_RECORDS {
            return Err(TableError::TooLarge(format!(
                "the file is over the limit of {MAX_RECORDS} records"
            )));
        }
        rows.push(
            [id.as_ref()]
                .into_iter()
                .chain((1..=fields.len()).map(|column| row.cell(column)))
                .collect(),
        );
        Ok(())
    })?;
    Ok(rows)
}
