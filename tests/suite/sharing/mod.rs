//! What partners and officers can see, and the fixtures for it.

mod consent;
mod feed;
mod random_histories;
mod totals;

use std::collections::{BTreeMap, BTreeSet};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::support::*;

const ACCOUNT: &str = "00123456789012";

/// An approved partner with an agreement and a key.
struct Deal {
    partner: String,
    terms: Value,
    id: Value,
    key: Caller,
}

impl Deal {
    fn new(service: &Service, mut terms: Value) -> Self {
        let partner = service.post("/v1/partners", json!({"name": "A bank"})).ok()["id"].take();
        service
            .post(&format!("/v1/partners/{partner}/approval"), json!({}))
            .ok();
        let usual = json!({
            "partner": partner, "purpose": "crop loans", "valid_until": "2099-12-31",
            "document": "MoU 7",
        });
        terms
            .as_object_mut()
            .unwrap()
            .extend(usual.as_object().unwrap().clone());
        let id = service.post("/v1/agreements", terms.clone()).ok()["id"].take();
        let key = service.with_key(json!({"role": "partner", "agreement": id}));
        Self {
            partner: format!("/v1/partners/{partner}"),
            terms,
            id,
            key,
        }
    }

    fn grant(&self, caller: &Caller, farmer: &str, fields: Value) -> Value {
        caller
            .post(
                &format!("/v1/farmers/{farmer}/consents"),
                json!({"agreement": self.id, "fields": fields, "evidence": "form 12"}),
            )
            .ok()
    }

    fn fields_of(&self, farmer: &str) -> Vec<String> {
        self.key.get(&format!("/v1/shared/farmers/{farmer}")).ok()["fields"]
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect()
    }
}

fn registry() -> Service {
    let service = small_registry();
    let gita = json!({
        "name": "Gita Das", "village": 1111, "crop": "Rice", "account": ACCOUNT,
        "aadhaar": aadhaar(1), "area": 2,
    });
    agreed(&service, "F1", gita);
    agreed(
        &service,
        "F2",
        json!({"name": "Sita Jena", "village": 2111, "crop": "Rice"}),
    );
    service.load(
        "kalia",
        json!({"id": "F3", "farmer": "F3", "name": "Ramesh Sahu", "village": 1111}),
    );
    service
}

/// Lets a consent or key run out without waiting for it.
fn expire(service: &Service, statement: &str) {
    service.database.sql(&format!(
        "SET session_replication_role = replica; {statement}"
    ));
}
