//! Who changed what for a farmer, and the slip that they take home.

use chrono::Utc;

use super::corrections::outcome;
use super::prelude::*;
use super::profile::Subject;
use crate::corrections::{self, Action, Correction};
use crate::sharing;

pub fn routes() -> Routes {
    Routes::new()
        .route("/console/farmers/{id}/history", get(history))
        .route(
            "/console/farmers/{id}/acknowledgement",
            get(acknowledgement),
        )
        .route("/console/corrections/{id}/reversion", post(revert))
}

/// The field, and its value before and after.
pub fn change<P>(visit: &Visit<P>, correction: &Correction) -> Markup {
    let (ui, catalogue) = (&visit.ui, visit.catalogue());
    let Some(named) = catalogue
        .field_index(&correction.field)
        .map(|field| &catalogue.fields[field])
    else {
        return html! { (correction.field) };
    };
    let [before, after] = [&correction.before, &correction.after]
        .map(|value| ui.value(catalogue, &named.field, value.as_ref()));
    html! {
        strong { (named.label(ui.language)) } " · " (ui.t_of("action", &correction.action))
        @if let Some(plot) = correction.plot() { br; small { (ui.plot(catalogue, plot)) } }
        br;
        @if matches!(correction.action, Action::Confirm | Action::Deny) { (after) } @else {
            (before) " → " strong { (after) }
        }
    }
}

async fn history(
    visit: Visit<may::ReadFarmers>,
    Path(id): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Markup> {
    let (ui, subject) = (&visit.ui, Subject::open(&visit, &id).await?);
    let page = corrections::history(visit.pool(), &id, &paging).await?;
    let rows = html! {
        @for correction in &page.items {
            tr {
                td { (change(&visit, correction)) }
                td { (correction.evidence) br; small { (correction.made_by) ", " (moment(correction.made_at)) } }
                td {
                    (ui.status(&correction.status))
                    @if let Some(by) = &correction.decided_by { br; small { (by) } }
                    @if let Some(reason) = &correction.reason { br; small { (reason) } }
                    @if correction.stands() && ui.may::<may::Revert>() {
                        (ui.folded("revert", &format!("/console/corrections/{}/reversion", correction.id), |form| html! {
                            (form.required("evidence", "reason", ""))
                            button .danger { (ui.t("revert")) }
                        }))
                    }
                }
            }
        }
    };
    Ok(subject.page(ui, html! {
        (ui.table("history", &["change", "evidence", "status"], rows)) (ui.next_page(&page.next))
    }))
}

async fn revert(visit: Visit<may::Revert>, Path(id): Path<i64>, form: Form) -> Result<Response> {
    let reversion = from_json(json!({"evidence": form.text("evidence")}))?;
    Ok(visit.ui.done(outcome(
        &corrections::revert(visit.pool(), &visit.snapshot, &visit.caller, id, reversion).await?,
    )))
}

/// Of everything recorded for the farmer today.
async fn acknowledgement(
    visit: Visit<may::RecordConsent>,
    Path(id): Path<String>,
) -> Result<Markup> {
    let (ui, subject, today) = (
        &visit.ui,
        Subject::open(&visit, &id).await?,
        day_of(Utc::now()),
    );
    let mut changes = corrections::history(visit.pool(), &id, &Paging::default())
        .await?
        .items;
    changes.retain(|correction| day_of(correction.made_at) == today);
    let mut consents = sharing::list_consents(visit.pool(), &id, &Paging::default())
        .await?
        .items;
    consents.retain(|consent| day_of(consent.ended_at.unwrap_or(consent.granted_at)) == today);
    Ok(subject.page(ui, html! {
        h2 { (ui.t("tab-acknowledgement")) " · " (today) }
        (ui.table("slip", &["change", "status", "reference"], html! {
            @for correction in changes.iter().rev() {
                tr {
                    td { (change(&visit, correction)) }
                    td { (ui.status(&correction.status)) } td { "C" (correction.id) }
                }
            }
            @for consent in consents.iter().rev() {
                tr {
                    td {
                        strong { (ui.t_with("consent-for", &[("partner", &consent.shown.partner)])) } br;
                        (consent.shown.notice.text(ui.language))
                    }
                    td { (ui.status(&if consent.ended_at.is_some() { "ended" } else { "active" })) }
                    td { "S" (consent.id) }
                }
            }
        }))
        p { (ui.t("slip-note")) }
        p { (ui.t("issued-by")) ": " (OrBlank(ui.user.as_ref().map(|user| &user.name))) }
        button data-print hidden { (ui.t("print")) }
    }))
}
