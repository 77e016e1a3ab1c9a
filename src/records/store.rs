use std::sync::Arc;

use chrono::NaiveDate;
use sqlx::PgExecutor;

use crate::error::Result;

#[derive(Clone, Debug, Default, sqlx::FromRow)]
pub struct Record {
    pub farmer: String,
    pub source: i16,
    pub record_id: String,
    pub arrived: NaiveDate,
    /// The load that brought it; `None` while it is arriving, and for a ruling.
    pub load: Option<i32>,
    pub cells: Vec<u8>,
    /// Fetched only where they are needed.
    #[sqlx(default)]
    pub keys: Option<Vec<i32>>,
    /// Whether the source gave a farmer id. Fetched with the keys.
    #[sqlx(default)]
    pub names_farmer: bool,
    /// The id that it stands under, if that is not its farmer's. Fetched with the keys.
    #[sqlx(default)]
    pub anchor: Option<String>,
}

impl Record {
    pub fn anchor(&self) -> &str {
        self.anchor.as_ref().unwrap_or(&self.farmer)
    }

    /// Whether this stands for a person's ruling, and not for anything that a source sent.
    pub fn is_ruling(&self) -> bool {
        self.source < 0
    }
}

/// Puts each farmer's rulings with their records. Rulings alone do not make a farmer.
fn in_order_of_farmer(mut records: Vec<Record>) -> Vec<Record> {
    records.sort_by(|a, b| a.farmer.cmp(&b.farmer));
    let orphans: Vec<String> = by_farmer(&records)
        .filter(|records| records.iter().all(Record::is_ruling))
        .map(|records| records[0].farmer.clone())
        .collect();
    records.retain(|record| orphans.binary_search(&record.farmer).is_err());
    records
}

/// Splits records that are in order of farmer.
pub fn by_farmer(records: &[Record]) -> impl Iterator<Item = &[Record]> {
    records.chunk_by(|a, b| a.farmer == b.farmer)
}

/// Each farmer's records, in the order asked for. A farmer who is asked for twice is held once.
pub async fn of_each(db: impl PgExecutor<'_>, farmers: &[String]) -> Result<Vec<Arc<[Record]>>> {
    let mut records = of_farmers(db, farmers).await?;
    let mut found = Vec::<Arc<[Record]>>::new();
    let counts: Vec<usize> = by_farmer(&records).map(<[_]>::len).collect();
    for count in counts.into_iter().rev() {
        found.push(records.drain(records.len() - count..).collect());
    }
    let held_by = |farmer: &String| {
        let position = found.binary_search_by(|records| farmer.cmp(&records[0].farmer));
        position.map_or_else(|_| Arc::default(), |position| found[position].clone())
    };
    Ok(farmers.iter().map(held_by).collect())
}

/// Records and rulings, in order of farmer.
pub async fn of_farmers(db: impl PgExecutor<'_>, farmers: &[String]) -> Result<Vec<Record>> {
    let query =
        "SELECT farmer, source, record_id, arrived, cells, load FROM records WHERE farmer = ANY($1)
                 UNION ALL SELECT *, NULL FROM rulings WHERE farmer = ANY($1)";
    Ok(in_order_of_farmer(
        sqlx::query_as(query).bind(farmers).fetch_all(db).await?,
    ))
}

/// All the records and rulings of the next few thousand farmers, in order of farmer.
pub async fn page_after(db: impl PgExecutor<'_>, farmer: &str) -> Result<Vec<Record>> {
    let query = "WITH page AS MATERIALIZED (
                     SELECT farmer, source, record_id, arrived, cells, load FROM records
                     WHERE farmer > $1 ORDER BY farmer FETCH FIRST 8000 ROWS WITH TIES)
                 TABLE page UNION ALL
                 SELECT *, NULL FROM rulings WHERE farmer > $1 AND farmer <= (SELECT max(farmer) FROM page)";
    Ok(in_order_of_farmer(
        sqlx::query_as(query).bind(farmer).fetch_all(db).await?,
    ))
}

/// The next few thousand records of one source, in order of record id.
pub async fn of_source_after(
    db: impl PgExecutor<'_>,
    source: i16,
    record_id: &str,
) -> Result<Vec<Record>> {
    let query = "SELECT farmer, source, record_id, arrived, cells, load FROM records
                 WHERE source = $1 AND record_id > $2 ORDER BY record_id LIMIT 2000";
    Ok(sqlx::query_as(query)
        .bind(source)
        .bind(record_id)
        .fetch_all(db)
        .await?)
}

/// One farmer's part of records that are in order of farmer.
pub fn belonging_to<'a>(records: &'a [Record], farmer: &str) -> Option<&'a [Record]> {
    let start = records.partition_point(|record| record.farmer.as_str() < farmer);
    by_farmer(&records[start..])
        .next()
        .filter(|found| found[0].farmer == farmer)
}

/// Source records alone, in order of farmer.
pub async fn with_keys(db: impl PgExecutor<'_>, farmers: &[String]) -> Result<Vec<Record>> {
    let query =
        "SELECT farmer, source, record_id, arrived, cells, load, keys, anchor, given IS NOT NULL AS names_farmer
                 FROM records WHERE farmer = ANY($1) ORDER BY farmer";
    Ok(sqlx::query_as(query).bind(farmers).fetch_all(db).await?)
}

/// The farmers who have each key, or `None` if more records have it than the limit beside it.
pub async fn farmers_by_key(
    db: impl PgExecutor<'_>,
    keys: &[i32],
    limits: &[i32],
) -> Result<Vec<(i32, Option<Vec<String>>)>> {
    Ok(
        sqlx::query_as("SELECT key, farmers FROM farmers_by_key($1, $2)")
            .bind(keys)
            .bind(limits)
            .fetch_all(db)
            .await?,
    )
}
