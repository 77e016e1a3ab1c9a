//! The SMS gateways, and what their answers mean for a message.

mod cdac;
mod kannel;

use std::time::Duration;

use anyhow::Context;
use reqwest::{Client, Url};
use secrecy::SecretString;

use crate::client;

/// Far less than the time for which the outbox waits for word of a message.
const ANSWER_WAIT: Duration = Duration::from_secs(30);
const CONNECTION_WAIT: Duration = Duration::from_secs(5);

#[derive(Clone, Copy, clap::ValueEnum)]
pub enum Kind {
    Kannel,
    Cdac,
}

/// Without a gateway, nothing is sent.
#[derive(Default, clap::Args)]
#[command(next_help_heading = "SMS")]
pub struct GatewayOptions {
    /// The gateway's kind; without one, nothing is sent
    #[arg(long, env = "PRAMANA_SMS_GATEWAY", requires_all = ["sms_url", "sms_username", "sms_sender"])]
    sms_gateway: Option<Kind>,
    /// Where it takes messages, such as http://127.0.0.1:13013/cgi-bin/sendsms
    #[arg(
        long,
        value_name = "URL",
        env = "PRAMANA_SMS_URL",
        requires = "sms_gateway"
    )]
    sms_url: Option<Url>,
    #[arg(long, value_name = "NAME", env = "PRAMANA_SMS_USERNAME")]
    sms_username: Option<String>,
    /// The registered sender id
    #[arg(long, value_name = "ID", env = "PRAMANA_SMS_SENDER")]
    sms_sender: Option<String>,
    /// This service's address as Kannel can reach it, for delivery reports; by default, the one it listens on
    #[arg(long, value_name = "URL", env = "PRAMANA_SMS_REPORT_URL")]
    sms_report_url: Option<Url>,
}

pub struct Gateway {
    kind: Kind,
    client: Client,
    url: Url,
    username: String,
    password: SecretString,
    /// CDAC's; empty for Kannel.
    secure_key: SecretString,
    sender: String,
    report_url: String,
}

pub struct Sms {
    pub id: i64,
    pub mobile: String,
    pub text: String,
    pub template: String,
    /// Proves that a delivery report is about this message, and comes from the gateway.
    pub signature: String,
}

#[derive(Clone, Debug, PartialEq)]
pub enum Outcome {
    Accepted,
    /// Not sent, for a reason that will pass.
    TryLater,
    /// Not sent, and nor would any other message be.
    GatewayDown(String),
    Undeliverable,
    /// It may have been sent, so it must not be sent again.
    Unknown,
}

impl GatewayOptions {
    /// `secret` reads a variable of the environment, since a command line can be seen by other users.
    pub fn connect(
        self,
        own_url: &str,
        secret: impl Fn(&str) -> Option<String>,
    ) -> anyhow::Result<Option<Gateway>> {
        let (Some(kind), Some(url)) = (self.sms_gateway, self.sms_url) else {
            return Ok(None);
        };
        let needed = |name: &str| {
            secret(name)
                .map(SecretString::from)
                .with_context(|| format!("this SMS gateway needs {name}"))
        };
        Ok(Some(Gateway {
            kind,
            client: client::builder()
                .connect_timeout(CONNECTION_WAIT)
                .timeout(ANSWER_WAIT)
                .pool_max_idle_per_host(0)
                .build()?,
            url,
            username: self.sms_username.unwrap_or_default(),
            password: needed("PRAMANA_SMS_PASSWORD")?,
            secure_key: match kind {
                Kind::Cdac => needed("PRAMANA_SMS_SECURE_KEY")?,
                Kind::Kannel => SecretString::default(),
            },
            sender: self.sms_sender.unwrap_or_default(),
            report_url: self
                .sms_report_url
                .as_ref()
                .map_or(own_url, Url::as_str)
                .trim_end_matches('/')
                .into(),
        }))
    }
}

impl Gateway {
    pub(super) async fn send(&self, sms: &Sms) -> Outcome {
        let request = match self.kind {
            Kind::Kannel => kannel::request(self, sms),
            Kind::Cdac => cdac::request(self, sms),
        };
        let response = match request.send().await {
            Ok(response) => response,
            Err(error) if error.is_connect() || error.is_builder() => {
                return Outcome::GatewayDown("the gateway cannot be reached".into());
            }
            Err(_) => return Outcome::Unknown,
        };
        let (status, body) = (
            response.status().as_u16(),
            response.text().await.unwrap_or_default(),
        );
        match (status, self.kind) {
            (429 | 503, _) => Outcome::TryLater,
            (300..=399 | 401 | 403..=405, _) => Outcome::GatewayDown(format!(
                "the gateway answers HTTP {status}; check its address and the account"
            )),
            (_, Kind::Kannel) => kannel::outcome(status, &body),
            (_, Kind::Cdac) => cdac::outcome(&body),
        }
    }
}
