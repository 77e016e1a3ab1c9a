//! What the classifier sees of a sentence: its words, their letters, and what the list found.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::expressions::Hit;
use super::words::Word;
use crate::learning::SparseRow;

const LETTER_RUNS: std::ops::RangeInclusive<usize> = 2..=5;
/// A constant and two verdicts come before the terms.
const FIXED: u32 = 1 + 2 * VERDICT_FIGURES as u32;
const VERDICT_FIGURES: usize = 5;
/// Beside the terms, whose rows have unit length.
const VERDICT_SCALE: f64 = 0.3;
const FEWEST_SENTENCES: u32 = 2;

type Verdict = [f32; VERDICT_FIGURES];

pub struct Features {
    /// Hashes of the words and pairs of words, and of the runs of letters. Each is sorted, with its count.
    terms: [Vec<(u64, u32)>; 2],
    verdicts: [Verdict; 2],
}

impl Features {
    pub fn of(words: &[Word], hits: &[Hit]) -> Self {
        let (mut whole, mut runs, mut previous) = (Vec::new(), Vec::new(), 0);
        for word in words {
            let hash = xxh3_64_with_seed(word.folded.as_bytes(), 1);
            whole.extend([
                hash,
                xxh3_64_with_seed(
                    word.folded.as_bytes(),
                    std::mem::replace(&mut previous, hash),
                ),
            ]);
            let padded = format!(" {} ", word.folded);
            let edges: Vec<usize> = padded
                .char_indices()
                .map(|(edge, _)| edge)
                .chain([padded.len()])
                .collect();
            for length in LETTER_RUNS {
                runs.extend(
                    edges
                        .windows(length + 1)
                        .map(|run| xxh3_64_with_seed(&padded.as_bytes()[run[0]..run[length]], 2)),
                );
            }
        }
        // A general list can do better without inflections and context, so the classifier sees it both ways.
        let in_context = hits.iter().map(|hit| hit.weight);
        let as_listed = hits
            .iter()
            .filter(|hit| !hit.is_inflected)
            .map(|hit| hit.listed_weight);
        Self {
            terms: [whole, runs].map(counted),
            verdicts: [verdict(in_context), verdict(as_listed)],
        }
    }
}

/// The praise, the blame, their balance, and which of them wins.
fn verdict(weights: impl Iterator<Item = f64>) -> Verdict {
    let (mut praise, mut blame) = (0.0_f64, 0.0_f64);
    for weight in weights {
        praise += weight.max(0.0);
        blame -= weight.min(0.0);
    }
    let figures = [
        praise.ln_1p(),
        blame.ln_1p(),
        (praise - blame).tanh(),
        f64::from(praise > blame),
        f64::from(praise < blame),
    ];
    figures.map(|figure| (VERDICT_SCALE * figure) as f32)
}

fn counted(mut hashes: Vec<u64>) -> Vec<(u64, u32)> {
    hashes.sort_unstable();
    hashes
        .chunk_by(|a, b| a == b)
        .map(|same| (same[0], same.len() as u32))
        .collect()
}

/// Each term's position, and how rare it is.
#[derive(Clone, Serialize, Deserialize)]
pub struct Vocabulary(HashMap<u64, (u32, f32)>);

impl Vocabulary {
    pub fn of(sentences: &[Features]) -> Self {
        let all = sentences
            .iter()
            .flat_map(|features| features.terms.iter().flatten().map(|(term, _)| *term));
        let common = counted(all.collect())
            .into_iter()
            .filter(|(_, count)| *count >= FEWEST_SENTENCES);
        let rarity = |count: u32| 1.0 + ((1 + sentences.len()) as f32 / (1 + count) as f32).ln();
        Self(
            common
                .zip(FIXED..)
                .map(|((term, count), position)| (term, (position, rarity(count))))
                .collect(),
        )
    }

    pub fn width(&self) -> usize {
        self.0.len() + FIXED as usize
    }

    /// TF-IDF, with the words and the letters each scaled to unit length.
    pub fn row(&self, features: &Features) -> SparseRow {
        let fixed = [1.0]
            .into_iter()
            .chain(features.verdicts.into_iter().flatten());
        let mut row: SparseRow = (0..).zip(fixed).collect();
        for terms in &features.terms {
            let start = row.len();
            row.extend(terms.iter().filter_map(|(term, count)| {
                self.0
                    .get(term)
                    .map(|(position, rarity)| (*position, rarity * (1.0 + (*count as f32).ln())))
            }));
            let length = row[start..]
                .iter()
                .map(|(_, value)| value * value)
                .sum::<f32>()
                .sqrt();
            row[start..]
                .iter_mut()
                .for_each(|(_, value)| *value /= length);
        }
        row
    }
}
