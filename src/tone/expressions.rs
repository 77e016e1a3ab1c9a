//! A weighted list of words and phrases, and where they occur in a sentence.

use std::io::Read;
use std::ops::Range;

use compact_str::CompactString;
use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::context::{Context, Previous, Surroundings};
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
    /// Whether the sentence has another form of it than the list has.
    pub is_inflected: bool,
    pub listed_weight: f64,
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
    as_written: Index,
    /// By tongue.
    by_stem: [Index; 2],
}

impl List {
    /// Where two expressions share a stem, the earlier stands for the inflections that neither spells out.
    pub fn new(expressions: Vec<Expression>) -> Self {
        let listed: Vec<Vec<Word>> = expressions
            .iter()
            .map(|listed| words(&listed.expression))
            .collect();
        Self {
            as_written: Index::of(&listed, |word| word.into()),
            by_stem: Tongue::ALL.map(|tongue| Index::of(&listed, |word| tongue.listed_stem(word))),
            expressions,
        }
    }

    /// From left to right, the longest at each word.
    pub fn hits(&self, words: &[Word]) -> Vec<Hit> {
        let tongue = Tongue::of(words);
        let written: Vec<_> = words.iter().map(|word| [word.folded.clone()]).collect();
        let stems: Vec<_> = words
            .iter()
            .map(|word| tongue.stems(&word.folded))
            .collect();
        let (mut hits, mut start, mut previous) = (Vec::new(), 0, None);
        while start < words.len() {
            let exact = self.as_written.longest(&written[start..]);
            let inflected = self.by_stem[tongue as usize].longest(&stems[start..]);
            let longest = [inflected, exact]
                .into_iter()
                .flatten()
                .max_by_key(|found| found.length);
            let around =
                |length| Surroundings::new(words, start..start + length, previous.as_ref());
            let denied = || {
                self.with_not(&words[start])
                    .filter(|_| around(1).is_verb_of_negated_subject())
            };
            let Some(Found { length, position }) = longest.or_else(denied) else {
                start += 1;
                continue;
            };
            let Expression { expression, weight } = &self.expressions[position];
            // An expression that was found with "not" has its negation in it.
            let context = longest.map_or(Context::Plain, |_| around(length).context(*weight));
            previous = Some(Previous {
                words: start..start + length,
                weight: *weight,
                context,
            });
            hits.push(Hit {
                span: words[start].span.start..words[start + length - 1].span.end,
                expression: expression.clone(),
                is_inflected: exact != Some(Found { length, position }),
                context,
                listed_weight: *weight,
                weight: context.apply(*weight),
            });
            start += length;
        }
        hits
    }

    /// The expression that is "not" and then this word.
    fn with_not(&self, word: &Word) -> Option<Found> {
        let found = self
            .as_written
            .longest(&[["not".into()], [word.folded.clone()]])?;
        (found.length == 2).then_some(Found { length: 1, ..found })
    }
}

/// Each key is an expression's words, joined by spaces. `None` marks the start of a longer one.
struct Index(HashMap<CompactString, Option<usize>>);

#[derive(Clone, Copy, PartialEq)]
struct Found {
    /// In words.
    length: usize,
    /// In the list.
    position: usize,
}

impl Index {
    fn of(listed: &[Vec<Word>], form: impl Fn(&str) -> CompactString) -> Self {
        let mut index = HashMap::<CompactString, Option<usize>>::default();
        for (position, words) in listed.iter().enumerate() {
            let forms: Vec<_> = words.iter().map(|word| form(&word.folded)).collect();
            for length in 1..=forms.len() {
                let entry = index.entry(forms[..length].join(" ").into()).or_default();
                *entry = entry.or((length == forms.len()).then_some(position));
            }
        }
        Self(index)
    }

    /// Each word comes with the forms that it may be listed under, the likeliest first.
    fn longest(&self, words: &[impl AsRef<[CompactString]>]) -> Option<Found> {
        let (mut so_far, mut found) = (CompactString::default(), None);
        for (length, forms) in (1..).zip(words) {
            let mut keys = forms.as_ref().iter().map(|form| so_far.clone() + form);
            let Some((key, entry)) = keys.find_map(|key| self.0.get_key_value(&key)) else {
                break;
            };
            found = entry.map(|position| Found { length, position }).or(found);
            so_far = key.clone() + " ";
        }
        found
    }
}
