//! Rules and totals on plots and seasons.

use serde_json::{Value, json};

use crate::support::*;

/// Each of `SOURCES` gives these rows of `farmer,plot,season,year,water,sown,acres`.
fn harvests(rows: &[&str]) -> Service {
    let service = small_registry();
    let fields = json!({
        "water": {"kind": "category", "per": "plot"},
        "sown": {"kind": "category", "per": "season"},
        "acres": {"kind": "number", "per": "season"},
    });
    put_all(&service, "fields", &fields);
    let source = json!({
        "record_id": "farmer", "farmer_id": "farmer",
        "plot": {"village": "village", "khata": "plot", "number": "plot", "season": "season", "year": "year"},
        "columns": {
            "village": {"field": "village"}, "water": {"field": "water"}, "sown": {"field": "sown"},
            "acres": {"field": "acres"},
        },
    });
    for name in SOURCES {
        service
            .put(&format!("/v1/sources/{name}"), source.clone())
            .ok();
        load(&service, name, rows);
    }
    service.run_model("vote");
    service
}

fn load(service: &Service, source: &str, rows: &[&str]) {
    let rows = String::from_iter(rows.iter().map(|row| format!("1111,{row}\n")));
    let csv = format!("village,farmer,plot,season,year,water,sown,acres\n{rows}");
    service
        .post_csv(&format!("/v1/sources/{source}/records"), csv)
        .ok();
}

fn rainfed_millet() -> Value {
    json!({"rules": [{"field": "sown", "in": ["millet"]}, {"field": "water", "in": ["rain"]}]})
}

fn search(service: &Service, asked: &Value) -> (Vec<String>, Value) {
    let mut page = service.post("/v1/searches", asked.clone()).ok();
    (each(&page, "farmer"), page["year"].take())
}

#[test]
fn rules_hold_on_one_of_the_farmers_own_plots_in_one_season() {
    let service = harvests(&[
        "F1,1,kharif,2025-26,canal,millet,1",
        "F1,2,kharif,2025-26,rain,paddy,1",
        "F2,3,kharif,2025-26,canal,paddy,1",
        "F3,4,kharif,2025-26,rain,millet,1",
        "F3,4,rabi,2025-26,rain,gram,5",
    ]);
    let with_anothers_plot = [
        "F2,3,kharif,2025-26,canal,paddy,1",
        "F2,9,kharif,2025-26,rain,millet,1",
    ];
    load(&service, "kalia", &with_anothers_plot);
    assert_eq!(search(&service, &rainfed_millet()).0, ["F3"]);
    let much_millet =
        json!({"rules": [{"field": "sown", "in": ["millet"]}, {"field": "acres", "min": 2}]});
    assert!(search(&service, &much_millet).0.is_empty());

    service.put("/v1/criteria/millet", rainfed_millet()).ok();
    let answer = |farmer: &str| {
        service
            .get(&format!("/v1/farmers/{farmer}/criteria/millet"))
            .ok()
    };
    assert_eq!(answer("F3"), json!({"result": "meets", "year": "2025-26"}));
    assert_eq!(
        [&answer("F1")["result"], &answer("F2")["result"]],
        ["does_not_meet"; 2]
    );
    let in_rabi = service
        .get("/v1/farmers/F3/criteria/millet?season=rabi")
        .ok();
    assert_eq!(in_rabi["fields"], json!(["sown"]));
}

#[test]
fn rules_default_to_the_latest_crop_year_in_real_use_and_say_which() {
    let row = |n: u32, year: &str, sown: &str| format!("G{n},{n},kharif,{year},rain,{sown},1");
    let mut rows: Vec<String> = (1..30).map(|n| row(n, "2023-24", "paddy")).collect();
    rows.extend([
        row(1, "2022-23", "millet"),
        row(30, "2023-24", "millet"),
        row(31, "2024-25", "millet"),
    ]);
    rows.extend((40..80).map(|n| row(n, "2126-27", "millet")));
    let service = harvests(&Vec::from_iter(rows.iter().map(String::as_str)));
    let mut asked = rainfed_millet();
    assert_eq!(
        search(&service, &asked),
        (vec!["G30".into()], json!("2023-24"))
    );

    let arriving: Vec<String> = (90..99).map(|n| row(n, "2024-25", "paddy")).collect();
    load(
        &service,
        "kalia",
        &Vec::from_iter(arriving.iter().map(String::as_str)),
    );
    service.put("/v1/criteria/millet", asked.clone()).ok();
    let eligibility = service.get("/v1/farmers/G31/criteria/millet").ok();
    assert_eq!(eligibility["year"], "2024-25");
    assert_eq!(
        search(&service, &asked),
        (vec!["G31".into()], json!("2024-25"))
    );
    asked["year"] = json!("2022-23");
    assert_eq!(
        search(&service, &asked),
        (vec!["G1".into()], json!("2022-23"))
    );
    asked["rules"] = json!([{"field": "water", "in": ["rain"]}]);
    service
        .post("/v1/searches", asked)
        .refused(422, "season's field");
}

#[test]
fn totals_say_how_many_plots_have_no_known_area() {
    let service = harvests(&[
        "F1,1,kharif,2025-26,rain,paddy,1.5",
        "F1,2,kharif,2025-26,rain,paddy,",
        "F2,3,kharif,2025-26,rain,paddy,",
        "F2,3,rabi,2025-26,rain,gram,1",
    ]);
    let first = service.get("/v1/totals?by=sown&sum=acres&limit=1").ok();
    let expected = json!([{
        "block": "11", "year": "2025-26", "season": "kharif", "value": "paddy", "farmers": 2, "sum": 1.5,
        "plots": 3, "plots_of_unknown_area": 2,
    }]);
    assert_eq!(first["items"], expected);
    let rest = format!(
        "/v1/totals?by=sown&sum=acres&after={}",
        first["next"].as_str().unwrap()
    );
    assert_eq!(each(&service.get(&rest).ok(), "value"), ["gram"]);
}
