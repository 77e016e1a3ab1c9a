use serde_json::json;

use crate::support::*;

/// F1 is sound. F2's sources dispute the crop. F3, in the other district, has no mobile.
fn three_farmers() -> Service {
    let service = small_registry();
    agreed(
        &service,
        "F1",
        json!({"name": "Ramesh Sahu", "mobile": "6000000001", "village": 1111, "crop": "Rice"}),
    );
    agreed(
        &service,
        "F2",
        json!({"name": "Gita Das", "mobile": "6000000002", "village": 1112, "crop": "Rice"}),
    );
    agreed(
        &service,
        "F3",
        json!({"name": "Sita Jena", "village": 2111, "note": "=HYPERLINK(\"x\")"}),
    );
    service.load(
        "ration",
        json!({"id": "F2", "farmer": "F2", "crop": "Ragi"}),
    );
    service.run_model("vote");
    service
}

fn flagged(caller: &Caller, query: &str) -> Vec<String> {
    each(&caller.get(&format!("/v1/flags{query}")).ok(), "farmer")
}

#[test]
fn a_golden_record_has_a_confidence_for_each_field_and_for_the_profile() {
    let service = three_farmers();
    let record = service.farmer("F2");
    let crop = json!({
        "value": "paddy", "confidence": 0.6667, "flagged": true, "sources": ["kalia", "ppas"],
        "calibrated": false,
    });
    assert_eq!(
        (
            &record["fields"]["crop"],
            &record["confidence"],
            &record["run"]
        ),
        (&crop, &json!(0.9167), &json!(1))
    );

    let missing = &service.farmer("F3")["fields"]["mobile"];
    assert_eq!(
        (
            &missing["value"],
            &missing["confidence"],
            &missing["flagged"]
        ),
        (&json!(null), &json!(0.0), &json!(true))
    );

    let mut weighty = small_fields()["crop"].take();
    weighty["weight"] = json!(3);
    service.put("/v1/fields/crop", weighty).ok();
    assert_eq!(service.farmer("F2")["confidence"], 0.8334);
}

#[test]
fn flags_name_the_exact_fields_and_filter_by_place_and_field() {
    let service = three_farmers();
    assert_eq!(
        each(&service.get("/v1/flags").ok(), "fields"),
        [r#"["crop"]"#, r#"["mobile"]"#]
    );
    assert_eq!(flagged(&service, "?place=1"), ["F2"]);
    assert_eq!(flagged(&service, "?place=2111&field="), ["F3"]);
    assert_eq!(flagged(&service, "?field=mobile"), ["F3"]);
    assert!(flagged(&service, "?place=11&field=mobile").is_empty());
    service
        .get("/v1/flags?field=moblie")
        .refused(422, "no field `moblie`");
    service.get("/v1/flags?place=9").refused(422, "no place");

    let exported = service.download("/v1/exports/flags.csv");
    let reasons: Vec<_> = exported
        .iter()
        .map(|row| [&row["farmer"], &row["field"], &row["reason"]])
        .collect();
    assert_eq!(
        reasons,
        [["F2", "crop", "doubtful"], ["F3", "mobile", "missing"]]
    );
}

#[test]
fn flags_follow_new_records_and_thresholds_without_a_run() {
    let service = three_farmers();
    service.load(
        "kalia",
        json!({"id": "F3", "farmer": "F3", "mobile": "6000000003"}),
    );
    service.load("ppas", json!({"id": "F1", "farmer": "F1", "crop": "maize"}));
    eventually("the load shows", || {
        (flagged(&service, "") == ["F1", "F2"]).then_some(())
    });

    let mut lenient = small_fields()["crop"].take();
    lenient["threshold"] = json!(0.6);
    service.put("/v1/fields/crop", lenient).ok();
    assert!(flagged(&service, "").is_empty());

    service
        .put("/v1/settings", json!({"profile_threshold": 0.95}))
        .ok();
    eventually("the profile threshold shows", || {
        (flagged(&service, "") == ["F1", "F2"]).then_some(())
    });
    assert_eq!(service.farmer("F1")["flagged"], true);
}

#[test]
fn paging_visits_every_flagged_farmer_once() {
    let service = small_registry();
    let villages = [json!(1111), json!(1112), json!(2111), json!(null)];
    service.load(
        "kalia",
        (0..25)
            .map(|n| json!({"id": n, "farmer": format!("F{n}"), "village": villages[n % 4]}))
            .collect(),
    );
    service.run();

    let (mut seen, mut after) = (Vec::new(), String::new());
    loop {
        let page = service.get(&format!("/v1/flags?limit=4{after}")).ok();
        seen.extend(each(&page, "farmer"));
        let Some(next) = page["next"].as_str() else {
            break;
        };
        after = format!("&after={next}");
    }
    assert_eq!((seen.len(), seen), (25, flagged(&service, "")));
    service
        .get("/v1/flags?after=nonsense")
        .refused(422, "`after`");
    service.get("/v1/flags?limit=5000").refused(422, "`limit`");
}

#[test]
fn an_exported_value_stays_text_in_a_spreadsheet() {
    let golden = three_farmers().download("/v1/exports/golden.csv");
    assert_eq!(
        golden.iter().find(|row| row["field"] == "note").unwrap()["value"],
        "'=HYPERLINK(\"x\")"
    );
}

#[test]
fn a_scoped_key_sees_only_its_own_places() {
    let service = three_farmers();
    let officer = service.with_key(json!({"role": "officer", "places": ["11"]}));
    officer.farmer("F1");
    for path in [
        "/v1/farmers/F3",
        "/v1/farmers/F3/fields/name",
        "/v1/farmers/F3/records",
    ] {
        assert_eq!(
            officer.get(path).text,
            officer.get("/v1/farmers/nobody").text
        );
    }
    assert_eq!(flagged(&officer, ""), ["F2"]);
    assert!(flagged(&officer, "?place=2").is_empty());
    assert!(
        items(
            &officer
                .post("/v1/lookups", json!({"source": "kalia", "record_id": "F3"}))
                .ok()
        )
        .is_empty()
    );
    for export in ["golden", "links", "flags"] {
        let exported = officer.get(&format!("/v1/exports/{export}.csv")).text;
        assert!(
            exported.contains("F2") && !exported.contains("F3"),
            "{exported}"
        );
    }
}
