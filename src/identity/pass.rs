//! After each run, looks at every farmer again with everything now known.
//!
//! It goes village by village in short transactions, so it holds nothing up, and resumes after a crash.

use std::cmp::Reverse;
use std::time::{Duration, Instant};

use serde::Serialize;
use sqlx::{Connection, PgConnection, PgExecutor, PgPool};
use utoipa::ToSchema;

use super::moves::{Cause, move_records};
use super::neighbourhood::{Member, Neighbourhood};
use super::reviews::{self, Suspicion};
use super::strays::detach_strays;
use super::vouching::needs_a_reviewer;
use super::{merges, model};
use crate::catalogue::Catalogue;
use crate::db::Lock;
use crate::error::Result;
use crate::farmers::profiles::Position;
use crate::linkage::Scorer;
use crate::records::{self, Record, keys};

const FARMERS_PER_STEP: i64 = 4000;
const FARMERS_TO_LEARN_FROM: f64 = 12_000.0;
const ACTOR: &str = "monthly pass";
const LONGEST_WAIT: Duration = Duration::from_secs(10);

#[derive(Serialize, ToSchema, sqlx::FromRow)]
pub struct LinkingStatus {
    /// Whether the pass that follows each run is under way.
    pub pass_running: bool,
    pub pending_reviews: i64,
}

pub async fn status(db: impl PgExecutor<'_>) -> Result<LinkingStatus> {
    let query = "SELECT pass_farmer IS NOT NULL AS pass_running,
                        (SELECT count(*) FROM reviews WHERE status = 'pending') AS pending_reviews FROM linking";
    Ok(sqlx::query_as(query).fetch_one(db).await?)
}

/// A pass that is under way carries on, so that frequent runs cannot keep it from the last villages.
pub async fn request(db: impl PgExecutor<'_>) -> Result<()> {
    sqlx::query("UPDATE linking SET pass_home = '', pass_farmer = '' WHERE pass_farmer IS NULL")
        .execute(db)
        .await?;
    Ok(())
}

/// In a small registry the pass takes moments, and a download is better made after it.
pub async fn await_end(pool: &PgPool) -> Result<()> {
    let deadline = Instant::now() + LONGEST_WAIT;
    while status(pool).await?.pass_running && Instant::now() < deadline {
        tokio::time::sleep(Duration::from_millis(50)).await;
    }
    Ok(())
}

/// Takes the next step if there is one, and says whether it did.
pub async fn step(connection: &mut PgConnection, catalogue: &Catalogue) -> Result<bool> {
    let query = "SELECT pass_home AS home, pass_farmer AS farmer FROM linking WHERE pass_farmer IS NOT NULL";
    let Some(after) = sqlx::query_as::<_, Position>(query)
        .fetch_optional(&mut *connection)
        .await?
    else {
        return Ok(false);
    };
    let mut transaction = connection.begin().await?;
    if !Lock::Links.try_take(&mut transaction).await? {
        return Ok(false);
    }
    if after == Position::default() {
        relearn(&mut transaction, catalogue).await?;
    }
    let query = sqlx::query_as(
        "SELECT home, farmer FROM profiles WHERE (home, farmer) > ($1, $2) ORDER BY home, farmer LIMIT $3",
    );
    let positions: Vec<Position> = query
        .bind(after.home)
        .bind(after.farmer)
        .bind(FARMERS_PER_STEP)
        .fetch_all(&mut *transaction)
        .await?;
    let farmers: Vec<String> = positions
        .iter()
        .map(|position| position.farmer.clone())
        .collect();
    relink(&mut transaction, catalogue, &farmers).await?;

    let last = positions
        .last()
        .filter(|_| positions.len() as i64 == FARMERS_PER_STEP);
    let statement = sqlx::query(
        "UPDATE linking SET pass_home = $1, pass_farmer = $2 WHERE pass_farmer IS NOT NULL",
    );
    statement
        .bind(last.map(|last| &last.home))
        .bind(last.map(|last| &last.farmer))
        .execute(&mut *transaction)
        .await?;
    transaction.commit().await?;
    Ok(true)
}

/// Whole villages are drawn, since namesakes and relatives are what the model must learn to tell apart.
async fn relearn(connection: &mut PgConnection, catalogue: &Catalogue) -> Result<()> {
    let query = sqlx::query_scalar(
        "SELECT farmer FROM profiles
         WHERE hashtextextended(CASE home WHEN '' THEN farmer ELSE home END, 0) / 2.0 ^ 64 + 0.5
               <= $1 / (SELECT greatest(count(*), 1) FROM profiles)
         LIMIT 4 * $1",
    );
    let farmers: Vec<String> = query
        .persistent(false)
        .bind(FARMERS_TO_LEARN_FROM)
        .fetch_all(&mut *connection)
        .await?;
    let records = records::with_keys(&mut *connection, &farmers).await?;
    let mut sample = Neighbourhood::of(catalogue, Member::all_of(catalogue, &records, true));
    sample.people.clean(|_| false);
    let learned = model::learn(connection, &sample.people, 0).await?;
    model::store(connection, &learned).await
}

async fn relink(
    connection: &mut PgConnection,
    catalogue: &Catalogue,
    farmers: &[String],
) -> Result<()> {
    let mut records = records::with_keys(&mut *connection, farmers).await?;
    renew_keys(connection, catalogue, &mut records).await?;
    let strays = detach_strays(connection, catalogue, &mut records).await?;
    let keys = records::by_farmer(&records).flat_map(search_keys).collect();
    let neighbourhood = Neighbourhood::around(
        connection,
        catalogue,
        Member::all_of(catalogue, &records, true),
        keys,
    )
    .await?;

    let model = model::stored_or_learned(connection, catalogue, &neighbourhood.people).await?;
    let (linked, scorer) = (
        neighbourhood.link(&model),
        Scorer::new(&model, &neighbourhood.people),
    );
    let farmer_of = |member: usize| neighbourhood.members[member].farmer.as_str();
    let mut suspicions = linked.suspicions(farmer_of);
    move_records(connection, Cause::Repair, strays).await?;
    if linked.people.iter().any(|person| person.len() > 1) {
        // Nobody can now vouch for a farmer between the check below and the merge.
        Lock::Moves.take(connection).await?;
    }
    for person in linked.people.iter().filter(|person| person.len() > 1) {
        let standing = |member: &&usize| {
            Reverse((
                neighbourhood.members[**member].is_established,
                neighbourhood.size_of(**member),
            ))
        };
        let survivor = *person.iter().min_by_key(standing).unwrap_or(&person[0]);
        for absorbed in person.iter().filter(|member| **member != survivor) {
            let (kept, other) = (farmer_of(survivor), farmer_of(*absorbed));
            if needs_a_reviewer(connection, [kept, other]).await? {
                suspicions.push(Suspicion::new(
                    kept,
                    other,
                    neighbourhood.verdict(&scorer, &[survivor], &[*absorbed]),
                ));
            } else {
                merges::join(connection, kept, other, ACTOR).await?;
            }
        }
    }
    reviews::replace(connection, farmers, &suspicions).await
}

/// Of a farmer's places only the commonest counts, or every mistyped village would be fetched whole.
fn search_keys(records: &[Record]) -> Vec<i32> {
    let all = records
        .iter()
        .flat_map(|record| record.keys.iter().flatten().copied());
    let (mut places, mut others): (Vec<i32>, Vec<i32>) = all.partition(|key| keys::is_place(*key));
    places.sort_unstable();
    others.extend(
        places
            .chunk_by(|a, b| a == b)
            .max_by_key(|same| same.len())
            .map(|same| same[0]),
    );
    others
}

/// A change to the catalogue can change what a stored record's village or name is read as.
async fn renew_keys(
    connection: &mut PgConnection,
    catalogue: &Catalogue,
    records: &mut [Record],
) -> Result<()> {
    let outdated: Vec<&mut Record> = tokio::task::block_in_place(|| {
        let renew = |record: &mut Record| {
            let keys = catalogue.keys(record);
            std::mem::replace(&mut record.keys, keys) != record.keys
        };
        records
            .iter_mut()
            .filter_map(|record| renew(record).then_some(record))
            .collect()
    });
    for record in outdated {
        let statement =
            sqlx::query("UPDATE records SET keys = $3 WHERE source = $1 AND record_id = $2");
        statement
            .bind(record.source)
            .bind(&record.record_id)
            .bind(&record.keys)
            .execute(&mut *connection)
            .await?;
    }
    Ok(())
}
