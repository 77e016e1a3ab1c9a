//! One caller misbehaves, within the stated limits, while another reads.

use std::fs::File;
use std::io::{BufWriter, Write};
use std::net::TcpStream;
use std::path::Path;
use std::thread::{scope, sleep};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, ensure};
use pramana::db::{EmbeddedPostgres, Keep};
use pramana::simulate::{self, World};
use pramana::tables::XLSX_MEDIA_TYPE;
use reqwest::Method;
use rust_xlsxwriter::Workbook;
use serde_json::{Value, json};

use crate::service::{KEY, Service, seconds};

const LASTING: Duration = Duration::from_secs(20);

/// A loaded registry, with the portal's key and a farmer for it to read.
struct Victim {
    service: Service,
    portal: String,
    farmers: Vec<String>,
    _postgres: EmbeddedPostgres,
}

pub fn measure(world: &World, seed: u64, scratch: &Path) -> Result<()> {
    let victim = Victim::loaded(world, scratch)?;
    victim.watch("nothing", || hold(()))?;
    victim.watch("508 requests that send a byte every 15 s", || {
        trickle_requests(&victim)
    })?;
    victim.watch("three trickled uploads", || trickle_uploads(&victim))?;
    victim.watch("114 unread downloads", || leave_downloads_unread(&victim))?;
    victim.watch("a workbook of one shared string", || send_workbook(&victim))?;
    victim.watch("8,000 names under one id", || explain_placeholder(&victim))?;
    let (agreement, partner) = victim.partner_with_every_consent()?;
    victim.watch("a feed, nine times a second", || {
        poll_feed(&victim, &partner)
    })?;
    victim.watch("writers behind a large load", || {
        write_behind_load(&victim, &agreement)
    })?;
    drop(victim);

    let victim = Victim::loaded(&World::new(2000, seed), scratch)?;
    victim.watch("every field identifies, on 2,000 farmers", || {
        link_by_every_field(&victim)
    })
}

impl Victim {
    fn loaded(world: &World, scratch: &Path) -> Result<Self> {
        let postgres = EmbeddedPostgres::start(Keep::Nothing)?;
        let service = Service::start(&postgres)?;
        service.define(world, false)?;
        let export = scratch.join("export.csv");
        for (index, source) in world.sources.iter().enumerate() {
            simulate::export(world, index, &mut BufWriter::new(File::create(&export)?))?;
            service.load(source.name(), &export)?;
        }
        let columns = json!({"name": {"field": "name"}, "account": {"field": "bank_account"}});
        for name in ["own", "other"] {
            let source = json!({"record_id": "id", "farmer_id": "farmer", "columns": columns});
            service.call(
                Method::PUT,
                &format!("/v1/sources/{name}"),
                source.to_string(),
            )?;
        }
        service.run()?;
        service.await_linking(600)?;
        let links = std::io::read_to_string(service.download(KEY, "/v1/exports/links.csv")?)?;
        let holders = links
            .lines()
            .skip(1)
            .filter_map(|line| line.rsplit(',').next());
        let mut farmers: Vec<String> = holders.map(String::from).collect();
        farmers.dedup();
        let mut victim = Self {
            service,
            portal: String::new(),
            farmers,
            _postgres: postgres,
        };
        victim.portal = victim.key(json!({"role": "portal"}))?;
        Ok(victim)
    }

    fn post(&self, path: &str, body: Value) -> Result<Value> {
        self.service.call(Method::POST, path, body.to_string())
    }

    fn key(&self, mut key: Value) -> Result<String> {
        key["name"] = json!("benchmark");
        Ok(self.post("/v1/keys", key)?["key"]
            .as_str()
            .context("no key")?
            .into())
    }

    fn partner_with_every_consent(&self) -> Result<(Value, String)> {
        let partner = self.post("/v1/partners", json!({"name": "A bank"}))?["id"].take();
        self.post(&format!("/v1/partners/{partner}/approval"), json!({}))?;
        let terms = json!({
            "partner": partner, "purpose": "loans", "fields": ["name"], "valid_until": "2099-01-01", "document": "1",
        });
        let agreement = self.post("/v1/agreements", terms)?["id"].take();
        for some in self.farmers.chunks(5000) {
            let grant = |farmer| json!({"farmer": farmer, "consent": consent(&agreement)});
            self.post(
                "/v1/consents",
                json!({"items": Vec::from_iter(some.iter().map(grant))}),
            )?;
        }
        let key = self.key(json!({"role": "partner", "agreement": agreement}))?;
        Ok((agreement, key))
    }

    /// Prints how the portal's reads and the health check fared while `misbehave` ran.
    fn watch(&self, what: &str, misbehave: impl FnOnce() -> Result<()> + Send) -> Result<()> {
        self.service.forget_peak_memory()?;
        let (took, reads) = scope(|scope| {
            let misbehaving = scope.spawn(|| seconds(misbehave));
            let mut reads = Vec::new();
            for farmer in self.farmers.iter().step_by(97).cycle() {
                reads.extend(self.read_in_each_way(farmer));
                if misbehaving.is_finished() {
                    break;
                }
                sleep(Duration::from_millis(20));
            }
            (misbehaving.join().expect("it does not panic"), reads)
        });
        let failed = reads.iter().filter(|read| read.is_err()).count();
        let slowest = reads.iter().flatten().copied().fold(0.0, f64::max);
        println!(
            "{what}: {:.1} s; slowest of {} reads {:.0} ms, {failed} failed; peak memory {} MB",
            took?,
            reads.len(),
            1000.0 * slowest,
            self.service.peak_memory_kb()? / 1024
        );
        Ok(())
    }

    fn read_in_each_way(&self, farmer: &str) -> Vec<Result<f64>> {
        let own = format!("/v1/farmers/{farmer}");
        let paths = [
            format!("{own}/fields/name"),
            format!("{own}/records"),
            own,
            "/health/ready".into(),
        ];
        let read = |path: String| seconds(|| self.fetch(&self.portal, &path));
        paths.map(read).into()
    }

    fn fetch(&self, key: &str, path: &str) -> Result<()> {
        std::io::copy(&mut self.service.download(key, path)?, &mut std::io::sink())?;
        Ok(())
    }

    /// Sends the start of a request on each of `count` connections.
    fn open(&self, count: usize, line: &str, key: &str, rest: &str) -> Result<Vec<TcpStream>> {
        let open = |_| {
            let mut stream = TcpStream::connect(self.service.url.trim_start_matches("http://"))?;
            write!(
                stream,
                "{line} HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {key}\r\n{rest}"
            )?;
            Ok(stream)
        };
        (0..count).map(open).collect()
    }
}

fn consent(agreement: &Value) -> Value {
    json!({"agreement": agreement, "fields": ["name"], "evidence": "form"})
}

fn accounts(numbers: std::ops::Range<u64>) -> String {
    let rows = numbers.map(|n| format!("R{n},X{n},Gita Das,{}\n", 50_100_234_000_000 + n));
    format!("id,farmer,name,account\n{}", String::from_iter(rows))
}

fn hold<T>(connections: T) -> Result<()> {
    sleep(LASTING);
    drop(connections);
    Ok(())
}

fn trickle_requests(victim: &Victim) -> Result<()> {
    let key = victim.key(json!({"role": "operator"}))?;
    let mut streams = victim.open(
        508,
        "POST /v1/lookups",
        &key,
        "Content-Length: 1000\r\n\r\n{",
    )?;
    sleep(Duration::from_secs(15));
    // Those that were refused have been closed.
    streams.retain_mut(|stream| stream.write_all(b" ").is_ok());
    hold(streams)
}

fn trickle_uploads(victim: &Victim) -> Result<()> {
    let key = victim.key(json!({"role": "source", "source": "own"}))?;
    let start = "Content-Type: text/csv\r\nContent-Length: 9000000\r\n\r\nid";
    let streams = victim.open(3, "POST /v1/sources/own/records", &key, start)?;
    sleep(Duration::from_secs(1));
    let upload = || {
        victim.service.call(
            Method::POST,
            "/v1/sources/other/records",
            accounts(0..10_000),
        )
    };
    let took = seconds(|| upload().map(drop))?;
    println!("  another source's 10,000 rows loaded in {took:.2} s");
    hold(streams)
}

fn leave_downloads_unread(victim: &Victim) -> Result<()> {
    let key = victim.key(json!({"role": "officer"}))?;
    hold(victim.open(114, "GET /v1/exports/golden.csv", &key, "\r\n")?)
}

fn send_workbook(victim: &Victim) -> Result<()> {
    let long = "x".repeat(30_000);
    let mut workbook = Workbook::new();
    let sheet = workbook.add_worksheet();
    for row in 0..49 {
        sheet.write_row(row, 0, vec![long.as_str(); 1999])?;
    }
    let url = format!("{}/v1/sources/own/records", victim.service.url);
    let request = victim.service.client.post(url).bearer_auth(KEY);
    let request = request
        .header("Content-Type", XLSX_MEDIA_TYPE)
        .body(workbook.save_to_buffer()?);
    let started = Instant::now();
    ensure!(
        request.send()?.status() == 413,
        "the workbook was not refused"
    );
    println!("  refused in {} ms", started.elapsed().as_millis());
    Ok(())
}

fn explain_placeholder(victim: &Victim) -> Result<()> {
    let syllables = ["bi", "di", "gi", "ki", "li", "mi", "ni", "pi", "ri", "ti"];
    let word = |n: usize| {
        [1, 10, 100, 1000]
            .map(|unit| syllables[n / unit % 10])
            .concat()
    };
    let rows = (0..8000).map(|n| format!("N{},UNKNOWN1,{} Sahu,\n", n % 8, word(n)));
    let csv = format!("id,farmer,name,account\n{}", String::from_iter(rows));
    victim
        .service
        .call(Method::POST, "/v1/sources/own/records", csv)?;
    let explain = || victim.fetch(KEY, "/v1/farmers/UNKNOWN1/fields/name");
    println!(
        "  one explanation took {:.0} ms",
        1000.0 * seconds(explain)?
    );
    let started = Instant::now();
    side_by_side(64, || started.elapsed() < LASTING, |_| explain())
}

fn poll_feed(victim: &Victim, partner: &str) -> Result<()> {
    scope(|scope| {
        for _ in 0..9 * LASTING.as_secs() {
            // Past its share, the partner is refused.
            scope.spawn(|| {
                victim
                    .fetch(partner, "/v1/shared/changes?limit=1000")
                    .is_ok()
            });
            sleep(Duration::from_secs(1) / 9);
        }
    });
    Ok(())
}

/// Sixteen callers record consents, and sixteen send single records, for as long as the load takes.
fn write_behind_load(victim: &Victim, agreement: &Value) -> Result<()> {
    let load = |rows| {
        victim
            .service
            .call(Method::POST, "/v1/sources/other/records", accounts(rows))
    };
    scope(|scope| {
        let loading = scope.spawn(|| load(10_000..410_000));
        let write = |caller: usize| {
            sleep(Duration::from_millis(200));
            let consents = format!("/v1/farmers/{}/consents", victim.farmers[caller]);
            match caller % 2 {
                0 => victim.post(&consents, consent(agreement)).map(drop),
                _ => load(caller as u64..caller as u64 + 1).map(drop),
            }
        };
        side_by_side(32, || !loading.is_finished(), write)?;
        loading.join().expect("it does not panic").map(drop)
    })
}

fn link_by_every_field(victim: &Victim) -> Result<()> {
    let service = &victim.service;
    let mut fields = service.call(Method::GET, "/v1/fields?limit=1000", "")?["items"].take();
    for field in fields.as_array_mut().context("no fields")? {
        let path = format!("/v1/fields/{}", field["name"].as_str().context("no name")?);
        field["definition"]["identifies"] = json!(true);
        service.call(Method::PUT, &path, field["definition"].to_string())?;
    }
    service.run()?;
    println!(
        "  the pass took {:.1} s",
        seconds(|| service.await_linking(600))?
    );
    Ok(())
}

/// Each of `callers` repeats `work` for as long as `goes_on`.
fn side_by_side(
    callers: usize,
    goes_on: impl Fn() -> bool + Sync,
    work: impl Fn(usize) -> Result<()> + Sync,
) -> Result<()> {
    let (goes_on, work) = (&goes_on, &work);
    let repeat = move |caller| {
        while goes_on() {
            work(caller)?;
        }
        Ok(())
    };
    scope(|scope| {
        let threads =
            Vec::from_iter((0..callers).map(|caller| scope.spawn(move || repeat(caller))));
        threads
            .into_iter()
            .try_for_each(|thread| thread.join().expect("it does not panic"))
    })
}
