//! Counts callers' requests by the minute. The counts are in Postgres, so a limit holds across replicas.

use std::collections::HashMap;

use sqlx::PgPool;

use super::caller::Caller;
use crate::db::Batcher;
use crate::error::{Error, Result};

/// A request's place in its caller's minute, and the seconds that are left of that minute.
#[derive(Clone, Copy)]
struct Count {
    requests: i32,
    seconds: i32,
}

pub struct Rates(Batcher<String, Count>);

impl Rates {
    pub fn spawn(pool: PgPool) -> Self {
        Self(Batcher::spawn(move |principals| {
            count_all(pool.clone(), principals)
        }))
    }

    /// Refuses the request if it is past the caller's `limit` for this minute.
    pub async fn count(&self, caller: &Caller, limit: i32) -> Result<()> {
        let Count { requests, seconds } = self.0.submit(caller.principal.clone()).await?;
        match requests > limit {
            true => Err(Error::OverRate { limit, seconds }),
            false => Ok(()),
        }
    }
}

async fn count_all(pool: PgPool, principals: Vec<String>) -> Result<Vec<Count>> {
    let totals: Vec<(String, i32, i32)> = sqlx::query_as(
        "INSERT INTO request_counts AS counts
         SELECT principal, now(), count(*) FROM unnest($1::text[]) AS principal GROUP BY 1 ORDER BY 1
         ON CONFLICT (principal) DO UPDATE
         SET requests = excluded.requests + CASE WHEN counts.minute > now() - interval '1 minute' THEN counts.requests ELSE 0 END,
             minute = CASE WHEN counts.minute > now() - interval '1 minute' THEN counts.minute ELSE now() END
         RETURNING principal, requests, ceil(extract(epoch FROM minute + interval '1 minute' - now()))::integer",
    )
    .bind(&principals)
    .fetch_all(&pool)
    .await?;
    let mut latest: HashMap<String, Count> = totals
        .into_iter()
        .map(|(principal, requests, seconds)| (principal, Count { requests, seconds }))
        .collect();
    // A caller's last request in the batch has their total, the one before it one less, and so on.
    let mut counts = Vec::new();
    for principal in principals.iter().rev() {
        let count = latest.get_mut(principal).expect("each was counted");
        counts.push(*count);
        count.requests -= 1;
    }
    counts.reverse();
    Ok(counts)
}
