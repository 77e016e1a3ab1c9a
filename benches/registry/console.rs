//! Times the console's pages, signed in as an admin.

use anyhow::{Context, Result, ensure};
use reqwest::Method;
use reqwest::blocking::{RequestBuilder, Response};
use reqwest::header::{COOKIE, SET_COOKIE};
use serde_json::json;

use crate::everyday::Example;
use crate::service::{Service, median_ms};

const PAGES: &str = "overview farmers worklist approvals search surveys surveys/1 surveys/1/calls duplicates villages reports trust sources \
                     sources/kalia sources/kalia/mapping runs thresholds thresholds/mobile campaigns campaigns/settings partners keys users audit";

struct Session<'a> {
    service: &'a Service,
    cookie: String,
}

impl Session<'_> {
    fn request(&self, method: Method, page: &str) -> RequestBuilder {
        self.service
            .client
            .request(method, format!("{}/console/{page}", self.service.url))
            .header(COOKIE, &self.cookie)
    }

    fn keep_cookie(&mut self, response: &Response) -> Result<()> {
        if let Some(cookie) = response.headers().get(SET_COOKIE) {
            self.cookie = cookie
                .to_str()?
                .split(';')
                .next()
                .unwrap_or_default()
                .into();
        }
        Ok(())
    }

    fn submit(&mut self, page: &str, fields: [(&str, &str); 2]) -> Result<()> {
        let form = self.request(Method::GET, page).send()?;
        self.keep_cookie(&form)?;
        let html = form.text()?;
        let token = html
            .split("name=\"csrf\" value=\"")
            .nth(1)
            .and_then(|rest| rest.split('"').next())
            .context("no token")?;
        let response = self
            .request(Method::POST, page)
            .form(&[fields[0], fields[1], ("csrf", token)])
            .send()?;
        ensure!(
            response.status().is_redirection(),
            "{page} answered {}",
            response.status()
        );
        self.keep_cookie(&response)
    }
}

pub fn measure(service: &Service, example: &Example) -> Result<()> {
    let user = service.call(
        Method::POST,
        "/v1/users",
        json!({"username": "timer", "name": "Timer", "role": "admin"}).to_string(),
    )?;
    let (mut session, password) = (
        Session {
            service,
            cookie: String::new(),
        },
        user["password"].as_str().context("no password")?,
    );
    session.submit("sign-in", [("username", "timer"), ("password", password)])?;
    session.submit(
        "password",
        [("old", password), ("new", "only for the benchmark")],
    )?;
    let of_farmer = [
        "",
        "/fields/mobile",
        "/consents",
        "/history",
        "/acknowledgement",
    ]
    .map(|tab| format!("farmers/{}{tab}", example.farmer));
    let district = format!("overview?place={}", example.district);
    for page in PAGES
        .split(' ')
        .chain(of_farmer.iter().map(String::as_str))
        .chain([district.as_str()])
    {
        let open = || {
            Ok(session
                .request(Method::GET, page)
                .send()?
                .error_for_status()?
                .text()
                .map(drop)?)
        };
        println!("console {page}: {:.1} ms", median_ms(open)?);
    }
    Ok(())
}
