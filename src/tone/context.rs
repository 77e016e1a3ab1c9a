//! Words around an expression that reverse it, or make it say nothing.

use std::ops::Range;

use serde::Serialize;
use utoipa::ToSchema;

use super::words::Word;

/// In words, within one clause.
const REACH: usize = 4;
/// `t` is what remains of `n't`.
const NEGATORS_BEFORE: [&str; 19] = [
    "no",
    "not",
    "never",
    "without",
    "neither",
    "nor",
    "none",
    "non",
    "cannot",
    "t",
    "nil",
    "pas",
    "aucun",
    "aucune",
    "sans",
    "jamais",
    "ni",
    "ବିନା",
    "ନ",
];
/// Odia negates at the end of the clause.
const NEGATING_ENDINGS: [&str; 7] = ["ନାହିଁ", "ନାହାନ୍ତି", "ନଥିଲା", "ନଥିଲେ", "ନଥିବା", "ନୁହେଁ", "ନୁହଁ"];
/// What is only hoped for, required or guarded against has not happened.
const AIMS_BEFORE: [&str; 12] = [
    "should",
    "must",
    "shall",
    "afin",
    "devrait",
    "doit",
    "éviter",
    "assurer",
    "garantir",
    "whether",
    "if",
    "recommends",
];
const AIMS_AFTER_TO: [&str; 7] = [
    "ensure", "prevent", "avoid", "minimise", "promote", "detect", "curb",
];
const AIMS_AFTER: [&str; 5] = ["ଉଚିତ", "ରୋକିବା", "ଏଡ଼ାଇବା", "ସୁନିଶ୍ଚିତ", "ଆବଶ୍ୟକ"];

#[derive(Clone, Copy, Debug, PartialEq, Serialize, ToSchema)]
#[serde(rename_all = "snake_case")]
#[schema(as = ToneContext)]
pub enum Context {
    Plain,
    Negated,
    Voided,
}

impl Context {
    pub fn of(words: &[Word], hit: Range<usize>) -> Self {
        let start = (0..=hit.start)
            .rfind(|index| words[*index].starts_clause || words[*index].folded == "but")
            .unwrap_or(0);
        let before: Vec<&str> = words[start..hit.start]
            .iter()
            .map(|word| word.folded.as_str())
            .collect();
        let after = || {
            words[hit.end..]
                .iter()
                .take_while(|word| !word.starts_clause)
                .take(REACH)
                .map(|word| word.folded.as_str())
        };
        let near = &before[before.len().saturating_sub(REACH)..];
        let is_negator = |(index, word): (usize, &&str)| {
            NEGATORS_BEFORE.contains(word) && near.get(index + 1) != Some(&"only")
        };
        let has_failed = before.windows(2).any(|pair| pair == ["failed", "to"]);
        let is_not_found = after()
            .collect::<Vec<_>>()
            .windows(2)
            .any(|pair| pair[0] == "not" && ["found", "noticed", "observed"].contains(&pair[1]));
        let is_aim = before
            .iter()
            .rev()
            .take(2 * REACH)
            .any(|word| AIMS_BEFORE.contains(word))
            || before
                .windows(2)
                .any(|pair| pair[0] == "to" && AIMS_AFTER_TO.contains(&pair[1]))
            || after().any(|word| AIMS_AFTER.contains(&word));
        let is_negated = has_failed
            || is_not_found
            || near.iter().enumerate().any(is_negator)
            || after().any(|word| NEGATING_ENDINGS.iter().any(|ending| word.ends_with(ending)));
        match (is_aim && !has_failed, is_negated) {
            (true, _) => Self::Voided,
            (false, true) => Self::Negated,
            (false, false) => Self::Plain,
        }
    }

    /// That no fraud was found is mild praise, and that records were not kept is a full fault.
    pub fn apply(self, weight: f64) -> f64 {
        match self {
            Self::Plain => weight,
            Self::Negated if weight < 0.0 => -weight / 2.0,
            Self::Negated => -weight,
            Self::Voided => 0.0,
        }
    }
}
