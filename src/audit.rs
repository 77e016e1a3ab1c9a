//! Who read or changed what. An entry is durable before the answer leaves.

use chrono::{DateTime, Utc};
use serde::Serialize;
use sqlx::PgPool;
use utoipa::ToSchema;

use crate::auth::Caller;
use crate::db::{Batcher, Page, Paging};
use crate::error::Result;

#[derive(Debug, Serialize, ToSchema, sqlx::FromRow)]
#[schema(as = AuditEntry)]
pub struct Entry {
    pub id: i64,
    pub at: DateTime<Utc>,
    pub actor: String,
    pub action: String,
    /// Null for a change to the registry, and for a download, which covers all that `detail` says.
    pub farmer: Option<String>,
    pub detail: Option<String>,
}

struct Event {
    actor: String,
    action: &'static str,
    farmer: Option<String>,
    detail: Option<String>,
}

pub struct Audit(Batcher<Vec<Event>, ()>);

impl Audit {
    pub fn spawn(pool: PgPool) -> Self {
        Self(Batcher::spawn(move |batch| write(pool.clone(), batch)))
    }

    /// One entry for each farmer.
    pub async fn farmers(
        &self,
        caller: &Caller,
        action: &'static str,
        farmers: impl IntoIterator<Item = &str>,
    ) -> Result<()> {
        let event = |farmer: &str| Event {
            actor: caller.actor.clone(),
            action,
            farmer: Some(farmer.into()),
            detail: None,
        };
        let events: Vec<Event> = farmers.into_iter().map(event).collect();
        self.0.submit(events).await
    }

    /// One entry for a file of many farmers. It shows in the history of every farmer.
    pub async fn download(&self, caller: &Caller, what: String) -> Result<()> {
        self.change(caller, "download", what).await
    }

    /// `detail` must hold no personal data.
    pub async fn change(
        &self,
        caller: &Caller,
        action: &'static str,
        detail: impl ToString,
    ) -> Result<()> {
        let event = Event {
            actor: caller.actor.clone(),
            action,
            farmer: None,
            detail: Some(detail.to_string()),
        };
        self.0.submit(vec![event]).await
    }
}

async fn write(pool: PgPool, batch: Vec<Vec<Event>>) -> Result<Vec<()>> {
    let events = || batch.iter().flatten();
    sqlx::query(
        "INSERT INTO audit (actor, action, farmer, detail) SELECT * FROM unnest($1, $2, $3, $4)",
    )
    .bind(
        events()
            .map(|event| event.actor.as_str())
            .collect::<Vec<_>>(),
    )
    .bind(events().map(|event| event.action).collect::<Vec<_>>())
    .bind(
        events()
            .map(|event| event.farmer.as_deref())
            .collect::<Vec<_>>(),
    )
    .bind(
        events()
            .map(|event| event.detail.as_deref())
            .collect::<Vec<_>>(),
    )
    .execute(&pool)
    .await?;
    Ok(vec![(); batch.len()])
}

/// Newest first.
pub async fn list(pool: &PgPool, farmer: Option<&str>, paging: &Paging) -> Result<Page<Entry>> {
    let query = match farmer {
        None => "SELECT * FROM audit WHERE id < $1 AND $3::text IS NULL ORDER BY id DESC LIMIT $2",
        Some(_) => {
            "(SELECT * FROM audit WHERE id < $1 AND farmer = $3 ORDER BY id DESC LIMIT $2)
             UNION ALL
             (SELECT * FROM audit WHERE id < $1 AND action = 'download' ORDER BY id DESC LIMIT $2)
             ORDER BY id DESC LIMIT $2"
        }
    };
    let query = sqlx::query_as(query)
        .bind(paging.before_id()?)
        .bind(paging.rows_to_fetch()?)
        .bind(farmer);
    paging.page(query.fetch_all(pool).await?, |entry: &Entry| entry.id)
}
