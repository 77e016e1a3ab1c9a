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

#[test]
fn rotation_keeps_a_keys_expiry_and_revives_no_key() {
    let service = small_registry();
    let rotate = |id: u32| service.post(&format!("/v1/keys/{id}/rotation"), json!({}));
    let key = json!({"name": "a", "role": "officer", "expires_at": "2099-01-01"});
    let expiry = service.post("/v1/keys", key).ok()["expires_at"].take();
    assert_eq!(rotate(1).ok()["expires_at"], expiry);
    assert_eq!(rotate(1).ok()["expires_at"], expiry);
    service
        .database
        .sql("UPDATE api_keys SET expires_at = now() WHERE id = 3");
    rotate(3).refused(409, "expired");

    Deal::new(&service, json!({"fields": ["name"]}));
    service.database.sql(
        "UPDATE api_keys SET created_at = created_at - interval '300 days', expires_at = expires_at - interval '300 days'
         WHERE role = 'partner'",
    );
    rotate(4).ok();
    let renewed = "api_keys WHERE id = 5 AND expires_at > now() + interval '364 days'";
    assert_eq!(service.database.count(renewed), 1);
}

#[test]
fn a_persons_key_has_a_rate_and_a_programs_has_none_unless_it_is_given_one() {
    let service = small_registry();
    let replica = Service::on(service.database.clone());
    assert_eq!(service.get("/v1/settings").ok()["requests_per_minute"], 600);
    service
        .put("/v1/settings", json!({"requests_per_minute": 30}))
        .ok();
    let served_of_forty = |key: serde_json::Value| {
        let here = service.with_key(key);
        let callers = [replica.using(&here.key), here];
        let replies = (0..40).map(|n| callers[n % 2].get("/v1/settings"));
        let refused: Vec<Reply> = replies.filter(|reply| reply.status == 429).collect();
        for refusal in &refused {
            assert!((1..=60).contains(&refusal.retry_after.parse().unwrap()));
        }
        40 - refused.len()
    };
    for role in ["operator", "extension_worker", "officer"] {
        assert_eq!(served_of_forty(json!({"role": role})), 30);
    }
    assert_eq!(served_of_forty(json!({"role": "portal"})), 40);
    assert_eq!(
        served_of_forty(json!({"role": "portal", "requests_per_minute": 5})),
        5
    );
    assert_eq!(
        served_of_forty(json!({"role": "officer", "requests_per_minute": 99})),
        40
    );
}
