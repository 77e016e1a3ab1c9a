//! Counts the category spellings that a mapping does not know, and suggests what each means.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};
use sqlx::PgPool;
use utoipa::ToSchema;

use super::problems::shown;
use crate::catalogue::{Catalogue, RegisteredSource};
use crate::error::Result;
use crate::records;
use crate::values::text::{keyword, tidy};
use crate::values::{Field, Unreadable};

const MOST_COUNTED: usize = 2000;
const MOST_REPORTED: usize = 200;
const LEAST_LIKENESS: f64 = 0.7;

/// A spelling to add to the field's `values`, or to the column's `codes`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct UnknownSpelling {
    pub column: String,
    pub field: String,
    pub spelling: String,
    pub count: u64,
    /// The code that it most resembles, if any does.
    pub suggestion: Option<String>,
}

/// By slot and spelling.
#[derive(Default)]
pub struct SpellingCounts(BTreeMap<(usize, String), u64>);

impl SpellingCounts {
    pub fn note(&mut self, slot: usize, fault: Unreadable, written: &str) {
        if !matches!(fault, Unreadable::UnknownSpelling | Unreadable::NotBoolean) {
            return;
        }
        self.add((slot, shown(written)), 1);
    }

    pub fn merge(&mut self, other: Self) {
        other
            .0
            .into_iter()
            .for_each(|(key, count)| self.add(key, count));
    }

    fn add(&mut self, key: (usize, String), count: u64) {
        if self.0.len() < MOST_COUNTED || self.0.contains_key(&key) {
            *self.0.entry(key).or_default() += count;
        }
    }

    /// The commonest first.
    pub fn report(&self, catalogue: &Catalogue, source: &RegisteredSource) -> Vec<UnknownSpelling> {
        let mut counts: Vec<_> = self.0.iter().collect();
        counts.sort_by_key(|(_, count)| std::cmp::Reverse(**count));
        let describe = |((slot, spelling), count): (&(usize, String), &u64)| {
            let column = source
                .mapping
                .columns
                .iter()
                .find(|column| column.slot == *slot)?;
            let named = &catalogue.fields[column.field];
            Some(UnknownSpelling {
                column: source.mapping.headers[*slot].clone()?,
                field: named.name.clone(),
                spelling: spelling.clone(),
                count: *count,
                suggestion: likeliest_code(&named.field, spelling),
            })
        };
        counts
            .into_iter()
            .take(MOST_REPORTED)
            .filter_map(describe)
            .collect()
    }
}

fn likeliest_code(field: &Field, spelling: &str) -> Option<String> {
    let likeness = |known: &String| {
        strsim::normalized_damerau_levenshtein(&keyword(&tidy(known)), &keyword(spelling))
    };
    let best_of_each = field.values.iter().map(|(code, others)| {
        (
            others.iter().map(likeness).fold(likeness(code), f64::max),
            code,
        )
    });
    let (likeness, code) = best_of_each.max_by(|a, b| a.0.total_cmp(&b.0))?;
    (likeness >= LEAST_LIKENESS).then(|| code.clone())
}

/// Goes through all of a source's stored records, under its mapping as it now is.
pub async fn unknown_spellings(
    pool: &PgPool,
    catalogue: &Catalogue,
    source: &RegisteredSource,
) -> Result<Vec<UnknownSpelling>> {
    let (mut counts, mut after) = (SpellingCounts::default(), String::new());
    loop {
        let page = records::of_source_after(pool, source.id, &after).await?;
        for record in &page {
            catalogue.each_row(record, |row, _| {
                for column in &source.mapping.columns {
                    if let Err(fault) = column.read(row) {
                        counts.note(column.slot, fault, row.cell(column.slot).text());
                    }
                }
            });
        }
        match page.last() {
            Some(last) => after.clone_from(&last.record_id),
            None => return Ok(counts.report(catalogue, source)),
        }
    }
}
