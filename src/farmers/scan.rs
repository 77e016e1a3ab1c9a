//! Reads the records of everyone whom a selection may hold, as the registry stood at one moment.
//!
//! However long the reading takes, a record that moves meanwhile is read once, under the farmer who had it.

use std::io::{BufRead, BufReader, BufWriter, Lines, Seek, Write};
use std::sync::Arc;

use futures_util::TryStreamExt;
use sqlx::{PgConnection, PgTransaction};
use tempfile::SpooledTempFile;

use super::index;
use super::profiles::{self, Selection};
use crate::error::Result;
use crate::records::{self, Record};
use crate::registry::Registry;
use crate::snapshot::Snapshot;

const FARMERS_PER_PAGE: usize = 800;
const IDS_IN_MEMORY: usize = 4 << 20;

pub struct Scan {
    pub snapshot: Arc<Snapshot>,
    transaction: PgTransaction<'static>,
    unread: Unread,
}

enum Unread {
    EveryoneAfter(String),
    Listed(Lines<BufReader<SpooledTempFile>>),
}

impl Scan {
    /// It never waits for the summaries: where they are no guide, it reads everyone.
    pub async fn open(registry: &Registry, selection: &Selection) -> Result<Self> {
        let (mut transaction, snapshot) = index::begin(registry, &registry.scans).await?;
        if !selection.area.is_everywhere() && !selection.only_flagged {
            profiles::require_run(&snapshot)?;
        }
        let unread = if selection.only_flagged && snapshot.run.is_none() {
            Unread::listed(SpooledTempFile::new(0))
        } else if selection.covers_everyone() || is_unguided(&mut transaction, selection).await? {
            Unread::EveryoneAfter(String::new())
        } else {
            Unread::listed(candidates(&mut transaction, selection).await?)
        };
        index::release_summaries(&mut transaction).await?;
        Ok(Self {
            snapshot,
            transaction,
            unread,
        })
    }

    /// The next farmers' records, in order of farmer. Each farmer must still be checked against the selection.
    pub async fn next_page(&mut self) -> Result<Option<Vec<Record>>> {
        let connection = &mut *self.transaction;
        match &mut self.unread {
            Unread::EveryoneAfter(after) => {
                let page = records::page_after(connection, after).await?;
                let Some(last) = page.last() else {
                    return Ok(None);
                };
                after.clone_from(&last.farmer);
                Ok(Some(page))
            }
            Unread::Listed(ids) => {
                let farmers: Vec<String> = ids.take(FARMERS_PER_PAGE).collect::<Result<_, _>>()?;
                if farmers.is_empty() {
                    return Ok(None);
                }
                records::of_farmers(connection, &farmers).await.map(Some)
            }
        }
    }
}

impl Unread {
    fn listed(ids: SpooledTempFile) -> Self {
        Self::Listed(BufReader::new(ids).lines())
    }
}

async fn is_unguided(transaction: &mut PgConnection, selection: &Selection) -> Result<bool> {
    let query = "SELECT homes_are_unknown() OR $1 AND EXISTS (SELECT FROM stale_profiles WHERE farmers IS NULL)";
    Ok(sqlx::query_scalar(query)
        .bind(selection.only_flagged)
        .fetch_one(transaction)
        .await?)
}

/// Those whom the summaries select and those whose summaries are out of date, one id a line, in order.
async fn candidates(
    transaction: &mut PgConnection,
    selection: &Selection,
) -> Result<SpooledTempFile> {
    let mut farmers = sqlx::query_scalar(
        "SELECT farmer FROM unnest($1::text[]) AS path, profiles
         WHERE home >= path AND home < path || '~'
           AND (flagged OR NOT $2) AND ($3::smallint IS NULL OR $3 = ANY (flagged_fields))
         UNION TABLE stale_farmers ORDER BY 1",
    )
    .persistent(false)
    .bind(selection.area.paths())
    .bind(selection.only_flagged)
    .bind(selection.flagged_field)
    .fetch(transaction);
    let mut ids = BufWriter::new(SpooledTempFile::new(IDS_IN_MEMORY));
    while let Some(farmer) = farmers.try_next().await? {
        let farmer: String = farmer;
        writeln!(ids, "{farmer}")?;
    }
    let mut ids = ids.into_inner().map_err(|error| error.into_error())?;
    ids.rewind()?;
    Ok(ids)
}
