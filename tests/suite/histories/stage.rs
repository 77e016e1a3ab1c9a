//! The service that histories are played on.

use std::collections::BTreeMap;

use serde_json::{Value, json};

use super::acts::{Act, Export, Key, LINKED, Outcome, Row};
use super::model::Served;
use crate::support::*;

const NAMES: [&str; 4] = ["Ramesh Sahu", "Gita Das", "Bijay Nayak", "Kuni Majhi"];

pub struct Stage {
    service: Service,
    sql: Session,
    deal: Deal,
}

impl Stage {
    pub fn new() -> Self {
        let database = Database::new();
        database.sql(
            "DO $$ BEGIN EXECUTE format('ALTER DATABASE %I SET synchronous_commit = off', current_database()); END $$",
        );
        let mut command = database.serve_command();
        let service = Service::from_command(command.env("PRAMANA_LOG", "warn"), database);
        define_small_registry(&service);
        let terms =
            json!({"fields": ["name"], "min_confidence": 0, "requests_per_minute": 1_000_000});
        Self {
            sql: service.database.session(),
            deal: Deal::new(&service, terms),
            service,
        }
    }

    /// Quicker than a new service for each history.
    pub fn clear(&self) {
        let tables = "records record_history splits loads merges redirects separations vouched_for reviews \
                      identity_changes consents consent_endings consent_suspensions disclosures feed_suspects \
                      corrections unsettled_corrections unsettled_reviews notices";
        let deletions: String = tables
            .split_whitespace()
            .map(|table| format!("DELETE FROM {table};"))
            .collect();
        self.sql.run(&format!(
            "SET session_replication_role = replica; {deletions} UPDATE sources SET records = 0"
        ));
    }

    pub fn perform(&self, act: &Act) -> Outcome {
        let service = &self.service;
        let reply = match act {
            Act::Load(export) => self.load(export),
            Act::RollBack(load) => service.post(&format!("/v1/loads/{load}/rollback"), json!({})),
            Act::Merge { survivor, absorbed } => service.post(
                "/v1/merges",
                json!({"survivor": survivor, "absorbed": absorbed}),
            ),
            Act::Undo(merge) => service.delete(&format!("/v1/merges/{merge}")),
            Act::Split { farmer, record } => service.post(
                &format!("/v1/farmers/{farmer}/splits"),
                json!({"records": [{"source": record.0, "record_id": format!("R{}", record.1)}]}),
            ),
            Act::Consent(farmer) => service.post(
                &format!("/v1/farmers/{farmer}/consents"),
                json!({"agreement": self.deal.id, "fields": ["name"], "evidence": "form"}),
            ),
            Act::Withdraw(consent) => service.delete(&format!("/v1/consents/{consent}")),
            Act::Correct(farmer) => service.post(
                &format!("/v1/farmers/{farmer}/corrections"),
                json!({"field": "note", "value": "seen", "evidence": "papers"}),
            ),
            Act::Pass => return self.pass(),
        };
        assert!(reply.status < 500, "{act:?}: {reply:?}");
        let answer: Value = serde_json::from_str(&reply.text).unwrap_or_default();
        let has_linked = matches!(act, Act::Load(export) if export.source == LINKED);
        Outcome {
            is_done: reply.status < 300,
            was_overtaken: reply.text.contains("just moved"),
            id: answer["id"].as_i64().unwrap_or_default(),
            new_farmer: answer["id"].as_str().unwrap_or_default().into(),
            links: match has_linked {
                true => self.links(),
                false => Default::default(),
            },
            merges: Vec::new(),
        }
    }

    fn load(&self, export: &Export) -> Reply {
        let cells = |row: &Row| {
            json!({
                "id": format!("R{}", row.record), "farmer": row.farmer, "village": 1111,
                "updated": row.day.map(|day| format!("2026-01-0{day}")), "name": NAMES[row.person as usize],
                "mobile": format!("700000000{}", row.person + 1), "aadhaar": aadhaar(row.person),
            })
        };
        let Export {
            source,
            is_snapshot,
            ..
        } = export;
        self.service.post(
            &format!("/v1/sources/{source}/records?snapshot={is_snapshot}&confirm=true"),
            export.rows.iter().map(cells).collect(),
        )
    }

    fn pass(&self) -> Outcome {
        let newest = self.sql.run("SELECT coalesce(max(id), 0) FROM merges");
        self.service.run_and_relink();
        let merges = self.sql.run(&format!(
            "SELECT jsonb_build_array(id, survivor, absorbed) FROM merges WHERE id > {} ORDER BY id",
            newest[0]
        ));
        let merges = merges.iter().map(|row| serde_json::from_str(row).unwrap());
        Outcome {
            is_done: true,
            links: self.links(),
            merges: merges.collect(),
            ..Outcome::default()
        }
    }

    fn links(&self) -> BTreeMap<Key, String> {
        let query =
            "SELECT record_id || ' ' || coalesce(anchor, farmer) FROM records WHERE given IS NULL";
        let link = |row: String| {
            let (record, anchor) = row.split_once(' ').unwrap();
            (key(LINKED, record), anchor.into())
        };
        self.sql.run(query).into_iter().map(link).collect()
    }

    pub fn served(&self) -> Served {
        let links = self.service.download("/v1/exports/links.csv");
        let holders = links.iter().map(|row| {
            (
                key(&row["source"], &row["record_id"]),
                row["farmer"].clone(),
            )
        });
        let mut served = Served {
            holders: holders.collect(),
            ..Served::default()
        };
        let shared = self.deal.key.get("/v1/shared/farmers").ok();
        served.shared.extend(each(&shared, "id"));
        for row in self.service.download("/v1/exports/golden.csv") {
            if row["field"] == "note" {
                let note = self.service.farmer(&row["farmer"])["fields"]["note"].take();
                let correction = note["correction"].as_i64().unwrap();
                served.corrected.insert(row["farmer"].clone(), correction);
            }
        }
        for correction in items(&self.service.get("/v1/corrections").ok()) {
            let farmer = correction["farmer"].as_str().unwrap().into();
            served
                .pending
                .insert(correction["id"].as_i64().unwrap(), farmer);
        }
        served
    }
}

fn key(source: &str, record_id: &str) -> Key {
    let source = SOURCES.into_iter().find(|known| *known == source).unwrap();
    (source, record_id[1..].parse().unwrap())
}
