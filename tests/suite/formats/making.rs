//! Has a released binary fill a registry, with every feature used, and keeps its backup and its answers.
//!
//! `RELEASE=path/to/pramana FORMAT=1 scripts/test record_a_release -- --ignored`

use std::collections::{BTreeMap, BTreeSet};
use std::fs::{self, File};

use flate2::Compression;
use flate2::write::GzEncoder;
use serde_json::{Value, json};

use super::{Recording, folder};
use crate::support::*;

pub const ACCOUNT: &str = "00123456789012";
/// Starts the ids of the farmers whose data format 1 stored wrongly.
pub const TROUBLED: &str = "TROUBLED";
/// A record that was linked to a farmer who had been merged.
pub const LATE_ARRIVAL: &str = "late";

const LISTS: &str = "agreements campaigns contacts corrections criteria fields flags keys lineage partners \
                     places rankings reports reviews runs sources surveys users worklist";
const OTHERS: &str = "exports/flags.csv exports/golden.csv exports/links.csv exports/plots.csv funnel linking \
                      offices outbox outreach settings tone tone/expressions totals criteria/smallholders \
                      agreements/1/notice rankings/1 reports/1 \
                      surveys/1/report surveys/1/sheet.csv shared/agreement shared/farmers shared/export.csv";
const OF_A_FARMER: [&str; 6] = [
    "",
    "/records",
    "/corrections",
    "/consents",
    "/merges",
    "/fields/name",
];

pub fn stray_number(serial: u32) -> String {
    aadhaar(7_654_300 + serial)
}

#[test]
#[ignore = "it needs a released binary, and writes to tests/formats"]
fn record_a_release() {
    let release = std::env::var("RELEASE").unwrap();
    let folder = folder(std::env::var("FORMAT").unwrap().parse().unwrap());
    let home = tempfile::tempdir().unwrap();
    let mut demo = without_settings(&release);
    demo.args([
        "demo",
        "--farmers",
        "100",
        "--listen",
        "127.0.0.1:0",
        "--data-dir",
    ]);
    demo.arg(home.path()).env("PRAMANA_ADMIN_KEY", ADMIN_KEY);
    let service = Service::from_command(&mut demo, Database { url: String::new() });

    let village = each(&service.get("/v1/flags").ok(), "village")
        .pop()
        .unwrap();
    load_and_link(&service, &village);
    store_wrongly(&service);
    let deal = share(&service);
    let revoked = service.with_key(json!({"role": "portal"}));
    let newest = service.get("/v1/keys?limit=1").ok()["items"][0]["id"].take();
    service
        .post(&format!("/v1/keys/{newest}/rotation"), json!({}))
        .ok();
    service.delete(&format!("/v1/keys/{newest}")).ok();
    let settings = json!({"audit_retention_days": 36_500});
    service.put("/v1/settings", settings).ok();
    let smallholders = json!({"rules": [{"field": "land_area", "max": 2}]});
    service.put("/v1/criteria/smallholders", smallholders).ok();
    service
        .put("/v1/lineage/camp/counter", json!({"verdict": "dismissed"}))
        .ok();

    let data = home.path().join("demo");
    let mut recording = Recording {
        secret_key: fs::read_to_string(data.join("secret.key")).unwrap(),
        partner_key: deal.key.key,
        revoked_key: revoked.key,
        audit_checkpoint: String::new(),
        answers: BTreeMap::new(),
    };
    // The background worker must have nothing left to change.
    std::thread::sleep(std::time::Duration::from_secs(5));
    for path in paths(&service) {
        let answer = recording.ask(&service, &path);
        recording.answers.insert(path, answer);
    }
    let verification = service.get("/v1/audit/verification").ok();
    recording.audit_checkpoint = verification["checkpoint"].as_str().unwrap().into();

    fs::create_dir_all(&folder).unwrap();
    let mut backup = without_settings(&release);
    succeeds(
        backup
            .arg("backup")
            .arg(folder.join("backup"))
            .arg("--data-dir")
            .arg(data),
    );
    let file = File::create(folder.join("answers.json.gz")).unwrap();
    serde_json::to_writer(GzEncoder::new(file, Compression::best()), &recording).unwrap();
}

/// K4 is merged into K3, and K3 into K2. Record 6 is split from K5, and K8's record is retired.
fn load_and_link(service: &Service, village: &str) {
    let columns = [
        "name",
        "village",
        "mobile",
        "date_of_birth",
        "bank_account",
        "address",
        "voter_id",
    ];
    for source in ["counter", "camp", "retiring"] {
        service
            .put(&format!("/v1/sources/{source}"), plain_source(&columns))
            .ok();
    }
    let person = |id: u32, name: &str| {
        json!({
            "id": id, "farmer": format!("K{id}"), "name": name, "village": village,
            "mobile": format!("70000000{id}{id}"), "date_of_birth": format!("197{id}-0{id}-11"),
        })
    };
    let names = [
        "Gita Das",
        "Hari Nayak",
        "Kuni Majhi",
        "Naba Bhoi",
        "Renu Jena",
    ];
    let mut records: Vec<Value> = (1..)
        .zip(names)
        .map(|(id, name)| person(id, name))
        .collect();
    service.load("counter", json!(records));
    records[0]["bank_account"] = json!(ACCOUNT);
    records.push(json!({"id": 6, "farmer": "K5", "name": "Tapan Rout", "mobile": "12345"}));
    service.load("counter", json!(records));
    let mistake = service.load("counter", person(7, "Wrong Row"));
    service.roll_back(&mistake).ok();

    service.correct("K4", "land_area", json!(7));
    service.merge("K3", "K4");
    service.merge("K2", "K3");
    let mut late = person(3, names[2]);
    (late["id"], late["farmer"]) = (json!(LATE_ARRIVAL), Value::Null);
    service.load("camp", late);
    assert_eq!(service.holder("camp", LATE_ARRIVAL), "K2");
    let leaving = json!({"records": [{"source": "counter", "record_id": "6"}]});
    service.post("/v1/farmers/K5/splits", leaving).ok();

    service.load(
        "retiring",
        json!([person(8, "Sarat Sethi"), person(9, "Urmila Malik")]),
    );
    let snapshot = "/v1/sources/retiring/records?snapshot=true&confirm=true";
    service.post(snapshot, person(9, "Urmila Malik")).ok();

    let plot =
        json!({"village": village, "khata": 12, "number": 3, "evidence": "record of rights"});
    service.post("/v1/farmers/K1/plots", plot).ok();
    service.correct("K5", "bank_account", json!("000111222333"));
    let wrong = service.correct("K5", "land_area", json!(90))["id"].take();
    let once = service.with_header("Idempotency-Key", "first");
    let reversion = format!("/v1/corrections/{wrong}/reversion");
    once.post(&reversion, json!({"evidence": "a slip"})).ok();
    service.put("/v1/farmers/K5/opt-out", json!({})).ok();
}

fn store_wrongly(service: &Service) {
    let dotted = |serial: u32| {
        let number = stray_number(serial);
        format!("{}.{}.{}", &number[..4], &number[4..8], &number[8..])
    };
    for serial in [0, 3] {
        let address = format!("Ward 3 {}", dotted(serial));
        service.load(
            "counter",
            json!({"id": "home", "farmer": "TROUBLED-HOME", "address": address}),
        );
    }
    for (source, serial) in [("counter", 1), ("camp", 2)] {
        let card =
            json!({"id": "card", "farmer": "TROUBLED-CARD", "voter_id": stray_number(serial)});
        service.load(source, card);
    }
    let correction = json!({"field": "voter_id", "value": stray_number(2), "evidence": dotted(4)});
    service
        .post("/v1/farmers/TROUBLED-CARD/corrections", correction)
        .ok();

    let [a, b, c] = ["A", "B", "C"].map(|letter| format!("{TROUBLED}-{letter}"));
    for (number, farmer) in (1..).zip([&a, &b, &c]) {
        service.load(
            "counter",
            json!({"id": format!("lost-{number}"), "farmer": farmer}),
        );
    }
    let b_into_c = service.merge(&c, &b);
    let c_into_a = service.merge(&a, &c);
    service.delete(&b_into_c).ok();
    let b_into_a = service.merge(&a, &b);
    service.delete(&c_into_a).ok();
    service.delete(&b_into_a).ok();

    service.load("camp", json!({"id": "claimed", "name": TROUBLED}));
    let linked = service.holder("camp", "claimed");
    let merge = service.merge(&c, &linked);
    let corrected = json!({"id": "claimed", "farmer": c, "name": TROUBLED});
    service.load("camp", corrected);
    service.delete(&merge).ok();
    service.merge(&a, &linked);
    assert_eq!(service.holder("camp", "claimed"), a);
}

fn share(service: &Service) -> Deal {
    let fields = json!(["name", "bank_account"]);
    let mut deal = Deal::new(service, json!({"fields": fields, "min_confidence": 0}));
    // The usual year would run out, and the test with it.
    deal.key = service
        .with_key(json!({"role": "partner", "agreement": deal.id, "expires_at": "2099-12-31"}));
    deal.grant(service, "K1", fields.clone());
    let withdrawn = deal.grant(service, "K5", fields);
    deal.key.get("/v1/shared/changes").ok();
    service
        .delete(&format!("/v1/consents/{}", withdrawn["id"]))
        .ok();
    deal
}

fn paths(service: &Service) -> Vec<String> {
    let lists = LISTS
        .split_whitespace()
        .map(|list| format!("{list}?limit=1000"));
    let mut paths: Vec<String> = lists.collect();
    paths.extend(OTHERS.split_whitespace().map(String::from));
    for source in each(&service.get("/v1/sources").ok(), "name") {
        paths.extend(["loads", "trust"].map(|part| format!("sources/{source}/{part}")));
    }
    for campaign in service.get("/v1/campaigns").ok()["items"]
        .as_array()
        .unwrap()
    {
        paths.push(format!("campaigns/{}", campaign["id"]));
    }
    let links = service.download("/v1/exports/links.csv");
    let farmers = BTreeSet::from_iter(links.iter().map(|row| &row["farmer"]));
    for farmer in farmers
        .iter()
        .filter(|farmer| !farmer.starts_with(TROUBLED))
    {
        paths.extend(OF_A_FARMER.map(|part| format!("farmers/{farmer}{part}")));
    }
    paths.push("farmers/KO10000004/disclosures".into());
    paths.iter().map(|path| format!("/v1/{path}")).collect()
}
