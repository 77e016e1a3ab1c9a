//! What follows when a source, a rollback or the pass moves a record.

use super::*;

const RAMS: &str = "50100234561111";
const SITAS: &str = "50100234562222";

fn sita(farmer: &str) -> Value {
    json!({"id": 9, "farmer": farmer, "name": "Sita Das", "village": 1111, "account": SITAS})
}

/// Sita's record in `ppas` is filed under Ram's id, F1.
fn misfiled() -> Service {
    let service = small_registry();
    service.load(
        "kalia",
        json!([
            {"id": 1, "farmer": "F1", "name": "Ram Sahu", "village": 1111, "account": RAMS},
            {"id": 2, "farmer": "F2", "name": "Sita Das", "village": 1111, "account": SITAS},
        ]),
    );
    service.load("ppas", sita("F1"));
    service
}

fn approve(service: &Service, correction: &Value) {
    let path = format!("/v1/corrections/{}/approval", correction["id"]);
    let officer = service.with_key(json!({"role": "officer"}));
    officer.post(&path, json!({})).ok();
}

fn statuses(service: &Service, farmer: &str) -> Vec<String> {
    let history = service.get(&format!("/v1/farmers/{farmer}/corrections"));
    each(&history.ok(), "status")
}

#[test]
fn a_correction_lapses_when_a_source_moves_a_record_and_returns_if_that_load_is_rolled_back() {
    let service = misfiled();
    approve(
        &service,
        &service.correct("F1", "account", json!("50100234563333")),
    );
    let moving = service.load("ppas", sita("F2"));
    assert_eq!(service.value("F1", "account"), "XXXXXXXX1111");
    assert_eq!(statuses(&service, "F1"), ["lapsed"]);

    service.roll_back(&moving).ok();
    assert_eq!(service.value("F1", "account"), "XXXXXXXX3333");
}

#[test]
fn a_correction_made_before_a_stray_record_came_stays() {
    let service = misfiled();
    service.correct("F2", "area", json!(2));
    service.load(
        "ration",
        json!({"id": 1, "farmer": "F2", "name": "Ram Sahu"}),
    );
    service.load(
        "ration",
        json!({"id": 1, "farmer": "F1", "name": "Ram Sahu"}),
    );
    assert_eq!(service.value("F2", "area"), 2);
}

#[test]
fn a_record_that_is_retired_and_comes_back_under_another_id_has_moved() {
    let service = misfiled();
    service.correct("F1", "area", json!(2));
    let snapshot = "/v1/sources/ppas/records?snapshot=true&confirm=true";
    service.post(snapshot, json!([])).ok();
    assert_eq!(statuses(&service, "F1"), ["applied"]);
    service.load("ppas", sita("F2"));
    assert_eq!(statuses(&service, "F1"), ["lapsed"]);
}

#[test]
fn a_correction_follows_all_of_its_records_to_a_new_id_and_waits_for_approval_there() {
    let service = small_registry();
    service.load("ppas", sita("F1"));
    let correction = service.correct("F1", "area", json!(2));
    service.load("ppas", sita("F7"));
    assert_eq!(service.value("F7", "area"), Value::Null);
    approve(&service, &correction);
    assert_eq!(service.value("F7", "area"), 2);

    service.load("ppas", json!({"id": 3, "farmer": "F1", "name": "Ram Sahu"}));
    assert_eq!(service.value("F1", "area"), Value::Null);
}

#[test]
fn whoever_gets_an_id_after_a_rollback_inherits_no_correction_or_consent() {
    let service = small_registry();
    let mistake = service.load("ppas", sita("F1"));
    let deal = Deal::new(&service, json!({"fields": ["name"], "min_confidence": 0}));
    deal.grant(&service, "F1", json!(["name"]));
    service.correct("F1", "area", json!(2));
    service.roll_back(&mistake).ok();

    let ram = json!({"id": 3, "farmer": "F1", "name": "Ram Sahu"});
    service.load("ppas", json!([sita("F2"), ram]));
    assert_eq!(service.value("F1", "area"), Value::Null);
    assert_eq!(statuses(&service, "F1"), ["pending"]);
    deal.key.get("/v1/shared/farmers/F1").refused(404, "farmer");
}

#[test]
fn a_correction_lapses_when_the_pass_takes_a_link_back() {
    let service = small_registry();
    arrive(
        &service,
        "kalia",
        "1",
        with(ramesh(), json!({"farmer": "KO1"})),
    );
    assert_eq!(arrive(&service, "ppas", "1", ramesh()), "KO1");
    service.correct("KO1", "area", json!(2));
    let brother = json!({"name": "Bijay Nayak", "father": "Hari Nayak", "born": "09/11/1990"});
    assert_eq!(
        arrive(&service, "ppas", "1", with(ramesh(), brother)),
        "KO1"
    );

    service.run_and_relink();
    assert_ne!(service.holder("ppas", "1"), "KO1");
    assert_eq!(statuses(&service, "KO1"), ["lapsed"]);
}

#[test]
fn a_consent_during_a_load_is_taken_at_once_and_ends_with_the_move() {
    let service = misfiled();
    let deal = Deal::new(&service, json!({"fields": ["name"], "min_confidence": 0}));
    std::thread::scope(|scope| {
        let block = service.database.block("vault");
        scope.spawn(|| service.load("ppas", sita("F2")));
        service.database.await_blocked("vault");
        deal.grant(&service, "F1", json!(["name"]));
        drop(block);
    });
    deal.key.get("/v1/shared/farmers/F1").refused(404, "farmer");
}

#[test]
fn a_consent_that_waits_while_its_farmers_records_move_is_refused() {
    let service = misfiled();
    let deal = Deal::new(&service, json!({"fields": ["name"], "min_confidence": 0}));
    let consent = json!({"agreement": deal.id, "fields": ["name"], "evidence": "form"});
    std::thread::scope(|scope| {
        let block = service.database.block("survey_farmers");
        scope.spawn(|| service.load("ppas", sita("F2")));
        service.database.await_blocked("survey_farmers");
        let consenting = scope.spawn(|| service.post("/v1/farmers/F1/consents", consent));
        let waiting = "pg_locks WHERE locktype = 'advisory' AND NOT granted
                       AND database = (SELECT oid FROM pg_database WHERE datname = current_database())";
        eventually("the consent waits", || {
            (service.database.count(waiting) > 0).then_some(())
        });
        drop(block);
        consenting.join().unwrap().refused(409, "just moved");
    });
}

#[test]
fn survey_questions_lapse_when_a_record_leaves_and_follow_a_merge() {
    let service = misfiled();
    service.run();
    let asked = json!({"farmers": 2, "fields": ["name"]});
    let survey = format!(
        "/v1/surveys/{}",
        service.post("/v1/surveys", asked).ok()["id"]
    );
    service.load("ppas", sita("F2"));
    service.load("kalia", json!({"id": 3, "farmer": "F3", "name": "S Das"}));
    service.merge("F3", "F2");

    let sheet = service.download(&format!("{survey}/sheet.csv"));
    assert_eq!(each(&json!(sheet), "farmer"), ["F2"]);
    let answers = "farmer,field,correct,true_value\nF1,name,no,Sita Dash\nF2,name,no,Sita Jena\n";
    let report = service.post_csv(&format!("{survey}/answers"), answers).ok();
    assert!(each(&report["problems"], "reason")[0].contains("records have left"));
    assert_eq!(
        [service.value("F1", "name"), service.value("F3", "name")],
        ["Ram Sahu", "Sita Jena"]
    );
}

#[test]
fn a_review_lapses_when_its_evidence_leaves() {
    let service = duplicates(&["KO1", "KO2"]);
    let review = reviews(&service).remove(0);
    service.load(
        "ration",
        json!({"id": 1, "farmer": "KO2", "name": "Gita Das"}),
    );
    arrive(
        &service,
        "ppas",
        "KO2",
        with(ramesh(), json!({"farmer": "KO9"})),
    );
    assert!(reviews(&service).is_empty());
    let decision = format!("/v1/reviews/{}/decision", review["id"]);
    service
        .post(&decision, json!({"decision": "merge"}))
        .refused(409, "lapsed");
}

#[test]
fn a_split_holds_whenever_the_source_gives_the_same_id_again() {
    let service = misfiled();
    let leaving = json!({"records": [{"source": "ppas", "record_id": "9"}]});
    let new_farmer = service.post("/v1/farmers/F1/splits", leaving).ok()["id"].take();
    service.load("ppas", sita("F2"));
    assert_eq!(service.holder("ppas", "9"), "F2");
    service.load("ppas", sita("F1"));
    assert_eq!(service.holder("ppas", "9"), new_farmer);
}
