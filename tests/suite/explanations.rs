use serde_json::json;

use crate::support::*;

#[test]
fn the_parts_add_up_to_the_score_under_every_model() {
    let service = Simulation::new(300, 4).loaded();
    for model in [
        "vote",
        "truthfinder",
        "truthfinder-2007",
        "truthfinder-plus",
    ] {
        service.run_model(model);
        let record = service.farmer("KO10000004");
        for (field, golden) in record["fields"].as_object().unwrap() {
            let explanation = service
                .get(&format!("/v1/farmers/KO10000004/fields/{field}"))
                .ok();
            for member in ["value", "confidence", "flagged"] {
                assert_eq!(explanation[member], golden[member], "{model} {field}");
            }
            for candidate in explanation["candidates"].as_array().unwrap() {
                let contributions = candidate["contributions"]
                    .as_array()
                    .unwrap()
                    .iter()
                    .map(|part| number(&part["amount"]));
                let total = contributions.sum::<f64>()
                    + number(&candidate["prior"])
                    + number(&candidate["calibration"]);
                assert!(
                    (total - number(&candidate["score"])).abs() < 1e-9,
                    "{model} {candidate}"
                );
            }
        }
    }
}

#[test]
fn an_explanation_shows_who_said_what_as_written_and_when() {
    let service = small_registry();
    service.load(
        "kalia",
        json!([
            {"id": 1, "farmer": "F1", "updated": "01/02/2026", "name": "Sri Bijay Sahoo"},
            {"id": 2, "farmer": "F1", "updated": "01/02/2020", "name": "Ajay Sahoo"},
        ]),
    );
    service.load("ppas", json!({"id": 1, "farmer": "F1", "name": "ବିଜୟ ସାହୁ"}));
    service.load(
        "ration",
        json!({"id": 1, "farmer": "F1", "name": "Gita Das"}),
    );
    service.run_model("vote");

    let explanation = service.get("/v1/farmers/F1/fields/name").ok();
    assert_eq!(
        each(&explanation["candidates"][0]["claims"], "written"),
        ["Sri Bijay Sahoo", "ବିଜୟ ସାହୁ"]
    );
    assert_eq!(
        explanation["candidates"][0]["claims"][0]["observed_at"],
        "2026-02-01"
    );
    assert_eq!(each(&explanation["superseded"], "written"), ["Ajay Sahoo"]);
    assert_eq!(
        explanation["summary"],
        "Sri Bijay Sahoo is 67% likely to be right: it comes from kalia and ppas, against Gita Das from ration."
    );
}

#[test]
fn near_values_support_each_other() {
    let service = small_registry();
    for (farmer, rival) in [("near", "01/01/1971"), ("far", "17/08/1985")] {
        service.load(
            "kalia",
            json!({"id": farmer, "farmer": farmer, "born": "05/03/1971"}),
        );
        service.load(
            "ppas",
            json!({"id": farmer, "farmer": farmer, "born": rival}),
        );
    }
    let [near, far] = ["near", "far"].map(|farmer| service.farmer(farmer)["fields"]["born"].take());
    assert_eq!(near["value"], "1971-03-05");
    assert!(
        number(&near["confidence"]) > number(&far["confidence"]) + 0.2,
        "{near} {far}"
    );
}

#[test]
fn a_source_gets_back_the_values_that_it_probably_has_wrong() {
    let service = small_registry();
    agreed(
        &service,
        "F1",
        json!({"crop": "Rice", "mobile": "6000000001", "area": 1}),
    );
    service.load(
        "ration",
        json!({"id": "F1", "farmer": "F1", "crop": "Ragi", "mobile": "7123456780", "area": 1}),
    );
    service.run();

    let suspects = service.download("/v1/sources/ration/suspects.csv");
    let found: Vec<_> = suspects
        .iter()
        .map(|row| {
            [
                &row["record_id"],
                &row["field"],
                &row["written"],
                &row["likelier_value"],
            ]
        })
        .collect();
    assert_eq!(
        found,
        [
            ["F1", "mobile", "7123456780", ""],
            ["F1", "crop", "Ragi", "paddy"]
        ]
    );
    assert!(
        service
            .download("/v1/sources/kalia/suspects.csv")
            .is_empty()
    );
}
