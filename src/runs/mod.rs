//! Runs: fit a model to the registry, summarise every farmer under it, and publish both at once.

mod execute;
mod lineage;
mod rebuild;
mod report;
mod sample;
mod schedule;
mod store;
mod thresholds;
mod worker;

pub use lineage::{delete_lineage, list_lineage, put_lineage};
pub use report::Report;
pub use schedule::Schedule;
pub use store::{
    Run, SourceTrust, Status, baseline, list_runs, request_republish, request_run, run,
    trust_across_runs,
};
pub use thresholds::{Outlook, threshold_outlook};
pub use worker::Worker;
