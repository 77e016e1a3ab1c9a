//! Undoing merges, in any order.

use super::*;

/// Each of A, B and C has one record in `kalia`, under their own id.
fn three_farmers() -> Service {
    let service = small_registry();
    for (id, name) in [("A", "Ram Sahu"), ("B", "Sita Das"), ("C", "Hari Nayak")] {
        let record =
            json!({"farmer": id, "name": name, "village": 1111, "account": "000111222333"});
        arrive(&service, "kalia", id, record);
    }
    service
}

#[test]
fn merges_undone_out_of_order_give_each_farmer_their_own_records() {
    let service = three_farmers();
    let b_into_c = service.merge("C", "B");
    let c_into_a = service.merge("A", "C");
    service.delete(&b_into_c).ok();
    let b_into_a = service.merge("A", "B");
    service.delete(&c_into_a).ok();
    service.delete(&b_into_a).ok();
    let ids = ["A", "B", "C"];
    assert_eq!(ids.map(|id| service.holder("kalia", id)), ids);
}

#[test]
fn an_undo_respects_an_id_that_the_source_corrected_meanwhile() {
    let service = three_farmers();
    arrive(&service, "kalia", "9", json!({"farmer": "B"}));
    let merge = service.merge("A", "B");
    arrive(&service, "kalia", "9", json!({"farmer": "A"}));
    service.delete(&merge).ok();
    assert_eq!(service.holder("kalia", "9"), "A");
}

#[test]
fn a_record_linked_during_a_merge_goes_with_the_side_that_it_is_more_like() {
    let service = three_farmers();
    arrive(
        &service,
        "ppas",
        "1",
        with(ramesh(), json!({"farmer": "B"})),
    );
    let merge = service.merge("A", "B");
    assert_eq!(arrive(&service, "ration", "1", ramesh()), "A");
    service.delete(&merge).ok();
    assert_eq!(service.holder("ration", "1"), "B");
}

#[test]
fn an_undo_gives_consents_back_unless_something_has_happened_since() {
    let service = three_farmers();
    let deal = Deal::new(&service, json!({"fields": ["name"], "min_confidence": 0}));
    let shared = || each(&deal.key.get("/v1/shared/farmers").ok(), "id");
    let receipts = ["A", "B", "C"].map(|farmer| deal.grant(&service, farmer, json!(["name"])));
    let receipt = |index: usize| format!("/v1/consents/{}", receipts[index]["id"]);

    let merge = service.merge("A", "B");
    assert_eq!(shared(), ["C"]);
    assert_eq!(service.get(&receipt(1)).ok()["suspended"], true);
    service.delete(&merge).ok();
    assert_eq!(shared(), ["A", "B", "C"]);
    assert_eq!(service.get(&receipt(1)).ok()["ended_at"], Value::Null);

    let merge = service.merge("A", "B");
    service.delete(&receipt(1)).ok();
    service.delete(&merge).ok();
    assert_eq!(shared(), ["A", "C"]);

    let merge = service.merge("A", "C");
    arrive(&service, "ppas", "1", json!({"farmer": "C"}));
    service.delete(&merge).ok();
    assert_eq!(shared(), ["A"]);
}

#[test]
fn an_undo_gives_back_a_confirmation_that_the_merge_sent_for_approval() {
    let service = three_farmers();
    service.correct("B", "account", json!("000111222333"));
    let merge = service.merge("A", "B");
    assert_eq!(each(&service.get("/v1/corrections").ok(), "farmer"), ["A"]);
    service.delete(&merge).ok();
    let history = service.get("/v1/farmers/B/corrections").ok();
    assert_eq!(each(&history, "status"), ["applied"]);
}

#[test]
fn an_undo_gives_back_the_reviews_that_the_merge_closed() {
    let service = duplicates(&["KO1", "KO2", "KO3"]);
    let pairs = || BTreeSet::from_iter(each(&json!(reviews(&service)), "farmers"));
    let merge = service.merge("KO1", "KO2");
    assert_eq!(pairs(), [r#"["KO1","KO3"]"#.to_owned()].into());
    service.delete(&merge).ok();
    let expected = [r#"["KO1","KO3"]"#, r#"["KO2","KO3"]"#];
    assert_eq!(pairs(), expected.map(String::from).into());
}

#[test]
fn a_notice_follows_its_farmer_through_a_merge_and_back() {
    let service = three_farmers();
    service.run_and_relink();
    let campaign = format!(
        "/v1/campaigns/{}",
        service.post("/v1/campaigns", json!({})).ok()["id"]
    );
    service.post(&format!("{campaign}/release"), json!({})).ok();
    arrive(
        &service,
        "kalia",
        "D",
        json!({"farmer": "D", "village": 1111}),
    );
    let notices = || {
        let rows = service.download(&format!("{campaign}/notices.csv"));
        Vec::from_iter(
            rows.iter()
                .map(|row| format!("{} {}", row["farmer"], row["status"])),
        )
    };

    let merges = [service.merge("D", "A"), service.merge("C", "B")];
    assert_eq!(notices(), ["B skipped", "C listed", "D listed"]);
    assert_eq!(
        each(&service.get("/v1/worklist").ok(), "farmer"),
        ["C", "D"]
    );
    merges
        .iter()
        .for_each(|merge| _ = service.delete(merge).ok());
    assert_eq!(notices(), ["A listed", "B listed", "C listed"]);
}
