use serde_json::json;

use crate::support::*;

const HEADER: &str = "id,farmer,village,khata,plot,season,year,name,size,sown\n";

fn land_registry() -> Service {
    let service = small_registry();
    service
        .put(
            "/v1/fields/size",
            json!({"kind": "number", "unit": "acre", "per": "plot"}),
        )
        .ok();
    service
        .put(
            "/v1/fields/sown",
            json!({
                "kind": "category", "per": "season", "values": small_fields()["crop"]["values"],
            }),
        )
        .ok();
    let source = json!({
        "record_id": "id",
        "farmer_id": "farmer",
        "plot": {"village": "village", "khata": "khata", "number": "plot", "season": "season", "year": "year"},
        "columns": {"name": {"field": "name"}, "size": {"field": "size"}, "sown": {"field": "sown"}},
    });
    SOURCES.iter().for_each(|name| {
        _ = service
            .put(&format!("/v1/sources/{name}"), source.clone())
            .ok()
    });
    service
}

fn load(service: &Service, source: &str, rows: &[&str]) -> serde_json::Value {
    service
        .post_csv(
            &format!("/v1/sources/{source}/records"),
            format!("{HEADER}{}\n", rows.join("\n")),
        )
        .ok()
}

#[test]
fn plots_and_seasons_are_not_rival_opinions() {
    let service = land_registry();
    let rows = [
        "1,F1,1111,12/4,301,Kharif,2026-27,Gita Das,1.5,Rice",
        "2,F2,1111,99,1,Kharif,2026-27,Sita Jena,1,Rice",
        "1,F1,1111,12/4,302,Kharif,2026-27,Gita Das,0.4,maize",
        "1,F1,1111,12/4,301,Rabi,2026-27,Gita Das,1.5,Ragi",
    ];
    assert_eq!(load(&service, "kalia", &rows)["added"], 2);
    let respelled = rows.map(|row| {
        row.replace("12/4", "012 / 4")
            .replace("2026-27", "2026-2027")
            .replace("Rabi", "ରବି")
    });
    load(&service, "ppas", &respelled.each_ref().map(String::as_str));

    let plots = &service.farmer("F1")["plots"];
    assert_eq!(each(plots, "number"), ["301", "302"]);
    assert_eq!(each(&plots[0]["seasons"], "season"), ["kharif", "rabi"]);
    let millet = &plots[0]["seasons"][1]["fields"]["sown"];
    assert_eq!(
        (&millet["value"], &millet["flagged"], &millet["sources"]),
        (&json!("millet"), &json!(false), &json!(["kalia", "ppas"]))
    );
    assert_eq!(plots[1]["fields"]["size"]["value"], 0.4);

    let reordered = [rows[3], rows[2], rows[1], rows[0]];
    assert_eq!(load(&service, "kalia", &reordered)["unchanged"], 2);
}

#[test]
fn a_plots_values_are_explained_flagged_and_exported() {
    let service = land_registry();
    load(
        &service,
        "kalia",
        &[
            "1,F1,1111,7,301,Kharif,2026,,1,Rice",
            "1,F1,1111,7,999,,,,1,",
        ],
    );
    load(&service, "ppas", &["1,F1,1111,7,301,Kharif,2026,,1,Ragi"]);
    load(&service, "ration", &["1,F1,1111,7,301,,,,1,"]);
    service.run_model("vote");

    let plots = &service.farmer("F1")["plots"];
    assert_eq!(
        [
            &plots[0]["held"]["confidence"],
            &plots[1]["held"]["confidence"]
        ],
        [1.0, 0.3333]
    );
    let id = plots[0]["id"].as_str().unwrap();
    let explanation = service
        .get(&format!(
            "/v1/farmers/F1/fields/sown?plot={id}&year=2026-27&season=kharif"
        ))
        .ok();
    assert_eq!(
        each(&explanation["candidates"], "value"),
        ["paddy", "millet"]
    );
    service
        .get("/v1/farmers/F1/fields/sown")
        .refused(422, "give `plot`, `year` and `season`");

    let flagged = &service.get("/v1/flags?field=sown").ok()["items"][0]["values"];
    let expected = json!({
        "field": "sown", "plot": id, "year": "2026-27", "season": "kharif", "confidence": 0.5,
        "missing": false,
    });
    assert!(flagged.as_array().unwrap().contains(&expected), "{flagged}");
    let exported = service.get("/v1/exports/plots.csv").text;
    assert!(
        exported.contains("F1,1111,7,301,2026-27,kharif,sown,paddy,0.5000\n"),
        "{exported}"
    );
    assert!(
        exported.contains("F1,1111,7,999,,,plot_held,true,0.3333\n"),
        "{exported}"
    );
}

#[test]
fn a_value_without_its_plot_or_season_is_set_aside() {
    let service = land_registry();
    let rows = [
        "1,F1,1111,,,,,Gita Das,2,",
        "2,F2,1111,7,1,Rabi,2026,,1,Rice",
        "3,F3,1111,12-Apr,1,,,,1,",
    ];
    let reasons = each(&load(&service, "kalia", &rows)["problems"], "reason");
    for (reason, cause) in reasons
        .iter()
        .zip(["lacks the plot", "crop year", "turned into a date"])
    {
        assert!(reason.contains(cause), "{reason}");
    }
    assert_eq!(reasons.len(), 3);
    assert_eq!(service.value("F1", "name"), "Gita Das");
}

#[test]
fn a_column_can_stand_for_one_season() {
    let service = land_registry();
    let columns = json!({
        "Kharif crop": {"field": "sown", "season": "kharif", "year": "2026-27"},
        "Rabi crop": {"field": "sown", "season": "rabi", "year": "2026-27"},
    });
    let plot = json!({"village": "Mouza", "khata": "Khata", "number": "Plot"});
    service
        .put(
            "/v1/sources/wide",
            json!({"record_id": "id", "farmer_id": "id", "plot": plot, "columns": columns}),
        )
        .ok();
    service
        .post_csv(
            "/v1/sources/wide/records",
            "id,Mouza,Khata,Plot,Kharif crop,Rabi crop\nF1,Talapada,7,1,Rice,Ragi\n",
        )
        .ok();

    let seasons = &service.farmer("F1")["plots"][0]["seasons"];
    assert_eq!(
        [0, 1].map(|season| &seasons[season]["fields"]["sown"]["value"]),
        ["paddy", "millet"]
    );
}
