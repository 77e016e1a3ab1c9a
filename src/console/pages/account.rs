//! Signing in and out, and a user's own password and language.

use std::sync::Arc;

use axum::extract::State;
use axum::http::HeaderMap;
use axum_extra::extract::CookieJar;

use super::prelude::*;
use crate::auth::{Role, sessions};
use crate::console::gate::{LANGUAGE_COOKIE, SESSION_COOKIE, cookie};
use crate::http::App;
use crate::values::Language;

pub fn routes() -> Routes {
    Routes::new()
        .route("/console", get(home))
        .route("/console/", get(home))
        .route("/console/sign-in", get(sign_in_page).post(sign_in))
        .route("/console/sign-out", post(sign_out))
        .route(
            "/console/password",
            get(password_page).post(change_password),
        )
        .route("/console/language", post(choose_language))
}

async fn home(ui: Ui) -> Response {
    match ui.user.as_ref().map(|user| user.role) {
        None => sign_in_page(ui).await.into_response(),
        Some(Role::Operator) => Redirect::to("/console/farmers").into_response(),
        Some(Role::ExtensionWorker) => Redirect::to("/console/worklist").into_response(),
        Some(_) => Redirect::to("/console/overview").into_response(),
    }
}

async fn sign_in_page(ui: Ui) -> Markup {
    ui.page(&ui.t("sign-in"), html! {
        (ui.form("/console/sign-in", |form| html! {
            (form.labelled("username", html! {
                input name="username" value=(form.value("username", "")) autocomplete="username" autocapitalize="none" required;
            }))
            (form.password("password", "password", "current-password"))
            (form.submit("sign-in"))
        }))
        p .hint { (ui.t("sign-in-help")) }
    })
}

async fn sign_in(
    State(app): State<Arc<App>>,
    headers: HeaderMap,
    form: Form,
) -> Result<(CookieJar, Redirect)> {
    let (registry, password) = (&app.registry, form.typed("password").unwrap_or_default());
    let (user, token) = sessions::sign_in(
        &registry.pool,
        &registry.vault,
        form.text("username"),
        password,
    )
    .await?;
    app.audit
        .change(&user.as_caller().actor, "sign in", String::new())
        .await?;
    Ok((
        CookieJar::new().add(cookie(&headers, SESSION_COOKIE, token)),
        Redirect::to("/console"),
    ))
}

async fn sign_out(State(app): State<Arc<App>>, cookies: CookieJar) -> Result<Redirect> {
    sessions::sign_out(
        &app.registry.pool,
        cookies
            .get(SESSION_COOKIE)
            .map_or("", |cookie| cookie.value()),
    )
    .await?;
    Ok(Redirect::to("/console/sign-in?done=signed-out"))
}

async fn password_page(ui: Ui) -> Result<Markup> {
    let user = ui.user.as_ref().ok_or(Error::Unauthenticated)?;
    Ok(ui.page(
        &ui.t("change-password"),
        html! {
            @if user.must_change { (ui.lead("must-change")) }
            (ui.form("/console/password", |form| html! {
                (form.password("old", "old-password", "current-password"))
                (form.password("new", "new-password", "new-password"))
                (form.submit("change-password"))
            }))
        },
    ))
}

async fn change_password(
    State(app): State<Arc<App>>,
    ui: Ui,
    headers: HeaderMap,
    form: Form,
) -> Result<(CookieJar, Redirect)> {
    let user = ui.user.as_ref().ok_or(Error::Unauthenticated)?;
    let [old, new] = ["old", "new"].map(|name| form.typed(name).unwrap_or_default());
    let token =
        sessions::change_password(&app.registry.pool, &app.registry.vault, user, old, new).await?;
    app.audit
        .change(&user.as_caller().actor, "change password", String::new())
        .await?;
    let next = if user.must_change {
        "/console"
    } else {
        "/console/password?done=saved"
    };
    Ok((
        CookieJar::new().add(cookie(&headers, SESSION_COOKIE, token)),
        Redirect::to(next),
    ))
}

async fn choose_language(ui: Ui, headers: HeaderMap, form: Form) -> (CookieJar, Redirect) {
    let mut choice = cookie(
        &headers,
        LANGUAGE_COOKIE,
        Language::of_code(form.text("language"))
            .unwrap_or_default()
            .code()
            .into(),
    );
    choice.make_permanent();
    (
        CookieJar::new().add(choice),
        Redirect::to(&ui.page.to_string()),
    )
}
