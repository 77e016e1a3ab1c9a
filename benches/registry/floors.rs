//! What Postgres alone takes for the same work, in a database beside the service's.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};
use pramana::db::EmbeddedPostgres;

pub const CLIENTS: &str = "32";
pub const READ_SECONDS: &str = "10";

pub struct Floors {
    socket: PathBuf,
}

pub fn output_of(command: &mut Command) -> Result<String> {
    let output = command
        .output()
        .with_context(|| format!("cannot run {:?}", command.get_program()))?;
    ensure!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
    Ok(String::from_utf8(output.stdout)?)
}

impl Floors {
    pub fn new(postgres: &EmbeddedPostgres) -> Result<Self> {
        let floors = Self {
            socket: postgres.socket_directory().into(),
        };
        floors.sql("postgres", "CREATE DATABASE floors")?;
        floors.sql(
            "floors",
            "CREATE TABLE lines (farmer text, line text); CREATE INDEX ON lines (farmer)",
        )?;
        Ok(floors)
    }

    /// `\copy` into text columns, indexed on record id and farmer.
    pub fn load(&self, source: &str, export: &Path) -> Result<()> {
        let header = BufReader::new(File::open(export)?)
            .lines()
            .next()
            .context("the export is empty")??;
        let columns: Vec<String> = (0..header.split(',').count())
            .map(|column| format!("c{column} text"))
            .collect();
        let create = format!(
            "CREATE TABLE {source} ({}); CREATE INDEX ON {source} (c0); CREATE INDEX ON {source} (c1)",
            columns.join(", ")
        );
        let copy = format!("\\copy {source} FROM '{}' CSV HEADER", export.display());
        output_of(
            self.client("psql", "floors")
                .args(["-c", &create, "-c", &copy]),
        )
        .map(drop)
    }

    /// One line of text for each record, laid out on disk as the service lays out its own.
    pub fn keep_as_lines(&self, source: &str) -> Result<()> {
        let statement = format!(
            "INSERT INTO lines SELECT c1, string_agg({source}::text, '') FROM {source} GROUP BY c1, c0 ORDER BY c1;
             DROP TABLE {source}"
        );
        self.sql("floors", &statement).map(drop)
    }

    /// Finishes housekeeping now, so that it falls into nobody's time.
    pub fn settle(&self) -> Result<()> {
        self.sql("floors", "VACUUM ANALYZE")?;
        self.sql("postgres", "VACUUM ANALYZE")?;
        self.sql("postgres", "CHECKPOINT").map(drop)
    }

    /// Waits a moment, for a step that is under way.
    pub fn stop_linking(&self) -> Result<()> {
        self.sql(
            "postgres",
            "UPDATE linking SET pass_home = NULL, pass_farmer = NULL",
        )?;
        std::thread::sleep(std::time::Duration::from_secs(3));
        Ok(())
    }

    pub fn scan(&self) -> Result<()> {
        self.sql(
            "floors",
            "\\copy (SELECT * FROM lines ORDER BY farmer) TO '/dev/null'",
        )
        .map(drop)
    }

    pub fn reads_per_second(&self, farmers: usize, scratch: &Path) -> Result<f64> {
        let script = scratch.join("read.sql");
        let last = 10_000_000 + farmers - 1;
        fs::write(
            &script,
            format!(
                "\\set id random(10000000, {last})\nSELECT * FROM lines WHERE farmer = 'KO' || :id::text;"
            ),
        )?;
        let options = [
            "-n",
            "-M",
            "prepared",
            "-c",
            CLIENTS,
            "-j",
            "2",
            "-T",
            READ_SECONDS,
            "-f",
        ];
        let report = output_of(self.client("pgbench", "floors").args(options).arg(script))?;
        let rate = report
            .split_once("tps = ")
            .and_then(|(_, rest)| rest.split(' ').next());
        Ok(rate.context("pgbench gave no rate")?.parse()?)
    }

    /// The whole of the service's database, but for the log of the benchmark's own reads.
    pub fn registry_bytes(&self) -> Result<f64> {
        let query = "SELECT pg_database_size('postgres') - pg_total_relation_size('audit') - pg_total_relation_size('audit_seals')";
        Ok(self.sql("postgres", query)?.trim().parse()?)
    }

    pub fn sql(&self, database: &str, statement: &str) -> Result<String> {
        output_of(self.client("psql", database).args(["-Atc", statement]))
    }

    fn client(&self, program: &str, database: &str) -> Command {
        let mut command = Command::new(program);
        command
            .env("PGHOST", &self.socket)
            .env("PGPORT", "5432")
            .env("PGUSER", "pramana")
            .env("PGDATABASE", database);
        command
    }
}
