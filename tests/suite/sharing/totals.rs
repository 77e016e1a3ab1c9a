use super::*;

#[test]
fn totals_count_only_those_who_consented_and_hide_small_groups() {
    let service = Simulation::new(600, 8).loaded();
    service.run();
    let deal = Deal::new(
        &service,
        json!({"fields": ["crop", "sown_area"], "totals": true, "min_confidence": 0}),
    );
    assert!(items(&deal.key.get("/v1/shared/totals").ok()).is_empty());

    let farmers: BTreeSet<String> = service
        .download("/v1/exports/links.csv")
        .into_iter()
        .map(|row| row["farmer"].clone())
        .collect();
    let consent =
        json!({"agreement": deal.id, "fields": ["crop", "sown_area"], "evidence": "camp register"});
    let grants: Vec<Value> = farmers
        .iter()
        .map(|farmer| json!({"farmer": farmer, "consent": consent}))
        .collect();
    let receipts = service.post("/v1/consents", json!({"items": grants})).ok();

    let (exact, blurred) = (
        service.get("/v1/totals").ok(),
        deal.key.get("/v1/shared/totals").ok(),
    );
    assert!((4..items(&exact).len() / 2).contains(&items(&blurred).len()));
    for total in items(&blurred) {
        let is_same_group = |other: &&Value| {
            ["block", "season", "value"]
                .iter()
                .all(|key| other[key] == total[key])
        };
        let (shown, truth) = (
            number(&total["farmers"]),
            number(&items(&exact).iter().find(is_same_group).unwrap()["farmers"]),
        );
        assert!(
            truth >= 10.0 && shown % 5.0 == 0.0 && (shown - truth).abs() <= 5.5,
            "{shown} for {truth}"
        );
    }
    assert_eq!(deal.key.get("/v1/shared/totals").ok(), blurred);

    service.post("/v1/withdrawals", json!({
        "consents": items(&receipts).iter().map(|receipt| &receipt["id"]).collect::<Vec<_>>(),
    })).ok();
    assert!(items(&deal.key.get("/v1/shared/totals").ok()).is_empty());
    Deal::new(&service, json!({"fields": ["crop", "sown_area"]}))
        .key
        .get("/v1/shared/totals")
        .refused(403, "does not allow totals");
}

#[test]
fn officers_find_farmers_and_the_portal_learns_what_to_verify() {
    let service = registry();
    service.run();
    let officer = service.with_key(json!({"role": "officer", "places": ["1"]}));
    let criteria =
        json!({"rules": [{"field": "crop", "in": ["Rice"]}, {"field": "area", "max": "1 ha"}]});
    officer
        .put("/v1/criteria/smallholders", criteria.clone())
        .ok();
    officer
        .post(
            "/v1/searches",
            json!({"rules": [{"field": "born", "max": "2099-01-01"}]}),
        )
        .ok();
    let found =
        |caller: &Caller, search: Value| each(&caller.post("/v1/searches", search).ok(), "farmer");
    assert_eq!(
        found(&service, json!({"rules": [criteria["rules"][0]]})),
        ["F1", "F2"]
    );
    assert_eq!(
        found(&officer, json!({"rules": [criteria["rules"][0]]})),
        ["F1"]
    );
    assert_eq!(found(&service, json!({"criteria": "smallholders"})), ["F1"]);
    assert!(
        found(
            &service,
            json!({"criteria": "smallholders", "min_confidence": 1})
        )
        .is_empty()
    );
    service
        .with_key(json!({"role": "officer"}))
        .put("/v1/criteria/smallholders", criteria)
        .refused(409, "someone else");

    let answer = |farmer: &str| {
        service
            .get(&format!("/v1/farmers/{farmer}/criteria/smallholders"))
            .ok()
    };
    assert_eq!(
        [answer("F1"), answer("F2")],
        [
            json!({"result": "meets"}),
            json!({"result": "verify", "fields": ["area"]})
        ]
    );
    agreed(&service, "F2", json!({"crop": "Ragi"}));
    assert_eq!(
        answer("F2"),
        json!({"result": "does_not_meet", "fields": ["crop"]})
    );
}
