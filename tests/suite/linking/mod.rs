//! Which records are one person, and the fixtures for it.

mod matching;
mod moves;
mod reviews;
mod undoing;

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Value, json};

use crate::support::*;

fn ramesh() -> Value {
    json!({
        "name": "Ramesh Sahu", "father": "Gopal Sahu", "village": 1111, "mobile": "6000000001",
        "born": "05/03/1971",
    })
}

fn with(mut record: Value, changes: Value) -> Value {
    changes
        .as_object()
        .unwrap()
        .iter()
        .for_each(|(name, value)| record[name] = value.clone());
    record
}

/// Loads a record under this id, and returns the farmer whom it was given to.
fn arrive(service: &Service, source: &str, id: &str, record: Value) -> String {
    service.load(source, with(record, json!({"id": id})));
    service.holder(source, id)
}

fn reviews(service: &Service) -> Vec<Value> {
    items(&service.get("/v1/reviews").ok()).clone()
}

fn decide(service: &Service, review: &Value, decision: &str) -> Value {
    service
        .post(
            &format!("/v1/reviews/{}/decision", review["id"]),
            json!({"decision": decision}),
        )
        .ok()
}

/// One person, under as many ids from the registry.
fn duplicates(ids: &[&str]) -> Service {
    let service = small_registry();
    for (id, source) in ids.iter().zip(SOURCES) {
        arrive(
            &service,
            source,
            id,
            with(ramesh(), json!({"farmer": id, "note": id})),
        );
    }
    service.run_and_relink();
    service
}

/// Every pair of records that has one label.
fn pairs(labels: &BTreeMap<String, String>) -> BTreeSet<(&String, &String)> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    labels
        .iter()
        .for_each(|(record, label)| groups.entry(label).or_default().push(record));
    groups
        .values()
        .flat_map(|group| {
            group
                .iter()
                .flat_map(|a| group.iter().filter(move |b| a < *b).map(move |b| (*a, *b)))
        })
        .collect()
}
