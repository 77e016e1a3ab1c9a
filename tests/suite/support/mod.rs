//! A real service on real Postgres, and a small registry to put in it.

mod browser;
mod client;
mod embedded;
mod fixtures;
mod gateways;
mod partners;
mod process;

pub use browser::{Browser, PASSWORD};
pub use client::{Caller, Reply};
pub use embedded::Installation;
pub use fixtures::*;
pub use gateways::*;
pub use partners::Deal;
pub use process::{ADMIN_KEY, Database, SECRET_KEY, Service, Session, pramana, without_settings};

/// Waits for background work. The limit only keeps a failure from hanging.
pub fn eventually<T>(what: &str, mut check: impl FnMut() -> Option<T>) -> T {
    for _ in 0..6000 {
        if let Some(found) = check() {
            return found;
        }
        std::thread::sleep(std::time::Duration::from_millis(20));
    }
    panic!("gave up waiting until {what}");
}

#[track_caller]
pub fn succeeds(command: &mut std::process::Command) {
    let output = command.output().unwrap();
    assert!(
        output.status.success(),
        "{}",
        String::from_utf8_lossy(&output.stderr)
    );
}

pub type Row = std::collections::BTreeMap<String, String>;

pub fn rows(csv: &str) -> Vec<Row> {
    let mut reader = csv::Reader::from_reader(csv.trim_start_matches('\u{feff}').as_bytes());
    reader.deserialize().collect::<Result<_, _>>().unwrap()
}

pub fn to_csv(rows: &[Row]) -> String {
    let mut writer = csv::Writer::from_writer(Vec::new());
    writer.write_record(rows[0].keys()).unwrap();
    rows.iter()
        .for_each(|row| writer.write_record(row.values()).unwrap());
    String::from_utf8(writer.into_inner().unwrap()).unwrap()
}

pub fn number(json: &serde_json::Value) -> f64 {
    json.as_f64()
        .unwrap_or_else(|| panic!("{json} is not a number"))
}

pub fn items(page: &serde_json::Value) -> &Vec<serde_json::Value> {
    page["items"]
        .as_array()
        .unwrap_or_else(|| panic!("{page} is not a page"))
}

/// One member of each item of a list, as text.
pub fn each(list: &serde_json::Value, member: &str) -> Vec<String> {
    let text = |item: &serde_json::Value| {
        item[member]
            .as_str()
            .map_or_else(|| item[member].to_string(), String::from)
    };
    list.as_array()
        .unwrap_or_else(|| items(list))
        .iter()
        .map(text)
        .collect()
}
