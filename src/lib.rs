//! Golden records for farmers, with the probability that each value is true.
//!
//! `docs/architecture.md` explains how the modules fit together.

pub mod audit;
pub mod auth;
pub mod catalogue;
pub mod cli;
pub mod client;
pub mod console;
pub mod corrections;
pub mod db;
pub mod demo;
pub mod error;
pub mod farmers;
pub mod fuse;
pub mod http;
pub mod identity;
pub mod ingest;
pub mod learning;
pub mod link;
pub mod linkage;
pub mod outreach;
pub mod planning;
pub mod ranking;
pub mod records;
pub mod registry;
pub mod reports;
pub mod runs;
pub mod search;
pub mod sharing;
pub mod simulate;
pub mod snapshot;
pub mod surveys;
pub mod tables;
pub mod tone;
pub mod truth;
pub mod upgrade;
pub mod values;
pub mod vault;
pub mod worker;
