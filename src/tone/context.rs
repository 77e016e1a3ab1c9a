//! Words around an expression that reverse it, or make it say nothing.

use std::ops::Range;

use serde::Serialize;
use utoipa::ToSchema;

use super::words::Word;

/// In words, within one clause.
const REACH: usize = 4;
const LONGEST_CLAUSE: usize = 24;
/// `t` is what remains of `n't`.
const NEGATORS_BEFORE: [&str; 23] = [
    "no",
    "not",
    "never",
    "without",
    "hardly",
    "barely",
    "scarcely",
    "guère",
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
    /// `previous` is the expression before it, whose own negation goes no further.
    pub fn of(words: &[Word], hit: Range<usize>, previous: Range<usize>, weight: f64) -> Self {
        let earliest = hit.start.saturating_sub(LONGEST_CLAUSE);
        let starts_clause =
            |index: &usize| words[*index].starts_clause || words[*index].folded == "but";
        let start = (earliest..=hit.start)
            .rfind(starts_clause)
            .unwrap_or(earliest);
        let before: Vec<&str> = words[start..hit.start]
            .iter()
            .map(|word| word.folded.as_str())
            .collect();
        let following = words[hit.end..]
            .iter()
            .take_while(|word| !word.starts_clause)
            .take(REACH);
        let after: Vec<&str> = following
            .map(|word| word.folded.as_str())
            .take_while(|word| *word != "and")
            .collect();

        // Whoever fails to prevent fraud has not done without it.
        if before.windows(2).any(|pair| pair == ["failed", "to"]) {
            return if weight > 0.0 {
                Self::Negated
            } else {
                Self::Plain
            };
        }
        let near = (start..hit.start)
            .rev()
            .take(REACH)
            .take_while(|index| words[*index].folded != "and");
        let mut free = near.filter(|index| !previous.contains(index));
        if is_aim(&before, &after) {
            Self::Voided
        } else if free.any(|index| negates(&words[index], &words[index + 1])) || is_denied(&after) {
            Self::Negated
        } else {
            Self::Plain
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

/// "Not only" and "Bill No. 45" negate nothing.
fn negates(word: &Word, next: &Word) -> bool {
    let is_far_from = word.folded == "far" && next.folded == "from";
    (is_far_from || NEGATORS_BEFORE.contains(&word.folded.as_str()))
        && next.folded != "only"
        && !next.folded.starts_with(char::is_numeric)
}

fn is_denied(after: &[&str]) -> bool {
    let is_not_found =
        |pair: &[&str]| pair[0] == "not" && ["found", "noticed", "observed"].contains(&pair[1]);
    let ends_in_negation =
        |word: &&str| NEGATING_ENDINGS.iter().any(|ending| word.ends_with(ending));
    after.windows(2).any(is_not_found) || after.iter().any(ends_in_negation)
}

fn is_aim(before: &[&str], after: &[&str]) -> bool {
    before
        .iter()
        .rev()
        .take(2 * REACH)
        .any(|word| AIMS_BEFORE.contains(word))
        || before
            .windows(2)
            .any(|pair| pair[0] == "to" && AIMS_AFTER_TO.contains(&pair[1]))
        || after.iter().any(|word| AIMS_AFTER.contains(word))
}
