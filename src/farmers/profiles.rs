//! The table of summaries, by which lists find their farmers.
//!
//! It serves only as an index: what a list shows is computed afresh from the records.

use std::time::{Duration, Instant};

use sqlx::{PgConnection, PgPool};

use super::assess::Summary;
use super::dossier::Dossier;
use crate::auth::Area;
use crate::db::{CopyRows, Paging};
use crate::error::{Error, Result};
use crate::records;
use crate::snapshot::Snapshot;
use crate::values::{Language, Value};

const REFRESH_WAIT: Duration = Duration::from_secs(2);

pub struct Profile<'a> {
    pub farmer: &'a str,
    pub home: &'a str,
    pub summary: Summary,
    /// `None` if the farmer's number is missing or doubtful.
    pub sms_language: Option<Language>,
}

/// Which farmers a list or an export covers.
#[derive(Clone, Debug)]
pub struct Selection {
    pub area: Area,
    pub only_flagged: bool,
    /// Only farmers with this field flagged; by position in the catalogue.
    pub flagged_field: Option<i16>,
}

impl Selection {
    pub fn all_in(area: Area) -> Self {
        Self {
            area,
            only_flagged: false,
            flagged_field: None,
        }
    }

    /// If so, the summaries are not needed to find them.
    pub fn covers_everyone(&self) -> bool {
        self.area.is_everywhere() && !self.only_flagged
    }
}

/// A place in the order of lists, which is by home and then by id.
#[derive(Clone, Debug, Default, PartialEq, Eq, PartialOrd, Ord, sqlx::FromRow)]
pub struct Position {
    pub home: String,
    pub farmer: String,
}

impl Position {
    pub fn from_cursor(cursor: Option<&str>) -> Result<Self> {
        let decode = |cursor| {
            let text = String::from_utf8(hex::decode(cursor).ok()?).ok()?;
            text.split_once(' ').map(|(home, farmer)| Self {
                home: home.into(),
                farmer: farmer.into(),
            })
        };
        cursor
            .map_or(Some(Self::default()), decode)
            .ok_or_else(Paging::bad_cursor)
    }

    pub fn cursor(&self) -> String {
        hex::encode(format!("{} {}", self.home, self.farmer))
    }
}

pub async fn select(
    pool: &PgPool,
    selection: &Selection,
    after: &Position,
    limit: usize,
) -> Result<Vec<Position>> {
    let mut found = Vec::new();
    for path in selection.area.paths() {
        if found.len() == limit {
            break;
        }
        let start = Position {
            home: path.clone(),
            farmer: String::new(),
        }
        .max(after.clone());
        // `~` sorts after every letter of a place's code.
        let query = sqlx::query_as(
            "SELECT home, farmer FROM profiles
             WHERE (home, farmer) > ($1, $2) AND home < $3 || '~'
               AND (flagged OR NOT $4) AND ($5::smallint IS NULL OR $5 = ANY (flagged_fields))
             ORDER BY home, farmer LIMIT $6",
        );
        let query = query.bind(start.home).bind(start.farmer).bind(path);
        let query = query
            .bind(selection.only_flagged)
            .bind(selection.flagged_field)
            .bind((limit - found.len()) as i64);
        found.extend(query.fetch_all(pool).await?);
    }
    Ok(found)
}

/// Gives recent changes a moment to reach the summaries, so that a caller sees their own writes.
pub async fn await_refresh(pool: &PgPool, snapshot: &Snapshot) -> Result<()> {
    let deadline = Instant::now() + REFRESH_WAIT;
    let mut newest = i64::MAX;
    while snapshot.run.is_some() && Instant::now() < deadline {
        // While a run is on, nothing is refreshed, so there is no use in waiting.
        let query = sqlx::query_scalar(
            "SELECT max(id) FROM stale_profiles
             WHERE id <= $1 AND NOT EXISTS (SELECT FROM runs WHERE status = 'running')",
        );
        match query.bind(newest).fetch_one(pool).await? {
            Some(pending) => newest = pending,
            None => break,
        }
        tokio::time::sleep(Duration::from_millis(10)).await;
    }
    Ok(())
}

/// For callers to whom an empty answer before the first run would be a wrong one.
pub fn require_run(snapshot: &Snapshot) -> Result<()> {
    snapshot.run.map(drop).ok_or(Error::conflict(
        "farmers are filed by place when a run is published; start one first",
    ))
}

pub async fn require_current(pool: &PgPool, snapshot: &Snapshot) -> Result<()> {
    require_run(snapshot)?;
    await_refresh(pool, snapshot).await
}

/// Recomputes these farmers' summaries from their records.
pub async fn refresh(
    connection: &mut PgConnection,
    snapshot: &Snapshot,
    farmers: &[String],
) -> Result<()> {
    let records = records::of_farmers(&mut *connection, farmers).await?;
    let summarise = || {
        let profile = |records| {
            let mut dossier = Dossier::new(snapshot, records);
            let summary = dossier.assess(|_| {});
            Profile::new(&mut dossier, summary)
        };
        records::by_farmer(&records)
            .map(profile)
            .collect::<Vec<_>>()
    };
    let profiles = tokio::task::block_in_place(summarise);
    sqlx::query("DELETE FROM profiles WHERE farmer = ANY($1)")
        .bind(farmers)
        .execute(&mut *connection)
        .await?;
    let mut rows = CopyRows::default();
    profiles.iter().for_each(|profile| profile.write(&mut rows));
    rows.copy_once(connection, "COPY profiles FROM STDIN (FORMAT binary)")
        .await
}

impl<'a> Profile<'a> {
    pub fn new(dossier: &mut Dossier<'a>, summary: Summary) -> Self {
        let language = || match dossier.best_of("language") {
            Some(Value::Text(code)) if code == "english" => Language::English,
            _ => Language::Odia,
        };
        Self {
            sms_language: summary.has_sound_mobile.then(language),
            farmer: dossier.farmer,
            home: dossier.home(),
            summary,
        }
    }

    /// As a row of the table.
    pub fn write(&self, rows: &mut CopyRows) {
        rows.row(7)
            .value(self.farmer)
            .value(self.home)
            .value(self.summary.confidence.get() as f32)
            .value(self.summary.needs_attention())
            .value(self.summary.flagged_fields.as_slice())
            .value(self.summary.urgency as f32)
            .value(self.sms_language.map(Language::code));
    }
}
