//! Times what people wait on, and the bulk jobs that follow a run.

use std::io;

use anyhow::{Context, Result};
use reqwest::Method;
use serde_json::{Value, json};

use crate::console;
use crate::floors::Floors;
use crate::service::{KEY, Service, median_ms, seconds};

/// A farmer near the end of every list, and the places around them.
pub struct Example {
    pub farmer: String,
    pub district: String,
    pub block: String,
    cursor: String,
}

impl Example {
    fn find(floors: &Floors) -> Result<Self> {
        let query = "SELECT home || ' ' || farmer FROM profiles WHERE sms_language IS NOT NULL
                     ORDER BY home DESC, farmer DESC OFFSET 500 LIMIT 1";
        let position = floors.sql("postgres", query)?.trim().to_owned();
        let parts: Vec<&str> = position.split(['/', ' ']).collect();
        Ok(Self {
            farmer: parts[5].into(),
            district: parts[0].into(),
            block: parts[1].into(),
            cursor: hex::encode(&position),
        })
    }
}

pub fn measure(service: &Service, floors: &Floors) -> Result<()> {
    let example = Example::find(floors)?;
    let get = |path: &str| service.call(Method::GET, path, "");
    let post = |path: &str, body: Value| service.call(Method::POST, path, body.to_string());
    let fetch =
        |path: &str| Ok(io::copy(&mut service.download(KEY, path)?, &mut io::sink()).map(drop)?);
    let Example {
        farmer,
        district,
        block,
        cursor,
    } = &example;

    println!(
        "drafting a campaign: {:.2}s",
        seconds(|| post("/v1/campaigns", json!({})).map(drop))?
    );
    let campaign = post("/v1/campaigns", json!({"most_notices": 50_000}))?["id"].take();
    println!(
        "releasing 50,000 notices: {:.2}s",
        seconds(|| post(&format!("/v1/campaigns/{campaign}/release"), json!({})).map(drop))?
    );
    let survey = json!({"farmers": 9000, "fields": ["name", "mobile", "village", "bank_account", "land_area"]});
    println!(
        "drawing a survey of 9,000: {:.2}s",
        seconds(|| post("/v1/surveys", survey).map(drop))?
    );
    for (work, path) in [
        (
            "golden.csv for a district",
            format!("/v1/exports/golden.csv?place={district}"),
        ),
        (
            "totals for a district",
            format!("/v1/totals?place={district}"),
        ),
    ] {
        println!("{work}: {:.2}s", seconds(|| fetch(&path))?);
    }

    let fields = get(&format!("/v1/farmers/{farmer}"))?["fields"].take();
    let [name, village, mobile] =
        ["name", "village", "mobile"].map(|field| &fields[field]["value"]);
    let name_column = get("/v1/sources/kalia")?["columns"]
        .as_object()
        .context("no columns")?
        .iter()
        .find(|(_, column)| column["field"] == "name")
        .context("no name")?
        .0
        .clone();
    let mut serial = 0;
    let one_record = || {
        serial += 1;
        let csv = format!("Reg No,KO ID,{name_column}\nNEW{serial},KONEW{serial},Gita Das\n");
        service
            .call(
                Method::POST,
                "/v1/sources/kalia/records?allow_missing=true",
                csv,
            )
            .map(drop)
    };
    println!("one-record write: {:.1} ms", median_ms(one_record)?);
    for (work, path, body) in [
        (
            "correction",
            format!("/v1/farmers/{farmer}/corrections"),
            json!({"field": "cattle", "value": 2, "evidence": "seen"}),
        ),
        (
            "look-up by mobile",
            "/v1/lookups".into(),
            json!({"mobile": mobile}),
        ),
        (
            "look-up by name and village",
            "/v1/lookups".into(),
            json!({"name": name, "village": village}),
        ),
        (
            "search by value",
            "/v1/searches".into(),
            json!({"rules": [{"field": "gender", "in": ["female"]}]}),
        ),
    ] {
        println!(
            "{work}: {:.1} ms",
            median_ms(|| post(&path, body.clone()).map(drop))?
        );
    }
    for (work, path) in [
        ("explanation", format!("/v1/farmers/{farmer}/fields/mobile")),
        ("first page of flags", "/v1/flags".into()),
        ("deep page of flags", format!("/v1/flags?after={cursor}")),
        ("flags for one field", "/v1/flags?field=aadhaar".into()),
        ("totals for a block", format!("/v1/totals?place={block}")),
    ] {
        println!("{work}: {:.1} ms", median_ms(|| fetch(&path))?);
    }
    console::measure(service, &example)
}
