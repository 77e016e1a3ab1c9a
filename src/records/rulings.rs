//! What people have ruled about values, in the form that is stored and read beside source records.

use chrono::NaiveDate;
use serde::{Deserialize, Serialize};
use sqlx::PgExecutor;

use super::Record;
use crate::error::Result;
use crate::values::{PlotKey, Term, Value};

/// What a person says of a value.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Word {
    /// `written` is empty for a secret number.
    Is { value: Value, written: String },
    /// The farmer has none.
    Absent,
    /// This one is wrong, and the right one is not known.
    IsNot(Value),
}

impl Word {
    pub fn value(&self) -> Option<&Value> {
        match self {
            Self::Is { value, .. } => Some(value),
            Self::Absent | Self::IsNot(_) => None,
        }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Ruling {
    /// The position in the catalogue.
    pub field: u16,
    pub plot: Option<PlotKey>,
    pub term: Option<Term>,
    pub word: Word,
    pub on: NaiveDate,
    /// What was claimed at the time: each source's id, with its value's fingerprint.
    pub overruled: Vec<(i16, u64)>,
    pub by_survey: bool,
}

impl Ruling {
    /// With the id of its correction; `None` for a source's record.
    pub fn of(record: &Record) -> Option<(i64, Self)> {
        let id = record
            .is_ruling()
            .then(|| record.record_id.parse().ok())??;
        Some((id, serde_json::from_slice(&record.cells).ok()?))
    }

    /// As it will be read once it is in force.
    pub fn as_record(&self, farmer: &str, id: i64) -> Record {
        Record {
            farmer: farmer.into(),
            source: -1,
            record_id: id.to_string(),
            cells: serde_json::to_vec(self).expect("a ruling is plain data"),
            ..Record::default()
        }
    }

    pub fn is_about_same_value(&self, other: &Self) -> bool {
        (self.field, &self.plot, self.term) == (other.field, &other.plot, other.term)
    }
}

pub async fn exist_for(db: impl PgExecutor<'_>, field: usize) -> Result<bool> {
    let query = "SELECT EXISTS (SELECT FROM corrections WHERE field = $1 AND status IN ('pending', 'applied'))";
    Ok(sqlx::query_scalar(query)
        .bind(field as i16)
        .fetch_one(db)
        .await?)
}

pub async fn farmers_by_key(db: impl PgExecutor<'_>, key: i32) -> Result<Vec<String>> {
    let query = "SELECT farmer FROM corrections WHERE key = $1 AND status = 'applied' LIMIT 500";
    Ok(sqlx::query_scalar(query).bind(key).fetch_all(db).await?)
}
