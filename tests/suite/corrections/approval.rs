use super::*;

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
fn not_reached_takes_back_an_answer_but_not_without_a_second_person() {
    let service = disputed();
    let officer = service.with_key(json!({"role": "officer"}));
    let survey = service.post("/v1/surveys", json!({"farmers": 1})).ok()["id"].take();
    let answer = |rows: &str| {
        let sheet = format!("farmer,field,correct,true_value\n{rows}");
        service
            .post_csv(&format!("/v1/surveys/{survey}/answers"), sheet)
            .ok();
    };
    let approve = || {
        act(
            &officer,
            &items(&service.get("/v1/corrections").ok())[0],
            "approval",
        )
        .ok()
    };
    for (name, mobile) in [("Rajesh Sahu", "7000000002"), ("Rakesh Sahu", "7000000003")] {
        answer(&format!("F1,name,no,{name}\nF1,mobile,no,{mobile}\n"));
        approve();
    }
    answer("F1,name,not reached,\nF1,mobile,not reached,\n");
    assert_eq!(service.value("F1", "name"), "Ramesh Sahu");
    assert_eq!(service.value("F1", "mobile"), "7000000003");
    approve();
    assert_eq!(service.value("F1", "mobile"), "6000000001");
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
