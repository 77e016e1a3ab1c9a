use std::fmt;

use serde::{Serialize, Serializer};
use utoipa::ToSchema;

const STEPS: u16 = 10_000;

/// A probability to four decimal places. Flags are decided on this, so they agree with what is shown.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, ToSchema)]
#[schema(value_type = f64, example = 0.9731)]
pub struct Confidence(u16);

impl Confidence {
    pub fn new(probability: f64) -> Self {
        Self((probability.clamp(0.0, 1.0) * f64::from(STEPS) + 0.5) as u16)
    }

    pub fn ten_thousandths(self) -> u16 {
        self.0
    }

    pub fn get(self) -> f64 {
        f64::from(self.0) / f64::from(STEPS)
    }
}

impl Serialize for Confidence {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        out.serialize_f64(self.get())
    }
}

impl fmt::Display for Confidence {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}.{:04}", self.0 / STEPS, self.0 % STEPS)
    }
}
