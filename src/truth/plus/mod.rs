//! `truthfinder-plus`: TruthFinder's loop between trust and confidence, made a probability.
//!
//! Each candidate, and "none of them", is a hypothesis about the truth. Its confidence is its
//! prior times the chance of every claim, normalised. `docs/models.md` gives the equations.

mod ageing;
mod calibration;
mod copying;
mod fitting;
mod labels;
mod lexicon;
mod memo;
mod mistakes;
mod open;
mod round;
mod shape;
mod story;

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};

use super::point::{Claim, Point, SourceId};
use super::scores::{Scores, Workings, against_none};
use crate::values::Kind;
use calibration::Calibration;
use lexicon::Lexicon;
use memo::Memo;
use shape::Shape;
use story::Story;

pub use calibration::CalibrationReport;
pub use copying::Copying;
pub use fitting::fit;

/// One field's model.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Plus {
    lexicon: Lexicon,
    /// Ages count from the newest claim seen in the fit, so scores do not drift between runs.
    newest: Option<NaiveDate>,
    story: Story,
    calibration: Option<Calibration>,
    pub rounds: u32,
    pub converged: bool,
    /// Nothing is scored until the fit is complete, so this never holds a stale score.
    #[serde(skip)]
    memo: Memo,
}

impl Plus {
    pub fn untrained() -> Self {
        Self {
            converged: true,
            ..Self::new(Lexicon::default(), Kind::Text, 0, None)
        }
    }

    fn new(lexicon: Lexicon, kind: Kind, sources: usize, newest: Option<NaiveDate>) -> Self {
        let story = Story::new(&lexicon, kind, sources);
        Self {
            lexicon,
            newest,
            story,
            calibration: None,
            rounds: 0,
            converged: false,
            memo: Memo::default(),
        }
    }

    pub fn score(&self, point: &Point) -> Scores {
        let shape = self.shape(point);
        self.memo.scores(&shape, || {
            let mut score = self.story.log_odds(&shape);
            if let Some(calibration) = &self.calibration {
                calibration.adjust(&shape, &mut score);
            }
            Scores {
                confidence: against_none(&score),
                score,
            }
        })
    }

    pub fn explain(&self, point: &Point) -> Vec<Workings> {
        let shape = self.shape(point);
        let (plain, adjusted) = (self.story.log_odds(&shape), self.score(point).score);
        let mut workings = self.story.workings(&shape);
        for (candidate, workings) in workings.iter_mut().enumerate() {
            workings.calibration = adjusted[candidate] - plain[candidate];
        }
        workings
    }

    pub fn trust(&self, source: SourceId) -> f64 {
        self.story.accuracy(source)
    }

    pub fn plausibility(&self, kind: Kind, claim: &Claim) -> u8 {
        self.lexicon.spelling_plausibility(kind, claim)
    }

    pub fn yearly_change(&self) -> Option<f64> {
        (self.story.yearly_change > 0.0).then_some(self.story.yearly_change)
    }

    pub fn calibration_report(&self) -> Option<CalibrationReport> {
        self.calibration
            .as_ref()
            .map(|calibration| calibration.report)
    }

    fn shape(&self, point: &Point) -> Shape {
        Shape::of(
            point,
            &self.lexicon,
            self.newest.filter(|_| self.story.yearly_change > 0.0),
        )
    }
}
