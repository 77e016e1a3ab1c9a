//! The table of summaries, by which lists find their farmers.
//!
//! It serves only as an index: what a list shows is computed afresh from the records.

use rayon::prelude::*;
use sqlx::PgConnection;

use super::assess::Summary;
use super::crop_years::CropYearCounts;
use super::dossier::Dossier;
use crate::auth::Area;
use crate::db::{CopyRows, Paging};
use crate::error::{Error, Result};
use crate::records::{self, Record};
use crate::snapshot::Snapshot;
use crate::values::{Language, Value};

const FARMERS_PER_TASK: usize = 200;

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

    pub fn holds(&self, profile: &Profile) -> bool {
        let summary = &profile.summary;
        self.area.contains(profile.home)
            && (summary.needs_attention() || !self.only_flagged)
            && self
                .flagged_field
                .is_none_or(|field| summary.flagged_fields.contains(&field))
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

/// For callers to whom an empty answer before the first run would be a wrong one.
pub fn require_run(snapshot: &Snapshot) -> Result<()> {
    snapshot.run.map(drop).ok_or(Error::conflict(
        "farmers are filed by place when a run is published; start one first",
    ))
}

/// `records` are in order of farmer.
pub fn of<'a>(snapshot: &'a Snapshot, records: &'a [Record]) -> Vec<Profile<'a>> {
    let profile = |records| {
        let mut dossier = Dossier::new(snapshot, records);
        let summary = dossier.assess(|_| {});
        Profile::new(&mut dossier, summary)
    };
    let farmers: Vec<&[Record]> = records::by_farmer(records).collect();
    let in_tasks = farmers.into_par_iter().with_min_len(FARMERS_PER_TASK);
    tokio::task::block_in_place(|| in_tasks.map(profile).collect())
}

/// Recomputes these farmers' summaries from their records.
pub async fn refresh(
    connection: &mut PgConnection,
    snapshot: &Snapshot,
    farmers: &[String],
) -> Result<()> {
    let records = records::of_farmers(&mut *connection, farmers).await?;
    let profiles = of(snapshot, &records);
    let earlier: Vec<Vec<i16>> =
        sqlx::query_scalar("DELETE FROM profiles WHERE farmer = ANY($1) RETURNING crop_years")
            .bind(farmers)
            .fetch_all(&mut *connection)
            .await?;
    let mut change: CropYearCounts = profiles.iter().collect();
    earlier.iter().for_each(|years| change.count(years, -1));
    change.add_to_stored(connection).await?;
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

    pub fn position(&self) -> Position {
        Position {
            home: self.home.into(),
            farmer: self.farmer.into(),
        }
    }

    /// As a row of the table.
    pub fn write(&self, rows: &mut CopyRows) {
        rows.row(8)
            .value(self.farmer)
            .value(self.home)
            .value(self.summary.confidence.get() as f32)
            .value(self.summary.needs_attention())
            .value(self.summary.flagged_fields.as_slice())
            .value(self.summary.urgency as f32)
            .value(self.sms_language.map(Language::code))
            .value(self.summary.crop_years.as_slice());
    }
}
