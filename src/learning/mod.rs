//! Fitting models to numbers. Nothing here knows what the numbers are about.

mod binomial;
mod boosted;
mod design;
mod linear;
mod minimise;
mod regional;
mod softmax;

use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

pub use binomial::{logit, sigmoid};
pub use design::{Column, Examples};
pub use minimise::minimise;
pub use regional::with_region_effects;
pub use softmax::{Softmax, SparseRow};

/// A way to predict a rate. To add one, write its `predict` in a file of its own, and list it here.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize, ToSchema)]
#[serde(rename_all = "snake_case")]
pub enum Learner {
    Regional,
    Linear,
    Binomial,
    Boosted,
}

impl Learner {
    pub const ALL: [Self; 4] = [Self::Regional, Self::Linear, Self::Binomial, Self::Boosted];

    /// Fits to the rows that have weight, and predicts every row.
    pub fn predict(self, columns: &[&Column], examples: &Examples) -> Vec<f64> {
        match self {
            Self::Regional => regional::predict(columns, examples),
            Self::Linear => linear::predict(columns, examples),
            Self::Binomial => binomial::predict(columns, examples),
            Self::Boosted => boosted::predict(columns, examples),
        }
    }
}
