//! Metrics, in Prometheus's format.

use std::time::Duration;

use metrics::gauge;
use metrics_exporter_prometheus::{PrometheusBuilder, PrometheusHandle};
use sqlx::PgPool;

use crate::error::Result;
use crate::identity::pass;
use crate::{corrections, outreach, runs};

const SECONDS: [f64; 9] = [0.002, 0.005, 0.01, 0.025, 0.1, 0.25, 1.0, 10.0, 120.0];
/// Timings pile up in memory until they are counted.
const UPKEEP: Duration = Duration::from_secs(5);
/// A scrape must answer even when the database does not.
const DATABASE_WAIT: Duration = Duration::from_secs(3);

pub struct Metrics(PrometheusHandle);

impl Metrics {
    pub fn install() -> anyhow::Result<Self> {
        let handle = PrometheusBuilder::new()
            .set_buckets(&SECONDS)?
            .install_recorder()?;
        let upkeep = handle.clone();
        tokio::spawn(async move {
            loop {
                tokio::time::sleep(UPKEEP).await;
                upkeep.run_upkeep();
            }
        });
        Ok(Self(handle))
    }

    pub async fn render(&self, pool: &PgPool) -> String {
        let is_up = matches!(
            tokio::time::timeout(DATABASE_WAIT, read_gauges(pool)).await,
            Ok(Ok(()))
        );
        gauge!("pramana_database_up").set(u8::from(is_up));
        self.0.render()
    }
}

async fn read_gauges(pool: &PgPool) -> Result<()> {
    let (age, has_failed) = runs::last_outcome(pool).await?;
    gauge!("pramana_last_run_age_seconds").set(age.unwrap_or(f64::NAN));
    gauge!("pramana_last_run_failed").set(u8::from(has_failed));
    let outbox = outreach::outbox_status(pool).await?;
    gauge!("pramana_outbox_depth").set(outbox.queued as f64);
    gauge!("pramana_gateway_trouble").set(u8::from(outbox.gateway_trouble.is_some()));
    gauge!("pramana_pending_corrections").set(corrections::count_pending(pool).await? as f64);
    gauge!("pramana_pending_reviews").set(pass::status(pool).await?.pending_reviews as f64);
    Ok(())
}
