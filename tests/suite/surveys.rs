use serde_json::json;

use crate::support::*;

fn draw(service: &Service, request: serde_json::Value) -> (String, Vec<Row>) {
    let path = format!(
        "/v1/surveys/{}",
        service.post("/v1/surveys", request).ok()["id"]
    );
    let sheet = service.download(&format!("{path}/sheet.csv"));
    (path, sheet)
}

fn answer(row: &mut Row, correct: &str, true_value: &str) {
    row.extend([
        ("correct".into(), correct.into()),
        ("true_value".into(), true_value.into()),
    ]);
}

fn answer_truly(sheet: &mut [Row], truth: &Truth) {
    for row in sheet {
        let true_value = truth.of(row).to_owned();
        if truth.allows(row) {
            answer(row, "yes", "")
        } else {
            answer(row, "no", &true_value)
        }
    }
}

#[test]
fn a_survey_stands_for_the_whole_registry() {
    let simulation = Simulation::new(1600, 5);
    let (service, truth) = (simulation.loaded(), simulation.truth());
    let farmers = number(&service.run()["report"]["farmers"]);
    let [accuracy, _, brier] = truth.score(&service.download("/v1/exports/golden.csv"));
    let (survey, mut sheet) = draw(&service, json!({"farmers": 300}));

    let design = "SELECT count(*) || ' ' || round(sum(weight)) || ' ' || count(DISTINCT stratum) FILTER (WHERE home <> '')
                  FROM survey_farmers";
    assert_eq!(service.database.sql(design), [format!("300 {farmers} 8")]);

    answer_truly(&mut sheet, &truth);
    for part in sheet.chunks(sheet.len() / 2 + 1) {
        assert_eq!(
            service
                .post_csv(&format!("{survey}/answers"), to_csv(part))
                .ok()["accepted"],
            part.len()
        );
    }
    let report = service.get(&format!("{survey}/report")).ok();
    let (published, plain) = (
        &report["overall"]["published"],
        &report["overall"]["truthfinder"],
    );
    assert!(
        (number(&published["accuracy"]) - accuracy).abs() < 0.01,
        "{published} against {accuracy}"
    );
    assert!(
        number(&published["brier"]) < number(&plain["brier"])
            && number(&published["correlation"]) > 0.5
    );
    assert!(number(&published["weighted_mape_interval"][0]) < number(&published["weighted_mape"]));
    assert!(
        report["fields"]["mobile"]["published"]["curve"]
            .as_array()
            .unwrap()
            .len()
            > 2
    );

    let preview = |threshold: f64| {
        service
            .get(&format!(
                "/v1/fields/mobile/threshold-preview?threshold={threshold}"
            ))
            .ok()
    };
    let (low, high) = (preview(0.6), preview(0.95));
    assert!(number(&low["registry"]["flagged"]) < number(&high["registry"]["flagged"]));
    assert!(
        number(&low["survey"]["share_of_mistakes_caught"])
            < number(&high["survey"]["share_of_mistakes_caught"])
    );

    // Learning from the answers does no harm, and does not flatter the report on them.
    service.run();
    assert!(truth.score(&service.download("/v1/exports/golden.csv"))[2] < brier + 0.001);
    assert_eq!(service.get(&format!("{survey}/report")).ok(), report);
}

#[test]
fn answers_overturn_a_majority_that_is_wrong() {
    let service = small_registry();
    let crops = ["paddy", "millet", "maize"];
    for source in SOURCES {
        let crop =
            |n: usize| crops[(n + usize::from(source != "ration" && !n.is_multiple_of(4))) % 3];
        service.load(
            source,
            (0..400)
                .map(|n| json!({"id": n, "farmer": format!("F{n}"), "crop": crop(n)}))
                .collect(),
        );
    }
    service.load("kalia", json!({"id": "x", "farmer": "X", "area": 1}));
    service.run();
    let share_right = || {
        let golden = service.download("/v1/exports/golden.csv");
        let is_right = |row: &&Row| {
            row["field"] == "crop"
                && row["value"] == crops[row["farmer"][1..].parse::<usize>().unwrap() % 3]
        };
        golden.iter().filter(is_right).count() as f64 / 400.0
    };
    assert_eq!(share_right(), 0.25);

    let (survey, mut sheet) = draw(&service, json!({"farmers": 80, "fields": ["crop"]}));
    for row in &mut sheet {
        answer(
            row,
            "",
            crops[row["farmer"][1..].parse::<usize>().unwrap() % 3],
        );
    }
    service
        .post_csv(&format!("{survey}/answers"), to_csv(&sheet))
        .ok();
    assert_eq!(
        service.run()["report"]["fields"]["crop"]["calibration"]["adjusted"],
        true
    );
    assert_eq!(share_right(), 1.0);
    assert_eq!(
        [
            &service.farmer("F1")["fields"]["crop"]["calibrated"],
            &service.farmer("X")["fields"]["area"]["calibrated"]
        ],
        [true, false]
    );
}

#[test]
fn answers_drawn_only_from_doubtful_values_do_no_harm() {
    let simulation = Simulation::new(1000, 6);
    let (service, truth) = (simulation.loaded(), simulation.truth());
    service.run();
    let golden = service.download("/v1/exports/golden.csv");
    let doubtful: std::collections::HashSet<_> = golden
        .iter()
        .filter(|row| row["confidence"].as_str() < "0.8")
        .map(|row| (&row["farmer"], &row["field"]))
        .collect();
    let (survey, mut sheet) = draw(&service, json!({"farmers": 600}));
    sheet.retain(|row| doubtful.contains(&(&row["farmer"], &row["field"])));
    answer_truly(&mut sheet, &truth);
    service
        .post_csv(&format!("{survey}/answers"), to_csv(&sheet))
        .ok();

    service.run();
    let (before, after) = (
        truth.score(&golden)[2],
        truth.score(&service.download("/v1/exports/golden.csv"))[2],
    );
    assert!(after < before + 0.001, "{before} became {after}");
}

#[test]
fn each_kind_of_answer_is_taken_and_each_bad_row_is_named() {
    let service = small_registry();
    service
        .post("/v1/surveys", json!({"farmers": 5}))
        .refused(409, "published run");
    agreed(
        &service,
        "F1",
        json!({"name": "Gita Das", "village": 1111, "crop": "Rice", "area": 2, "born": "1971", "insured": "Y"}),
    );
    agreed(&service, "F2", json!({"village": 2111}));
    service.run();
    let (survey, _) = draw(&service, json!({"farmers": 5}));
    let officer = service.with_key(json!({"role": "officer", "places": ["1"]}));
    assert!(
        officer
            .download(&format!("{survey}/sheet.csv"))
            .iter()
            .all(|row| row["name"] == "Gita Das")
    );

    let sheet = "farmer;field;correct;true_value\nF1;name;ହଁ;\nF1;crop;No;Ragi\nF1;area;wrong;lots\nF1;born;Not reached;\n\
                 F1;village;;\nF1;insured;maybe;\nF1;insured;yes;no\nF2;village;yes;\n";
    let report = officer.post_csv(&format!("{survey}/answers"), sheet).ok();
    assert_eq!([&report["accepted"], &report["rejected"]], [4, 3]);
    assert_eq!(each(&report["problems"], "row"), ["4", "7", "8", "9"]);
    let progress = service.get(&survey).ok();
    assert_eq!(
        [
            &progress["questions"],
            &progress["answered"],
            &progress["not_reached"]
        ],
        [7, 3, 1]
    );
}
