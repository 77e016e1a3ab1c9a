//! Logs how each request that may change something ended, and what it did.

use std::sync::Arc;

use axum::extract::{Request, State};
use axum::http::{Method, Uri};
use axum::middleware::Next;
use axum::response::Response;

use super::admission::Authenticated;
use super::app::App;
use super::idempotency::QUESTIONS;
use super::problem::Problem;
use crate::audit::{self, Audit};
use crate::values::without_aadhaar;

/// A request, as the audit log names it.
pub fn request_line(method: &Method, uri: &Uri) -> String {
    let parts = uri.path().split('/');
    let parts: Vec<String> = parts.map(|part| without_aadhaar(part.into())).collect();
    format!("{method} {}", parts.join("/"))
}

pub async fn log_for_api(State(app): State<Arc<App>>, request: Request, next: Next) -> Response {
    let known = request.extensions().get::<Arc<Authenticated>>().cloned();
    match known.filter(|_| !QUESTIONS.contains(&request.uri().path())) {
        Some(known) => run_and_log(&app.audit, &known.caller.actor, request, next).await,
        None => next.run(request).await,
    }
}

pub async fn run_and_log(audit: &Audit, actor: &str, request: Request, next: Next) -> Response {
    if request.method().is_safe() {
        return next.run(request).await;
    }
    let mut line = request_line(request.method(), request.uri());
    let mut unfinished = Unfinished(Some((audit.clone(), actor.into(), line.clone())));
    let (response, notes) = audit::taking_notes(next.run(request)).await;
    unfinished.0 = None;

    let problem = response.extensions().get::<Problem>();
    line.extend(problem.map(|problem| format!(" ({})", problem.code)));
    let action = match problem {
        None => "done",
        Some(_) if response.status().is_server_error() => "failed",
        Some(_) => "refused",
    };
    // On a task of its own, the entry is written even if the caller hangs up now. If it cannot be, the
    // caller still needs the answer, and the log still has the request.
    let (audit, actor) = (audit.clone(), actor.to_owned());
    let _ = tokio::spawn(async move { audit.outcome(&actor, action, line, notes).await }).await;
    response
}

/// The log, the actor and the request. A request is dropped when its client hangs up.
struct Unfinished(Option<(Audit, String, String)>);

impl Drop for Unfinished {
    fn drop(&mut self) {
        if let Some((audit, actor, line)) = self.0.take() {
            tokio::spawn(async move { audit.change(&actor, "cut off", line).await });
        }
    }
}
