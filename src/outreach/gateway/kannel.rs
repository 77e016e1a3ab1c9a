//! Kannel's `sendsms`, by POST, so that neither the password nor the number is in a URL.

use reqwest::RequestBuilder;
use secrecy::ExposeSecret;

use super::{Gateway, Outcome, Sms};
use crate::outreach::templates::needs_unicode;

/// Every kind of report.
const REPORT_MASK: &str = "31";

pub fn request(gateway: &Gateway, sms: &Sms) -> RequestBuilder {
    // Kannel puts the report's kind in place of `%d`.
    let report = format!(
        "{}/v1/delivery-reports/{}?signature={}&status=%d",
        gateway.report_url, sms.id, sms.signature
    );
    // Without both the coding and the charset, Kannel destroys Odia and still answers 202.
    let coding = if needs_unicode(&sms.text) { "2" } else { "0" };
    gateway
        .client
        .post(gateway.url.clone())
        .header("Content-Type", "text/plain; charset=UTF-8")
        .header("X-Kannel-Username", &gateway.username)
        .header("X-Kannel-Password", gateway.password.expose_secret())
        .header("X-Kannel-From", &gateway.sender)
        .header("X-Kannel-To", format!("91{}", sms.mobile))
        .header("X-Kannel-Coding", coding)
        .header("X-Kannel-DLR-Mask", REPORT_MASK)
        .header("X-Kannel-DLR-URL", report)
        .header(
            "X-Kannel-Meta-Data",
            format!("?smpp?template_id={}", sms.template),
        )
        .body(sms.text.clone())
}

pub fn outcome(status: u16, body: &str) -> Outcome {
    match status {
        202 => Outcome::Accepted,
        400 if body.contains("denied") => Outcome::Undeliverable,
        400..=499 => Outcome::GatewayDown(format!(
            "Kannel refuses messages with HTTP {status}; see its log"
        )),
        _ => Outcome::Unknown,
    }
}
