//! Lets a caller repeat a POST, under an `Idempotency-Key`, without its happening twice.

use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::{Request, State};
use axum::http::{Method, StatusCode, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};
use serde_json::Value;
use sha2::{Digest, Sha256};
use sqlx::PgPool;
use tracing::Instrument;

use super::admission::Authenticated;
use super::app::App;
use super::extract::{Json, LARGEST_BODY, whole_body};
use super::problem::Problem;
use super::uploads::declared_length;
use crate::error::{Error, Result};

pub const HEADER: &str = "Idempotency-Key";
const LONGEST_KEY: usize = 255;
/// These change nothing, and their answers hold personal data.
pub const QUESTIONS: [&str; 4] = [
    "/v1/lookups",
    "/v1/matches",
    "/v1/searches",
    "/v1/mapping-suggestions",
];
const SECRET_MEMBERS: [&str; 2] = ["key", "password"];

struct Attempt {
    pool: PgPool,
    /// Both are keyed hashes, since a request can hold an Aadhaar number.
    key: [u8; 32],
    request: [u8; 32],
}

pub async fn once(State(app): State<Arc<App>>, request: Request, next: Next) -> Result<Response> {
    let is_change = request.method() == Method::POST && !QUESTIONS.contains(&request.uri().path());
    let Some(key) = request.headers().get(HEADER).filter(|_| is_change).cloned() else {
        return Ok(next.run(request).await);
    };
    Error::first_of([(
        !(1..=LONGEST_KEY).contains(&key.len()),
        "`Idempotency-Key` must have from 1 to 255 bytes",
    )])?;
    let (head, body) = request.into_parts();
    let Some(known) = head.extensions.get::<Arc<Authenticated>>().cloned() else {
        return Ok(next.run(Request::from_parts(head, body)).await);
    };
    // Only uploads can be larger. They are not held in memory, and sending one again changes nothing anyway.
    let is_upload = head.uri.path().ends_with("/records");
    if declared_length(&head.headers).map_or(is_upload, |bytes| bytes > LARGEST_BODY as u64) {
        return Ok(next.run(Request::from_parts(head, body)).await);
    }
    let body = whole_body(body).await?;
    let vault = &app.registry.vault;
    let attempt = Attempt {
        pool: app.registry.pool.clone(),
        key: vault.hash(&format!("{} repeats {key:?}", known.caller.key_actor())),
        request: vault.hash(&format!(
            "{} {:?} {}",
            head.uri,
            head.headers.get("on-behalf-of"),
            hex::encode(Sha256::digest(&body))
        )),
    };
    // On a task of its own, the answer is recorded even if the caller has hung up.
    let answering = attempt.make(Request::from_parts(head, body.into()), next);
    tokio::spawn(answering.in_current_span()).await?
}

impl Attempt {
    async fn make(self, request: Request, next: Next) -> Result<Response> {
        let statement = sqlx::query(
            "WITH expired AS (DELETE FROM attempts WHERE at < now() - interval '7 days')
             INSERT INTO attempts (key, request) VALUES ($1, $2) ON CONFLICT DO NOTHING",
        );
        if statement
            .bind(self.key)
            .bind(self.request)
            .execute(&self.pool)
            .await?
            .rows_affected()
            == 0
        {
            return self.replay().await;
        }
        let response = next.run(request).await;
        match response
            .extensions()
            .get::<Problem>()
            .map(|problem| problem.code)
        {
            // The commit may have happened although its answer was lost.
            Some("unavailable" | "internal") => Ok(response),
            Some(_) => {
                sqlx::query("DELETE FROM attempts WHERE key = $1")
                    .bind(self.key)
                    .execute(&self.pool)
                    .await?;
                Ok(response)
            }
            None => self.remember(response).await,
        }
    }

    async fn remember(&self, response: Response) -> Result<Response> {
        let (head, body) = response.into_parts();
        let body = to_bytes(body, usize::MAX)
            .await
            .map_err(anyhow::Error::from)?;
        let mut answer: Option<serde_json::Map<String, Value>> = serde_json::from_slice(&body).ok();
        answer.iter_mut().for_each(|answer| {
            answer.retain(|member, _| !SECRET_MEMBERS.contains(&member.as_str()))
        });
        let statement =
            sqlx::query("UPDATE attempts SET status = $2, answer = $3::json WHERE key = $1");
        let statement = statement
            .bind(self.key)
            .bind(head.status.as_u16() as i16)
            .bind(answer.map(|answer| Value::from(answer).to_string()));
        // The caller is better served by the answer itself than by this failure.
        let _ = statement.execute(&self.pool).await;
        Ok(Response::from_parts(head, Body::from(body)))
    }

    async fn replay(&self) -> Result<Response> {
        let query =
            sqlx::query_as("SELECT request = $2, status, answer FROM attempts WHERE key = $1");
        let earlier: Option<(bool, Option<i16>, Option<Value>)> = query
            .bind(self.key)
            .bind(self.request)
            .fetch_optional(&self.pool)
            .await?;
        match earlier {
            Some((false, ..)) => Err(Error::invalid(
                "this `Idempotency-Key` was used for a different request",
            )),
            Some((true, Some(status), answer)) => {
                let status = StatusCode::from_u16(status as u16).map_err(anyhow::Error::from)?;
                let replayed = [(
                    header::HeaderName::from_static("idempotent-replayed"),
                    "true",
                )];
                Ok((
                    status,
                    replayed,
                    answer
                        .map_or_else(|| ().into_response(), |answer| Json(answer).into_response()),
                )
                    .into_response())
            }
            _ => Err(Error::conflict(
                "the first request with this `Idempotency-Key` is under way, or was cut off; if it stays so, look whether it took effect",
            )),
        }
    }
}
