use std::collections::{HashMap, HashSet};
use std::fs;
use std::path::Path;

use pramana::simulate::{World, write_registry};
use pramana::values::verhoeff_check_digit;
use serde_json::{Map, Value, json};
use tempfile::TempDir;

use super::{Caller, Row, Service, rows};

/// Two villages are called Nuagaon.
pub const PLACES: &str = "\
code,level,name,parent
1,district,Anugul,
2,district,Puri,
11,block,Athmallik,1
21,block,Gop,2
111,gram_panchayat,Aida,11
211,gram_panchayat,Bantaligram,21
1111,village,Nuagaon,111
1112,village,Talapada,111
2111,village,Nuagaon,211
";

pub const SOURCES: [&str; 3] = ["kalia", "ppas", "ration"];

/// A made-up number with a valid check digit.
pub fn aadhaar(serial: u32) -> String {
    let digits = format!("9999{serial:07}");
    format!("{digits}{}", verhoeff_check_digit(&digits))
}

pub fn small_fields() -> Value {
    json!({
        "name": {"kind": "name", "identifies": true},
        "father": {"kind": "name", "identifies": true},
        "mobile": {"kind": "phone", "identifies": true, "sensitive": true},
        "village": {"kind": "place", "identifies": true},
        "aadhaar": {"kind": "identifier", "format": "aadhaar", "identifies": true},
        "account": {"kind": "identifier", "format": "bank_account"},
        "born": {"kind": "date", "identifies": true},
        "area": {"kind": "number", "unit": "acre", "tolerance": 0.02},
        "crop": {"kind": "category", "values": {"paddy": ["Rice", "ଧାନ"], "millet": ["Ragi"], "maize": []}},
        "insured": {"kind": "boolean"},
        "note": {"kind": "text"},
    })
}

/// A source whose columns are named as their fields, after `id`, `farmer` and `updated`.
pub fn plain_source(fields: &[&str]) -> Value {
    let columns: Map<_, _> = fields
        .iter()
        .map(|field| (field.to_string(), json!({"field": field})))
        .collect();
    json!({"record_id": "id", "farmer_id": "farmer", "observed_at": "updated", "columns": columns})
}

/// A service with `PLACES`, `small_fields`, and `SOURCES` that each map every field.
pub fn small_registry() -> Service {
    let service = Service::start();
    define_small_registry(&service);
    service
}

pub fn define_small_registry(service: &Caller) {
    let fields = small_fields();
    service.post_csv("/v1/places", PLACES).ok();
    put_all(service, "fields", &fields);
    let names: Vec<&str> = fields
        .as_object()
        .unwrap()
        .keys()
        .map(String::as_str)
        .collect();
    for source in SOURCES {
        service
            .put(&format!("/v1/sources/{source}"), plain_source(&names))
            .ok();
    }
}

pub fn put_all(admin: &Caller, kind: &str, by_name: &Value) {
    for (name, definition) in by_name.as_object().unwrap() {
        admin
            .put(&format!("/v1/{kind}/{name}"), definition.clone())
            .ok();
    }
}

/// Has every one of `SOURCES` say the same about a farmer.
pub fn agreed(admin: &Caller, farmer: &str, mut record: Value) {
    record["id"] = json!(farmer);
    record["farmer"] = json!(farmer);
    SOURCES
        .iter()
        .for_each(|source| _ = admin.load(source, record.clone()));
}

/// The files of a simulated registry.
pub struct Simulation {
    folder: TempDir,
}

impl Simulation {
    pub fn new(farmers: usize, seed: u64) -> Self {
        let folder = TempDir::new().unwrap();
        write_registry(&World::new(farmers, seed), folder.path(), true).unwrap();
        Self { folder }
    }

    pub fn path(&self) -> &Path {
        self.folder.path()
    }

    pub fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path().join(name)).unwrap()
    }

    pub fn json(&self, name: &str) -> Value {
        serde_json::from_str(&self.read(name)).unwrap()
    }

    pub fn sources(&self) -> Vec<String> {
        self.json("sources.json")
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect()
    }

    pub fn export(&self, source: &str) -> String {
        self.read(&format!("exports/{source}.csv"))
    }

    /// A service with the places and the default catalogue, and no sources.
    pub fn bare_service(&self) -> Service {
        let service = Service::start();
        service.post_csv("/v1/places", self.read("places.csv")).ok();
        service.post("/v1/catalogue/default", json!({})).ok();
        service
    }

    pub fn loaded(&self) -> Service {
        let service = self.bare_service();
        put_all(&service, "sources", &self.json("sources.json"));
        for source in self.sources() {
            service
                .post_csv(
                    &format!("/v1/sources/{source}/records"),
                    self.export(&source),
                )
                .ok();
        }
        service
    }

    pub fn truth(&self) -> Truth {
        let entries = rows(&self.read("truth.csv")).into_iter();
        Truth(
            entries
                .map(|row| {
                    (
                        (row["entity"].clone(), row["field"].clone()),
                        row["value"].clone(),
                    )
                })
                .collect(),
        )
    }
}

pub struct Truth(HashMap<(String, String), String>);

impl Truth {
    /// One spelling of the true value, for a row with `farmer` and `field`.
    pub fn of(&self, row: &Row) -> &str {
        self.spellings(row).next().unwrap()
    }

    /// Whether a row's `value` is true.
    pub fn allows(&self, row: &Row) -> bool {
        let value = &row["value"];
        self.spellings(row)
            .any(|truth| match (value.parse::<f64>(), truth.parse::<f64>()) {
                (Ok(value), Ok(truth)) if truth.abs() < 100.0 => (value - truth).abs() < 0.001,
                _ if value.starts_with("XXXX") => truth.ends_with(&value[value.len() - 4..]),
                _ => value.eq_ignore_ascii_case(truth),
            })
    }

    /// The farmers for whom a golden export has a wrong value.
    pub fn wrong_farmers(&self, golden: &[Row]) -> HashSet<String> {
        golden
            .iter()
            .filter(|row| !row["value"].is_empty() && !self.allows(row))
            .map(|row| row["farmer"].clone())
            .collect()
    }

    /// The accuracy, mean confidence and Brier score of a golden export.
    pub fn score(&self, golden: &[Row]) -> [f64; 3] {
        let judged = golden.iter().filter(|row| !row["value"].is_empty());
        let judged: Vec<(f64, f64)> = judged
            .map(|row| (self.allows(row).into(), row["confidence"].parse().unwrap()))
            .collect();
        let mean =
            |of: fn(&(f64, f64)) -> f64| judged.iter().map(of).sum::<f64>() / judged.len() as f64;
        [
            mean(|(right, _)| *right),
            mean(|(_, confidence)| *confidence),
            mean(|(right, confidence)| (right - confidence).powi(2)),
        ]
    }

    fn spellings(&self, row: &Row) -> impl Iterator<Item = &str> {
        self.0[&(row["farmer"].clone(), row["field"].clone())].split('|')
    }
}
