//! A weighted list of words and phrases, and where they occur in a sentence.

use std::io::Read;
use std::ops::Range;

use compact_str::CompactString;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::context::Context;
use super::words::{Tongue, Word, words};
use crate::tables::{self, Columns, CsvWriter, Layout, TableError, unescape_formula};
use crate::values::text::tidy;

const MAX_EXPRESSIONS: usize = 50_000;
const MOST_WORDS: usize = 12;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize, ToSchema)]
pub struct Expression {
    pub expression: String,
    /// From -100 to 100; below 0 is adverse.
    pub weight: f64,
}

#[derive(Clone, Debug, Serialize, ToSchema)]
#[schema(as = ToneHit)]
pub struct Hit {
    /// In bytes from the start of its sentence.
    #[schema(value_type = Object)]
    pub span: Range<usize>,
    pub expression: String,
    pub context: Context,
    /// After the context.
    pub weight: f64,
}

/// Audit language in English and Odia. It is model-written.
pub fn audit_expressions() -> Vec<Expression> {
    read_expressions(include_bytes!("audit.csv").as_slice(), &Layout::default())
        .expect("a test reads the shipped list")
}

pub fn read_expressions(input: impl Read, layout: &Layout) -> Result<Vec<Expression>, TableError> {
    let mut expressions = Vec::new();
    tables::read(
        input,
        layout,
        &mut Columns::required(["expression", "weight"]),
        |row| {
            row.require_whole()?;
            // No weight is large enough for a comma in it to mark thousands.
            let weight = tidy(row.cell(1))
                .replace(',', ".")
                .parse()
                .ok()
                .filter(|weight: &f64| weight.abs() <= 100.0);
            let (expression, weight) = (
                tidy(unescape_formula(row.cell(0))),
                weight.ok_or_else(|| row.error("the weight must be a number from -100 to 100"))?,
            );
            if expression.is_empty()
                || expression.len() > 300
                || words(&expression).len() > MOST_WORDS
            {
                return Err(row.error(format_args!(
                    "an expression has from 1 to {MOST_WORDS} words"
                )));
            }
            if expressions.len() == MAX_EXPRESSIONS {
                return Err(TableError::TooLarge(format!(
                    "the list is over the limit of {MAX_EXPRESSIONS} expressions"
                )));
            }
            expressions.push(Expression {
                expression: expression.into(),
                weight,
            });
            Ok(())
        },
    )?;
    if expressions.is_empty() {
        Err(TableError::Malformed("the list has no expressions".into()))
    } else {
        Ok(expressions)
    }
}

pub fn expressions_csv(expressions: &[Expression]) -> Vec<u8> {
    let mut csv = CsvWriter::with_header(&["expression", "weight"]);
    expressions
        .iter()
        .for_each(|listed| csv.row(&[&listed.expression, &listed.weight]));
    csv.into_bytes()
}

pub struct List {
    expressions: Vec<Expression>,
    /// As written, then by English stems, then by French. Each key is the words joined by spaces. `None`
    /// marks the start of a longer phrase.
    indexes: [HashMap<CompactString, Option<usize>>; 3],
}

impl List {
    /// Where two expressions share a stem, the earlier stands for the inflections that neither spells out.
    pub fn new(expressions: Vec<Expression>) -> Self {
        let indexes = [None, Some(Tongue::English), Some(Tongue::French)].map(|tongue| {
            let mut index = HashMap::<CompactString, Option<usize>>::default();
            for (position, listed) in expressions.iter().enumerate() {
                let forms = forms(&words(&listed.expression), tongue);
                for length in 1..=forms.len() {
                    let entry = index.entry(forms[..length].join(" ").into()).or_default();
                    *entry = entry.or((length == forms.len()).then_some(position));
                }
            }
            index
        });
        Self {
            expressions,
            indexes,
        }
    }

    /// From left to right, the longest at each word.
    pub fn hits(&self, words: &[Word]) -> Vec<Hit> {
        let tongue = Tongue::of(words);
        let (written, stems) = (forms(words, None), forms(words, Some(tongue)));
        let (mut hits, mut start) = (Vec::new(), 0);
        while start < words.len() {
            let found = [
                longest(&self.indexes[1 + tongue as usize], &stems[start..]),
                longest(&self.indexes[0], &written[start..]),
            ];
            let Some((length, position)) = found
                .into_iter()
                .flatten()
                .max_by_key(|(length, _)| *length)
            else {
                start += 1;
                continue;
            };
            let (Expression { expression, weight }, context) = (
                &self.expressions[position],
                Context::of(words, start..start + length),
            );
            let span = words[start].span.start..words[start + length - 1].span.end;
            hits.push(Hit {
                span,
                expression: expression.clone(),
                context,
                weight: context.apply(*weight),
            });
            start += length;
        }
        hits
    }
}

fn forms(words: &[Word], tongue: Option<Tongue>) -> Vec<CompactString> {
    words
        .iter()
        .map(|word| tongue.map_or_else(|| word.folded.clone(), |tongue| tongue.stem(&word.folded)))
        .collect()
}

/// Its length in words, and its position in the list.
fn longest(
    index: &HashMap<CompactString, Option<usize>>,
    forms: &[CompactString],
) -> Option<(usize, usize)> {
    let (mut key, mut found) = (CompactString::default(), None);
    for (length, form) in (1..).zip(forms) {
        key.push_str(form);
        let Some(entry) = index.get(&key) else { break };
        found = entry.map(|position| (length, position)).or(found);
        key.push(' ');
    }
    found
}
