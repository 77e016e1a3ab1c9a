use std::collections::BTreeMap;
use std::fmt::Write;

use rand::{RngExt, SeedableRng};
use rand_pcg::Pcg64Mcg;
use serde_json::{Value, json};

use crate::support::*;

fn plan() -> Value {
    json!({
        "id": "id", "region": "district", "size": "homes", "outcome": "count",
        "themes": {"wealth": ["poor", "far"], "stars": ["noise"]},
    })
}

/// Returns the table, and the true expected count of each village of the last district, whose outcome is blank.
fn villages(effect: f64) -> (String, Vec<f64>) {
    let (mut dice, mut hidden) = (Pcg64Mcg::seed_from_u64(1), Vec::new());
    let mut csv = "id,district,homes,count,poor,far,noise,giveaway\n".to_owned();
    for id in 0..1200 {
        let (district, homes, [poor, far, noise]) = (
            id / 150,
            dice.random_range(50..400),
            [(); 3].map(|()| dice.random::<f64>()),
        );
        let rate = 0.2 + effect * (0.4 * poor + 0.2 * f64::from(far > 0.7));
        let count = (0..homes).filter(|_| dice.random_bool(rate)).count();
        hidden.extend((district == 7).then_some(rate * f64::from(homes)));
        let (known, far) = (
            if district == 7 {
                String::new()
            } else {
                count.to_string()
            },
            if id % 40 == 0 {
                "NA".into()
            } else {
                format!("{far:.4}")
            },
        );
        writeln!(
            csv,
            "{id},D{district},{homes},{known},{poor:.4},{far},{noise:.4},secret {count}"
        )
        .unwrap();
    }
    (
        csv + "D7 Total,D7,34000,,,,,\nTotal,,270000,54000,,,,\nGRAND_TOTAL,,270000,,,,,\n",
        hidden,
    )
}

/// The rows, and what was said on standard error.
fn rank(csv: &str, plan: &Value, options: &[&str]) -> (Vec<Row>, String) {
    let file = tempfile::NamedTempFile::new().unwrap();
    std::fs::write(file.path(), csv).unwrap();
    let output = pramana()
        .arg("rank")
        .arg(file.path())
        .args(["--plan", &plan.to_string()])
        .args(options)
        .output()
        .unwrap();
    (
        rows(&String::from_utf8(output.stdout).unwrap()),
        String::from_utf8(output.stderr).unwrap(),
    )
}

#[test]
fn rank_recovers_a_known_pattern_in_a_district_that_it_has_not_seen() {
    let (csv, truth) = villages(1.0);
    let (predicted, said) = rank(&csv, &plan(), &[]);
    let misses = predicted
        .iter()
        .zip(&truth)
        .map(|(row, truth)| (row["predicted"].parse::<f64>().unwrap() / truth - 1.0).abs());
    assert!(
        predicted.len() == 150 && misses.sum::<f64>() / 150.0 < 0.06,
        "{said}"
    );
    let verdict = |theme: &str| {
        said.lines()
            .find(|line| line.contains(theme))
            .unwrap()
            .rsplit(' ')
            .next()
            .unwrap()
            .to_owned()
    };
    assert_eq!(verdict("wealth"), "kept");
    assert_eq!(
        rank(
            &format!(
                "Villages of 2026\n\n{}",
                csv.replace(',', ";").to_uppercase()
            ),
            &plan(),
            &[]
        )
        .0,
        predicted
    );

    let (stops, _) = rank(&csv, &plan(), &["--visits", "20"]);
    assert_eq!(
        stops
            .iter()
            .filter(|stop| stop["chosen"] == "by lot")
            .count(),
        2
    );
    for stop in &stops {
        let [low, predicted, high] =
            ["low", "predicted", "high"].map(|column| stop[column].parse::<f64>().unwrap());
        assert!(low < predicted && predicted < high && stop.contains_key("wealth"));
    }
}

#[test]
fn an_outcome_of_nil_is_a_count_of_none() {
    let with = |outcome: &str| {
        let csv = format!("{}extra,D1,100,{outcome},0.5,0.5,0.5,\n", villages(1.0).0);
        rank(&csv, &plan(), &[]).0
    };
    let predicted = with("Nil");
    assert_eq!(predicted.len(), 150);
    assert_eq!(predicted, with("0"));
}

#[test]
fn rank_says_when_nothing_beats_size_and_names_the_fault_in_a_plan() {
    let (csv, _) = villages(0.0);
    assert!(rank(&csv, &plan(), &[]).1.contains("nothing beats size"));
    for (member, value, cause) in [
        ("themes", json!({"a": ["count"]}), "give it away"),
        ("themes", json!({"a": ["pour"]}), "`pour`"),
        ("themes", json!({"a": []}), "no columns"),
        (
            "extra",
            json!(["giveaway"]),
            "row 2: `giveaway` is not a number",
        ),
        ("learners", json!(["magic"]), "unknown variant"),
    ] {
        let mut bad = plan();
        bad[member] = value;
        let (_, said) = rank(&csv, &bad, &[]);
        assert!(said.contains(cause), "{said}");
    }
}

fn published(caller: &Caller, request: Value) -> Value {
    let path = format!(
        "/v1/rankings/{}",
        caller.post("/v1/rankings", request).ok()["id"]
    );
    eventually("the ranking ends", || {
        Some(caller.get(&path).ok()).filter(|ranking| ranking["status"] != "queued")
    })
}

/// `FARMERS=40000 … --nocapture` prints the wrong records found by each visit.
#[test]
fn ranked_visits_find_more_wrong_records_than_the_largest_villages_or_random_ones() {
    let simulation = Simulation::new(
        std::env::var("FARMERS").map_or(5000, |farmers| farmers.parse().unwrap()),
        11,
    );
    let (service, truth, fields) = (
        simulation.loaded(),
        simulation.truth(),
        ["name", "mobile", "bank_account", "ifsc", "land_area"],
    );
    service.run();
    assert!(
        published(&service, json!({"visits": 5}))["error"]
            .as_str()
            .unwrap()
            .contains("run a survey")
    );
    let before = service.get("/v1/exports/golden.csv").text;
    let mut golden = rows(&before);
    let homes: BTreeMap<String, String> = golden
        .iter()
        .filter(|row| row["field"] == "village")
        .map(|row| (row["farmer"].clone(), row["value"].clone()))
        .collect();
    golden.retain(|row| fields.contains(&row["field"].as_str()));
    let (wrong, mut villages) = (
        truth.wrong_farmers(&golden),
        BTreeMap::<&str, (usize, usize)>::new(),
    );
    for (farmer, home) in homes.iter().filter(|(_, home)| !home.is_empty()) {
        let (size, found) = villages.entry(home).or_default();
        (*size, *found) = (*size + 1, *found + usize::from(wrong.contains(farmer)));
    }

    // Half of the districts have been visited in full.
    let mut others: Vec<(usize, usize)> = Vec::new();
    for (index, (village, (size, found))) in villages.iter().enumerate() {
        match 2 * index < villages.len() {
            true => {
                _ = service
                    .post(
                        "/v1/visits",
                        json!({"outcome": "wrong_records", "village": village, "found": found}),
                    )
                    .ok()
            }
            false => others.push((*size, *found)),
        }
    }
    let visits = others.len() / 5;
    let ranking = published(&service, json!({"visits": visits}));
    let stops = each(&ranking["result"]["stops"], "village");
    others.sort_by_key(|(size, _)| std::cmp::Reverse(*size));
    let mean = |found: Vec<usize>| found.iter().sum::<usize>() as f64 / found.len() as f64;
    let ranked = mean(
        stops
            .iter()
            .map(|village| villages[village.as_str()].1)
            .collect(),
    );
    let [by_size, at_random] = [&others[..visits], &others]
        .map(|villages| mean(villages.iter().map(|(_, found)| *found).collect()));
    println!(
        "{visits} visits of {} villages: ranked {ranked:.1}, by size {by_size:.1}, at random {at_random:.1}",
        others.len()
    );
    assert!(
        ranked > by_size && ranked > at_random,
        "{ranked} {by_size} {at_random}"
    );

    service
        .post(
            "/v1/visits",
            json!({"outcome": "wrong_records", "village": stops[0], "found": 7}),
        )
        .ok();
    assert_eq!(
        service.get(&format!("/v1/rankings/{}", ranking["id"])).ok()["found"],
        json!({&stops[0]: [7.0, null]})
    );
    assert!(service.get("/v1/exports/golden.csv").text == before);
}

#[test]
fn an_uploaded_table_ranks_any_outcome_within_the_callers_area() {
    let service = Service::start();
    let mut places = "code,level,name,parent\n".to_owned();
    for district in 0..8 {
        writeln!(places, "D{district},district,D{district},").unwrap();
        writeln!(places, "B{district},block,B,D{district}").unwrap();
        writeln!(places, "G{district},gram_panchayat,G,B{district}").unwrap();
    }
    (0..1200).for_each(|id| writeln!(places, "{id},village,V{id},G{}", id / 150).unwrap());
    service.put("/v1/outcomes/unregistered/plan", plan()).ok();
    let upload = || {
        service.send(
            "PUT",
            "/v1/outcomes/unregistered/villages",
            "text/csv",
            villages(1.0).0,
        )
    };
    upload().refused(422, "load the places first");
    service.post_csv("/v1/places", places).ok();
    upload().ok();
    assert!(!service.database.dump().contains("secret"));

    let ranking = published(
        &service.with_key(json!({"role": "officer", "places": ["D7"]})),
        json!({"outcome": "unregistered", "visits": 10}),
    );
    let result = &ranking["result"];
    assert!(
        number(&result["expected"]) > number(&result["expected_by_size"])
            && number(&result["expected_by_size"]) > number(&result["expected_at_random"])
    );
    assert_eq!(service.download("/v1/rankings/1/villages.csv").len(), 10);
    service
        .with_key(json!({"role": "officer", "places": ["D1"]}))
        .get("/v1/rankings/1")
        .refused(404, "ranking");
}
