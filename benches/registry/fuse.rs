//! Times `pramana fuse`, file to file, beside another program that takes the same file.

use std::fs::File;
use std::path::Path;
use std::process::Command;

use anyhow::{Result, ensure};
use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;

const CLAIMS: usize = 5_000_000;
const SOURCES: usize = 14;
const FIELDS: usize = 20;
const REPEATS: usize = 3;

pub fn measure(peer: &str, seed: u64, scratch: &Path) -> Result<()> {
    let claims = scratch.join("claims.csv");
    write_claims(&claims, seed)?;
    let (peer_seconds, peer_memory) = best_of(peer, &claims, scratch)?;
    println!("peer: {peer_seconds:.2}s, {peer_memory:.0} MB");
    for model in ["truthfinder", "truthfinder-plus"] {
        let (seconds, memory) = best_of(
            &format!("{} fuse --model {model}", env!("CARGO_BIN_EXE_pramana")),
            &claims,
            scratch,
        )?;
        println!(
            "{model}: {seconds:.2}s, {memory:.0} MB; {:.2} times as fast, in {:.2} of the memory",
            peer_seconds / seconds,
            memory / peer_memory
        );
    }
    Ok(())
}

/// Source by source, as exports arrive. Half the fields have a few values, and half have one for each entity.
fn write_claims(path: &Path, seed: u64) -> Result<()> {
    let (mut csv, mut dice) = (csv::Writer::from_path(path)?, Pcg64Mcg::seed_from_u64(seed));
    csv.write_record(["source", "entity", "field", "value"])?;
    let coverage = 0.3;
    let entities = (CLAIMS as f64 / (coverage * (SOURCES * FIELDS) as f64)) as usize;
    for source in 0..SOURCES {
        for entity in 0..entities {
            for field in (0..FIELDS)
                .filter(|_| dice.random_bool(coverage))
                .collect::<Vec<_>>()
            {
                let mistake = if dice.random_bool(0.04 + 0.015 * source as f64) {
                    dice.random_range(1..1000)
                } else {
                    0
                };
                let value =
                    (entity * 7919 + field + mistake) % if field % 2 == 0 { 6 } else { 1_000_003 };
                csv.write_record([
                    format!("source{source}"),
                    format!("KO{entity:08}"),
                    format!("field{field}"),
                    format!("v{value}"),
                ])?;
            }
        }
    }
    Ok(csv.flush()?)
}

/// Seconds and megabytes, by GNU time.
fn best_of(command: &str, claims: &Path, scratch: &Path) -> Result<(f64, f64)> {
    let mut best = (f64::MAX, 0.0);
    for _ in 0..REPEATS {
        let mut timed = Command::new("/usr/bin/time");
        let output = timed
            .args(["-f", "%e %M"])
            .args(command.split(' '))
            .arg(claims)
            .stdout(File::create(scratch.join("winners.csv"))?)
            .output()?;
        let log = String::from_utf8(output.stderr)?;
        ensure!(output.status.success(), "{log}");
        let figures: Vec<f64> = log
            .lines()
            .last()
            .unwrap_or_default()
            .split(' ')
            .map(str::parse)
            .collect::<Result<_, _>>()?;
        best = (best.0.min(figures[0]), figures[1] / 1024.0);
    }
    Ok(best)
}
