//! Times a partner's first and last pages, when few farmers have consented and when most have.

use anyhow::{Context, Result};
use reqwest::Method;
use serde_json::{Value, json};

use crate::floors::Floors;
use crate::service::{Service, median_ms};

pub fn measure(service: &Service, floors: &Floors) -> Result<()> {
    let post = |path: &str, body: Value| service.call(Method::POST, path, body.to_string());
    let partner = post("/v1/partners", json!({"name": "benchmark"}))?["id"].take();
    post(&format!("/v1/partners/{partner}/approval"), json!({}))?;
    let terms = json!({
        "partner": partner, "purpose": "benchmark", "document": "none",
        "fields": ["name", "village", "crop"], "valid_until": "2099-12-31",
    });
    for percent in [1, 90] {
        let agreement = post("/v1/agreements", terms.clone())?["id"].take();
        let key = post(
            "/v1/keys",
            json!({"name": "benchmark", "role": "partner", "agreement": agreement}),
        )?;
        let consent = format!(
            "INSERT INTO consents (farmer, agreement, fields, valid_until, evidence, shown, recorded_by)
             SELECT farmer, {agreement}, '{{name,village,crop}}', '2099-12-31', '', '{{}}', ''
             FROM (SELECT farmer FROM profiles WHERE random() * 100 < {percent} LIMIT 900000) AS consenting"
        );
        floors.sql("postgres", &consent)?;
        let near_end = format!(
            "SELECT id FROM consents WHERE agreement = {agreement} ORDER BY farmer DESC OFFSET 100 LIMIT 1"
        );
        let last_page = format!("?after={}", floors.sql("postgres", &near_end)?.trim());
        let [first, last] = ["", &last_page].map(|query| {
            let (key, path) = (
                key["key"].as_str().context("no key")?,
                format!("/v1/shared/farmers{query}"),
            );
            median_ms(|| Ok(std::io::read_to_string(service.download(key, &path)?).map(drop)?))
        });
        println!(
            "partner pages with {percent}% consenting: first {:.1} ms, last {:.1} ms",
            first?, last?
        );
    }
    Ok(())
}
