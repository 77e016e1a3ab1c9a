//! CDAC's Mobile Seva, written from integrators' descriptions. It sends no delivery reports.

use reqwest::RequestBuilder;
use secrecy::ExposeSecret;
use sha1::Sha1;
use sha2::{Digest, Sha512};

use super::{Gateway, Outcome, Sms};
use crate::outreach::templates::needs_unicode;

pub fn request(gateway: &Gateway, sms: &Sms) -> RequestBuilder {
    let (service, content) = match needs_unicode(&sms.text) {
        true => (
            "unicodemsg",
            sms.text
                .chars()
                .map(|letter| format!("&#{};", u32::from(letter)))
                .collect(),
        ),
        false => ("singlemsg", sms.text.clone()),
    };
    let signed = [
        &gateway.username,
        &gateway.sender,
        &content,
        gateway.secure_key.expose_secret(),
    ]
    .map(str::trim)
    .concat();
    gateway.client.post(gateway.url.clone()).form(&[
        ("username", gateway.username.trim()),
        (
            "password",
            &hex::encode(Sha1::digest(gateway.password.expose_secret())),
        ),
        ("senderid", gateway.sender.trim()),
        ("content", &content),
        ("smsservicetype", service),
        ("mobileno", &sms.mobile),
        ("templateid", &sms.template),
        ("key", &hex::encode(Sha512::digest(signed))),
    ])
}

pub fn outcome(body: &str) -> Outcome {
    match body
        .trim_start()
        .get(..3)
        .and_then(|code| code.parse().ok())
    {
        // 409 is a time-out, after which the message is sent all the same.
        Some(402 | 409) => Outcome::Accepted,
        Some(404 | 405 | 407 | 408) => Outcome::TryLater,
        Some(code @ (401 | 403 | 410..=412)) => {
            Outcome::GatewayDown(format!("Mobile Seva refuses the account, with code {code}"))
        }
        Some(406 | 413 | 414) => Outcome::Undeliverable,
        _ => Outcome::Unknown,
    }
}
