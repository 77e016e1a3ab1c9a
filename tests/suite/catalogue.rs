use serde_json::{Value, json};

use crate::support::*;

#[test]
fn the_default_catalogue_has_ninety_labelled_fields_and_keeps_existing_ones() {
    let service = Service::start();
    assert!(items(&service.get("/v1/fields").ok()).is_empty());
    service
        .put(
            "/v1/fields/mobile",
            json!({"kind": "phone", "threshold": 0.95}),
        )
        .ok();

    let added = service.post("/v1/catalogue/default", json!({})).ok();
    assert!(items(&added).len() >= 90);
    assert!(items(&added).iter().all(|field| {
        field["definition"]["label"]["or"]
            .as_str()
            .is_some_and(|odia| !odia.is_ascii())
    }));
    assert_eq!(service.get("/v1/fields/mobile").ok()["threshold"], 0.95);
}

#[test]
fn a_faulty_definition_is_refused_with_its_cause() {
    let service = small_registry();
    for (field, cause) in [
        (json!({"kind": "colour"}), "kind"),
        (json!({"kind": "text", "treshold": 0.5}), "treshold"),
        (json!({"kind": "text", "threshold": 80}), "from 0 to 1"),
        (
            json!({"kind": "date", "unit": "acre"}),
            "`unit` does not apply",
        ),
        (
            json!({"kind": "category", "values": {"a": ["X"], "b": ["x"]}}),
            "two codes",
        ),
    ] {
        service.put("/v1/fields/new", field).refused(422, cause);
    }
    for (column, cause) in [
        (json!({"field": "height"}), "no field `height`"),
        (json!({"field": "area", "unit": "kg"}), "does not convert"),
        (json!({"field": "crop", "codes": {"1": "wheat"}}), "`wheat`"),
    ] {
        service
            .put(
                "/v1/sources/new",
                json!({"record_id": "id", "columns": {"c": column}}),
            )
            .refused(422, cause);
    }
    service
        .put("/v1/fields/a%20b", json!({"kind": "text"}))
        .refused(422, "a name is");
}

#[test]
fn fixing_codes_spellings_or_a_unit_rereads_what_is_stored() {
    let service = small_registry();
    let load = service.load(
        "kalia",
        json!([
            {"id": 1, "farmer": "F1", "crop": "Mandia", "area": 2, "insured": "2"},
            {"id": 2, "farmer": "F2", "crop": "Paddi"},
            {"id": 3, "farmer": "F3", "crop": "Paddi"},
        ]),
    );
    let commonest = json!({"column": "crop", "field": "crop", "spelling": "Paddi", "count": 2, "suggestion": "paddy"});
    assert_eq!(load["unknown_spellings"][0], commonest);

    let mut crop = small_fields()["crop"].take();
    crop["values"]["millet"] = json!(["Ragi", "Mandia"]);
    service.put("/v1/fields/crop", crop).ok();
    let mut kalia = service.get("/v1/sources/kalia").ok();
    kalia["columns"]["area"]["unit"] = json!("hectare");
    kalia["columns"]["insured"]["codes"] = json!({"1": true, "2": false});
    service.put("/v1/sources/kalia", kalia).ok();

    assert_eq!(
        ["crop", "area", "insured"].map(|field| service.value("F1", field)),
        [json!("millet"), json!(4.9421), json!(false)]
    );
    assert_eq!(
        service.get("/v1/sources/kalia/unknown-spellings").ok()["items"],
        json!([commonest])
    );
}

#[test]
fn changing_a_field_that_holds_data_never_misreads_it() {
    let service = small_registry();
    service.load(
        "kalia",
        json!({"id": 1, "farmer": "F1", "area": 10, "crop": "Rice", "note": "123456789"}),
    );

    service
        .put(
            "/v1/fields/area",
            json!({"kind": "number", "unit": "hectare"}),
        )
        .ok();
    assert_eq!(service.value("F1", "area"), 4.0469);
    service
        .put("/v1/fields/area", json!({"kind": "number", "unit": "kg"}))
        .refused(422, "does not convert");
    service
        .put("/v1/fields/area", json!({"kind": "date"}))
        .refused(409, "holds data");
    service
        .put(
            "/v1/fields/crop",
            json!({"kind": "category", "values": {"millet": [], "maize": []}}),
        )
        .refused(409, "`paddy`");

    let mut kalia = service.get("/v1/sources/kalia").ok();
    kalia["columns"]["note"]["field"] = json!("account");
    service
        .put("/v1/sources/kalia", kalia)
        .refused(409, "stored unencrypted");
}

#[test]
fn a_renamed_column_keeps_its_stored_values() {
    let service = small_registry();
    service.load(
        "kalia",
        json!({"id": 1, "farmer": "F1", "born": "05/03/1971", "area": 1}),
    );
    let renamed = json!({"record_id": "id", "farmer_id": "farmer", "columns": {"Date of birth": {"field": "born"}}});
    service.put("/v1/sources/kalia", renamed).ok();
    assert_eq!(
        [service.value("F1", "born"), service.value("F1", "area")],
        [json!("1971-03-05"), Value::Null]
    );
}

#[test]
fn a_guntha_is_as_large_as_the_settings_say() {
    let service = small_registry();
    service.load(
        "kalia",
        json!({"id": 1, "farmer": "F1", "area": "10 guntha"}),
    );
    assert_eq!(service.value("F1", "area"), 0.4);
    service
        .put("/v1/settings", json!({"guntha_per_acre": 40}))
        .ok();
    assert_eq!(service.value("F1", "area"), 0.25);
}

#[test]
fn a_place_resolves_by_code_or_by_name_within_its_parent() {
    let service = small_registry();
    let columns = json!({"Village": {"field": "village", "within": ["Block"]}});
    service
        .put(
            "/v1/sources/homes",
            json!({"record_id": "id", "farmer_id": "id", "columns": columns}),
        )
        .ok();
    let csv = "id,Block,Village\nF1,GOP,nuagaon\nF2,11,Nuagaon\nF3,,Talapada\nF4,,1112.0\nF5,,Nuagaon\nF6,Gop,Talapada\n";
    let load = service.post_csv("/v1/sources/homes/records", csv).ok();

    assert_eq!(
        ["F1", "F2", "F3", "F4"].map(|farmer| service.value(farmer, "village")),
        ["2111", "1111", "1112", "1112"]
    );
    let reasons = each(&load["problems"], "reason");
    assert!(
        reasons[0].contains("several places") && reasons[1].contains("not a known place"),
        "{reasons:?}"
    );
}

#[test]
fn the_local_government_directorys_files_load_in_any_order() {
    let service = Service::start();
    let blocks = "state_code,district_code,district_name,block_code,block_version,block_name,block_name_local\n21,344,ANUGUL,3277,1,ATHMALLIK,ଆଠମଲ୍ଲିକ\n";
    assert_eq!(service.post_csv("/v1/places", blocks).ok()["added"], 2);
    let districts =
        "State Code,District Code,District Name (In English),Census 2011 Code\n21,344,Angul,384\n";
    assert_eq!(service.post_csv("/v1/places", districts).ok()["changed"], 1);
    assert_eq!(
        each(&service.get("/v1/places?parent=344").ok(), "local_name"),
        ["ଆଠମଲ୍ଲିକ"]
    );

    service
        .post_csv("/v1/places", "code,level,name,parent\n5,village,Aida,9\n")
        .refused(422, "parent of 5");
    service
        .post_csv(
            "/v1/places",
            "code,level,name,parent\n344,village,Aida,3277\n",
        )
        .refused(409, "another level");
    service
        .post_csv("/v1/places", "a,b\n1,2\n")
        .refused(422, "expected the columns");
}

#[test]
fn a_stored_name_keeps_its_village_whatever_is_renamed_moved_or_added() {
    let service = small_registry();
    let block = json!({"kind": "place", "level": "block"});
    service.put("/v1/fields/block", block).ok();
    let source = plain_source(&["village", "block"]);
    service.put("/v1/sources/seeds", source).ok();
    let arrive = |farmer: &str, village: &str, block: &str| {
        let record = json!({"id": farmer, "farmer": farmer, "village": village, "block": block});
        service.load("seeds", record);
        service.value(farmer, "village")
    };
    arrive("F1", "Talapada", "Athmallik");
    arrive("F2", "Nuagaon", "Athmallik");
    arrive("F3", "Nuagaon", "Gop");
    for change in [
        "1112,village,Upara,111",
        "1111,village,Nuagaon,211",
        "11,block,Kishorenagar,1",
        "1113,village,Talapada,111",
    ] {
        let places = format!("code,level,name,parent\n{change}\n");
        service.post_csv("/v1/places", places).ok();
        let villages = ["F1", "F2", "F3"].map(|farmer| service.value(farmer, "village"));
        assert_eq!(villages, ["1112", "1111", "2111"], "{change}");
    }
    assert_eq!(arrive("F4", "Talapada", "Kishorenagar"), "1113");
    assert_eq!(arrive("F5", "Upara", "Athmallik"), "1112");
    assert!(arrive("F6", "Nuagaon", "Gop").is_null());
}
