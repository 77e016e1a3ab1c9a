//! Truth discovery from a file of claims to a file of winners, without a database.

mod claims;
mod column;
mod gathering;

use std::collections::BTreeMap;
use std::io::{self, Write};

use rayon::prelude::*;

pub use claims::{ClaimsFile, SetAside};

use crate::tables::CsvWriter;
use crate::truth::{
    Answer, Confidence, Evidence, FieldModel, Method, Model, Point, is_sampled, sampling_share,
};
use crate::values::Field;
use column::{Column, Entry};

/// Output is scored and written in batches of this many claims, which bounds its memory.
const CLAIMS_PER_BATCH: usize = 1 << 15;
const BATCHES_AT_ONCE: usize = 16;

pub type Fields = BTreeMap<String, Field>;

pub fn fit(claims: &ClaimsFile, method: Method) -> Model {
    // TruthFinder's points repeat a few patterns, so it can afford them all.
    let sampled = method == Method::TruthfinderPlus;
    let entries = claims
        .columns
        .par_iter()
        .map(|column| sampled.then(|| sample(claims, column)));
    Model::fit(
        method,
        &Sample {
            claims,
            entries: entries.collect(),
        },
        &[],
    )
}

/// Writes `entity,field,value,confidence`, by field and then by entity.
pub fn write_winners(claims: &ClaimsFile, model: &Model, out: &mut impl Write) -> io::Result<()> {
    out.write_all(
        &CsvWriter::with_header(&["entity", "field", "value", "confidence"]).into_bytes(),
    )?;
    let batches: Vec<_> = claims
        .columns
        .iter()
        .flat_map(|column| {
            column
                .batches(CLAIMS_PER_BATCH)
                .map(move |batch| (column, batch))
        })
        .collect();
    for group in batches.chunks(BATCHES_AT_ONCE) {
        let written = group
            .par_iter()
            .map(|(column, batch)| winners(claims, column, &model.field(&column.name), batch));
        written
            .collect::<Vec<_>>()
            .iter()
            .try_for_each(|bytes| out.write_all(bytes))?;
    }
    out.flush()
}

fn winners(claims: &ClaimsFile, column: &Column, model: &FieldModel, batch: &[Entry]) -> Vec<u8> {
    let mut csv = CsvWriter::default();
    column.each_point(batch, |entity, point| {
        let (value, confidence) = match column.verified(entity) {
            Some((value, written)) => (value.serve(&column.field, written), 1.0),
            None => {
                let scores = model.score(point);
                let claim = model.spokesman(point, scores.winner());
                (
                    claim.value.serve(&column.field, claim.written),
                    scores.confidence[scores.winner()],
                )
            }
        };
        csv.row(&[
            &claims.entities[entity as usize],
            &column.name,
            &value,
            &Confidence::new(confidence),
        ]);
    });
    csv.into_bytes()
}

fn sample(claims: &ClaimsFile, column: &Column) -> Vec<Entry> {
    let mut counts = vec![0; claims.sources.len()];
    column
        .entries
        .iter()
        .for_each(|entry| counts[entry.source as usize] += 1);
    let is_wanted = |of_entity: &&[Entry]| {
        let fewest = of_entity
            .iter()
            .map(|entry| counts[entry.source as usize])
            .min()
            .unwrap_or(0);
        is_sampled(
            &claims.entities[of_entity[0].entity as usize],
            sampling_share(fewest),
        )
    };
    column
        .entries
        .chunk_by(|a, b| a.entity == b.entity)
        .filter(is_wanted)
        .flatten()
        .copied()
        .collect()
}

struct Sample<'a> {
    claims: &'a ClaimsFile,
    /// By column; `None` stands for all of its entries.
    entries: Vec<Option<Vec<Entry>>>,
}

impl Evidence for Sample<'_> {
    fn sources(&self) -> Vec<String> {
        self.claims
            .sources
            .iter()
            .map(|name| name.to_string())
            .collect()
    }

    fn fields(&self) -> Vec<(&str, &Field)> {
        self.claims
            .columns
            .iter()
            .map(|column| (column.name.as_str(), &column.field))
            .collect()
    }

    fn each_point(&self, field: usize, visit: &mut dyn FnMut(&Point)) {
        let column = &self.claims.columns[field];
        column.each_point(
            self.entries[field].as_ref().unwrap_or(&column.entries),
            |_, point| visit(point),
        );
    }

    fn each_answer(&self, field: usize, visit: &mut dyn FnMut(&Point, &Answer)) {
        let column = &self.claims.columns[field];
        for (entity, (value, _)) in &column.answers {
            column.each_point(column.entries_of(*entity), |_, point| {
                visit(point, &Answer::Is(value.clone()))
            });
        }
    }
}
