//! What every request to the API passes first: who is calling, and whether they have room for it.

use std::sync::Arc;

use axum::extract::{MatchedPath, Request, State};
use axum::http::HeaderMap;
use axum::http::header::AUTHORIZATION;
use axum::middleware::Next;
use axum::response::Response;

use super::app::App;
use super::lanes::Lane;
use crate::auth::Caller;
use crate::error::{Error, Result};
use crate::snapshot::Snapshot;

/// It is signed instead of keyed.
const DELIVERY_REPORTS: &str = "/v1/delivery-reports/{id}";

/// Travels with a request whose key is in force.
#[derive(Clone)]
pub struct Authenticated {
    pub caller: Caller,
    pub snapshot: Arc<Snapshot>,
}

pub async fn admit(
    State(app): State<Arc<App>>,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    let matched = request.extensions().get::<MatchedPath>().cloned();
    let route = matched.as_ref().map_or("", MatchedPath::as_str);
    let lane = Lane::of(request.method(), route);
    let slot = match route {
        "/health/live" | "/health/ready" => return Ok(next.run(request).await),
        // Callers without a key cannot be told apart, so each of their routes has a share.
        _ if route == DELIVERY_REPORTS || !route.starts_with("/v1/") => {
            app.lanes.admit(route, lane)?
        }
        _ => {
            let known = authenticate(&app, request.headers()).await?;
            let slot = app.lanes.admit(&known.caller.principal, lane)?;
            let usual_rate = known.snapshot.catalogue.settings.requests_per_minute;
            if let Some(limit) = known.caller.rate_limit(usual_rate) {
                app.rates.count(&known.caller, limit).await?;
            }
            request.extensions_mut().insert(Arc::new(known));
            slot
        }
    };
    if slot.take_turn().await? && request.extensions().get::<Arc<Authenticated>>().is_some() {
        // The key may have been revoked meanwhile.
        let known = authenticate(&app, request.headers()).await?;
        request.extensions_mut().insert(Arc::new(known));
    }
    request.extensions_mut().insert(slot.clone());
    Ok(slot.keep_until_sent(next.run(request).await).await)
}

async fn authenticate(app: &App, headers: &HeaderMap) -> Result<Authenticated> {
    let (mut caller, snapshot) = app.authenticate(bearer_key(headers)?).await?;
    if let Some(user) = headers.get("on-behalf-of") {
        caller.act_for(&String::from_utf8_lossy(user.as_bytes()))?;
    }
    Ok(Authenticated { caller, snapshot })
}

fn bearer_key(headers: &HeaderMap) -> Result<&str> {
    let credentials = headers
        .get(AUTHORIZATION)
        .and_then(|value| str::from_utf8(value.as_bytes()).ok()?.split_once(' '));
    let (_, key) = credentials
        .filter(|(scheme, _)| scheme.eq_ignore_ascii_case("bearer"))
        .ok_or(Error::Unauthenticated)?;
    Ok(key.trim())
}
