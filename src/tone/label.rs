use serde::{Deserialize, Serialize};
use utoipa::ToSchema;

use super::expressions::Hit;
use crate::values::text::{lowercase, tidy};

#[derive(
    Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, Deserialize, ToSchema, sqlx::Type,
)]
#[serde(rename_all = "snake_case")]
#[sqlx(type_name = "text", rename_all = "snake_case")]
#[schema(as = ToneLabel)]
pub enum Label {
    Negative,
    Neutral,
    Positive,
}

impl Label {
    pub const ALL: [Self; 3] = [Self::Negative, Self::Neutral, Self::Positive];

    pub fn read(written: &str) -> Option<Self> {
        match lowercase(&tidy(written)).as_str() {
            "negative" | "adverse" | "neg" | "-1" => Some(Self::Negative),
            "neutral" | "0" => Some(Self::Neutral),
            "positive" | "favourable" | "pos" | "1" => Some(Self::Positive),
            _ => None,
        }
    }

    pub fn of_hits(hits: &[Hit]) -> Self {
        match hits.iter().map(|hit| hit.weight).sum::<f64>() {
            total if total < 0.0 => Self::Negative,
            total if total > 0.0 => Self::Positive,
            _ => Self::Neutral,
        }
    }

    pub fn sign(self) -> f64 {
        f64::from(self as i8 - 1)
    }
}

impl std::fmt::Display for Label {
    fn fmt(&self, out: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        self.serialize(out)
    }
}
