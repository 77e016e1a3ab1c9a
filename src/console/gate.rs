//! What every request to the console passes through: its session, its user's share of the service, the
//! check against forged forms, and the turning of a refusal into a page.

use std::sync::Arc;

use axum::body::{Body, to_bytes};
use axum::extract::{OriginalUri, Request, State};
use axum::http::{HeaderMap, Method, StatusCode, Uri, header};
use axum::middleware::Next;
use axum::response::{IntoResponse, Redirect, Response};
use axum_extra::extract::cookie::{Cookie, CookieJar, SameSite};
use subtle::ConstantTimeEq;

use super::form::Form;
use super::ui::{Sent, Ui};
use crate::auth::{User, sessions};
use crate::error::{Error, Result};
use crate::http::{App, BODY_WAIT, Lane, Problem, run_and_log};
use crate::values::Language;
use crate::vault::{Vault, random_secret};

pub const SESSION_COOKIE: &str = "pramana_session";
const LARGEST_VISITORS_FORM: usize = 16 << 10;
pub const LANGUAGE_COOKIE: &str = "pramana_language";

/// Anywhere but on this machine, it is sent over HTTPS only.
pub fn cookie(headers: &HeaderMap, name: &'static str, value: String) -> Cookie<'static> {
    let host = headers.get(header::HOST).and_then(|host| {
        host.to_str()
            .ok()?
            .parse::<axum::http::uri::Authority>()
            .ok()
    });
    let is_local =
        host.is_some_and(|host| ["localhost", "127.0.0.1", "[::1]"].contains(&host.host()));
    let is_proxied =
        headers.contains_key("x-forwarded-for") || headers.contains_key("x-forwarded-proto");
    Cookie::build((name, value))
        .path("/console")
        .http_only(true)
        .same_site(SameSite::Lax)
        .secure(!is_local || is_proxied)
        .build()
}

pub async fn admit(
    State(app): State<Arc<App>>,
    cookies: CookieJar,
    OriginalUri(uri): OriginalUri,
    mut request: Request,
    next: Next,
) -> Response {
    *request.uri_mut() = uri;
    // Even a visitor who has not signed in has a token, to tie the sign-in form to their browser.
    let known = cookies
        .get(SESSION_COOKIE)
        .map(|cookie| cookie.value().to_owned());
    let token = known.clone().unwrap_or_else(random_secret);
    let fresh = known
        .is_none()
        .then(|| CookieJar::new().add(cookie(request.headers(), SESSION_COOKIE, token.clone())));
    let mut ui = Ui {
        language: cookies
            .get(LANGUAGE_COOKIE)
            .and_then(|cookie| Language::of_code(cookie.value()))
            .unwrap_or_default(),
        user: None,
        csrf: csrf_token(&app.registry.vault, &token, rand::random()),
        page: request.uri().clone(),
        sent: None,
        problem: None,
    };
    let response = serve(&app, &token, &mut ui, request, next.clone())
        .await
        .into_response();
    let Some(problem) = response.extensions().get::<Problem>().cloned() else {
        return (fresh, response).into_response();
    };
    (fresh, explain(ui, problem, response.status(), next).await).into_response()
}

/// The salt makes each page's token differ, so that compression cannot give it away.
fn csrf_token(vault: &Vault, session: &str, salt: u64) -> String {
    format!(
        "{salt}.{}",
        hex::encode(&vault.hash(&format!("form {salt} of {session}"))[..12])
    )
}

async fn serve(
    app: &App,
    token: &str,
    ui: &mut Ui,
    mut request: Request,
    next: Next,
) -> Result<Response> {
    ui.user = sessions::user_of(&app.registry.pool, token).await?;
    let caller = ui.user.as_ref().map(User::as_caller);
    if caller.is_none() {
        request = with_body_arrived(request).await?;
    }
    let principal = caller
        .as_ref()
        .map_or("visitors", |caller| &caller.principal);
    let lane = Lane::of(request.method(), request.uri().path());
    let slot = app.lanes.admit(principal, lane)?;
    if let Some(caller) = &caller {
        let snapshot = app.registry.snapshot().await?;
        let limit = snapshot.catalogue.settings.requests_per_minute;
        app.rates.count(caller, limit).await?;
    }
    if !request.method().is_safe() {
        let reading = tokio::time::timeout(BODY_WAIT, Form::take_from(request)).await;
        let too_slow = |_| Error::Malformed("the form took too long to arrive".into());
        let (form, rest) = reading.map_err(too_slow)??;
        let salt = form
            .text("csrf")
            .split('.')
            .next()
            .and_then(|salt| salt.parse().ok())
            .unwrap_or_default();
        if !bool::from(
            csrf_token(&app.registry.vault, token, salt)
                .as_bytes()
                .ct_eq(form.text("csrf").as_bytes()),
        ) {
            return Err(Error::Forbidden(
                "this form is out of date or came from another site; open the page again. Off this machine, the console needs HTTPS".into(),
            ));
        }
        ui.page = own_page(form.text("page"));
        ui.sent = Some(Sent {
            action: rest.uri().path().into(),
            form,
        });
        request = rest;
    }
    slot.take_turn().await?;
    request.extensions_mut().insert(ui.clone());
    request.extensions_mut().insert(slot.clone());
    let response = match &caller {
        Some(caller) => run_and_log(&app.audit, &caller.actor, request, next).await,
        None => next.run(request).await,
    };
    Ok(slot.keep_until_sent(response).await)
}

/// Visitors all have one share, so none may hold a part of it while sending slowly.
async fn with_body_arrived(request: Request) -> Result<Request> {
    let (head, body) = request.into_parts();
    match tokio::time::timeout(BODY_WAIT, to_bytes(body, LARGEST_VISITORS_FORM)).await {
        Ok(Ok(bytes)) => Ok(Request::from_parts(head, bytes.into())),
        _ => Err(Error::Unauthenticated),
    }
}

fn own_page(written: &str) -> Uri {
    let page = written
        .parse::<Uri>()
        .ok()
        .filter(|page| page.authority().is_none() && page.path().starts_with("/console"));
    page.unwrap_or(Uri::from_static("/console"))
}

/// A refused form comes back on its own page, with what was typed.
async fn explain(mut ui: Ui, problem: Problem, status: StatusCode, next: Next) -> Response {
    if status == StatusCode::UNAUTHORIZED {
        return Redirect::to(if ui.user.is_some() {
            "/console/password"
        } else {
            "/console/sign-in"
        })
        .into_response();
    }
    ui.problem = Some(problem);
    if ui.sent.is_some() {
        let mut again = Request::new(Body::empty());
        (*again.method_mut(), *again.uri_mut()) = (Method::GET, ui.page.clone());
        again.extensions_mut().insert(ui.clone());
        let page = next.run(again).await;
        if page.status().is_success() {
            return (status, page).into_response();
        }
    }
    (status, ui.dead_end()).into_response()
}
