use std::collections::{BTreeMap, BTreeSet};

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use serde_json::{Value, json};

use crate::support::*;

const ACCOUNT: &str = "00123456789012";

/// An approved partner with an agreement and a key.
struct Deal {
    partner: String,
    terms: Value,
    id: Value,
    key: Caller,
}

impl Deal {
    fn new(service: &Service, mut terms: Value) -> Self {
        let partner = service.post("/v1/partners", json!({"name": "A bank"})).ok()["id"].take();
        service
            .post(&format!("/v1/partners/{partner}/approval"), json!({}))
            .ok();
        let usual = json!({"partner": partner, "purpose": "crop loans", "valid_until": "2099-12-31", "document": "MoU 7"});
        terms
            .as_object_mut()
            .unwrap()
            .extend(usual.as_object().unwrap().clone());
        let id = service.post("/v1/agreements", terms.clone()).ok()["id"].take();
        let key = service.with_key(json!({"role": "partner", "agreement": id}));
        Self {
            partner: format!("/v1/partners/{partner}"),
            terms,
            id,
            key,
        }
    }

    fn grant(&self, caller: &Caller, farmer: &str, fields: Value) -> Value {
        caller
            .post(
                &format!("/v1/farmers/{farmer}/consents"),
                json!({"agreement": self.id, "fields": fields, "evidence": "form 12"}),
            )
            .ok()
    }

    fn fields_of(&self, farmer: &str) -> Vec<String> {
        self.key.get(&format!("/v1/shared/farmers/{farmer}")).ok()["fields"]
            .as_object()
            .unwrap()
            .keys()
            .cloned()
            .collect()
    }
}

fn registry() -> Service {
    let service = small_registry();
    let gita = json!({"name": "Gita Das", "village": 1111, "crop": "Rice", "account": ACCOUNT, "aadhaar": aadhaar(1), "area": 2});
    agreed(&service, "F1", gita);
    agreed(
        &service,
        "F2",
        json!({"name": "Sita Jena", "village": 2111, "crop": "Rice"}),
    );
    service.load(
        "kalia",
        json!({"id": "F3", "farmer": "F3", "name": "Ramesh Sahu", "village": 1111}),
    );
    service
}

/// Lets a consent or key run out without waiting for it.
fn expire(service: &Service, statement: &str) {
    service.database.sql(&format!(
        "SET session_replication_role = replica; {statement}"
    ));
}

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

#[test]
fn the_feed_tells_of_shared_changes_and_withdrawals_and_of_nothing_else() {
    let service = registry();
    let deal = Deal::new(&service, json!({"fields": ["crop"]}));
    let mut cursor = "0".to_owned();
    let mut news = || {
        let feed = deal
            .key
            .get(&format!("/v1/shared/changes?after={cursor}"))
            .ok();
        cursor = feed["next"].as_str().unwrap().into();
        items(&feed)
            .iter()
            .map(|change| {
                format!(
                    "{} {}",
                    change["farmer"], change["record"]["fields"]["crop"]["value"]
                )
                .replace('"', "")
            })
            .collect::<Vec<_>>()
    };
    let consents = ["F1", "F2"].map(|farmer| deal.grant(&service, farmer, json!(["crop"])));
    assert_eq!(news(), ["F1 paddy", "F2 paddy"]);
    agreed(
        &service,
        "F1",
        json!({"name": "Another Name", "crop": "Rice"}),
    );
    agreed(&service, "F2", json!({"crop": "Ragi"}));
    assert_eq!(news(), ["F2 millet"]);

    service
        .delete(&format!("/v1/consents/{}", consents[0]["id"]))
        .ok();
    expire(
        &service,
        "UPDATE consents SET valid_until = now() WHERE farmer = 'F2'",
    );
    assert_eq!(news(), ["F1 null", "F2 null"]);
    assert!(news().is_empty());

    // Only a farmer whom the partner has read since is withdrawn again.
    for farmer in ["F1", "F3"] {
        let consent = deal.grant(&service, farmer, json!(["crop"]));
        deal.key.get("/v1/shared/farmers/F1");
        service
            .delete(&format!("/v1/consents/{}", consent["id"]))
            .ok();
    }
    assert_eq!(news(), ["F1 null"]);
    assert_eq!(
        each(&service.get("/v1/farmers/F1/consents").ok(), "ended_by"),
        ["admin key"; 2]
    );
}

#[test]
fn no_sequence_of_grants_withdrawals_expiries_and_merges_shows_what_was_not_allowed() {
    let (service, fields) = (small_registry(), ["name", "note", "crop"]);
    let mut farmers: Vec<String> = (0..10).map(|n| format!("F{n}")).collect();
    farmers.iter().for_each(|farmer| {
        agreed(
            &service,
            farmer,
            json!({"name": "Gita Das", "note": farmer, "crop": "Rice", "area": 1}),
        )
    });
    let deal = Deal::new(
        &service,
        json!({"fields": fields, "min_confidence": 0, "requests_per_minute": 100_000}),
    );
    let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(2027);
    let (mut live, mut merges, mut seen) = (
        BTreeMap::<i64, (String, &str)>::new(),
        Vec::<Value>::new(),
        0,
    );

    for _ in 0..150 {
        let (farmer, other) = (
            farmers.choose(&mut random).unwrap().clone(),
            farmers.choose(&mut random).unwrap().clone(),
        );
        let consent = live
            .keys()
            .nth(random.random_range(0..live.len().max(1)))
            .copied();
        match (random.random_range(0..10), consent) {
            (0, Some(id)) => {
                _ = (
                    service.delete(&format!("/v1/consents/{id}")).ok(),
                    live.remove(&id),
                )
            }
            (1, Some(id)) => {
                _ = (
                    expire(
                        &service,
                        &format!("UPDATE consents SET valid_until = now() WHERE id = {id}"),
                    ),
                    live.remove(&id),
                )
            }
            (2, _) if farmer != other => {
                merges.push(
                    service
                        .post("/v1/merges", json!({"survivor": farmer, "absorbed": other}))
                        .ok(),
                );
                farmers.retain(|kept| *kept != other);
                live.retain(|_, (who, _)| ![&farmer, &other].contains(&&*who));
            }
            (3, _) if !merges.is_empty() => {
                let undone = service
                    .delete(&format!("/v1/merges/{}", merges.pop().unwrap()["id"]))
                    .ok();
                farmers.push(undone["absorbed"].as_str().unwrap().into());
                live.retain(|_, (who, _)| undone["survivor"] != *who);
            }
            _ => {
                let field = *fields.choose(&mut random).unwrap();
                live.insert(
                    deal.grant(&service, &farmer, json!([field]))["id"]
                        .as_i64()
                        .unwrap(),
                    (farmer, field),
                );
            }
        }
        let allowed: BTreeSet<(String, String)> = live
            .values()
            .map(|(farmer, field)| (farmer.clone(), field.to_string()))
            .collect();
        let exported = deal
            .key
            .download("/v1/shared/export.csv")
            .into_iter()
            .map(|row| (row["farmer"].clone(), row["field"].clone()));
        assert_eq!(exported.collect::<BTreeSet<_>>(), allowed);

        let (mut listed, mut after) = (BTreeSet::new(), String::new());
        loop {
            let page = deal
                .key
                .get(&format!("/v1/shared/farmers?limit=3{after}"))
                .ok();
            for record in items(&page) {
                listed.extend(
                    record["fields"]
                        .as_object()
                        .unwrap()
                        .keys()
                        .map(|field| (record["id"].as_str().unwrap().to_owned(), field.clone())),
                );
            }
            let Some(next) = page["next"].as_str() else {
                break;
            };
            after = format!("&after={next}");
        }
        assert_eq!(listed, allowed);
        seen += allowed.len();
    }
    assert!(seen > 500, "too little was shared to prove anything");
}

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

    service.post("/v1/withdrawals", json!({"consents": items(&receipts).iter().map(|receipt| &receipt["id"]).collect::<Vec<_>>()})).ok();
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
