use std::io::{Read, Write};
use std::net::{Shutdown, TcpStream};

use serde_json::{Value, json};

use crate::support::*;

const RECORDS: &str = "/v1/sources/seeds/records";
const HEADER: &str = "id,farmer,updated,name,mobile,area\n";

fn seeds() -> Service {
    let service = small_registry();
    service
        .put(
            "/v1/sources/seeds",
            plain_source(&["name", "mobile", "area"]),
        )
        .ok();
    service
}

fn export(records: std::ops::Range<u32>, updated: &str) -> String {
    records.fold(HEADER.into(), |csv: String, n| {
        csv + &format!("S{n},F{n},{updated},Ramesh Sahu,,{n}\n")
    })
}

fn counts(load: &Value) -> [u64; 5] {
    ["added", "changed", "unchanged", "outdated", "retired"]
        .map(|count| load[count].as_u64().unwrap())
}

#[test]
fn an_unreadable_cell_is_set_aside_while_its_row_loads() {
    let service = seeds();
    let csv = "id,farmer,updated,name,mobile,area,caste\nS1,F1,,Ramesh Sahu,12345,2.5,hidden-word\n,F2,,Gita Das,,1,\n";
    let load = service.post_csv(RECORDS, csv).ok();

    assert_eq!(
        [&load["accepted"], &load["rejected"], &load["set_aside"]],
        [1, 1, 1]
    );
    assert_eq!(load["unmapped_columns"], json!(["caste"]));
    assert_eq!(service.value("F1", "area"), 2.5);
    assert_eq!(service.value("F1", "mobile"), Value::Null);
    assert!(!service.database.dump().contains("hidden-word"));

    let problems = service.download(&format!("/v1/loads/{}/problems.csv", load["id"]));
    assert_eq!(
        [
            &problems[0]["row"],
            &problems[0]["column"],
            &problems[0]["value"]
        ],
        ["2", "mobile", "12345"]
    );
    assert!(problems[0]["reason"].contains("not a mobile number"));
    assert_eq!(
        [&problems[1]["row"], &problems[1]["effect"]],
        ["3", "row rejected"]
    );
}

#[test]
fn placeholders_abstain() {
    let service = small_registry();
    service.load(
        "kalia",
        json!({"id": 1, "farmer": "F1", "mobile": "9999999999", "crop": "N/A"}),
    );
    service.load(
        "ppas",
        json!({"id": 1, "farmer": "F1", "mobile": "99999 99999", "crop": "-"}),
    );
    service.load(
        "ration",
        json!({"id": 1, "farmer": "F1", "mobile": "+91 60000-00001"}),
    );

    let fields = &service.farmer("F1")["fields"];
    assert_eq!(
        (&fields["mobile"]["value"], &fields["mobile"]["sources"]),
        (&json!("6000000001"), &json!(["ration"]))
    );
    assert_eq!(fields["crop"], Value::Null);
}

#[test]
fn sending_a_load_again_changes_nothing() {
    let service = seeds();
    assert_eq!(
        counts(&service.post_csv(RECORDS, export(0..50, "01/02/2026")).ok()),
        [50, 0, 0, 0, 0]
    );
    let stored = || {
        service
            .database
            .sql("SELECT ctid || records::text FROM records ORDER BY record_id")
    };
    let before = stored();

    assert_eq!(
        counts(&service.post_csv(RECORDS, export(0..50, "01/02/2026")).ok()),
        [0, 0, 50, 0, 0]
    );
    assert_eq!(stored(), before);
    assert_eq!(service.database.count("record_history"), 0);
}

#[test]
fn a_changed_record_keeps_its_earlier_version() {
    let service = seeds();
    service.load("seeds", json!({"id": "S1", "farmer": "F1", "area": "1.50"}));
    let load = service.load("seeds", json!({"id": "S1", "farmer": "F1", "area": "2 ac"}));

    assert_eq!(service.value("F1", "area"), 2);
    let versions = service.get("/v1/farmers/F1/records").ok();
    assert_eq!(
        each(&versions, "rows"),
        [r#"[{"area":"2 ac"}]"#, r#"[{"area":"1.50"}]"#]
    );
    assert_eq!(versions["items"][1]["ended_by"], load["id"]);
}

#[test]
fn a_record_that_moves_to_another_farmer_leaves_nothing_behind() {
    let service = seeds();
    service.load(
        "seeds",
        json!({"id": "S1", "farmer": "F1", "name": "Ramesh Sahu"}),
    );
    service.run();
    service.load(
        "seeds",
        json!({"id": "S1", "farmer": "F2", "name": "Gita Das"}),
    );

    service.get("/v1/farmers/F1").refused(404, "farmer");
    assert_eq!(each(&service.get("/v1/flags").ok(), "farmer"), ["F2"]);
    assert!(
        !service
            .get("/v1/farmers/F2/records")
            .text
            .contains("Ramesh")
    );
}

#[test]
fn a_fault_late_in_the_file_loads_none_of_it() {
    let service = seeds();
    let mut csv = export(0..3000, "").into_bytes();
    csv.extend(b"S9,F9,,\xff\xfe,,1\n");
    service
        .post_csv(RECORDS, csv)
        .refused(422, "row 3002 is not UTF-8");

    assert_eq!(service.database.count("records"), 0);
    assert_eq!(
        each(&service.get("/v1/sources/seeds/loads").ok(), "status"),
        ["refused"]
    );
}

#[test]
fn an_upload_that_breaks_off_leaves_nothing_behind() {
    let service = seeds();
    let body = export(0..2000, "");
    let mut socket = TcpStream::connect(service.url.trim_start_matches("http://")).unwrap();
    let length = body.len() + 1000;
    write!(
        socket,
        "POST {RECORDS} HTTP/1.1\r\nHost: localhost\r\nAuthorization: Bearer {ADMIN_KEY}\r\n\
         Content-Type: text/csv\r\nContent-Length: {length}\r\n\r\n{body}"
    )
    .unwrap();
    socket.shutdown(Shutdown::Write).unwrap();
    let mut answer = String::new();
    let _ = socket.read_to_string(&mut answer);

    assert!(!answer.contains("200 OK"), "{answer}");
    assert_eq!(
        [
            service.database.count("records"),
            service.database.count("loads")
        ],
        [0, 0]
    );
}

#[test]
fn a_dry_run_reports_and_changes_nothing() {
    let service = seeds();
    service.post_csv(RECORDS, export(0..3, "01/02/2026")).ok();
    let next = export(2..5, "01/03/2026") + "S7,F7,,Gita Das,,lots\n";
    let load = service
        .post_csv(&format!("{RECORDS}?dry_run=true&snapshot=true"), next)
        .ok();

    assert_eq!(
        (counts(&load), &load["set_aside"], &load["status"]),
        ([3, 1, 0, 0, 2], &json!(1), &json!("dry_run"))
    );
    assert_eq!(load["needs_confirming"], true);
    assert_eq!(service.database.count("records"), 3);
    service
        .post_csv(&format!("{RECORDS}?dryrun=true"), HEADER)
        .refused(400, "dryrun");
}

#[test]
fn a_snapshot_retires_what_it_lacks_but_an_unusual_share_needs_confirming() {
    let service = seeds();
    let snapshot = format!("{RECORDS}?snapshot=true");
    service
        .post_csv(&snapshot, export(0..100, "01/02/2026"))
        .ok();
    assert_eq!(
        counts(
            &service
                .post_csv(&snapshot, export(0..95, "01/02/2026"))
                .ok()
        ),
        [0, 0, 95, 0, 5]
    );
    service.get("/v1/farmers/F99").refused(404, "farmer");

    service
        .post_csv(&snapshot, export(0..40, "01/02/2026"))
        .refused(409, "retire 55");
    service
        .post_csv(&snapshot, HEADER)
        .refused(409, "confirm=true");
    service.farmer("F90");
    assert_eq!(
        service
            .post_csv(
                &format!("{snapshot}&confirm=true"),
                export(0..40, "01/02/2026")
            )
            .ok()["retired"],
        55
    );
}

#[test]
fn an_older_export_overwrites_retires_and_revives_nothing() {
    let service = seeds();
    let snapshot = format!("{RECORDS}?snapshot=true&confirm=true");
    service.post_csv(&snapshot, export(0..3, "01/01/2026")).ok();
    service.post_csv(&snapshot, export(1..4, "01/06/2026")).ok();

    assert_eq!(
        counts(&service.post_csv(&snapshot, export(0..3, "01/01/2026")).ok()),
        [0, 0, 0, 3, 0]
    );
    service.get("/v1/farmers/F0").refused(404, "farmer");
    service.farmer("F3");
}

#[test]
fn without_row_dates_the_exports_own_date_decides() {
    let service = seeds();
    service
        .put(
            "/v1/sources/undated",
            json!({
                "record_id": "id", "farmer_id": "farmer", "columns": {"area": {"field": "area"}},
            }),
        )
        .ok();
    service
        .post_csv(
            "/v1/sources/undated/records?as_of=2026-06-01",
            "id,farmer,area\n1,F1,2\n",
        )
        .ok();
    service
        .post_csv(
            "/v1/sources/undated/records?as_of=2026-05-01",
            "id,farmer,area\n1,F1,3\n",
        )
        .refused(409, "2026-06-01");
    assert_eq!(service.value("F1", "area"), 2);
}

#[test]
fn loads_roll_back_from_the_latest() {
    let service = seeds();
    let roll_back =
        |load: &Value| service.post(&format!("/v1/loads/{}/rollback", load["id"]), json!({}));
    let first = service.post_csv(RECORDS, export(0..3, "01/01/2026")).ok();
    let golden = service.download("/v1/exports/golden.csv");
    let changed = format!("{HEADER}S1,F1,01/02/2026,Gita Das,,9\nS5,F5,01/02/2026,Sita Jena,,1\n");
    let second = service
        .post_csv(&format!("{RECORDS}?snapshot=true&confirm=true"), changed)
        .ok();

    roll_back(&first).refused(409, &format!("load {}", second["id"]));
    assert_eq!(roll_back(&second).ok()["status"], "rolled_back");
    assert_eq!(service.download("/v1/exports/golden.csv"), golden);
    roll_back(&first).ok();
    assert_eq!(
        service
            .database
            .sql("SELECT (SELECT count(*) FROM records) + sum(records) FROM sources"),
        ["0"]
    );
}

#[test]
fn a_load_cannot_be_rolled_back_from_under_a_later_one_that_sent_the_same_records() {
    let service = seeds();
    let first = service.post_csv(RECORDS, export(0..2, "01/02/2026")).ok();
    for (query, later) in [
        ("", export(1..3, "01/02/2026")),
        ("", export(1..2, "01/01/2026")),
        ("?snapshot=true", export(5..6, "01/01/2026")),
    ] {
        let later = service.post_csv(&format!("{RECORDS}{query}"), later).ok();
        let refusal = format!("load {}", later["id"]);
        service.roll_back(&first).refused(409, &refusal);
        service.roll_back(&later).ok();
    }
    service.post_csv(RECORDS, export(7..8, "01/02/2026")).ok();
    service.roll_back(&first).ok();
    assert_eq!(service.database.sql("SELECT farmer FROM records"), ["F7"]);
}

#[test]
fn a_row_without_a_usable_date_is_as_old_as_its_export() {
    let service = seeds();
    let load = |query: &str, updated: &str, area: u32| {
        let row = format!("{HEADER}S1,F1,{updated},,,{area}\n");
        service.post_csv(&format!("{RECORDS}{query}"), row).ok();
        service.value("F1", "area")
    };
    load("", "2026-06-01", 1);
    for unusable in ["", "31/02/2019", "01/01/2099"] {
        assert_eq!(load("?as_of=2019-06-01", unusable, 2), 1, "{unusable}");
    }
    assert_eq!(load("?as_of=2026-09-01", "", 3), 3);
    assert_eq!(load("", "2026-07-01", 4), 3);
    let old_snapshot = format!("{RECORDS}?snapshot=true&confirm=true&as_of=2026-08-01");
    assert_eq!(service.post_csv(&old_snapshot, HEADER).ok()["retired"], 0);
    assert_eq!(load("", "", 5), 5);
}

#[test]
fn a_placeholder_id_cannot_gather_records_without_bound() {
    let service = seeds();
    let under_one_id = |records: std::ops::Range<u32>| {
        let rows = records.map(|n| format!("S{n},X,,Ramesh Sahu,,1\n"));
        service.post_csv(RECORDS, format!("{HEADER}{}", String::from_iter(rows)))
    };
    under_one_id(0..501).refused(413, "share a farmer id");
    under_one_id(0..300).ok();
    under_one_id(300..501).refused(413, "share a farmer id");
    under_one_id(0..500).ok();
}

#[test]
fn thousands_of_names_under_one_id_give_a_flagged_value_and_a_short_explanation() {
    let service = seeds();
    let syllables = ["bi", "di", "gi", "ki", "li", "mi", "ni", "pi", "ri", "ti"];
    let word = |n: usize| {
        [1, 10, 100, 1000]
            .map(|unit| syllables[n / unit % 10])
            .concat()
    };
    let rows = (0..8000).map(|n| format!("S{},X,,{} Sahu,,\n", n % 8, word(n)));
    service
        .post_csv(RECORDS, format!("{HEADER}{}", String::from_iter(rows)))
        .ok();
    service.run_and_relink();
    let explanation = service.get("/v1/farmers/X/fields/name").ok();
    assert_eq!(explanation["flagged"], true);
    assert_eq!(explanation["candidates"].as_array().unwrap().len(), 16);
}

#[test]
fn rows_of_one_record_that_name_different_farmers_are_rejected() {
    let service = seeds();
    let load = service
        .post_csv(
            RECORDS,
            format!("{HEADER}S1,F1,,,,1\nS2,F2,,,,2\nS1,F3,,,,3\n"),
        )
        .ok();
    assert_eq!([&load["accepted"], &load["rejected"]], [1, 2]);
    assert_eq!(each(&load["problems"], "row"), ["2", "4"]);
}

#[test]
fn a_file_too_large_for_memory_still_brings_each_records_rows_together() {
    let service = small_registry();
    service
        .put(
            "/v1/sources/notes",
            json!({
                "record_id": "id", "farmer_id": "farmer", "columns": {"note": {"field": "note"}},
            }),
        )
        .ok();
    let row = |n: usize| format!("R{0},F{0},{n} {1}\n", n % 4, "x".repeat(1500));
    let load = service
        .post_csv(
            "/v1/sources/notes/records",
            (0..800).fold("id,farmer,note\n".to_owned(), |csv, n| csv + &row(n)),
        )
        .ok();

    assert_eq!([&load["accepted"], &load["added"]], [800, 4]);
    assert_eq!(
        service.get("/v1/farmers/F2/records").ok()["items"][0]["rows"]
            .as_array()
            .unwrap()
            .len(),
        200
    );
}

#[test]
fn a_mapping_is_suggested_from_a_sample() {
    let service = Service::start();
    service.post("/v1/catalogue/default", json!({})).ok();
    let sample = "Paddy procurement 2026\n\nReg No;KO ID;Name of Farmer;Sex;Mobile No.;Total Land (ha);Remarks\n\
                  1;KO1;Ramesh Sahu;1;6000000001;0.8;ok\n2;KO2;Gita Das;2;6000000002;1.1;ok\n";
    let suggestion = service.post_csv("/v1/mapping-suggestions", sample).ok();

    let columns = json!({
        "Name of Farmer": {"field": "name"},
        "Sex": {"field": "gender"},
        "Mobile No.": {"field": "mobile"},
        "Total Land (ha)": {"field": "land_area", "unit": "ha"},
    });
    assert_eq!(
        suggestion["source"],
        json!({"record_id": "Reg No", "farmer_id": "KO ID", "columns": columns})
    );
    assert_eq!(suggestion["unmapped_columns"], json!(["Remarks"]));
    assert!(suggestion["notes"][0].as_str().unwrap().contains("`Sex`"));
    service
        .put("/v1/sources/paddy", suggestion["source"].clone())
        .ok();
    assert_eq!(
        service.post_csv("/v1/sources/paddy/records", sample).ok()["accepted"],
        2
    );
}

#[test]
fn suggestions_recover_every_simulated_sources_mapping() {
    let simulation = Simulation::new(200, 3);
    let service = simulation.bare_service();
    for (name, source) in simulation.json("sources.json").as_object().unwrap() {
        let mut suggested = service
            .post_csv("/v1/mapping-suggestions", simulation.export(name))
            .ok()["source"]
            .take();
        // Nothing in these files says that their areas are in hectares.
        for (header, column) in source["columns"]
            .as_object()
            .unwrap()
            .iter()
            .filter(|(_, column)| column.get("unit").is_some())
        {
            suggested["columns"][header]["unit"] = column["unit"].clone();
        }
        assert_eq!(&suggested, source, "{name}");
    }
}
