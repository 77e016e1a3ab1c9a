//! Axum's extractors, with refusals that are problem documents.

use std::time::Duration;

use axum::body::Body;
use axum::extract::rejection::{PathRejection, QueryRejection};
use axum::extract::{FromRequest, FromRequestParts, Request};
use axum::http::{HeaderValue, StatusCode, header};
use axum::response::{IntoResponse, Response};
use bytes::Bytes;
use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::error::{Error, Result};
use crate::values::text::masked;

/// Axum's own limit.
pub const LARGEST_BODY: usize = 2 << 20;
/// How long such a body may take in all, however steadily it trickles in.
pub const BODY_WAIT: Duration = Duration::from_secs(60);

#[derive(FromRequestParts)]
#[from_request(via(axum::extract::Path), rejection(Error))]
pub struct Path<T>(pub T);

#[derive(FromRequestParts)]
#[from_request(via(axum::extract::Query), rejection(Error))]
pub struct Query<T>(pub T);

impl From<PathRejection> for Error {
    fn from(_: PathRejection) -> Self {
        Self::NotFound("id")
    }
}

impl From<QueryRejection> for Error {
    fn from(rejection: QueryRejection) -> Self {
        Self::Malformed(rejection.body_text())
    }
}

/// For a body that is no upload, or a small one.
pub async fn whole_body(body: Body) -> Result<Bytes> {
    let reading = Bytes::from_request(Request::new(body), &());
    match tokio::time::timeout(BODY_WAIT, reading).await {
        Ok(Ok(bytes)) => Ok(bytes),
        Ok(Err(refusal)) if refusal.status() == StatusCode::PAYLOAD_TOO_LARGE => {
            Err(Error::TooLarge("a JSON body is limited to 2 MiB".into()))
        }
        _ => Err(Error::Malformed(
            "the body could not be read to its end".into(),
        )),
    }
}

/// A JSON body, whatever its `Content-Type`. An empty body is `{}`.
pub struct Json<T>(pub T);

impl<T: DeserializeOwned, S: Send + Sync> FromRequest<S> for Json<T> {
    type Rejection = Error;

    async fn from_request(request: Request, _: &S) -> Result<Self> {
        let bytes = whole_body(request.into_body()).await?;
        let (text, _, is_damaged) = encoding_rs::UTF_8.decode(&bytes);
        if is_damaged {
            return Err(Error::Malformed("the body is not UTF-8 text".into()));
        }
        let text = if text.trim().is_empty() { "{}" } else { &text };
        let json: serde_json::Map<_, _> = serde_json::from_str(text).map_err(|error| {
            Error::Malformed(format!(
                "the body is not a JSON object: {}",
                masked(&error.to_string())
            ))
        })?;
        from_json(json.into()).map(Self)
    }
}

pub fn from_json<T: DeserializeOwned>(json: serde_json::Value) -> Result<T> {
    serde_path_to_error::deserialize(json)
        .map_err(|error| Error::invalid(masked(&error.to_string())))
}

impl<T: Serialize> IntoResponse for Json<T> {
    fn into_response(self) -> Response {
        // Room for a whole golden record, the commonest answer, saves growing the buffer.
        let mut json = Vec::with_capacity(16 << 10);
        match serde_json::to_writer(&mut json, &self.0) {
            Ok(()) => (
                [(
                    header::CONTENT_TYPE,
                    HeaderValue::from_static("application/json"),
                )],
                json,
            )
                .into_response(),
            Err(error) => Error::Internal(error.into()).into_response(),
        }
    }
}

/// Answers `201 Created`.
pub struct Created<T>(pub T);

impl<T: Serialize> IntoResponse for Created<T> {
    fn into_response(self) -> Response {
        (StatusCode::CREATED, Json(self.0)).into_response()
    }
}
