//! Stores the records of a load that name no farmer, a few villages at a time.

use chrono::NaiveDate;
use sqlx::PgConnection;

use super::Delivery;
use crate::db::CopyRows;
use crate::error::Result;
use crate::identity::ArrivalLinker;
use crate::records::{Record, stale};

/// A place's key sorts first, so this brings each village's records together.
const OPEN_CURSOR: &str = "
    DECLARE unlinked CURSOR FOR
    SELECT record_id, observed, cells, keys FROM changes
    WHERE outcome <> 'retired' AND anchor IS NULL ORDER BY keys[1], record_id";
const NEXT_BATCH: &str = "FETCH 5000 FROM unlinked";
const COPY: &str =
    "COPY records (load, arrived, observed, source, record_id, farmer, anchor, cells, keys)
                    FROM STDIN (FORMAT binary)";

type Unlinked = (String, Option<NaiveDate>, Vec<u8>, Option<Vec<i32>>);

pub async fn insert_linked(
    connection: &mut PgConnection,
    delivery: &Delivery,
    load: i32,
    count: u64,
) -> Result<()> {
    let (source, arrived) = (delivery.source, delivery.arrived);
    let mut linker = ArrivalLinker::new(&delivery.catalogue, count);
    sqlx::raw_sql(OPEN_CURSOR).execute(&mut *connection).await?;
    loop {
        let batch: Vec<Unlinked> = sqlx::query_as(NEXT_BATCH)
            .persistent(false)
            .fetch_all(&mut *connection)
            .await?;
        if batch.is_empty() {
            return Ok(());
        }
        let split = |(record_id, observed, cells, keys)| {
            (
                Record {
                    source,
                    record_id,
                    arrived,
                    cells,
                    keys,
                    ..Record::default()
                },
                observed,
            )
        };
        let (mut records, dates): (Vec<Record>, Vec<Option<NaiveDate>>) =
            batch.into_iter().map(split).unzip();
        linker.link(connection, &mut records).await?;

        let mut rows = CopyRows::default();
        for (record, observed) in records.iter().zip(dates) {
            let row = rows
                .row(9)
                .value(load)
                .value(arrived)
                .value(observed)
                .value(source);
            row.value(&record.record_id)
                .value(&record.farmer)
                .value(&record.anchor)
                .value(&record.cells)
                .value(&record.keys);
        }
        rows.copy_once(connection, COPY).await?;
        stale::mark(
            &mut *connection,
            &records
                .iter()
                .map(|record| record.farmer.as_str())
                .collect::<Vec<_>>(),
        )
        .await?;
    }
}
