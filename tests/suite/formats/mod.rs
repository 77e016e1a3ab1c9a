//! Data that a release stored opens whole in this one.
//!
//! Each folder of `tests/formats` holds a backup that a release made, with the answers that it gave
//! just before. `making.rs` writes both. A new migration adds its own checks here.

mod making;

use std::collections::BTreeMap;
use std::fs::File;
use std::path::{Path, PathBuf};
use std::process::Command;

use flate2::read::GzDecoder;
use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use crate::support::*;
use making::{ACCOUNT, LATE_ARRIVAL, TROUBLED, stray_number};

/// What the release said, and what is needed to ask again.
#[derive(Serialize, Deserialize)]
struct Recording {
    secret_key: String,
    partner_key: String,
    revoked_key: String,
    audit_checkpoint: String,
    /// By path.
    answers: BTreeMap<String, String>,
}

fn folder(format: u32) -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("tests/formats/{format}"))
}

impl Recording {
    fn of_format(format: u32) -> Self {
        let file = File::open(folder(format).join("answers.json.gz")).unwrap();
        serde_json::from_reader(std::io::BufReader::new(GzDecoder::new(file))).unwrap()
    }

    fn command(&self, database: &Database, arguments: &[&str]) -> Command {
        let mut command = database.command(arguments);
        command.env("PRAMANA_SECRET_KEY", &self.secret_key);
        command
    }

    fn serve(&self, database: Database) -> Service {
        let arguments = ["serve", "--listen", "127.0.0.1:0", "--schedule", "off"];
        Service::from_command(&mut self.command(&database, &arguments), database)
    }

    fn ask(&self, service: &Caller, path: &str) -> String {
        let reply = match path.starts_with("/v1/shared/") {
            true => service.using(&self.partner_key).get(path),
            false => service.get(path),
        };
        assert_eq!(reply.status, 200, "{path}: {reply:?}");
        reply.text
    }
}

#[test]
fn a_database_of_format_1_opens_whole_in_place() {
    let database = Database::new();
    let mut restore = Command::new(pramana::db::find_programs().unwrap().join("pg_restore"));
    restore.args(["--no-owner", "--dbname", &database.url]);
    succeeds(restore.arg(folder(1).join("backup")));
    assert_eq!(database.count("_sqlx_migrations"), 8);
    check_format_1(database, Recording::of_format(1));
}

#[test]
fn a_backup_of_format_1_restores_whole() {
    let database = Database::new();
    let mut recording = Recording::of_format(1);
    let mut restore = recording.command(&database, &["restore"]);
    succeeds(restore.arg(folder(1).join("backup")));
    // Restoring pauses the campaigns that have messages waiting, so that nobody gets a message twice.
    for answer in recording.answers.values_mut() {
        *answer = answer.replace(r#""status":"released","#, "");
    }
    check_format_1(database, recording);
}

fn check_format_1(database: Database, recording: Recording) {
    let service = recording.serve(database);
    for (path, then) in &recording.answers {
        assert_same_answer(path, then, &recording.ask(&service, path));
    }
    let verification = format!(
        "/v1/audit/verification?checkpoint={}",
        recording.audit_checkpoint
    );
    assert_eq!(service.get(&verification).ok()["intact"], true);
    let revoked = service.using(&recording.revoked_key);
    revoked.get("/v1/fields").refused(401, "key");
    assert!(
        recording
            .ask(&service, "/v1/shared/farmers/K1")
            .contains(ACCOUNT)
    );

    check_decisions_still_hold(&service);
    check_stray_numbers_are_sealed(&service);
    assert_eq!(service.holder("counter", "lost-2"), "TROUBLED-B");
    assert_eq!(service.holder("camp", "claimed"), "TROUBLED-C");
    service.run_and_relink();
    let paddy = json!({"rules": [{"field": "crop", "in": ["paddy"]}]});
    assert_eq!(service.post("/v1/searches", paddy).ok()["year"], "2025-26");
    let service = recording.serve(service.kill());
    assert_eq!(service.holder("counter", "3"), "K3");
}

/// The merges, splits and loads of that time can be undone, and their decisions outlast new loads.
fn check_decisions_still_hold(service: &Service) {
    let split_off = service.holder("counter", "6");
    let resent = json!({"id": 6, "farmer": "K5", "name": "Someone Else"});
    service.load("counter", resent);
    assert_eq!(service.holder("counter", "6"), split_off);

    let merges = service.get("/v1/farmers/K2/merges").ok();
    service
        .delete(&format!("/v1/merges/{}", merges["items"][0]["id"]))
        .ok();
    assert_eq!(
        ["2", "3", "4"].map(|id| service.holder("counter", id)),
        ["K2", "K3", "K3"]
    );
    assert_eq!(service.holder("camp", LATE_ARRIVAL), "K3");
    assert_eq!(service.value("K3", "land_area"), 7);
    let merges = service.get("/v1/farmers/K3/merges").ok();
    service
        .delete(&format!("/v1/merges/{}", merges["items"][1]["id"]))
        .ok();
    assert_eq!(service.value("K4", "land_area"), 7);

    let loads = service.get("/v1/sources/retiring/loads").ok();
    service
        .roll_back(&loads["items"][1])
        .refused(409, "roll it back first");
    service.roll_back(&loads["items"][0]).ok();
    assert_eq!(service.holder("retiring", "8"), "K8");
}

fn check_stray_numbers_are_sealed(service: &Service) {
    let stored = service.database.dump().replace([' ', '.', '-'], "");
    for serial in 0..5 {
        assert!(!stored.contains(&stray_number(serial)), "{serial}");
    }
    let card = service.farmer("TROUBLED-CARD")["fields"]["voter_id"].take();
    assert_eq!(card["value"], format!("XXXXXXXX{}", &stray_number(2)[8..]));
    assert_eq!(
        (&card["sources"], &card["flagged"]),
        (&json!(["camp"]), &json!(false))
    );
    let resent = json!({"id": "card", "farmer": "TROUBLED-CARD", "voter_id": stray_number(1)});
    assert_eq!(service.load("counter", resent)["unchanged"], 1);
}

/// An answer may have gained members. The farmers whom the upgrade must change are checked on their own.
fn assert_same_answer(path: &str, then: &str, now: &str) {
    match (serde_json::from_str(then), serde_json::from_str(now)) {
        (Ok(then), Ok(now)) => assert_holds(path, &then, &now),
        _ => {
            let lines = |csv: &str| {
                let mut lines = Vec::from_iter(csv.lines().map(String::from));
                lines.retain(|line| !line.contains(TROUBLED));
                lines.sort();
                lines
            };
            assert!(lines(then) == lines(now), "{path}");
        }
    }
}

fn assert_holds(place: &str, then: &Value, now: &Value) {
    match (then, now) {
        (Value::Object(members), Value::Object(_)) => {
            for (name, then) in members {
                assert_holds(&format!("{place} {name}"), then, &now[name]);
            }
        }
        (Value::Array(then), Value::Array(now)) => {
            let untroubled = |item: &&Value| !item.to_string().contains(TROUBLED);
            let [then, now] =
                [then, now].map(|items| Vec::from_iter(items.iter().filter(untroubled)));
            assert_eq!(then.len(), now.len(), "{place}");
            for (then, now) in then.into_iter().zip(now) {
                assert_holds(place, then, now);
            }
        }
        // A mean's last digit depends on the order of its sum.
        (Value::Number(then), Value::Number(now)) => {
            let gap = then.as_f64().unwrap() - now.as_f64().unwrap();
            assert!(gap.abs() < 1e-12, "{place}: {then} became {now}");
        }
        _ => assert_eq!(then, now, "{place}"),
    }
}
