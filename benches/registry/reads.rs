//! Reads random farmers with `wrk`.

use std::path::Path;
use std::process::Command;
use std::{fmt, fs};

use anyhow::Result;
use serde::Deserialize;

use crate::floors::{CLIENTS, READ_SECONDS, output_of};
use crate::service::{KEY, Service};

/// A few simulated farmers are in no source, so 404 is no failure.
const SCRIPT: &str = r#"
request = function() return wrk.format(nil, "/v1/farmers/KO" .. (10000000 + math.random(0, LAST))) end
done = function(summary, latency)
  local errors = summary.errors
  io.write(string.format('\n{"per_second": %f, "median": %f, "p99": %f, "failed": %d, "refused": %d}',
    summary.requests / summary.duration * 1e6, latency:percentile(50) / 1000, latency:percentile(99) / 1000,
    errors.connect + errors.read + errors.write + errors.timeout, errors.status))
end
"#;

#[derive(Deserialize)]
pub struct Reads {
    pub per_second: f64,
    median: f64,
    p99: f64,
    failed: u64,
    refused: u64,
}

pub fn measure(service: &Service, farmers: usize, scratch: &Path) -> Result<Reads> {
    let script = scratch.join("read.lua");
    fs::write(&script, SCRIPT.replace("LAST", &(farmers - 1).to_string()))?;
    let mut wrk = Command::new("wrk");
    wrk.args([
        "-t",
        "1",
        "-c",
        CLIENTS,
        "-d",
        READ_SECONDS,
        "-H",
        &format!("Authorization: Bearer {KEY}"),
        "-s",
    ]);
    let report = output_of(wrk.arg(script).arg(&service.url))?;
    Ok(serde_json::from_str(
        report.lines().last().unwrap_or_default(),
    )?)
}

impl fmt::Display for Reads {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self {
            per_second,
            median,
            p99,
            failed,
            refused,
        } = self;
        write!(
            out,
            "{per_second:.0}/s, median {median:.1} ms, p99 {p99:.1} ms, {failed} broken, {refused} not 200"
        )
    }
}
