use serde_json::json;

use crate::support::*;

#[test]
fn a_key_is_stored_hashed_and_its_revocation_holds_on_every_replica() {
    let service = small_registry();
    let replica = Service::on(service.database.clone());
    let issued = service
        .post("/v1/keys", json!({"name": "the portal", "role": "portal"}))
        .ok();
    let portal = replica.using(issued["key"].as_str().unwrap());
    portal.get("/v1/fields").ok();
    assert!(
        !service.database.dump().contains(&portal.key)
            && !service.get("/v1/keys").text.contains(&portal.key)
    );

    service.delete(&format!("/v1/keys/{}", issued["id"])).ok();
    portal.get("/v1/fields").refused(401, "API key");
}

#[test]
fn a_sources_key_reaches_only_its_own_source() {
    let service = small_registry();
    let kalia = service.with_key(json!({"role": "source", "source": "kalia"}));
    kalia.load("kalia", json!({"id": 1, "farmer": "F1"}));
    kalia
        .post("/v1/sources/ppas/records", json!({"id": 1}))
        .refused(404, "source");
    assert_eq!(each(&kalia.get("/v1/sources").ok(), "name"), ["kalia"]);

    let others = service.load("ppas", json!({"id": 1, "farmer": "F1"}));
    kalia
        .get(&format!("/v1/loads/{}/problems.csv", others["id"]))
        .refused(404, "load");
    kalia
        .post(&format!("/v1/loads/{}/rollback", others["id"]), json!({}))
        .refused(404, "load");
}

#[test]
fn a_key_with_a_scope_that_makes_no_sense_is_refused() {
    let service = small_registry();
    for (key, cause) in [
        (json!({"name": "a", "role": "source"}), "`source`"),
        (
            json!({"name": "a", "role": "admin", "places": ["1"]}),
            "`places`",
        ),
        (
            json!({"name": "a", "role": "officer", "places": []}),
            "`places`",
        ),
        (
            json!({"name": "a", "role": "officer", "places": ["77"]}),
            "no place",
        ),
    ] {
        service.post("/v1/keys", key).refused(422, cause);
    }
}

#[test]
fn every_read_of_a_farmer_is_audited() {
    let service = small_registry();
    agreed(&service, "F1", json!({"mobile": "6000000001"}));
    service.run();
    let officer = service.with_key(json!({"role": "officer"}));
    officer.farmer("F1");
    officer.get("/v1/farmers/F1/fields/mobile").ok();
    officer.get("/v1/farmers/F1/records").ok();
    officer
        .post("/v1/lookups", json!({"mobile": "6000000001"}))
        .ok();
    officer.get("/v1/flags").ok();
    officer.download("/v1/exports/golden.csv");

    let entries = service.get("/v1/audit?farmer=F1").ok();
    assert_eq!(
        each(&entries, "action"),
        [
            "download",
            "list flags",
            "look up",
            "read records",
            "explain",
            "read"
        ]
    );
    assert!(
        each(&entries, "actor")
            .iter()
            .all(|actor| actor == "key 1 (a test)")
    );
}

#[test]
fn a_read_that_cannot_be_audited_is_not_answered() {
    let service = small_registry();
    agreed(&service, "F1", json!({"name": "Gita Das"}));
    service
        .database
        .sql("ALTER TABLE audit RENAME TO elsewhere");
    service.get("/v1/farmers/F1").refused(503, "try again");
}

#[test]
fn farmers_are_looked_up_by_mobile_aadhaar_or_record_id() {
    let service = small_registry();
    service.load(
        "kalia",
        json!([
            {"id": "K1", "farmer": "F1", "mobile": "+91 60000 00001", "aadhaar": aadhaar(1)},
            {"id": "K2", "farmer": "F2", "mobile": "୬୦୦୦୦୦୦୦୦୧"},
            {"id": "K3", "farmer": "F3", "note": "6000000001", "account": aadhaar(1)},
        ]),
    );
    let found = |lookup| each(&service.post("/v1/lookups", lookup).ok(), "id");
    assert_eq!(found(json!({"mobile": "06000000001"})), ["F1", "F2"]);
    assert_eq!(found(json!({"aadhaar": aadhaar(1)})), ["F1"]);
    assert_eq!(found(json!({"source": "kalia", "record_id": "K2"})), ["F2"]);
    assert!(found(json!({"aadhaar": aadhaar(2)})).is_empty());
    service
        .post("/v1/lookups", json!({"aadhaar": "1234"}))
        .refused(422, "not an Aadhaar");
    service
        .post("/v1/lookups", json!({}))
        .refused(422, "give one of");
}
