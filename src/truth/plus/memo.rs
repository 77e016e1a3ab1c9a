//! Remembers the scores of small shapes. Most points repeat one, and scoring is pure.

use std::cell::RefCell;

use foldhash::HashMap;
use thread_local::ThreadLocal;

use super::shape::{MOST_PACKED_CANDIDATES, Shape};
use crate::truth::scores::{PerCandidate, Scores};

/// For each field and thread. The common shapes come early, so later ones are simply not kept.
const MOST_REMEMBERED: usize = 7000;

/// Each candidate's score, and its confidence.
type Remembered = [[f64; MOST_PACKED_CANDIDATES]; 2];

#[derive(Debug, Default)]
pub struct Memo(ThreadLocal<RefCell<HashMap<u128, Remembered>>>);

impl Clone for Memo {
    fn clone(&self) -> Self {
        Self::default()
    }
}

impl Memo {
    pub fn scores(&self, shape: &Shape, compute: impl FnOnce() -> Scores) -> Scores {
        let Some(key) = shape.packed() else {
            return compute();
        };
        let (mut known, candidates) = (self.0.get_or_default().borrow_mut(), shape.candidates());
        if let Some(remembered) = known.get(&key) {
            let [score, confidence] = remembered
                .each_ref()
                .map(|numbers| PerCandidate::from_slice(&numbers[..candidates]));
            return Scores { score, confidence };
        }
        let scores = compute();
        if known.len() < MOST_REMEMBERED {
            let padded = |numbers: &PerCandidate| {
                std::array::from_fn(|index| numbers.get(index).copied().unwrap_or(0.0))
            };
            known.insert(key, [&scores.score, &scores.confidence].map(padded));
        }
        scores
    }
}
