//! Words around an expression that reverse it, or make it say nothing.
//!
//! Audit prose mostly finds fault. So a negation or an aim cancels praise anywhere in its clause, but a fault
//! only from close by: "no officer looked into the loss" still reports a loss.

use std::ops::Range;

use serde::Serialize;
use utoipa::ToSchema;

use super::words::Word;

/// In words, within one clause.
const REACH: usize = 4;
const LONGEST_CLAUSE: usize = 24;
const CLAUSE_OPENERS: &[&str] = &[
    "but", "which", "because", "though", "although", "while", "whereas",
];
const ALTERNATIVES: &[&str] = &["or", "nor", "ou", "ni"];
/// These deny a whole statement from its subject.
const NEGATED_SUBJECTS: &[&str] = &["no", "none", "neither", "nor"];
/// `t` is what remains of `n't`.
const NEGATORS: &[&str] = &[
    "not", "never", "hardly", "barely", "scarcely", "cannot", "t", "pas", "guère", "aucun",
    "aucune", "jamais", "ni",
];
/// These deny only what follows at once.
const NEAR_NEGATORS: &[&str] = &[
    "without",
    "non",
    "nil",
    "eliminated",
    "prevented",
    "sans",
    "ବିନା",
    "ନ",
];
/// Odia negates at the end of the clause.
const NEGATING_ENDINGS: [&str; 7] = ["ନାହିଁ", "ନାହାନ୍ତି", "ନଥିଲା", "ନଥିଲେ", "ନଥିବା", "ନୁହେଁ", "ନୁହଁ"];
const PASSIVES: &[&str] = &["is", "are", "was", "were", "been"];
const REMEDIES: &[&str] = &[
    "recovered",
    "rectified",
    "resolved",
    "refunded",
    "settled",
    "cleared",
    "filled",
    "regularised",
];
const DUTIES: &[&str] = &["should", "must", "shall", "devrait", "doit"];
/// What is only hoped for, asked about or guarded against has not happened.
const AIMS_BEFORE: &[&str] = &[
    "afin",
    "éviter",
    "assurer",
    "garantir",
    "whether",
    "if",
    "recommend",
    "recommends",
    "recommended",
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

/// The expression before this one in the sentence.
pub struct Previous {
    pub words: Range<usize>,
    pub weight: f64,
    pub context: Context,
}

/// The clause around some of a sentence's words.
pub struct Surroundings<'a> {
    words: &'a [Word],
    hit: Range<usize>,
    previous: Option<&'a Previous>,
    before: Vec<&'a str>,
    rest: Vec<&'a str>,
}

impl<'a> Surroundings<'a> {
    pub fn new(words: &'a [Word], hit: Range<usize>, previous: Option<&'a Previous>) -> Self {
        let earliest = hit.start.saturating_sub(LONGEST_CLAUSE);
        let opens_clause =
            |word: &Word| word.starts_clause || CLAUSE_OPENERS.contains(&word.folded.as_str());
        let start = (earliest..=hit.start)
            .rfind(|index| opens_clause(&words[*index]))
            .unwrap_or(earliest);
        let following = words[hit.end..]
            .iter()
            .take_while(|word| !opens_clause(word) && word.folded != "and");
        Self {
            before: words[start..hit.start]
                .iter()
                .map(|word| word.folded.as_str())
                .collect(),
            rest: following
                .take(2 * REACH)
                .map(|word| word.folded.as_str())
                .collect(),
            words,
            hit,
            previous,
        }
    }

    pub fn context(&self, weight: f64) -> Context {
        let is_praise = weight > 0.0;
        // Whoever fails to prevent fraud has not done without it.
        if self.before.windows(2).any(|pair| pair == ["failed", "to"]) {
            return if is_praise {
                Context::Negated
            } else {
                Context::Plain
            };
        }
        if let Some(context) = self.inherited(is_praise) {
            context
        } else if self.is_aim(is_praise) || (!is_praise && self.is_remedied()) {
            Context::Voided
        } else if self.is_negated_before(is_praise) || self.is_denied_after() {
            Context::Negated
        } else {
            Context::Plain
        }
    }

    /// "No vouchers were produced" says that they were not produced.
    pub fn is_verb_of_negated_subject(&self) -> bool {
        self.before
            .last()
            .is_some_and(|word| PASSIVES.contains(word))
            && self
                .since_previous()
                .any(|index| self.is_among(index, NEGATED_SUBJECTS))
            && self
                .previous
                .is_none_or(|previous| previous.words.end + self.before.len() <= self.hit.start)
    }

    /// The context of a list's first item holds for the rest: "no shortage, loss or theft".
    fn inherited(&self, is_praise: bool) -> Option<Context> {
        let previous = self.previous?;
        let between = &self.words[previous.words.end..self.hit.start];
        let is_listed = between
            .iter()
            .all(|word| ALTERNATIVES.contains(&word.folded.as_str()));
        (is_listed && is_praise == (previous.weight > 0.0) && previous.context != Context::Plain)
            .then_some(previous.context)
    }

    fn is_negated_before(&self, is_praise: bool) -> bool {
        let reaches_far = is_praise || self.nearest(REACH).contains(&"any");
        self.since_previous().any(|index| {
            let is_near = self.hit.start - index <= REACH;
            let denies_statement =
                self.is_among(index, NEGATORS) || self.is_among(index, NEGATED_SUBJECTS);
            let is_apart_from =
                self.is_among(index, &["far", "free"]) && self.words[index + 1].folded == "from";
            (denies_statement && (is_near || reaches_far))
                || (is_near && (is_apart_from || self.is_among(index, NEAR_NEGATORS)))
        })
    }

    fn is_denied_after(&self) -> bool {
        let is_not_found =
            |pair: &[&str]| pair[0] == "not" && ["found", "noticed", "observed"].contains(&pair[1]);
        let ends_in_negation =
            |word: &&str| NEGATING_ENDINGS.iter().any(|ending| word.ends_with(ending));
        self.after().windows(2).any(is_not_found)
            || self.after().iter().any(ends_in_negation)
            || self.is_answered_nil()
    }

    /// As on a form: "Shortages noticed: Nil".
    fn is_answered_nil(&self) -> bool {
        let mut following = self.words[self.hit.end..]
            .iter()
            .take(REACH)
            .skip_while(|word| !word.starts_clause);
        let [answer, next] =
            [following.next(), following.next()].map(|word| word.map(|word| word.folded.as_str()));
        matches!(answer, Some("nil" | "none")) && next != Some("of")
    }

    /// Either "has cleared its arrears", or "the arrears of last year have been cleared".
    fn is_remedied(&self) -> bool {
        let is_active =
            |pair: &[&str]| ["has", "have"].contains(&pair[0]) && REMEDIES.contains(&pair[1]);
        let is_said = |words: &[&str]| self.rest.iter().any(|word| words.contains(word));
        let is_passive =
            is_said(PASSIVES) && (is_said(REMEDIES) || self.rest.ends_with(&["made", "good"]));
        (is_passive || self.nearest(REACH).windows(2).any(is_active))
            && !is_said(&["not", "never", "be", "being", "only", "partly"])
            && !self.is_negated_before(true)
    }

    fn is_aim(&self, is_praise: bool) -> bool {
        let before = if is_praise {
            self.before.as_slice()
        } else {
            self.nearest(REACH + 2)
        };
        let has_duty = |words: &[&str]| words.iter().any(|word| DUTIES.contains(word));
        // One who "must explain the loss" has made it.
        let is_fact = !is_praise && before.last() == Some(&"the");
        let is_rule = self.nearest(2).contains(&"any") && has_duty(self.after());
        let is_aim_pair = |pair: &[&str]| match pair[0] {
            "to" => AIMS_AFTER_TO.contains(&pair[1]),
            "may" => is_praise && !pair[1].starts_with(char::is_numeric),
            _ => false,
        };
        (has_duty(before) && !is_fact)
            || is_rule
            || before.iter().any(|word| AIMS_BEFORE.contains(word))
            || before.windows(2).any(is_aim_pair)
            || self.after().iter().any(|word| AIMS_AFTER.contains(word))
    }

    fn after(&self) -> &[&'a str] {
        &self.rest[..self.rest.len().min(REACH)]
    }

    fn nearest(&self, count: usize) -> &[&'a str] {
        &self.before[self.before.len().saturating_sub(count)..]
    }

    /// Backwards, to an "and" or to the last expression, which has used up any negation before it.
    fn since_previous(&self) -> impl Iterator<Item = usize> {
        let previous_end = self.previous.map_or(0, |previous| previous.words.end);
        (previous_end.max(self.hit.start - self.before.len())..self.hit.start)
            .rev()
            .take_while(|index| self.words[*index].folded != "and")
    }

    /// "Not only" and "Bill No. 45" negate nothing.
    fn is_among(&self, index: usize, negators: &[&str]) -> bool {
        let next = &self.words[index + 1].folded;
        negators.contains(&self.words[index].folded.as_str())
            && next != "only"
            && !next.starts_with(char::is_numeric)
    }
}
