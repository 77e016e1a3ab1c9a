use super::*;

#[test]
fn two_ids_for_one_person_wait_for_a_reviewer_whose_merge_lasts_and_can_be_undone() {
    let service = duplicates(&["KO1", "KO2"]);
    let review = reviews(&service).remove(0);
    assert_eq!(review["farmers"], json!(["KO1", "KO2"]));
    assert_eq!(decide(&service, &review, "merge")["status"], "merged");

    let resent = with(ramesh(), json!({"farmer": "KO2", "note": "KO2", "area": 1}));
    assert_eq!(
        [
            arrive(&service, "ppas", "KO2", resent.clone()),
            arrive(&service, "ration", "late", resent)
        ],
        ["KO1", "KO1"]
    );
    service.run_and_relink();
    assert!(reviews(&service).is_empty());

    service
        .delete(&format!(
            "/v1/merges/{}",
            service.get("/v1/farmers/KO1/merges").ok()["items"][0]["id"]
        ))
        .ok();
    assert_eq!(
        [
            service.holder("ppas", "KO2"),
            service.holder("ration", "late")
        ],
        ["KO2", "KO2"]
    );
    assert_eq!(
        [service.value("KO1", "note"), service.value("KO1", "area")],
        [json!("KO1"), Value::Null]
    );
    service.run_and_relink();
    assert!(reviews(&service).is_empty());
}

#[test]
fn a_record_retired_during_a_merge_comes_back_to_its_own_farmer() {
    let service = duplicates(&["KO1", "KO2"]);
    let merge = service
        .post("/v1/merges", json!({"survivor": "KO1", "absorbed": "KO2"}))
        .ok();
    service
        .post(
            "/v1/sources/ppas/records?snapshot=true&confirm=true",
            json!([]),
        )
        .ok();
    service.delete(&format!("/v1/merges/{}", merge["id"])).ok();
    assert_eq!(
        arrive(
            &service,
            "ppas",
            "KO2",
            with(ramesh(), json!({"farmer": "KO2"}))
        ),
        "KO2"
    );
}

#[test]
fn no_review_fails_because_another_was_decided_first() {
    let service = duplicates(&["KO1", "KO2", "KO3"]);
    let pending = reviews(&service);
    assert_eq!(pending.len(), 3);
    pending
        .iter()
        .for_each(|review| _ = decide(&service, review, "merge"));
    assert!(reviews(&service).is_empty());
    assert_eq!(
        service.farmer(&service.holder("kalia", "KO1"))["fields"]["name"]["sources"],
        json!(SOURCES)
    );
}

#[test]
fn a_rejection_outlasts_runs_and_merges() {
    let service = duplicates(&["KO1", "KO2", "KO3"]);
    let about = |farmers: Value| {
        reviews(&service)
            .into_iter()
            .find(|review| review["farmers"] == farmers)
            .unwrap()
    };
    decide(&service, &about(json!(["KO2", "KO3"])), "reject");
    decide(&service, &about(json!(["KO1", "KO2"])), "merge");
    service.run_and_relink();
    assert!(reviews(&service).is_empty());
    assert_eq!(service.holder("ration", "KO3"), "KO3");
}

#[test]
fn a_split_takes_its_values_along_and_no_later_record_rejoins_the_two() {
    let service = small_registry();
    let farmer = arrive(&service, "kalia", "1", ramesh());
    assert_eq!(
        arrive(&service, "ppas", "1", with(ramesh(), json!({"area": 9}))),
        farmer
    );
    let leaving = json!({"records": [{"source": "ppas", "record_id": "1"}]});
    let other = service
        .post(&format!("/v1/farmers/{farmer}/splits"), leaving.clone())
        .ok()["id"]
        .as_str()
        .unwrap()
        .to_owned();
    assert_eq!(
        [
            service.value(&farmer, "area"),
            service.value(&other, "area")
        ],
        [Value::Null, json!(9)]
    );

    arrive(&service, "ration", "1", ramesh());
    let change = service.load("ppas", with(ramesh(), json!({"id": "1", "area": 8})));
    service
        .post(&format!("/v1/loads/{}/rollback", change["id"]), json!({}))
        .ok();
    service.run_and_relink();
    assert_eq!(
        [service.holder("kalia", "1"), service.holder("ppas", "1")],
        [farmer, other.clone()]
    );
    service
        .post(&format!("/v1/farmers/{other}/splits"), leaving)
        .refused(422, "leave at least one");
}

#[test]
fn a_farmer_whose_last_record_goes_leaves_no_orphan() {
    let service = duplicates(&["KO1", "KO2"]);
    service
        .post(
            "/v1/sources/ppas/records?snapshot=true&confirm=true",
            json!([]),
        )
        .ok();
    service.get("/v1/farmers/KO2").refused(404, "farmer");
    assert!(reviews(&service).is_empty());
    eventually("the summary goes", || {
        (service.database.count("profiles") == 1).then_some(())
    });
}
