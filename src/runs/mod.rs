//! Runs: fit a model to the registry, summarise every farmer under it, and publish both at once.

mod execute;
mod lineage;
mod queue;
mod rebuild;
mod refresh;
mod report;
mod sample;
mod schedule;
mod store;
mod thresholds;

pub use lineage::{delete_lineage, list_lineage, put_lineage};
pub use queue::{requeue_interrupted, run_next};
pub use refresh::refresh;
pub use report::Report;
pub use schedule::Schedule;
pub use store::{
    Run, SourceTrust, Status, baseline, last_outcome, list_runs, published_report,
    request_republish, request_run, run, trust_across_runs,
};
pub use thresholds::{Outlook, threshold_outlook};
