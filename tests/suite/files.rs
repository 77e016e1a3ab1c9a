//! However a table is saved, it gives the clean file's result or a message that names the cause.

use std::io::Write;

use flate2::Compression;
use flate2::write::GzEncoder;
use pramana::tables::XLSX_MEDIA_TYPE;
use rust_xlsxwriter::{ExcelDateTime, Format, Workbook};
use serde_json::json;

use crate::support::*;

const RECORDS: &str = "/v1/sources/seeds/records";
const CLEAN: &str = "\
id,farmer,updated,name,born,area,crop
S1,F1,25/03/2026,ରମେଶ ସାହୁ,05/03/1971,\"1,200.5\",Rice
S2,F2,25/03/2026,Gita Das,25/12/1980,2,Ragi
";

fn seeds() -> Service {
    let service = small_registry();
    service
        .put(
            "/v1/sources/seeds",
            plain_source(&["name", "born", "area", "crop"]),
        )
        .ok();
    service
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = GzEncoder::new(Vec::new(), Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

fn separated_by(separator: &str) -> String {
    CLEAN
        .replace("1,200", "1~200")
        .replace(',', separator)
        .replace('~', ",")
}

/// Each sheet has a title, and then the clean table with real dates and numbers.
fn workbook(sheets: &[&str]) -> Vec<u8> {
    let (mut workbook, as_date) = (Workbook::new(), Format::new().set_num_format("dd/mm/yyyy"));
    workbook
        .add_worksheet()
        .set_name("Read me")
        .unwrap()
        .write(0, 0, "Notes on this export")
        .unwrap();
    for name in sheets {
        let sheet = workbook.add_worksheet().set_name(*name).unwrap();
        sheet.write(0, 1, "Seed subsidy").unwrap();
        sheet
            .write_row(
                2,
                1,
                ["ID", "Farmer", "Updated", "Name", "Born", "Area", "Crop"],
            )
            .unwrap();
        for (row, record) in (3..).zip(rows(CLEAN)) {
            sheet
                .write_row(
                    row,
                    1,
                    ["id", "farmer", "updated", "name"].map(|column| &record[column]),
                )
                .unwrap();
            let [day, month, year] =
                [0..2, 3..5, 6..10].map(|part| record["born"][part].parse::<u16>().unwrap());
            sheet
                .write_with_format(
                    row,
                    5,
                    ExcelDateTime::from_ymd(year, month as u8, day as u8).unwrap(),
                    &as_date,
                )
                .unwrap();
            sheet
                .write(
                    row,
                    6,
                    record["area"].replace(',', "").parse::<f64>().unwrap(),
                )
                .unwrap();
            sheet.write(row, 7, &record["crop"]).unwrap();
        }
    }
    workbook.save_to_buffer().unwrap()
}

fn saved_forms() -> Vec<(&'static str, &'static str, Vec<u8>)> {
    let records = rows(CLEAN);
    let lines: Vec<String> = records
        .iter()
        .map(|record| json!(record).to_string())
        .collect();
    let utf16 = format!("\u{feff}{}", separated_by("\t"))
        .encode_utf16()
        .flat_map(u16::to_le_bytes)
        .collect();
    let text_forms = [
        ("semicolons", separated_by(";")),
        ("bars", separated_by("|")),
        ("a space after each comma", separated_by(", ")),
        ("a byte-order mark", format!("\u{feff}{CLEAN}")),
        ("Windows line ends", CLEAN.replace('\n', "\r\n")),
        ("old Mac line ends", CLEAN.replace('\n', "\r")),
        ("no last line end", CLEAN.trim_end().into()),
        ("titles", format!("sep=,\nSeed subsidy, by name\n\n{CLEAN}")),
        ("empty rows", CLEAN.replace('\n', "\n,,,,,,\n\n  \n")),
        ("a separator after each row", CLEAN.replace('\n', ",\n")),
        (
            "other headers",
            CLEAN.replacen("id,farmer,updated", " ID ,FARMER,Up_dated", 1),
        ),
        ("another order", to_csv(&records)),
        ("two files joined", format!("{CLEAN}{CLEAN}")),
        ("a row of totals", format!("{CLEAN}Total,,,,,1202.5,\n")),
        (
            "other spellings",
            CLEAN
                .replace("05/03/1971", "5-Mar-71")
                .replace(",2,Ragi", ",୨୦୦ decimals,RAGI."),
        ),
    ];
    let mut forms: Vec<_> = text_forms
        .into_iter()
        .map(|(name, text)| (name, "text/csv", text.into_bytes()))
        .collect();
    forms.extend([
        ("UTF-16", "text/csv", utf16),
        ("gzip", "text/csv", gzip(CLEAN.as_bytes())),
        (
            "JSON",
            "application/json",
            json!(records).to_string().into(),
        ),
        (
            "wrapped JSON",
            "application/json",
            json!({"exported": "today", "records": records})
                .to_string()
                .into(),
        ),
        (
            "NDJSON",
            "application/x-ndjson",
            lines.join("\r\n\r\n").into(),
        ),
        (
            "gzipped NDJSON",
            "application/x-ndjson",
            gzip(lines.join("\n").as_bytes()),
        ),
        ("xlsx", XLSX_MEDIA_TYPE, workbook(&["Farmers"])),
    ]);
    forms
}

#[test]
fn every_ordinary_form_gives_the_clean_result() {
    let service = seeds();
    let golden_after = |content_type: &str, file: Vec<u8>| {
        let load = service.send("POST", RECORDS, content_type, file).ok();
        let golden = service.download("/v1/exports/golden.csv");
        service
            .post(&format!("/v1/loads/{}/rollback", load["id"]), json!({}))
            .ok();
        golden
    };
    let clean = golden_after("text/csv", CLEAN.into());
    assert!(
        clean.iter().any(|row| row["value"] == "1200.5")
            && clean.iter().any(|row| row["value"] == "1971-03-05")
    );
    for (name, content_type, file) in saved_forms() {
        assert_eq!(golden_after(content_type, file), clean, "with {name}");
    }
}

#[test]
fn a_damaged_file_is_refused_with_its_cause() {
    let service = seeds();
    let cut_gzip = gzip(CLEAN.as_bytes())[..60].to_vec();
    let damaged: [(&str, Vec<u8>, u16, &str); 12] = [
        ("text/csv", Vec::new(), 422, "empty"),
        (
            "text/csv",
            CLEAN.replace(",crop", "").into(),
            422,
            "lacks the column `crop`",
        ),
        (
            "text/csv",
            CLEAN.replacen("crop", "crop,Crop", 1).into(),
            422,
            "appears twice",
        ),
        (
            "text/csv",
            CLEAN.split_once('\n').unwrap().1.into(),
            422,
            "no header",
        ),
        (
            "text/csv",
            CLEAN.replace("Gita", "\"Gita").into(),
            422,
            "quote is left open",
        ),
        (
            "text/csv",
            CLEAN.replace(",2,Ragi\n", "").into(),
            422,
            "stops in the middle",
        ),
        ("text/csv", cut_gzip, 400, "could not be read to its end"),
        ("text/csv", workbook(&["Farmers"]), 422, "workbook"),
        (
            "application/json",
            r#"[{"id": 1}, {"id": 2"#.into(),
            422,
            "stops before its end",
        ),
        (
            "application/json",
            "[[1, 2]]".into(),
            422,
            "must be a JSON object",
        ),
        (
            XLSX_MEDIA_TYPE,
            workbook(&["Farmers"])[..2000].to_vec(),
            422,
            "damaged",
        ),
        ("image/png", CLEAN.into(), 415, "Content-Type"),
    ];
    for (content_type, file, status, cause) in damaged {
        service
            .send("POST", RECORDS, content_type, file)
            .refused(status, cause);
    }
    assert_eq!(service.database.count("records"), 0);
}

#[test]
fn a_month_first_column_is_named_and_read_only_when_declared() {
    let service = seeds();
    let american = CLEAN
        .replace("25/03/2026", "2026-03-25")
        .replace("05/03/1971", "03/05/1971")
        .replace("25/12/1980", "12/25/1980");
    service.post_csv(RECORDS, american.clone()).refused(
        422,
        "column `born`: 1 of its values are written month first",
    );
    service
        .post_csv(&format!("{RECORDS}?dates=month-first"), american)
        .ok();
    assert_eq!(service.value("F1", "born"), "1971-03-05");
}

#[test]
fn decimal_commas_are_named_and_read_only_when_declared() {
    let service = seeds();
    let european = separated_by(";")
        .replace("\"1,200.5\"", "1,250")
        .replace(";2;", ";2,5;");
    service
        .post_csv(RECORDS, european.clone())
        .refused(422, "decimals=comma");
    service
        .post_csv(&format!("{RECORDS}?decimals=comma"), european)
        .ok();
    assert_eq!(service.value("F1", "area"), 1.25);
}

#[test]
fn points_that_may_mark_thousands_are_not_guessed() {
    let service = seeds();
    service
        .put(
            "/v1/fields/income",
            json!({"kind": "number", "unit": "rupee"}),
        )
        .ok();
    service
        .put("/v1/sources/seeds", plain_source(&["income"]))
        .ok();
    let file = "id;farmer;updated;income\n1;F1;;109.000\n2;F2;;83.500\n";
    service
        .post_csv(RECORDS, file)
        .refused(422, "may mark thousands");
    service
        .post_csv(&format!("{RECORDS}?decimals=comma"), file)
        .ok();
    assert_eq!(service.value("F1", "income"), 109_000);
}

#[test]
fn a_number_that_has_lost_digits_is_never_repaired() {
    let service = small_registry();
    let json = r#"{"id": 1, "farmer": "F1", "account": 2.34568E+11, "mobile": "6.00001E+09"}"#;
    let load = service
        .send(
            "POST",
            "/v1/sources/kalia/records",
            "application/json",
            json,
        )
        .ok();
    assert_eq!(load["set_aside"], 2);
    assert!(
        each(&load["problems"], "reason")
            .iter()
            .all(|reason| reason.contains("exponent"))
    );

    let mut workbook = Workbook::new();
    let sheet = workbook
        .add_worksheet()
        .write_row(0, 0, ["id", "account"])
        .unwrap();
    sheet
        .write_row(1, 0, [2.0, 123_456_789_012_345_678.0])
        .unwrap();
    let path = "/v1/sources/kalia/records?allow_missing=true";
    assert_eq!(
        service
            .send(
                "POST",
                path,
                XLSX_MEDIA_TYPE,
                workbook.save_to_buffer().unwrap()
            )
            .ok()["set_aside"],
        1
    );
}

#[test]
fn a_row_whose_cells_have_shifted_is_rejected() {
    let load = seeds()
        .post_csv(RECORDS, CLEAN.replace('"', "").replace('\n', "\r\n"))
        .ok();
    assert_eq!(
        [
            &load["accepted"],
            &load["rejected"],
            &load["problems"][0]["row"]
        ],
        [1, 1, 2]
    );
}

#[test]
fn a_sheet_is_chosen_when_several_fit() {
    let service = seeds();
    let file = workbook(&["Kharif", "Rabi"]);
    service
        .send("POST", RECORDS, XLSX_MEDIA_TYPE, file.clone())
        .refused(422, "Kharif, Rabi");
    service
        .send(
            "POST",
            &format!("{RECORDS}?sheet=Zaid"),
            XLSX_MEDIA_TYPE,
            file.clone(),
        )
        .refused(422, "no such sheet");
    assert_eq!(
        service
            .send(
                "POST",
                &format!("{RECORDS}?sheet=rabi"),
                XLSX_MEDIA_TYPE,
                file
            )
            .ok()["accepted"],
        2
    );
}

#[test]
fn a_named_charset_is_honoured() {
    let service = seeds();
    service
        .send(
            "POST",
            RECORDS,
            "text/csv; charset=windows-1252",
            *b"id,farmer,updated,name,born,area,crop\n1,F1,,Ren\xe9,,,\n",
        )
        .ok();
    assert_eq!(service.value("F1", "name"), "René");
}

#[test]
fn each_limit_is_enforced() {
    let service = seeds();
    let header = CLEAN.lines().next().unwrap();
    service
        .post_csv(RECORDS, format!("{header}\nS1,{}", "x".repeat(3 << 20)))
        .refused(413, "1 MiB");
    service
        .post_csv(RECORDS, format!("{header}{}\n", ",x".repeat(2000)))
        .refused(413, "2000 columns");
    service
        .post_csv(
            RECORDS,
            format!("{header}\n{}", "S1,F1,,,,1,\n".repeat(1001)),
        )
        .refused(413, "share the record id");
    let crowd = (0..501).fold(format!("{header}\n"), |csv, n| {
        csv + &format!("S{n},F1,,,,1,\n")
    });
    service
        .post_csv(RECORDS, crowd)
        .refused(413, "share a farmer id");
    service
        .send("POST", RECORDS, "application/json", "[".repeat(100_000))
        .refused(422, "JSON object");
    service
        .send(
            "POST",
            RECORDS,
            "application/json",
            r#"{"data":"#.repeat(100_000),
        )
        .refused(422, "recursion limit");
    service
        .put(
            "/v1/fields/large",
            json!({"kind": "text", "group": "x".repeat(3 << 20)}),
        )
        .refused(413, "2 MiB");

    let mut bomb = GzEncoder::new(Vec::new(), Compression::best());
    writeln!(bomb, "{header}").unwrap();
    (0..1000).for_each(|_| writeln!(bomb, "{}", " ".repeat(60_000)).unwrap());
    service
        .post_csv(RECORDS, bomb.finish().unwrap())
        .refused(413, "expands");

    let load = service.load(
        "seeds",
        json!([{"id": 1, "name": "x".repeat(2001)}, {"id": 2, "name": {"first": "Gita"}}]),
    );
    assert_eq!(each(&load["problems"], "rejected"), ["false", "true"]);
}

#[test]
fn a_workbook_whose_cells_all_point_at_one_long_text_is_refused() {
    let service = small_registry();
    let long = "x".repeat(30_000);
    for (rows, columns, cause) in [
        (49, 1999, "limit of 1 MiB"),
        (2000, 30, "200 times its size"),
    ] {
        let mut workbook = Workbook::new();
        let sheet = workbook.add_worksheet();
        sheet.write(0, 0, "id").unwrap();
        for row in 1..=rows {
            sheet
                .write_row(row, 0, vec![long.as_str(); columns])
                .unwrap();
        }
        let path = "/v1/sources/kalia/records?allow_missing=true";
        service
            .send(
                "POST",
                path,
                XLSX_MEDIA_TYPE,
                workbook.save_to_buffer().unwrap(),
            )
            .refused(413, cause);
    }
}
