//! How close two different values of one field are.

use chrono::{Datelike, NaiveDate};

use super::field::Kind;
use super::value::Value;

/// How a wrong value relates to the true one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Nearness {
    /// The truth with detail lost: rounded, only the year, a dropped middle name, part of a set.
    Coarser,
    /// A slip: a typo, swapped day and month, a slightly different amount.
    Slip,
    Unrelated,
}

/// From 0, for unrelated values, to 1. It is symmetric.
pub fn similarity(kind: Kind, a: &Value, b: &Value) -> f64 {
    match (kind, a, b) {
        _ if a == b => 1.0,
        (_, Value::Number(a), Value::Number(b)) => {
            (1.0 - (a.0 - b.0).abs() / a.abs().max(b.abs())).max(0.0)
        }
        (_, Value::Date(a), Value::Date(b)) => shared_date_parts(*a, *b) as f64 / 3.0,
        (Kind::Set, Value::Text(a), Value::Text(b)) => {
            let (shared, in_a, in_b) = overlap(a, b);
            shared as f64 / (in_a + in_b - shared) as f64
        }
        (
            Kind::Text | Kind::Name | Kind::Phone | Kind::Identifier,
            Value::Text(a),
            Value::Text(b),
        ) => strsim::normalized_levenshtein(a, b),
        _ => 0.0,
    }
}

/// How `said` would relate to the truth, if the truth were the different value `truth`.
pub fn nearness(kind: Kind, said: &Value, truth: &Value) -> Nearness {
    let (coarser, slip) = match (kind, said, truth) {
        (_, Value::Number(said), Value::Number(truth)) => {
            let gap = (said.0 - truth.0).abs();
            let is_next_count = gap == 1.0 && truth.fract() == 0.0;
            (
                is_rounding(said.0, truth.0),
                is_next_count || gap <= 0.1 * truth.abs(),
            )
        }
        (_, Value::Date(said), Value::Date(truth)) => {
            let same_year = said.year() == truth.year();
            let swapped = same_year && (said.day(), said.month()) == (truth.month(), truth.day());
            (
                same_year && said.ordinal() == 1,
                swapped || shared_date_parts(*said, *truth) == 2,
            )
        }
        (Kind::Set, Value::Text(said), Value::Text(truth)) => {
            let (shared, in_said, _) = overlap(said, truth);
            (shared == in_said, shared > 0 || is_typo(said, truth))
        }
        (Kind::Name, Value::Text(said), Value::Text(truth)) => {
            (shortens(said, truth), is_typo(said, truth))
        }
        (Kind::Text | Kind::Phone | Kind::Identifier, Value::Text(said), Value::Text(truth)) => {
            (false, is_typo(said, truth))
        }
        _ => (false, false),
    };
    match (coarser, slip) {
        (true, _) => Nearness::Coarser,
        (false, true) => Nearness::Slip,
        (false, false) => Nearness::Unrelated,
    }
}

fn shared_date_parts(a: NaiveDate, b: NaiveDate) -> usize {
    let parts = [
        a.year() == b.year(),
        a.month() == b.month(),
        a.day() == b.day(),
    ];
    parts.into_iter().filter(|same| *same).count()
}

/// How many members two sets share, and how many each has.
fn overlap(a: &str, b: &str) -> (usize, usize, usize) {
    let shared = a
        .split(';')
        .filter(|member| b.split(';').any(|other| other == *member));
    (shared.count(), a.split(';').count(), b.split(';').count())
}

fn is_rounding(said: f64, truth: f64) -> bool {
    let steps = [0.01, 0.1, 0.5, 1.0, 10.0, 100.0, 1e3, 1e4, 1e5];
    // A small count has no detail to lose: 40 for 42 is a slip.
    (truth.fract() != 0.0 || truth.abs() >= 100.0)
        && (said - truth).abs() <= 0.25 * truth.abs()
        && steps
            .iter()
            .any(|step| ((truth / step).round() * step - said).abs() < 1e-9)
}

/// Whether `short` is `full` with words dropped or cut to their initials.
fn shortens(short: &str, full: &str) -> bool {
    let mut full_words = full.split(' ');
    short.len() < full.len()
        && (short.len() == 1 || full.as_bytes().contains(&b' '))
        && short.split(' ').all(|word| {
            full_words.any(|other| other == word || (word.len() == 1 && other.starts_with(word)))
        })
}

/// Whether two texts differ only within a stretch of two letters.
fn is_typo(a: &str, b: &str) -> bool {
    let (a, b) = (a.as_bytes(), b.as_bytes());
    let start = a.iter().zip(b).take_while(|(x, y)| x == y).count();
    let (a_rest, b_rest) = (&a[start..], &b[start..]);
    let end = a_rest
        .iter()
        .rev()
        .zip(b_rest.iter().rev())
        .take_while(|(x, y)| x == y)
        .count();
    let differing = a_rest.len().max(b_rest.len()) - end;
    differing <= 2 && start + end > differing
}
