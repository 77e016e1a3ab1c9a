//! What the audit log says.

use serde_json::json;

use crate::support::*;

fn entries(service: &Service, query: &str) -> Vec<String> {
    let log = service.get(&format!("/v1/audit{query}")).ok();
    let lines = each(&log, "action").into_iter().zip(each(&log, "detail"));
    lines
        .map(|(action, detail)| format!("{action}: {detail}"))
        .collect()
}

#[test]
fn a_farmers_log_has_partners_reads_and_only_the_downloads_that_held_them() {
    let service = small_registry();
    agreed(&service, "F1", json!({"name": "Gita Das", "village": 1111}));
    service.run();
    service.download("/v1/exports/golden.csv");
    agreed(
        &service,
        "F2",
        json!({"name": "Sita Jena", "village": 2111}),
    );
    for export in ["golden.csv?place=1", "golden.csv?place=2", "plots.csv"] {
        service.download(&format!("/v1/exports/{export}"));
    }
    agreed(
        &service,
        "F2",
        json!({"name": "Sita Jena", "village": 1111}),
    );
    let deal = Deal::new(&service, json!({"fields": ["name"], "min_confidence": 0}));
    deal.grant(&service, "F2", json!(["name"]));
    for path in ["farmers/F2", "farmers", "export.csv", "changes"] {
        assert!(
            deal.key
                .get(&format!("/v1/shared/{path}"))
                .text
                .contains("Sita")
        );
    }

    let log = entries(&service, "?farmer=F2");
    assert_eq!(log[..4], ["share: null"; 4]);
    assert_eq!(
        log[4..],
        [
            "done: POST /v1/farmers/F2/consents: recorded consent 1 under agreement 1",
            "download: golden.csv for 2"
        ]
    );
    assert_eq!(service.get("/v1/audit/verification").ok()["intact"], true);
}

#[test]
fn an_act_is_logged_with_what_it_did_to_whom_and_whether_it_worked() {
    let service = small_registry();
    let latest = || entries(&service, "?limit=1").remove(0);
    let officer = service.with_key(json!({"role": "officer", "places": ["1", "21"]}));
    assert_eq!(
        latest(),
        "done: POST /v1/keys: made key 1 (a test), officer in 1, 21"
    );
    service
        .put("/v1/settings", json!({"profile_threshold": 0.5}))
        .ok();
    assert_eq!(
        latest(),
        r#"done: PUT /v1/settings: set {"profile_threshold":0.5}"#
    );
    service.delete("/v1/keys/77").refused(404, "key");
    assert_eq!(latest(), "refused: DELETE /v1/keys/77 (not_found)");
    officer.delete("/v1/keys/1").refused(403, "role");
    assert_eq!(latest(), "refused: DELETE /v1/keys/1 (forbidden)");

    agreed(&service, "F1", json!({}));
    agreed(&service, "F2", json!({}));
    service.merge("F1", "F2");
    assert_eq!(
        entries(&service, "?farmer=F2"),
        ["done: POST /v1/merges: made merge 1 of F2 into F1"]
    );
    assert!(!service.get("/v1/audit").text.contains(&officer.key));
}
