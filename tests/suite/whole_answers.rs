//! An export, search or list holds everything that was acknowledged before it was asked for.

use serde_json::json;

use crate::support::*;

/// No summary is refreshed until the session is dropped.
fn stall_a_run(service: &Service) -> Session {
    let block = service.database.block("lineage");
    service.post("/v1/runs", json!({})).ok();
    service.database.await_blocked("lineage");
    block
}

fn residents(service: &Service, farmers: std::ops::Range<u32>) {
    let rows = farmers.map(|n| format!("{n},F{n:05},1111\n"));
    let csv = format!("id,farmer,village\n{}", String::from_iter(rows));
    service
        .post_csv("/v1/sources/kalia/records?allow_missing=true", csv)
        .ok();
}

fn farmers_in(caller: &Caller, export: &str) -> Vec<String> {
    let mut farmers = each(&json!(caller.download(export)), "farmer");
    farmers.dedup();
    farmers
}

#[test]
fn what_arrives_or_moves_during_a_run_is_in_every_answer_about_its_new_place() {
    let service = small_registry();
    let gita = |village: u32| json!({"name": "Gita Das", "village": village, "crop": "Rice"});
    agreed(&service, "F1", gita(1111));
    agreed(&service, "F2", gita(1111));
    service.run_and_relink();
    let _run = stall_a_run(&service);
    agreed(&service, "F2", gita(2111));
    agreed(&service, "F3", gita(2111));

    for (place, village, expected) in [("1", "1111", &["F1"][..]), ("2", "2111", &["F2", "F3"])] {
        for export in ["golden", "links", "flags"] {
            let path = format!("/v1/exports/{export}.csv?place={place}");
            assert_eq!(farmers_in(&service, &path), expected, "{path}");
        }
        let search = json!({"place": place, "rules": [{"field": "crop", "in": ["paddy"]}]});
        let by_name = json!({"name": "Gita", "village": village});
        let flags = service.get(&format!("/v1/flags?place={place}"));
        assert_eq!(each(&flags.ok(), "farmer"), expected);
        assert_eq!(
            each(&service.post("/v1/searches", search).ok(), "farmer"),
            expected
        );
        assert_eq!(
            each(&service.post("/v1/lookups", by_name).ok(), "id"),
            expected
        );
    }
}

#[test]
fn pending_corrections_and_reviews_go_with_a_farmer_who_moves_during_a_run() {
    let service = small_registry();
    let twin = |village: u32| json!({"name": "Gita Das", "village": village, "mobile": "6000000001", "born": "05/03/1971"});
    agreed(&service, "F1", twin(1111));
    agreed(&service, "F2", twin(1111));
    service.run_and_relink();
    service.correct("F1", "account", json!("000111222333"));
    let waiting = |place: &str| {
        let officer = service.with_key(json!({"role": "officer", "places": [place]}));
        ["/v1/corrections", "/v1/reviews"].map(|list| items(&officer.get(list).ok()).len())
    };
    assert_eq!([waiting("1"), waiting("2")], [[1, 1], [0, 0]]);

    let _run = stall_a_run(&service);
    agreed(&service, "F1", twin(2111));
    agreed(&service, "F2", twin(2111));
    assert_eq!([waiting("1"), waiting("2")], [[0, 0], [1, 1]]);
}

#[test]
fn with_too_much_unfiled_a_search_is_refused_and_an_export_is_still_whole() {
    let service = small_registry();
    residents(&service, 0..1);
    service.run_and_relink();
    let run = stall_a_run(&service);
    residents(&service, 1..6000);
    let moved = "code,level,name,parent\n1111,village,Nuagaon,211\n";
    service.post_csv("/v1/places", moved).ok();

    assert_eq!(
        farmers_in(&service, "/v1/exports/golden.csv?place=2").len(),
        6000
    );
    let refusal = service.post("/v1/searches", json!({"place": "2"}));
    assert_eq!(refusal.retry_after, "5");
    refusal.refused(503, "would not be whole");
    drop(run);
    assert_eq!(
        items(&service.post("/v1/searches", json!({"place": "2"})).ok()).len(),
        100
    );
}

#[test]
fn an_export_has_each_record_once_however_records_move_while_it_is_read() {
    let service = small_registry();
    residents(&service, 0..40_000);
    let before = service.download("/v1/exports/links.csv");
    let during = std::thread::scope(|scope| {
        let block = service.database.block("download_pages");
        let reading = scope.spawn(|| service.download("/v1/exports/links.csv"));
        service.database.await_blocked("download_pages");
        service.merge("F00000", "F39999");
        service.merge("F39998", "F00001");
        drop(block);
        reading.join().unwrap()
    });
    assert!(before == during);
}

#[test]
fn a_download_breaks_off_when_its_key_is_revoked() {
    let service = small_registry();
    residents(&service, 0..10_000);
    let officer = service.with_key(json!({"role": "officer"}));
    std::thread::scope(|scope| {
        let block = service.database.block("download_pages");
        let reading =
            scope.spawn(|| officer.try_send("GET", "/v1/exports/links.csv", "text/csv", ""));
        service.database.await_blocked("download_pages");
        service.delete("/v1/keys/1").ok();
        drop(block);
        assert!(reading.join().unwrap().is_none());
    });
}
