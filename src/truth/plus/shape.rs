//! A data point without its values: all that `truthfinder-plus` needs to score it.

use chrono::NaiveDate;
use smallvec::SmallVec;

use super::lexicon::{Class, Lexicon};
use crate::truth::point::{Point, SourceId};
use crate::values::{Nearness, nearness};

/// Older claims count as this many years old.
const OLDEST: i64 = 15;
pub const MOST_PACKED_CANDIDATES: usize = 2;
const MOST_PACKED_VOICES: usize = 7;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Voice {
    pub source: SourceId,
    candidate: u16,
    /// In whole years; 0 where the date is unknown, or age does not matter.
    pub age: u8,
}

impl Voice {
    pub fn candidate(&self) -> usize {
        self.candidate.into()
    }

    pub fn saying(self, candidate: usize) -> Self {
        Self {
            candidate: candidate as u16,
            ..self
        }
    }
}

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Shape {
    pub voices: SmallVec<[Voice; 6]>,
    /// By candidate.
    classes: SmallVec<[Class; 16]>,
    /// Row by row; empty where no candidate is near another.
    nearness: SmallVec<[Nearness; 16]>,
    /// The candidate that is known to be true; one past the last if the truth is none of them.
    pub known: Option<u16>,
}

impl Shape {
    /// Ages count back from `newest`, if it is given.
    pub fn of(point: &Point, lexicon: &Lexicon, newest: Option<NaiveDate>) -> Self {
        let voices = point.voices.iter().map(|voice| {
            let days = newest
                .zip(voice.claim.observed)
                .map_or(0, |(newest, observed)| (newest - observed).num_days());
            Voice {
                source: voice.claim.source,
                candidate: voice.candidate as u16,
                age: ((days + 182) / 365).clamp(0, OLDEST) as u8,
            }
        });
        Self {
            voices: voices.collect(),
            known: point
                .known
                .map(|truth| point.candidate_for(truth).unwrap_or(point.candidates.len()) as u16),
            classes: (0..point.candidates.len())
                .map(|candidate| lexicon.class(point, candidate))
                .collect(),
            nearness: if lexicon.is_closed {
                SmallVec::new()
            } else {
                nearness_table(point)
            },
        }
    }

    pub fn ageless(&self) -> Self {
        let mut shape = self.clone();
        shape.voices.iter_mut().for_each(|voice| voice.age = 0);
        shape
    }

    /// The whole shape as one number, if it is small enough.
    pub fn packed(&self) -> Option<u128> {
        if self.candidates() > MOST_PACKED_CANDIDATES || self.voices.len() > MOST_PACKED_VOICES {
            return None;
        }
        let mut packed = 1;
        for voice in &self.voices {
            let source = u8::try_from(voice.source).ok()?;
            packed = packed << 13
                | u128::from(source) << 5
                | u128::from(voice.age) << 1
                | u128::from(voice.candidate);
        }
        for (candidate, rival) in [(0, 1), (1, 0)] {
            let class = self.classes.get(candidate).copied().unwrap_or(0);
            packed =
                packed << 10 | u128::from(class) << 2 | self.nearness(candidate, rival) as u128;
        }
        Some(packed)
    }

    pub fn candidates(&self) -> usize {
        self.classes.len()
    }

    pub fn class(&self, candidate: usize) -> usize {
        self.classes[candidate].into()
    }

    pub fn has_near_candidates(&self) -> bool {
        !self.nearness.is_empty()
    }

    pub fn nearness(&self, said: usize, truth: usize) -> Nearness {
        let cell = self.nearness.get(said * self.candidates() + truth);
        cell.copied().unwrap_or(Nearness::Unrelated)
    }
}

fn nearness_table(point: &Point) -> SmallVec<[Nearness; 16]> {
    let mut table = SmallVec::new();
    for (row, said) in point.candidates.iter().enumerate() {
        table.extend(point.candidates.iter().enumerate().map(|(column, truth)| {
            match row == column {
                true => Nearness::Unrelated,
                false => nearness(point.field.kind, said, truth),
            }
        }));
    }
    if table
        .iter()
        .all(|nearness| *nearness == Nearness::Unrelated)
    {
        table.clear();
    }
    table
}
