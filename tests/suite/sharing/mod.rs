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
