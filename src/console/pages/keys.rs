use chrono::Utc;

use super::prelude::*;
use crate::auth::{self, IssuedKey, Key, Role};
use crate::sharing;

const KEYS: &str = "/console/keys";
const ROLES: [Role; 7] = [
    Role::Portal,
    Role::Source,
    Role::Partner,
    Role::Operator,
    Role::ExtensionWorker,
    Role::Officer,
    Role::Admin,
];
const OVERLAP_HOURS: u16 = 24;

pub fn routes() -> Routes {
    Routes::new()
        .route(KEYS, get(list).post(create))
        .route("/console/keys/{id}/rotation", post(rotate))
        .route("/console/keys/{id}/revocation", post(revoke))
}

async fn list(visit: Visit<may::Administer>, Query(paging): Query<Paging>) -> Result<Markup> {
    page(&visit, paging, None).await
}

async fn page(
    visit: &Visit<may::Administer>,
    paging: Paging,
    issued: Option<IssuedKey>,
) -> Result<Markup> {
    let (ui, page) = (
        &visit.ui,
        auth::list_keys(visit.pool(), &paging.short()).await?,
    );
    let unchosen = || [(String::new(), ui.t("none-chosen"))].into_iter();
    let sources = visit
        .catalogue()
        .sources
        .iter()
        .map(|source| (source.name.clone(), source.name.clone()));
    let agreements = sharing::list_agreements(visit.pool(), &Paging::longest())
        .await?
        .items
        .into_iter();
    let agreements = agreements.map(|agreement| {
        (
            agreement.id.to_string(),
            format!("{}: {}", agreement.partner_name, agreement.terms.purpose.0),
        )
    });
    Ok(ui.page(&ui.t("nav-keys"), html! {
        @if let Some(issued) = &issued { (ui.handover("copy-key", &issued.key)) }
        (ui.folded("add-key", KEYS, |form| html! {
            (form.required("name", "name", ""))
            (form.select("role", "role", ROLES.map(|role| (role.to_string(), ui.t_of("role", &role))), ""))
            (form.select("source", "key-source", unchosen().chain(sources), ""))
            (form.select("agreement", "key-agreement", unchosen().chain(agreements), ""))
            (form.text("places", "limit-to-places", ""))
            (form.submit("add-key"))
        }))
        (ui.table("keys", &["name", "role", "status", "change"], html! {
            @for key in &page.items { (row(visit, key)) }
        }))
        (ui.next_page(&page.next))
    }))
}

fn row(visit: &Visit<may::Administer>, key: &Key) -> Markup {
    let (ui, is_live) = (
        &visit.ui,
        key.revoked_at.is_none() && key.expires_at.is_none_or(|end| end > Utc::now()),
    );
    html! {
        tr {
            td { (key.name) br; small { (day_of(key.created_at)) } }
            td {
                (ui.t_of("role", &key.role)) br; small {
                    (OrBlank(key.source.as_ref())) (ui.scope(visit.catalogue(), &key.places))
                }
            }
            td {
                (ui.status(&if is_live { "active" } else { "ended" })) @if let Some(end) = key.expires_at {
                    br; small { (ui.t("until")) " " (moment(end)) }
                }
            }
            td {
                @if is_live {
                    (ui.folded("rotate", &format!("{KEYS}/{}/rotation", key.id), |form| html! {
                        p { (ui.t("rotate-help")) } (form.submit("rotate"))
                    }))
                    (ui.folded("revoke", &format!("{KEYS}/{}/revocation", key.id), |_| html! {
                        button .danger { (ui.t("revoke")) }
                    }))
                }
            }
        }
    }
}

async fn create(visit: Visit<may::Administer>, form: Form) -> Result<Markup> {
    let new = from_json(json!({
        "name": form.text("name"), "role": form.text("role"), "source": form.optional("source"),
        "agreement": form.number("agreement")?, "places": form.list("places"),
    }))?;
    page(
        &visit,
        Paging::default(),
        Some(auth::create_key(visit.pool(), visit.catalogue(), &new).await?),
    )
    .await
}

async fn rotate(visit: Visit<may::Administer>, Path(id): Path<i64>) -> Result<Markup> {
    page(
        &visit,
        Paging::default(),
        Some(auth::rotate_key(visit.pool(), visit.catalogue(), id, OVERLAP_HOURS).await?),
    )
    .await
}

async fn revoke(visit: Visit<may::Administer>, Path(id): Path<i64>) -> Result<Response> {
    auth::revoke_key(visit.pool(), id).await?;
    Ok(visit.ui.done("saved"))
}
