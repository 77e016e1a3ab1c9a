use super::prelude::*;
use crate::auth::{self, IssuedUser, Role, User};

const USERS: &str = "/console/users";
const ROLES: [Role; 4] = [
    Role::Operator,
    Role::ExtensionWorker,
    Role::Officer,
    Role::Admin,
];

pub fn routes() -> Routes {
    Routes::new()
        .route(USERS, get(list).post(create))
        .route("/console/users/{id}/password-reset", post(reset))
        .route("/console/users/{id}/disabling", post(disable))
}

async fn list(visit: Visit<may::Administer>, Query(paging): Query<Paging>) -> Result<Markup> {
    page(&visit, paging, None).await
}

async fn page(
    visit: &Visit<may::Administer>,
    paging: Paging,
    issued: Option<IssuedUser>,
) -> Result<Markup> {
    let (ui, page) = (
        &visit.ui,
        auth::list_users(visit.pool(), &paging.short()).await?,
    );
    Ok(ui.page(&ui.t("nav-users"), html! {
        @if let Some(issued) = &issued {
            (ui.handover("copy-password", &format!("{} {}", issued.about.username, issued.password)))
        }
        (ui.folded("add-user", USERS, |form| html! {
            (form.required("name", "name", ""))
            (form.required("username", "username", ""))
            (form.select("role", "role", ROLES.map(|role| (role.to_string(), ui.t_of("role", &role))), ""))
            (form.text("places", "limit-to-places", ""))
            (form.submit("add-user"))
        }))
        (ui.table("nav-users", &["name", "role", "status", "change"], html! {
            @for user in &page.items { (row(visit, user)) }
        }))
        (ui.next_page(&page.next))
    }))
}

fn row(visit: &Visit<may::Administer>, user: &User) -> Markup {
    let ui = &visit.ui;
    html! {
        tr {
            td { (user.name) br; small { (user.username) } }
            td { (ui.t_of("role", &user.role)) br; small { (ui.scope(visit.catalogue(), &user.places)) } }
            td { (ui.status(&if user.disabled_at.is_none() { "active" } else { "ended" })) }
            td {
                (ui.folded("reset-password", &format!("{USERS}/{}/password-reset", user.id), |form| form.submit("reset-password")))
                @if user.disabled_at.is_none() {
                    (ui.folded("disable", &format!("{USERS}/{}/disabling", user.id), |_| html! {
                        button .danger { (ui.t("disable")) }
                    }))
                }
            }
        }
    }
}

async fn create(visit: Visit<may::Administer>, form: Form) -> Result<Markup> {
    let new = from_json(json!({
        "name": form.text("name"), "username": form.text("username"), "role": form.text("role"),
        "places": form.list("places"),
    }))?;
    page(
        &visit,
        Paging::default(),
        Some(auth::create_user(visit.pool(), visit.catalogue(), &new).await?),
    )
    .await
}

async fn reset(visit: Visit<may::Administer>, Path(id): Path<i64>) -> Result<Markup> {
    page(
        &visit,
        Paging::default(),
        Some(auth::reset_password(visit.pool(), id).await?),
    )
    .await
}

async fn disable(visit: Visit<may::Administer>, Path(id): Path<i64>) -> Result<Response> {
    auth::disable_user(visit.pool(), id).await?;
    Ok(visit.ui.done("saved"))
}
