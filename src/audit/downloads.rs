//! A download has one entry in the log, with a list beside it of the farmers whom it held.

use sqlx::PgPool;

use super::writing::Audit;
use crate::error::Result;

#[derive(Clone)]
pub struct DownloadLog {
    pool: PgPool,
    number: i64,
}

impl DownloadLog {
    pub async fn begin(pool: &PgPool, audit: &Audit, actor: &str, what: String) -> Result<Self> {
        let number = sqlx::query_scalar("SELECT nextval('download_numbers')")
            .fetch_one(pool)
            .await?;
        audit.download(actor, number, what).await?;
        Ok(Self {
            pool: pool.clone(),
            number,
        })
    }

    /// Call it before each page leaves. The farmers must be in order, from page to page too.
    pub async fn add_page(&self, farmers: &[String]) -> Result<()> {
        if let Some(last) = farmers.last() {
            sqlx::query("INSERT INTO download_pages VALUES ($1, $2, $3)")
                .bind(self.number)
                .bind(last)
                .bind(farmers)
                .execute(&self.pool)
                .await?;
        }
        Ok(())
    }
}
