//! What scoring a data point gives: confidences and, on request, the sums behind them.

use smallvec::SmallVec;

use super::point::SourceId;

/// One number for each candidate.
pub type PerCandidate = SmallVec<[f64; 8]>;

#[derive(Clone, Debug, PartialEq)]
pub struct Scores {
    /// What candidates are ranked by. Confidence saturates, and this does not.
    pub score: PerCandidate,
    pub confidence: PerCandidate,
}

impl Scores {
    /// A tie goes to the candidate of the source whose name comes first.
    pub fn winner(&self) -> usize {
        let beats = |best: usize, other: usize| self.score[other] > self.score[best] + 1e-12;
        (1..self.score.len()).fold(
            0,
            |best, other| if beats(best, other) { other } else { best },
        )
    }
}

/// What one voice adds to one candidate's score.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Part {
    pub amount: f64,
    /// What the voice would have added on top, had it not repeated `copied_from`.
    pub discounted: f64,
    pub copied_from: Option<SourceId>,
}

/// One candidate's score, as `prior` + the amounts of `parts` + `calibration`.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Workings {
    pub prior: f64,
    /// One for each of the point's voices.
    pub parts: Vec<Part>,
    pub calibration: f64,
}

/// Turns log-odds against "none of them" into probabilities, which leave the rest to it.
pub fn against_none(log_odds: &[f64]) -> PerCandidate {
    let highest = log_odds.iter().copied().fold(0.0, f64::max);
    let mut odds: PerCandidate = log_odds
        .iter()
        .map(|log_odds| (log_odds - highest).exp())
        .collect();
    let total = odds.iter().sum::<f64>() + (-highest).exp();
    odds.iter_mut().for_each(|odds| *odds /= total);
    odds
}
