use super::*;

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
    let record = |crop, updated: chrono::NaiveDate| {
        json!({
            "id": "F1", "farmer": "F1", "crop": crop, "updated": updated,
        })
    };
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
