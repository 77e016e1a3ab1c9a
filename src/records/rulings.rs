//! What people have ruled about values, in the form that is stored and read beside source records.

use chrono::{DateTime, NaiveDate, Utc};
use serde::{Deserialize, Serialize};
use sqlx::{PgConnection, PgExecutor};

use super::Record;
use crate::db::Lock;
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

/// A confirmation that changed nothing for one farmer could change the account of the two together.
pub async fn reopen_unapproved(transaction: &mut PgConnection, farmer: &str) -> Result<()> {
    sqlx::query(
        "UPDATE corrections SET status = 'pending'
         WHERE farmer = $1 AND guarded AND status = 'applied' AND reverts IS NULL AND decided_by IS NULL",
    )
    .bind(farmer)
    .execute(transaction)
    .await?;
    Ok(())
}

/// After a merge or its undoing, gives each of a farmer's corrections to the person it was made for.
pub async fn follow_redirects(transaction: &mut PgConnection, farmer: &str) -> Result<()> {
    Lock::Corrections.take(transaction).await?;
    let statement = "UPDATE corrections SET farmer = current_farmer(made_for) WHERE farmer = $1";
    sqlx::query(statement)
        .bind(farmer)
        .execute(transaction)
        .await?;
    Ok(())
}

/// For a farmer who has turned out to be two people, either of whom may have made these corrections.
pub async fn lapse(
    transaction: &mut PgConnection,
    farmer: &str,
    since: DateTime<Utc>,
) -> Result<()> {
    Lock::Corrections.take(transaction).await?;
    sqlx::query(
        "UPDATE corrections SET status = 'lapsed', decided_at = now(), reason = 'the record turned out to be of two people'
         WHERE farmer = $1 AND made_at >= $2 AND status IN ('pending', 'applied')",
    )
    .bind(farmer)
    .bind(since)
    .execute(transaction)
    .await?;
    Ok(())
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
