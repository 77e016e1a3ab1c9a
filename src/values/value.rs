use std::fmt;

use chrono::{Datelike, NaiveDate};
use compact_str::{CompactString, ToCompactString, format_compact};
use ordered_float::OrderedFloat;
use serde::{Deserialize, Serialize};
use utoipa::openapi::{OneOfBuilder, RefOr, Schema};
use utoipa::{PartialSchema, ToSchema};
use xxhash_rust::xxh3::xxh3_64;

use super::field::{Field, Format, Kind};
use super::identifier::Token;
use super::name::fold_name;
use super::text::{is_placeholder, lowercase, tidy};

/// A normalised value. Two cells say the same thing when their values are equal.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Value {
    Boolean(bool),
    Number(OrderedFloat<f64>),
    Date(NaiveDate),
    /// A code, digits, folded text, or a set's sorted members joined by `;`.
    Text(CompactString),
    Secret(Token),
}

/// A value as callers see it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(untagged)]
pub enum Served {
    Boolean(bool),
    Whole(i64),
    Number(f64),
    Text(CompactString),
    Set(Vec<String>),
}

/// Derived, it would list integers beside numbers, and no value may match two kinds in a `oneOf`.
impl PartialSchema for Served {
    fn schema() -> RefOr<Schema> {
        let kinds = [
            bool::schema(),
            f64::schema(),
            String::schema(),
            Vec::<String>::schema(),
        ];
        kinds
            .into_iter()
            .fold(OneOfBuilder::new(), OneOfBuilder::item)
            .into()
    }
}

impl ToSchema for Served {}

impl Value {
    pub fn number(number: f64) -> Self {
        // Adding zero turns -0 into 0.
        Self::Number(OrderedFloat(number + 0.0))
    }

    /// A hash that is the same in every release, so that stored models can name values by it.
    pub fn fingerprint(&self) -> u64 {
        match self {
            Self::Boolean(yes) => u64::from(*yes),
            Self::Number(number) => xxh3_64(&number.to_le_bytes()),
            Self::Date(date) => xxh3_64(&date.num_days_from_ce().to_le_bytes()),
            Self::Text(text) => xxh3_64(text.as_bytes()),
            Self::Secret(token) => xxh3_64(token.as_bytes()),
        }
    }

    /// Whether two values count as one under the field's tolerance.
    pub fn matches(&self, other: &Self, field: &Field) -> bool {
        match (self, other) {
            (Self::Number(a), Self::Number(b)) => {
                (a.0 - b.0).abs() <= field.tolerance() * a.abs().min(b.abs()) + 1e-12
            }
            _ => self == other,
        }
    }

    /// How to show this value, which was read from the cell `written`.
    pub fn serve(&self, field: &Field, written: &str) -> Served {
        match self {
            Self::Boolean(yes) => Served::Boolean(*yes),
            Self::Number(number) if number.fract() == 0.0 => Served::Whole(number.0 as i64),
            Self::Number(number) => Served::Number(number.0),
            Self::Date(date) => Served::Text(date.to_compact_string()),
            Self::Secret(token) => Served::Text(match field.format {
                Some(Format::Aadhaar) => format_compact!("XXXX XXXX {:04}", token.last_four()),
                _ => format_compact!("XXXXXXXX{:04}", token.last_four()),
            }),
            Self::Text(text) => match field.kind {
                Kind::Text | Kind::Name => Served::Text(tidy(written).into()),
                Kind::Set if field.values.is_empty() => Served::Set(members_as_written(written)),
                Kind::Set => Served::Set(text.split(';').map(String::from).collect()),
                _ => Served::Text(text.clone()),
            },
        }
    }
}

fn members_as_written(written: &str) -> Vec<String> {
    let mut members: Vec<String> = tidy(written)
        .split(';')
        .map(str::trim)
        .filter(|member| !is_placeholder(member))
        .map(String::from)
        .collect();
    members.sort_by_key(|member| lowercase(member));
    members.dedup_by_key(|member| lowercase(member));
    members
}

impl Served {
    pub fn number(&self) -> Option<f64> {
        match self {
            Self::Whole(number) => Some(*number as f64),
            Self::Number(number) => Some(*number),
            _ => None,
        }
    }

    /// The value that this shows, for comparing. A secret number stays masked.
    pub fn value(&self, field: &Field) -> Value {
        match (self, field.kind) {
            (Self::Boolean(yes), _) => Value::Boolean(*yes),
            (Self::Whole(_) | Self::Number(_), _) => {
                Value::number(self.number().unwrap_or_default())
            }
            (Self::Text(text), Kind::Date) => text
                .parse()
                .map_or_else(|_| Value::Text(text.clone()), Value::Date),
            (Self::Text(text), Kind::Name) => Value::Text(fold_name(text)),
            (_, Kind::Text | Kind::Set) if field.values.is_empty() => {
                Value::Text(lowercase(&self.to_string()))
            }
            _ => Value::Text(self.to_compact_string()),
        }
    }
}

impl fmt::Display for Served {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Boolean(yes) => yes.fmt(out),
            Self::Whole(number) => number.fmt(out),
            Self::Number(number) => number.fmt(out),
            Self::Text(text) => text.fmt(out),
            Self::Set(members) => members.join(";").fmt(out),
        }
    }
}
