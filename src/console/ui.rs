//! Who is looking at a page, in which language, and what they have just sent.

use axum::extract::FromRequestParts;
use axum::http::Uri;
use axum::http::request::Parts;
use axum::response::{IntoResponse, Redirect, Response};

use super::form::Form;
use super::messages::message;
use crate::auth::{Permission, User};
use crate::error::{Error, Result};
use crate::http::Problem;
use crate::values::Language;

#[derive(Clone)]
pub struct Ui {
    pub language: Language,
    pub user: Option<User>,
    pub csrf: String,
    /// The page being shown; after a form is sent, the page that held it.
    pub page: Uri,
    pub sent: Option<Sent>,
    pub problem: Option<Problem>,
}

#[derive(Clone)]
pub struct Sent {
    pub action: String,
    pub form: Form,
}

impl<S: Sync> FromRequestParts<S> for Ui {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, _: &S) -> Result<Self> {
        request
            .extensions
            .get()
            .cloned()
            .ok_or(Error::NotFound("page"))
    }
}

impl<S: Sync> FromRequestParts<S> for Form {
    type Rejection = Error;

    async fn from_request_parts(request: &mut Parts, state: &S) -> Result<Self> {
        Ok(Ui::from_request_parts(request, state)
            .await?
            .sent
            .map(|sent| sent.form)
            .unwrap_or_default())
    }
}

impl Ui {
    pub fn t(&self, key: &str) -> String {
        self.t_with(key, &[])
    }

    /// A missing message shows in brackets, which the tests look for.
    pub fn t_with(&self, key: &str, values: &[(&str, &str)]) -> String {
        message(self.language, key, values).unwrap_or_else(|| format!("[[{key}]]"))
    }

    /// The message for a variant, such as `status-pending`.
    pub fn t_of(&self, prefix: &str, variant: &impl serde::Serialize) -> String {
        self.t(&format!("{prefix}-{}", code_of(variant)))
    }

    pub fn may<P: Permission>(&self) -> bool {
        self.user
            .as_ref()
            .is_some_and(|user| P::ROLES.contains(&user.role))
    }

    /// This page's address with one parameter changed, and without word of what was last done.
    pub fn page_with(&self, name: &str, value: &str) -> String {
        let is_kept =
            |pair: &&str| ![name, "done", ""].contains(&pair.split('=').next().unwrap_or_default());
        let mut pairs: Vec<String> = self
            .page
            .query()
            .unwrap_or_default()
            .split('&')
            .filter(is_kept)
            .map(String::from)
            .collect();
        pairs.push(format!("{name}={}", in_url(value)));
        format!("{}?{}", self.page.path(), pairs.join("&"))
    }

    /// Goes back to the page that held the form, which then shows the message `done-{what}`.
    pub fn done(&self, what: &str) -> Response {
        Redirect::to(&self.page_with("done", what)).into_response()
    }
}

pub fn code_of(variant: &impl serde::Serialize) -> String {
    serde_json::json!(variant)
        .as_str()
        .unwrap_or_default()
        .into()
}

pub fn in_url(text: &str) -> impl std::fmt::Display {
    const RESERVED: &percent_encoding::AsciiSet =
        &percent_encoding::NON_ALPHANUMERIC.remove(b'-').remove(b'_');
    percent_encoding::utf8_percent_encode(text, RESERVED)
}

pub fn farmer_url(farmer: &str) -> String {
    format!("/console/farmers/{}", in_url(farmer))
}
