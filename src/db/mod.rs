//! Postgres: connecting, and the few ways of using it that several features share.

mod batch;
mod copy;
mod embedded;
mod page;

use std::time::Duration;

use anyhow::Context;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Connection, PgConnection, PgPool};

pub use batch::Batcher;
pub use copy::CopyRows;
pub use embedded::{EmbeddedPostgres, Keep};
pub use page::{Page, Paging};

const CONNECTIONS: u32 = 16;
const CONNECTION_WAIT: Duration = Duration::from_secs(5);

/// Connects, and brings the schema up to date.
pub async fn connect(options: PgConnectOptions) -> anyhow::Result<PgPool> {
    let options = options
        .application_name("pramana")
        .disable_statement_logging();
    // A pool would retry until it timed out, and then hide the cause.
    let mut first = PgConnection::connect_with(&options)
        .await
        .context("cannot connect to Postgres")?;
    sqlx::migrate!()
        .run(&mut first)
        .await
        .context("cannot bring the database's schema up to date")?;
    first.close().await?;
    let pool = PgPoolOptions::new()
        .max_connections(CONNECTIONS)
        .acquire_timeout(CONNECTION_WAIT)
        .test_before_acquire(false)
        .before_acquire(|connection, about| {
            // Under load, a check before each use would add a third to the round trips.
            Box::pin(async move {
                Ok(about.idle_for < Duration::from_millis(250) || connection.ping().await.is_ok())
            })
        })
        .after_connect(|connection, _| {
            // Compiling a statement costs more than it saves on any of ours, and a short list
            // of pending keys keeps look-ups quick.
            Box::pin(async move {
                sqlx::raw_sql("SET jit = off; SET gin_pending_list_limit = '2MB'")
                    .execute(connection)
                    .await
                    .map(drop)
            })
        })
        .connect_lazy_with(options);
    Ok(pool)
}
