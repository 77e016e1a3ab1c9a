//! Errors as RFC 9457 problem documents.

use axum::Json;
use axum::extract::Request;
use axum::http::{HeaderValue, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use percent_encoding::{NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serialize;
use utoipa::ToSchema;

use crate::error::Error;

pub const MEDIA_TYPE: &str = "application/problem+json";

#[derive(Serialize, ToSchema)]
pub struct ProblemDocument {
    #[serde(rename = "type")]
    kind: &'static str,
    title: &'static str,
    status: u16,
    /// Stays the same from release to release, as `detail` may not.
    code: &'static str,
    detail: String,
}

impl IntoResponse for Error {
    fn into_response(self) -> Response {
        let (status, code) = match &self {
            Self::Merged(survivor) => {
                let mut response =
                    problem(StatusCode::TEMPORARY_REDIRECT, "merged", self.to_string());
                response.extensions_mut().insert(Survivor(survivor.clone()));
                return response;
            }
            Self::OverRate { seconds, .. } => {
                let mut response =
                    problem(StatusCode::TOO_MANY_REQUESTS, "too_many", self.to_string());
                let headers = response.headers_mut();
                headers.insert(header::RETRY_AFTER, HeaderValue::from(*seconds));
                return response;
            }
            Self::Malformed(_) => (StatusCode::BAD_REQUEST, "malformed"),
            Self::Unauthenticated => (StatusCode::UNAUTHORIZED, "unauthenticated"),
            Self::WrongPassword => (StatusCode::FORBIDDEN, "wrong_password"),
            Self::Forbidden(_) => (StatusCode::FORBIDDEN, "forbidden"),
            Self::NotFound(_) => (StatusCode::NOT_FOUND, "not_found"),
            Self::Conflict(_) => (StatusCode::CONFLICT, "conflict"),
            Self::TooLarge(_) => (StatusCode::PAYLOAD_TOO_LARGE, "too_large"),
            Self::UnsupportedFormat(_) => {
                (StatusCode::UNSUPPORTED_MEDIA_TYPE, "unsupported_format")
            }
            Self::Invalid(_) => (StatusCode::UNPROCESSABLE_ENTITY, "invalid"),
            Self::TooMany(_) => (StatusCode::TOO_MANY_REQUESTS, "too_many"),
            Self::Busy(_) => (StatusCode::SERVICE_UNAVAILABLE, "busy"),
            Self::Unavailable(_) => (StatusCode::SERVICE_UNAVAILABLE, "unavailable"),
            Self::Internal(error) => {
                tracing::error!(error = format!("{error:#}"), "a request failed");
                let detail = "the service failed; its log says why".into();
                return problem(StatusCode::INTERNAL_SERVER_ERROR, "internal", detail);
            }
        };
        problem(status, code, self.to_string())
    }
}

/// Travels with a refusal, for the console to show as a page.
#[derive(Clone)]
pub struct Problem {
    pub code: &'static str,
    pub detail: String,
}

#[derive(Clone)]
struct Survivor(String);

/// Points a request about a merged farmer at the same thing of the survivor's. The redirect is
/// temporary, since a merge can be undone.
pub async fn locate_survivor(request: Request, next: Next) -> Response {
    let uri = request.uri().clone();
    let mut response = next.run(request).await;
    if let Some(Survivor(survivor)) = response.extensions_mut().remove() {
        let after_id = uri
            .path()
            .splitn(5, '/')
            .nth(4)
            .map(|rest| format!("/{rest}"))
            .unwrap_or_default();
        let query = uri
            .query()
            .map(|query| format!("?{query}"))
            .unwrap_or_default();
        let location = format!(
            "/v1/farmers/{}{after_id}{query}",
            utf8_percent_encode(&survivor, NON_ALPHANUMERIC)
        );
        response
            .headers_mut()
            .extend(HeaderValue::try_from(location).map(|location| (header::LOCATION, location)));
    }
    response
}

pub fn method_not_allowed() -> Response {
    problem(
        StatusCode::METHOD_NOT_ALLOWED,
        "method_not_allowed",
        "this route does not take that method; see /docs".into(),
    )
}

fn problem(status: StatusCode, code: &'static str, detail: String) -> Response {
    let title = status.canonical_reason().unwrap_or_default();
    let problem = Problem {
        code,
        detail: detail.clone(),
    };
    let document = ProblemDocument {
        kind: "about:blank",
        title,
        status: status.as_u16(),
        code,
        detail,
    };
    let mut response =
        (status, [(header::CONTENT_TYPE, MEDIA_TYPE)], Json(document)).into_response();
    response.extensions_mut().insert(problem);
    let advice = match status {
        StatusCode::UNAUTHORIZED => Some((header::WWW_AUTHENTICATE, "Bearer")),
        StatusCode::TOO_MANY_REQUESTS | StatusCode::SERVICE_UNAVAILABLE => {
            Some((header::RETRY_AFTER, "5"))
        }
        _ => None,
    };
    response
        .headers_mut()
        .extend(advice.map(|(name, value)| (name, HeaderValue::from_static(value))));
    response
}
