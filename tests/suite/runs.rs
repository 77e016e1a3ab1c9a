use chrono::{TimeZone, Utc};
use pramana::runs::Schedule;
use serde_json::json;

use crate::support::*;

#[test]
fn the_default_model_is_more_accurate_and_better_calibrated_than_plain_truthfinder() {
    let simulation = Simulation::new(2500, 1);
    let (service, truth) = (simulation.loaded(), simulation.truth());
    service.run_model("truthfinder");
    let [plain_accuracy, _, plain_brier] = truth.score(&service.download("/v1/exports/golden.csv"));
    let run = service.run();
    let [accuracy, confidence, brier] = truth.score(&service.download("/v1/exports/golden.csv"));

    assert!(
        accuracy > plain_accuracy && accuracy > 0.92,
        "{accuracy} against {plain_accuracy}"
    );
    assert!(
        brier < plain_brier && (confidence - accuracy).abs() < 0.02,
        "{brier}, {confidence}"
    );

    let report = &run["report"];
    assert_eq!(
        (&run["model"], &run["progress"], &report["converged"]),
        (&json!("truthfinder-plus"), &json!(1.0), &json!(true))
    );
    assert!(number(&report["versus_truthfinder"]["different_winner"]) > 0.0);
    let names = &report["fields"]["name"];
    assert!(number(&names["trust"]["kcc_banks"]) > number(&names["trust"]["ama_krushi"]));
    assert!(number(&report["fields"]["mobile"]["yearly_change"]) > 0.0);
    assert!(report["fields"]["gender"]["yearly_change"].is_null());

    let mut pairs: Vec<_> = each(&report["copying"], "copier")
        .into_iter()
        .zip(each(&report["copying"], "original"))
        .collect();
    // The two copiers of one source do share its mistakes.
    pairs.retain(|(copier, original)| {
        [copier, original] != ["go_sugam", "secc"] && [copier, original] != ["secc", "go_sugam"]
    });
    assert_eq!(
        json!(
            pairs
                .into_iter()
                .collect::<std::collections::BTreeMap<_, _>>()
        ),
        simulation.json("copiers.json")
    );
}

#[test]
fn a_newer_claim_wins_in_a_field_that_changes() {
    let service = small_registry();
    for (source, stride) in SOURCES.into_iter().zip([1, 7, 49]) {
        // Every other farmer changed numbers, in one of the last six years.
        let record = |n: u64| {
            let year = 2019 + n / stride % 7;
            let mobile = 6_000_000_000
                + 7919 * n
                + u64::from(n.is_multiple_of(2) && year >= 2020 + n % 11 % 6) * 1_111_111_111;
            json!({"id": n, "farmer": format!("F{n}"), "updated": format!("{year}-01-05"), "mobile": mobile})
        };
        service.load(source, (0..2000).map(record).collect());
    }
    for (farmer, newer, older) in [("A", "kalia", "ppas"), ("B", "ppas", "kalia")] {
        service.load(newer, json!({"id": farmer, "farmer": farmer, "updated": "2025-01-05", "mobile": "9123456780"}));
        service.load(older, json!({"id": farmer, "farmer": farmer, "updated": "2019-01-05", "mobile": "8765043219"}));
    }
    service.run();
    assert_eq!(
        ["A", "B"].map(|farmer| service.value(farmer, "mobile")),
        ["9123456780"; 2]
    );
}

#[test]
fn results_depend_on_neither_load_order_nor_keys_nor_earlier_runs() {
    let simulation = Simulation::new(300, 2);
    let first = simulation.loaded();
    first.run();

    let second = simulation.bare_service();
    for source in simulation.sources().iter().rev() {
        second
            .put(
                &format!("/v1/sources/{source}"),
                simulation.json("sources.json")[source].take(),
            )
            .ok();
        let mut export = rows(&simulation.export(source));
        export.reverse();
        second
            .post_csv(&format!("/v1/sources/{source}/records"), to_csv(&export))
            .ok();
        if source == "ppas" {
            second.run();
        }
    }
    second.run();
    for export in [
        "/v1/exports/golden.csv",
        "/v1/exports/plots.csv",
        "/v1/exports/flags.csv",
    ] {
        assert!(
            first.get(export).text == second.get(export).text,
            "{export} differs"
        );
    }
}

#[test]
fn reads_go_on_during_a_run_and_see_one_model_or_the_other() {
    let service = Simulation::new(400, 3).loaded();
    service.run_model("vote");
    let before = service.farmer("KO10000001");
    let run = service.post("/v1/runs", json!({})).ok();
    assert_eq!(run["status"], "queued");

    let after = eventually("the new model shows", || {
        assert!(!items(&service.get("/v1/flags?limit=3").ok()).is_empty());
        Some(service.farmer("KO10000001")).filter(|record| *record != before)
    });
    assert_eq!(after["run"], run["id"]);
    assert_eq!(after, service.farmer("KO10000001"));
}

#[test]
fn an_earlier_model_can_be_published_again() {
    let service = small_registry();
    agreed(&service, "F1", json!({"crop": "Rice"}));
    let first = service.run_model("truthfinder");
    let fields = service.farmer("F1")["fields"].take();
    service.load(
        "ppas",
        (2..40)
            .map(|n| json!({"id": n, "farmer": format!("F{n}"), "crop": "Rice"}))
            .collect(),
    );
    service.run();
    assert_ne!(service.farmer("F1")["fields"], fields);

    let again = service.published(
        service
            .post(
                &format!("/v1/runs/{}/republication", first["id"]),
                json!({}),
            )
            .ok(),
    );
    assert_eq!(
        (&service.farmer("F1")["fields"], &again["report"]["farmers"]),
        (&fields, &json!(39))
    );
    assert_eq!(
        each(&service.get("/v1/runs").ok(), "current"),
        ["true", "false", "false"]
    );
    assert_eq!(
        each(&service.get("/v1/sources/ppas/trust").ok(), "model"),
        ["truthfinder", "truthfinder-plus", "truthfinder"]
    );
}

#[test]
fn an_empty_registry_runs_under_every_model() {
    let service = Service::start();
    for model in [
        "vote",
        "truthfinder",
        "truthfinder-2007",
        "truthfinder-plus",
    ] {
        assert_eq!(service.run_model(model)["report"]["farmers"], 0);
    }
    service
        .post("/v1/runs", json!({"model": "oracle"}))
        .refused(422, "truthfinder-2007");
}

#[test]
fn missed_months_are_caught_up_once_and_a_new_database_has_missed_none() {
    let service = Service::start();
    assert_eq!(service.run()["id"], 1);
    let database = service.kill();
    database.sql("UPDATE state SET scheduled_until = now() - interval '100 days'");

    let replicas = [Service::on(database.clone()), Service::on(database)];
    eventually("a run is scheduled", || {
        (replicas[0].get("/v1/runs/2").status == 200).then_some(())
    });
    replicas[1].run();
    assert_eq!(
        each(&replicas[0].get("/v1/runs").ok(), "requested_by"),
        ["admin key", "schedule", "admin key"]
    );
}

#[test]
fn the_schedule_keeps_indias_time() {
    let schedule: Schedule = "0 2 1 * *".parse().unwrap();
    let two_in_india = Utc.with_ymd_and_hms(2026, 5, 31, 20, 30, 0).unwrap();
    assert_eq!(
        schedule.last_due(two_in_india + chrono::Duration::milliseconds(60_500)),
        Some(two_in_india)
    );
    assert!(schedule.last_due(two_in_india - chrono::Duration::minutes(1)) < Some(two_in_india));
}

#[test]
fn an_interrupted_run_resumes_at_the_next_start() {
    let database = Service::start().kill();
    database.sql(
        "INSERT INTO runs (method, requested_by, status, attempts)
                  VALUES ('\"vote\"', 'schedule', 'running', 1)",
    );
    assert_eq!(
        Service::on(database).published(json!({"id": 1}))["current"],
        true
    );
}
