//! The real binary, driven over HTTP.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::Path;
use std::process::{Child, Command, Stdio};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail, ensure};
use pramana::db::EmbeddedPostgres;
use pramana::simulate::{self, World};
use reqwest::Method;
use reqwest::blocking::{Body, Client, ClientBuilder};
use serde_json::Value;

const REPEATS: usize = 7;
pub const KEY: &str = "a-key-for-the-benchmark-and-nothing-else";

pub struct Service {
    pub url: String,
    process: Child,
    pub client: Client,
}

impl Service {
    pub fn start(postgres: &EmbeddedPostgres) -> Result<Self> {
        let mut process = Command::new(env!("CARGO_BIN_EXE_pramana"))
            .args(["serve", "--listen", "127.0.0.1:0"])
            .env("DATABASE_URL", postgres.url("postgres"))
            .env("PRAMANA_ADMIN_KEY", KEY)
            .env("PRAMANA_LOG", "warn,pramana::runs=info")
            .env("PRAMANA_SECRET_KEY", pramana::vault::random_secret())
            .stderr(Stdio::piped())
            .spawn()?;
        let mut log = BufReader::new(process.stderr.take().context("no log")?)
            .lines()
            .map_while(Result::ok);
        let url = log.find_map(|line| line.strip_prefix("Listening on ").map(String::from));
        std::thread::spawn(move || log.for_each(|line| eprintln!("{line}")));
        let client = ClientBuilder::from(pramana::client::builder())
            .timeout(None)
            .build()?;
        Ok(Self {
            url: url.context("the service did not start")?,
            process,
            client,
        })
    }

    pub fn define(&self, world: &World, unlinked: bool) -> Result<()> {
        self.call(Method::POST, "/v1/places", simulate::places_csv(world)?)?;
        self.call(Method::POST, "/v1/catalogue/default", "")?;
        for source in &world.sources {
            let mut definition = source.definition(&world.fields);
            definition.farmer_id.take_if(|_| unlinked);
            let definition = serde_json::to_vec(&definition)?;
            self.call(
                Method::PUT,
                &format!("/v1/sources/{}", source.name()),
                definition,
            )?;
        }
        Ok(())
    }

    pub fn load(&self, source: &str, export: &Path) -> Result<()> {
        self.call(
            Method::POST,
            &format!("/v1/sources/{source}/records"),
            File::open(export)?,
        )
        .map(drop)
    }

    /// From request to publication. Returns the number of claims.
    pub fn run(&self) -> Result<u64> {
        let mut run = self.call(Method::POST, "/v1/runs", "")?;
        while matches!(run["status"].as_str(), Some("queued" | "running")) {
            std::thread::sleep(Duration::from_millis(20));
            run = self.call(Method::GET, &format!("/v1/runs/{}", run["id"]), "")?;
        }
        run["report"]["claims"]
            .as_u64()
            .with_context(|| format!("the run ended as {run}"))
    }

    pub fn await_linking(&self, most_seconds: u64) -> Result<()> {
        let started = Instant::now();
        while self.call(Method::GET, "/v1/linking", "")?["pass_running"] == true
            && started.elapsed().as_secs() < most_seconds
        {
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(())
    }

    pub fn await_draft(&self) -> Result<()> {
        let newest = |list: &str| {
            anyhow::Ok(
                self.call(Method::GET, &format!("/v1/{list}?limit=1"), "")?["items"][0].clone(),
            )
        };
        while newest("campaigns")?["run"] != newest("runs")?["id"] {
            std::thread::sleep(Duration::from_millis(100));
        }
        Ok(())
    }

    /// Does `background` again and again, until `work` is done.
    pub fn while_repeating<T>(
        &self,
        mut background: impl FnMut() -> Result<()> + Send,
        work: impl FnOnce() -> Result<T>,
    ) -> Result<T> {
        let is_done = AtomicBool::new(false);
        std::thread::scope(|scope| {
            let runs = scope.spawn(|| {
                while !is_done.load(Ordering::Relaxed) {
                    background()?;
                }
                anyhow::Ok(())
            });
            let outcome = work();
            is_done.store(true, Ordering::Relaxed);
            match runs.join() {
                Ok(ran) => ran.and(outcome),
                Err(_) => bail!("the background work panicked"),
            }
        })
    }

    pub fn download(&self, key: &str, path: &str) -> Result<impl std::io::Read + use<>> {
        Ok(self
            .client
            .get(format!("{}{path}", self.url))
            .bearer_auth(key)
            .send()?
            .error_for_status()?)
    }

    pub fn peak_memory_kb(&self) -> Result<u64> {
        let status = fs::read_to_string(format!("/proc/{}/status", self.process.id()))?;
        let peak = status
            .lines()
            .find_map(|line| line.strip_prefix("VmHWM:"))
            .context("no peak memory")?;
        Ok(peak.trim_end_matches("kB").trim().parse()?)
    }

    pub fn forget_peak_memory(&self) -> Result<()> {
        Ok(fs::write(
            format!("/proc/{}/clear_refs", self.process.id()),
            "5",
        )?)
    }

    pub fn call(&self, method: Method, path: &str, body: impl Into<Body>) -> Result<Value> {
        let request = self
            .client
            .request(method, format!("{}{path}", self.url))
            .bearer_auth(KEY);
        let response = request
            .header("Content-Type", "text/csv")
            .body(body)
            .send()?;
        ensure!(
            response.status().is_success(),
            "{path}: {}",
            response.text()?
        );
        Ok(response.json()?)
    }
}

impl Drop for Service {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}

pub fn seconds(work: impl FnOnce() -> Result<()>) -> Result<f64> {
    let started = Instant::now();
    work()?;
    Ok(started.elapsed().as_secs_f64())
}

pub fn median_ms(mut work: impl FnMut() -> Result<()>) -> Result<f64> {
    let mut times: Vec<f64> = (0..REPEATS)
        .map(|_| seconds(&mut work))
        .collect::<Result<_>>()?;
    times.sort_by(f64::total_cmp);
    Ok(1000.0 * times[REPEATS / 2])
}
