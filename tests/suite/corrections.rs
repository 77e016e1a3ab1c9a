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
    service.load("ration", json!({"id": "F1", "farmer": "F1", "crop": "Ragi", "account": "000111229999", "updated": "2025-02-01"}));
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

#[test]
fn a_correction_shows_at_once_clears_the_flag_and_can_be_reverted() {
    let service = disputed();
    let operator = service.with_key(json!({"role": "operator", "places": ["11"]}));
    let correction = correct(&operator, "crop", json!("MAIZE"));
    assert_eq!(
        (&correction["status"], &correction["action"]),
        (&json!("applied"), &json!("correct"))
    );
    assert_eq!(shown(&service, "crop"), json!(["maize", false]));
    assert!(items(&service.get("/v1/flags?field=crop").ok()).is_empty());
    let explanation = service.get("/v1/farmers/F1/fields/crop").ok();
    assert_eq!(
        (&explanation["value"], &explanation["correction"]),
        (&json!("maize"), &correction["id"])
    );
    let exported = service.download("/v1/exports/golden.csv");
    assert!(exported.iter().any(|row| row["value"] == "maize"));

    assert_eq!(
        act(&operator, &correction, "reversion").ok()["status"],
        "applied"
    );
    assert_eq!(shown(&service, "crop"), json!(["paddy", true]));
    let history = service.get(F1).ok();
    assert_eq!(each(&history, "status"), ["applied", "reverted"]);
    assert_eq!(each(&history, "after"), ["paddy", "maize"]);
    assert_eq!(each(&history, "evidence"), ["a mistake", "papers seen"]);
    act(&operator, &correction, "reversion").refused(409, "applied");
}

#[test]
fn a_correction_is_validated_like_any_input_and_only_within_the_operators_area() {
    let service = disputed();
    let send = |caller: &Caller, field, value| {
        caller.post(
            F1,
            json!({"field": field, "value": value, "evidence": "seen"}),
        )
    };
    send(&service, "mobile", "12345").refused(422, "`value`");
    send(&service, "aadhaar", "999999999999").refused(422, "`value`");
    send(&service, "crop", "wheat").refused(422, "`value`");
    send(&service, "crop", "NA").refused(422, "remove");
    send(&service, "cropp", "maize").refused(422, "no field");
    service
        .post(F1, json!({"field": "crop", "value": "maize"}))
        .refused(422, "evidence");
    service
        .post(F1, json!({"field": "crop", "evidence": "seen"}))
        .refused(422, "one of");
    send(
        &service.with_key(json!({"role": "operator", "places": ["2"]})),
        "crop",
        "maize",
    )
    .refused(404, "farmer");

    correct(&service, "area", json!("50 decimals"));
    correct(&service, "note", json!(null));
    assert_eq!(service.value("F1", "area"), 0.5);
    assert!(service.farmer("F1")["fields"].get("note").is_none());
    service
        .put(
            "/v1/fields/area",
            json!({"kind": "number", "unit": "hectare"}),
        )
        .refused(409, "corrections");
}

#[test]
fn stale_exports_leave_a_correction_alone_and_newer_evidence_only_flags_it() {
    let service = disputed();
    correct(&service, "crop", json!("maize"));
    let record = |crop, updated: chrono::NaiveDate| json!({"id": "F1", "farmer": "F1", "crop": crop, "updated": updated});
    service.load("kalia", record("Rice", today()));
    service.load("ppas", record("Ragi", today() - Days::new(3)));
    service.run();
    assert_eq!(shown(&service, "crop"), json!(["maize", false]));

    service.load("ppas", record("Ragi", today()));
    assert_eq!(shown(&service, "crop"), json!(["maize", true]));
    assert_eq!(
        correct(&service, "crop", json!("maize"))["action"],
        "confirm"
    );
    assert_eq!(shown(&service, "crop"), json!(["maize", false]));
}

#[test]
fn two_people_editing_at_once_get_a_conflict() {
    let service = disputed();
    let send = |crop: &str, replaces: Value| {
        let operator = service.with_key(json!({"role": "operator"}));
        operator.post(
            F1,
            json!({"field": "crop", "value": crop, "evidence": "seen", "replaces": replaces}),
        )
    };
    let mut statuses = std::thread::scope(|scope| {
        ["maize", "millet"]
            .map(|crop| scope.spawn(move || send(crop, json!(null)).status))
            .map(|sent| sent.join().unwrap())
    });
    statuses.sort();
    assert_eq!(statuses, [201, 409]);
    send("paddy", json!(0)).refused(409, "someone else");
    send(
        "paddy",
        service.farmer("F1")["fields"]["crop"]["correction"].take(),
    )
    .ok();
    assert_eq!(service.value("F1", "crop"), "paddy");
}

#[test]
fn whatever_would_change_a_payment_detail_waits_for_a_second_person() {
    let service = disputed();
    let [operator, officer] =
        ["operator", "officer"].map(|role| service.with_key(json!({"role": role})));
    let confirm = |shown| {
        operator
            .post(
                F1,
                json!({"field": "account", "confirm": shown, "evidence": "passbook"}),
            )
            .ok()
    };

    let rival = confirm("XXXXXXXX9999");
    assert_eq!(rival["status"], "pending");
    assert_eq!(
        each(&officer.get("/v1/corrections").ok(), "after"),
        ["XXXXXXXX9999"]
    );
    operator
        .post(
            F1,
            json!({"field": "account", "remove": true, "evidence": "x"}),
        )
        .refused(409, "waiting");
    act(&officer, &rival, "rejection").ok();
    act(&officer, &rival, "approval").refused(409, "not waiting");
    assert_eq!(confirm("XXXXXXXX2333")["status"], "applied");

    let new_number = correct(&service, "mobile", json!("+91 70000 00002"));
    assert_eq!(service.value("F1", "mobile"), "6000000001");
    act(&service, &new_number, "approval").refused(403, "someone other");
    act(
        &service.with_key(json!({"role": "officer", "places": ["2"]})),
        &new_number,
        "approval",
    )
    .refused(404, "correction");
    act(&officer, &new_number, "approval").ok();
    assert_eq!(
        each(
            &service
                .post("/v1/lookups", json!({"mobile": "7000000002"}))
                .ok(),
            "id"
        ),
        ["F1"]
    );

    let reversion = act(&officer, &new_number, "reversion").ok();
    assert_eq!(
        (&reversion["status"], service.value("F1", "mobile")),
        (&json!("pending"), json!("7000000002"))
    );
    act(&service, &reversion, "approval").ok();
    assert_eq!(service.value("F1", "mobile"), "6000000001");
    assert_eq!(
        correct(&operator, "mobile", json!(null))["status"],
        "pending"
    );

    let number = aadhaar(7);
    act(
        &officer,
        &correct(&operator, "aadhaar", json!(number)),
        "approval",
    )
    .ok();
    assert_eq!(
        service.value("F1", "aadhaar"),
        format!("XXXX XXXX {}", &number[8..])
    );
    assert!(!service.database.dump().contains(&number) && !service.log().contains(&number));
}

#[test]
fn a_rotated_key_or_the_same_portal_user_is_no_second_person() {
    let service = disputed();
    let key = service
        .post("/v1/keys", json!({"name": "a", "role": "admin"}))
        .ok();
    let pending = correct(
        &service.using(key["key"].as_str().unwrap()),
        "mobile",
        json!("7000000002"),
    );
    let rotated = service
        .post(&format!("/v1/keys/{}/rotation", key["id"]), json!({}))
        .ok();
    act(
        &service.using(rotated["key"].as_str().unwrap()),
        &pending,
        "approval",
    )
    .refused(403, "someone other");

    let portal = service.with_key(json!({"role": "portal"}));
    act(&portal, &pending, "approval").refused(422, "On-Behalf-Of");
    let pending = correct(
        &portal.with_header("On-Behalf-Of", "clerk7"),
        "account",
        json!("555000111222"),
    );
    act(
        &portal.with_header("On-Behalf-Of", "Clerk7"),
        &pending,
        "approval",
    )
    .refused(403, "someone other");
    let approved = act(
        &portal.with_header("On-Behalf-Of", "clerk8"),
        &pending,
        "approval",
    )
    .ok();
    assert!(
        approved["decided_by"]
            .as_str()
            .unwrap()
            .ends_with("for clerk8")
    );
    assert!(
        service
            .get("/v1/audit?farmer=F1")
            .text
            .contains("for clerk7")
    );
}

#[test]
fn survey_answers_become_corrections_under_the_same_approval() {
    let service = disputed();
    let survey = service.post("/v1/surveys", json!({"farmers": 1})).ok()["id"].take();
    let answer = |rows: &str| {
        let sheet = format!("farmer,field,correct,true_value\n{rows}");
        service
            .post_csv(&format!("/v1/surveys/{survey}/answers"), sheet)
            .ok()
    };
    let rows = "F1,crop,yes,\nF1,name,no,Rajesh Sahu\nF1,note,no,\nF1,mobile,no,7000000002\nF1,village,yes,\n";
    answer(rows);
    answer(rows);
    assert_eq!(items(&service.get(F1).ok()).len(), 4);
    assert_eq!(shown(&service, "crop"), json!(["paddy", false]));
    assert_eq!(shown(&service, "name"), json!(["Rajesh Sahu", false]));
    assert_eq!(shown(&service, "note"), json!(["old", true]));
    assert_eq!(service.value("F1", "mobile"), "6000000001");
    assert_eq!(
        each(&service.get("/v1/corrections").ok(), "after"),
        ["7000000002"]
    );

    answer("F1,mobile,yes,\nF1,name,yes,\n");
    assert!(items(&service.get("/v1/corrections").ok()).is_empty());
    assert_eq!(service.value("F1", "name"), "Ramesh Sahu");
}

#[test]
fn plots_are_added_corrected_and_removed() {
    let service = disputed();
    service
        .put(
            "/v1/fields/plot_area",
            json!({"kind": "number", "per": "plot"}),
        )
        .ok();
    let land = json!({
        "record_id": "id", "farmer_id": "farmer", "plot": {"village": "mouza", "khata": "khata", "number": "plot"},
        "columns": {"acres": {"field": "plot_area"}},
    });
    service.put("/v1/sources/land", land).ok();
    let listed =
        json!({"id": 1, "farmer": "F1", "mouza": 1111, "khata": 5, "plot": 10, "acres": 2});
    service.load("land", listed.clone());
    let wrong = each(&service.farmer("F1")["plots"], "id").remove(0);

    let new = json!({"village": "Talapada", "khata": "012/4", "number": 77, "evidence": "record of rights"});
    let added = service.post("/v1/farmers/F1/plots", new).ok()["plot"].take();
    service
        .post(
            F1,
            json!({"field": "plot_area", "plot": added, "value": 1.5, "evidence": "the same"}),
        )
        .ok();
    let removal = service
        .post(
            &format!("/v1/farmers/F1/plots/{wrong}/removal"),
            json!({"evidence": "sold"}),
        )
        .ok();
    service.load("land", listed);

    let plots = service.farmer("F1")["plots"].take();
    assert_eq!(each(&plots, "khata"), ["12/4"]);
    assert_eq!(
        (
            &plots[0]["held"]["flagged"],
            &plots[0]["fields"]["plot_area"]["value"]
        ),
        (&json!(false), &json!(1.5))
    );
    act(&service, &removal, "reversion").ok();
    assert_eq!(each(&service.farmer("F1")["plots"], "khata"), ["5", "12/4"]);
}

#[test]
fn a_correction_follows_its_person_through_a_merge_and_lapses_in_a_split() {
    let service = disputed();
    agreed(
        &service,
        "F2",
        json!({"name": "R Sahu", "village": 1111, "crop": "Rice"}),
    );
    correct(&service, "crop", json!("maize"));
    let merge = service
        .post("/v1/merges", json!({"survivor": "F2", "absorbed": "F1"}))
        .ok();
    assert_eq!(service.value("F2", "crop"), "maize");
    service
        .post(
            "/v1/farmers/F2/corrections",
            json!({"field": "area", "value": 3, "evidence": "seen"}),
        )
        .ok();

    service.delete(&format!("/v1/merges/{}", merge["id"])).ok();
    assert_eq!(
        [service.value("F1", "crop"), service.value("F2", "crop")],
        ["maize", "paddy"]
    );
    assert!(service.value("F1", "area").is_null() && service.value("F2", "area").is_null());

    service
        .post(
            "/v1/farmers/F1/splits",
            json!({"records": [{"source": "ration", "record_id": "F1"}]}),
        )
        .ok();
    assert_eq!(service.value("F1", "crop"), "paddy");
    assert_eq!(each(&service.get(F1).ok(), "status"), ["lapsed"]);
}

#[test]
fn corrections_move_trust_as_far_as_their_share_of_the_values_warrants() {
    let service = small_registry();
    // The two sources dispute one note in four, and nothing else shows which is right.
    let record = |n: usize, note: String| json!({"id": n, "farmer": format!("F{n}"), "note": note});
    service.load(
        "kalia",
        (0..200).map(|n| record(n, format!("right {n}"))).collect(),
    );
    service.load(
        "ppas",
        (0..200)
            .map(|n| {
                record(
                    n,
                    if n % 4 == 0 {
                        format!("{n} else")
                    } else {
                        format!("right {n}")
                    },
                )
            })
            .collect(),
    );
    let trust = || {
        let trust = service.run()["report"]["fields"]["note"]["trust"].take();
        [number(&trust["kalia"]), number(&trust["ppas"])]
    };
    let [kalia, ppas] = trust();
    assert!((kalia - ppas).abs() < 0.05, "{kalia} {ppas}");

    for n in (0..100).step_by(4) {
        let correction =
            json!({"field": "note", "value": format!("right {n}"), "evidence": "seen"});
        service
            .post(&format!("/v1/farmers/F{n}/corrections"), correction)
            .ok();
    }
    // Every correction went against ppas, yet it is right three times in four.
    let [kalia, ppas] = trust();
    assert!(
        kalia > 0.93 && (0.7..0.82).contains(&ppas),
        "{kalia} {ppas}"
    );
    assert_eq!(service.value("F196", "note"), "right 196");
}

#[test]
fn a_merge_does_not_let_one_person_confirm_an_account_onto_another_farmer() {
    let service = disputed();
    service.load(
        "kalia",
        json!({"id": "F2", "farmer": "F2", "account": "999888777666"}),
    );
    let confirmation = json!({"field": "account", "value": "999888777666", "evidence": "passbook 999888777666 seen"});
    let confirmed = service
        .post("/v1/farmers/F2/corrections", confirmation)
        .ok();
    assert_eq!(
        [&confirmed["status"], &confirmed["evidence"]],
        ["applied", "passbook XXXXXXXX7666 seen"]
    );
    service
        .post("/v1/merges", json!({"survivor": "F1", "absorbed": "F2"}))
        .ok();
    assert_eq!(service.value("F1", "account"), "XXXXXXXX2333");
    assert_eq!(each(&service.get(F1).ok(), "status"), ["pending"]);
}
