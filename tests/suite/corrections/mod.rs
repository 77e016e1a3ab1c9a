//! Rulings by people, and the fixtures for them.

mod approval;
mod rulings;

use chrono::Days;
use pramana::values::today;
use serde_json::{Value, json};

use crate::support::*;

const F1: &str = "/v1/farmers/F1/corrections";

/// F1's sources dispute the crop, and agree on the rest.
fn disputed() -> Service {
    let service = small_registry();
    let record = json!({
        "name": "Ramesh Sahu", "mobile": "6000000001", "village": 1111, "crop": "Rice",
        "account": "000111222333", "note": "old", "updated": "2025-01-01",
    });
    agreed(&service, "F1", record);
    service.load(
        "ration",
        json!({
            "id": "F1", "farmer": "F1", "crop": "Ragi", "account": "000111229999",
            "updated": "2025-02-01",
        }),
    );
    service.run_model("vote");
    service
}

fn correct(caller: &Caller, field: &str, value: Value) -> Value {
    caller
        .post(
            F1,
            json!({"field": field, "value": value, "evidence": "papers seen"}),
        )
        .ok()
}

fn act(caller: &Caller, correction: &Value, action: &str) -> Reply {
    let body = match action {
        "approval" => json!({}),
        "rejection" => json!({"reason": "no such passbook"}),
        _ => json!({"evidence": "a mistake"}),
    };
    caller.post(
        &format!("/v1/corrections/{}/{action}", correction["id"]),
        body,
    )
}

fn shown(service: &Service, field: &str) -> Value {
    let value = service.farmer("F1")["fields"][field].take();
    json!([value["value"], value["flagged"]])
}
