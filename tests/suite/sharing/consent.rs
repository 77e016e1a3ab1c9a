use super::*;

#[test]
fn a_partner_gets_only_what_agreement_and_consent_both_allow_and_each_disclosure_is_logged() {
    let service = registry();
    let deal = Deal::new(
        &service,
        json!({"fields": ["name", "account", "crop"], "places": ["1"]}),
    );
    let operator = service.with_key(json!({"role": "operator"}));
    let receipt = deal.grant(&operator, "F1", json!(["name", "account"]));
    assert!(
        receipt["notice"]["en"]
            .as_str()
            .unwrap()
            .contains("A bank these details: name, account")
            && receipt["notice"]["or"].is_string()
    );

    let shared = deal.key.get("/v1/shared/farmers/F1").ok();
    assert_eq!(
        (&shared["fields"]["account"]["value"], deal.fields_of("F1")),
        (&json!(ACCOUNT), vec!["account".into(), "name".into()])
    );
    assert!(!shared.to_string().contains("kalia") && !service.database.dump().contains(ACCOUNT));

    // F2 lives outside the agreement's places, and F3's lone claim is flagged.
    deal.grant(&service, "F2", json!(["name"]));
    assert_eq!(
        deal.key.get("/v1/shared/farmers/F3").text,
        deal.key.get("/v1/shared/farmers/nobody").text
    );
    deal.grant(&service, "F3", json!(["name"]));
    deal.key.get("/v1/shared/farmers/F2").refused(404, "farmer");
    assert!(deal.fields_of("F3").is_empty());
    assert_eq!(
        each(&json!(deal.key.download("/v1/shared/export.csv")), "value"),
        [ACCOUNT, "Gita Das"]
    );

    let disclosures = operator.get("/v1/farmers/F1/disclosures").ok();
    assert_eq!(each(&disclosures, "partner"), ["A bank"; 3]);
    assert_eq!(
        (
            &disclosures["items"][0]["consents"],
            &disclosures["items"][0]["fields"]
        ),
        (&json!([receipt["id"]]), &json!(["account", "name"]))
    );
    service
        .database
        .sql("ALTER TABLE disclosures RENAME TO elsewhere");
    assert!(!deal.key.get("/v1/shared/farmers/F1").text.contains("Gita"));
}

#[test]
fn aadhaar_is_never_shared_and_widening_an_agreement_widens_no_consent() {
    let service = registry();
    let mut deal = Deal::new(&service, json!({"fields": ["name"]}));
    deal.grant(&service, "F1", json!(["name"]));
    let revise = |terms: &Value| service.put(&format!("/v1/agreements/{}", deal.id), terms.clone());
    deal.terms["fields"] = json!(["name", "aadhaar"]);
    revise(&deal.terms).refused(422, "never shared");
    deal.terms["fields"] = json!(["name", "crop"]);
    revise(&deal.terms).ok();
    deal.terms["retain_until"] = json!("2150-01-01");
    revise(&deal.terms).refused(409, "kept until 2099-12-31");
    deal.terms["purpose"] = json!("advertising");
    revise(&deal.terms).refused(409, "new agreement");

    assert_eq!(deal.fields_of("F1"), ["name"]);
    assert!(
        items(
            &deal
                .key
                .get("/v1/shared/farmers?field=crop&value=paddy")
                .ok()
        )
        .is_empty()
    );
    deal.key
        .get("/v1/shared/farmers?place=1")
        .refused(403, "does not cover `village`");
    deal.grant(&service, "F2", json!(["crop"]));
    assert_eq!(
        each(
            &deal
                .key
                .get("/v1/shared/farmers?field=crop&value=Rice")
                .ok(),
            "id"
        ),
        ["F2"]
    );
}

#[test]
fn suspension_revocation_and_expiry_hold_from_the_next_request_on_every_replica() {
    let service = registry();
    let (deal, replica) = (
        Deal::new(&service, json!({"fields": ["name"]})),
        Service::on(service.database.clone()),
    );
    deal.grant(&service, "F1", json!(["name"]));
    let read = |key: &str| replica.using(key).get("/v1/shared/farmers/F1");

    service
        .post(&format!("{}/suspension", deal.partner), json!({}))
        .ok();
    read(&deal.key.key).refused(403, "suspended");
    service
        .post(&format!("{}/approval", deal.partner), json!({}))
        .ok();

    let rotated = service
        .post("/v1/keys/1/rotation", json!({"overlap_hours": 1}))
        .ok();
    let new_key = rotated["key"].as_str().unwrap();
    assert_eq!(read(&deal.key.key).ok(), read(new_key).ok());
    expire(
        &service,
        "UPDATE api_keys SET expires_at = expires_at - interval '61 minutes'",
    );
    read(&deal.key.key).refused(401, "API key");
    read(new_key).ok();

    service.delete(&format!("/v1/agreements/{}", deal.id)).ok();
    read(new_key).refused(403, "no longer in force");
}

#[test]
fn a_consent_ends_when_a_source_says_that_the_id_is_another_persons() {
    let service = registry();
    let deal = Deal::new(&service, json!({"fields": ["name"]}));
    deal.grant(&service, "F1", json!(["name"]));
    deal.fields_of("F1");
    let swap = service.load(
        "kalia",
        json!([{"id": "F1", "farmer": "F2"}, {"id": "F2", "farmer": "F1"}]),
    );
    deal.key.get("/v1/shared/farmers/F1").refused(404, "farmer");
    assert_eq!(
        items(&service.get("/v1/farmers/F2/disclosures").ok()).len(),
        1
    );

    deal.grant(&service, "F1", json!(["name"]));
    service
        .post(&format!("/v1/loads/{}/rollback", swap["id"]), json!({}))
        .ok();
    deal.key.get("/v1/shared/farmers/F1").refused(404, "farmer");
}

#[test]
fn a_partner_is_held_to_its_rate() {
    let deal_service = registry();
    let deal = Deal::new(
        &deal_service,
        json!({"fields": ["name"], "requests_per_minute": 2}),
    );
    assert_eq!(
        [(); 3].map(|()| deal.key.get("/v1/shared/farmers").status),
        [200, 200, 429]
    );
}
