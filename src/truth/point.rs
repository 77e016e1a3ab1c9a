//! A data point: everything that the sources say about one field of one entity.

use std::cmp::Reverse;

use chrono::NaiveDate;
use smallvec::SmallVec;

use crate::values::{Field, Value};

/// Scoring compares a point's values in pairs, so callers refuse more than this.
pub const MAX_CLAIMS_PER_POINT: usize = 5000;

/// A source that gives more values than this for one point is not speaking of one entity. The rest are ignored.
const MAX_VALUES_PER_SOURCE: usize = 16;

/// A source's position in the model's list of sources, which is sorted by name.
pub type SourceId = u32;

#[derive(Clone, Debug, PartialEq)]
pub struct Claim<'a> {
    pub source: SourceId,
    pub value: Value,
    pub written: &'a str,
    pub observed: Option<NaiveDate>,
}

/// A claim that counts, and the candidate that it supports.
#[derive(Clone, Copy, Debug)]
pub struct Voice<'a> {
    pub claim: &'a Claim<'a>,
    pub candidate: usize,
}

#[derive(Debug)]
pub struct Point<'a> {
    pub field: &'a Field,
    /// In order of source. A source speaks once for a candidate, through its newest claims only.
    pub voices: SmallVec<[Voice<'a>; 8]>,
    /// The distinct values, in the order of their first voices.
    pub candidates: SmallVec<[&'a Value; 4]>,
    /// The truth, where a person has established it. Fitting uses it; scoring never does.
    pub known: Option<&'a Value>,
}

impl<'a> Point<'a> {
    /// Sorts `claims`, which must not be empty, so that their order cannot affect a score.
    pub fn new<'claims: 'a>(field: &'a Field, claims: &'a mut [Claim<'claims>]) -> Self {
        claims.sort_unstable_by(|a, b| {
            let key = |claim: &Claim| (claim.source, Reverse(claim.observed));
            key(a)
                .cmp(&key(b))
                .then_with(|| (&a.value, a.written).cmp(&(&b.value, b.written)))
        });
        let mut point = Self {
            field,
            voices: SmallVec::new(),
            candidates: SmallVec::new(),
            known: None,
        };
        for of_source in claims.chunk_by(|a, b| a.source == b.source) {
            let first_voice = point.voices.len();
            for claim in of_source
                .iter()
                .take_while(|claim| claim.observed == of_source[0].observed)
            {
                if point.voices.len() - first_voice == MAX_VALUES_PER_SOURCE {
                    break;
                }
                let candidate = point.candidate_for(&claim.value).unwrap_or_else(|| {
                    point.candidates.push(&claim.value);
                    point.candidates.len() - 1
                });
                if point.voices[first_voice..]
                    .iter()
                    .all(|voice| voice.candidate != candidate)
                {
                    point.voices.push(Voice { claim, candidate });
                }
            }
        }
        point
    }

    pub fn candidate_for(&self, value: &Value) -> Option<usize> {
        self.candidates
            .iter()
            .position(|candidate| candidate.matches(value, self.field))
    }

    /// A lone source cannot be checked against anyone.
    pub fn has_several_sources(&self) -> bool {
        let source = |voice: Option<&Voice>| voice.map(|voice| voice.claim.source);
        source(self.voices.first()) != source(self.voices.last())
    }

    pub fn supporters(&self, candidate: usize) -> impl Iterator<Item = &'a Claim<'a>> {
        let voices = self
            .voices
            .iter()
            .filter(move |voice| voice.candidate == candidate);
        voices.map(|voice| voice.claim)
    }

    /// The claim whose form of a candidate is served: the most plausible, then the most repeated.
    pub(super) fn spokesman(
        &self,
        candidate: usize,
        plausibility: impl Fn(&Claim) -> u8,
    ) -> &'a Claim<'a> {
        let mut supporters: SmallVec<[_; 8]> = self.supporters(candidate).collect();
        supporters.sort_unstable_by_key(|claim| (&claim.value, claim.written, claim.source));
        if supporters[0].value != supporters[supporters.len() - 1].value {
            // Numbers within the field's tolerance of each other: the median speaks for them.
            return supporters[(supporters.len() - 1) / 2];
        }
        if supporters[0].written == supporters[supporters.len() - 1].written {
            return supporters[0];
        }
        let forms = supporters.chunk_by(|a, b| a.written == b.written);
        let best = forms.min_by_key(|form| {
            Reverse((
                plausibility(form[0]),
                form.len(),
                is_mixed_case(form[0].written),
            ))
        });
        best.map_or(supporters[0], |form| form[0])
    }
}

/// `Ramesh Sahu` reads better than `RAMESH SAHU`.
fn is_mixed_case(written: &str) -> bool {
    written.contains(char::is_lowercase) && written.contains(char::is_uppercase)
}
