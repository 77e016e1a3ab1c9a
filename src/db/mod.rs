//! Postgres: connecting, and the few ways of using it that several features share.

mod batch;
mod copy;
mod embedded;
mod lock;
mod page;

use std::time::Duration;

use anyhow::Context;
use sqlx::postgres::{PgConnectOptions, PgPoolOptions};
use sqlx::{ConnectOptions, Connection, PgConnection, PgPool, PgTransaction};

pub use batch::Batcher;
pub use copy::CopyRows;
pub use embedded::{EmbeddedPostgres, Keep, find_programs};
pub use lock::{Hold, Lock, PATIENCE, begin_holding};
pub use page::{Page, Paging, WholeList};

/// How many connections a pool may open, and how long a request waits for one.
#[derive(Clone, Copy)]
pub struct PoolSize {
    connections: u32,
    wait: Duration,
}

impl PoolSize {
    const GENERAL: Self = Self {
        connections: 20,
        wait: Duration::from_secs(5),
    };
    /// One for each batcher, and one for reloads of the catalogue.
    pub const RESERVED: Self = Self {
        connections: 5,
        ..Self::GENERAL
    };
    /// A scan keeps its connection for as long as its client reads.
    pub const SCANS: Self = Self {
        connections: 9,
        wait: PATIENCE,
    };
}

/// Compiling a statement costs more than it saves on any of ours. A short list of pending keys keeps
/// look-ups quick. The rest lets Postgres notice a replica that has gone, and free its locks for another.
const SESSION_SETTINGS: &str = "
    SET jit = off;
    SET gin_pending_list_limit = '2MB';
    SET client_connection_check_interval = '1s';
    SET tcp_keepalives_idle = 10;
    SET tcp_keepalives_interval = 5;
    SET tcp_keepalives_count = 3";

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
    Ok(pool_of(PoolSize::GENERAL, options))
}

/// A further pool on the same database, which nothing that uses the first can exhaust.
pub fn pool_beside(pool: &PgPool, size: PoolSize) -> PgPool {
    pool_of(size, (*pool.connect_options()).clone())
}

fn pool_of(size: PoolSize, options: PgConnectOptions) -> PgPool {
    PgPoolOptions::new()
        .max_connections(size.connections)
        .acquire_timeout(size.wait)
        .test_before_acquire(false)
        .before_acquire(|connection, about| {
            // Under load, a check before each use would add a third to the round trips.
            Box::pin(async move {
                Ok(about.idle_for < Duration::from_millis(250) || connection.ping().await.is_ok())
            })
        })
        .after_connect(|connection, _| {
            Box::pin(async move {
                sqlx::raw_sql(SESSION_SETTINGS)
                    .execute(connection)
                    .await
                    .map(drop)
            })
        })
        .connect_lazy_with(options)
}

/// Sees the database as it stands now, however long it reads.
pub async fn begin_frozen(pool: &PgPool) -> sqlx::Result<PgTransaction<'static>> {
    pool.begin_with("BEGIN ISOLATION LEVEL REPEATABLE READ READ ONLY")
        .await
}
