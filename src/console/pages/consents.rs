//! What a farmer has agreed to share, who has received it, and whether they want notices.

use chrono::Utc;

use super::prelude::*;
use super::profile::Subject;
use crate::outreach;
use crate::sharing::{self, Standing};

pub fn routes() -> Routes {
    Routes::new()
        .route("/console/farmers/{id}/consents", get(consents))
        .route(
            "/console/farmers/{id}/consents/{agreement}",
            get(ask).post(grant),
        )
        .route("/console/consents/{id}/withdrawal", post(withdraw))
        .route("/console/farmers/{id}/opt-out", post(set_opted_out))
}

async fn consents(
    visit: Visit<may::RecordConsent>,
    Path(id): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Markup> {
    let (ui, catalogue, subject) = (
        &visit.ui,
        visit.catalogue(),
        Subject::open(&visit, &id).await?,
    );
    let consents = sharing::list_consents(visit.pool(), &id, &Paging::longest())
        .await?
        .items;
    let disclosures = sharing::list_disclosures(visit.pool(), &id, &paging).await?;
    let mut agreements = sharing::list_agreements(visit.pool(), &Paging::longest())
        .await?
        .items;
    agreements.retain(|agreement| {
        agreement.is_in_force() && agreement.partner_status == Standing::Approved
    });
    let has_opted_out = outreach::has_opted_out(visit.pool(), &id).await?;
    Ok(subject.page(ui, html! {
        (ui.heading("consents"))
        (ui.table("consents", &["partner", "details", "until", "status"], html! {
            @for consent in &consents {
                tr {
                    td { (consent.shown.partner) br; small { (consent.shown.purpose) } }
                    td { (ui.fields(catalogue, &consent.fields)) }
                    td { (day_of(consent.ended_at.unwrap_or(consent.valid_until))) }
                    td {
                        @if (consent.ended_at.is_none() || consent.suspended) && consent.valid_until > Utc::now() {
                            (ui.status(&if consent.suspended { "suspended" } else { "active" }))
                            (ui.action(&format!("/console/consents/{}/withdrawal", consent.id), "withdraw"))
                        } @else {
                            (ui.status(&"ended"))
                        }
                    }
                }
            }
        }))
        (ui.heading("record-consent"))
        @if agreements.is_empty() { (ui.empty("agreements-empty")) }
        ul .links {
            @for agreement in &agreements {
                li {
                    a href={ (subject.url) "/consents/" (agreement.id) } {
                        (agreement.partner_name) ": " (agreement.terms.purpose.0)
                    }
                }
            }
        }
        (ui.heading("disclosures"))
        (ui.table("disclosures", &["when", "partner", "details"], html! {
            @for disclosure in &disclosures.items {
                tr {
                    td { (moment(disclosure.at)) }
                    td { (disclosure.partner) } td { (ui.fields(catalogue, &disclosure.fields)) }
                }
            }
        }))
        (ui.next_page(&disclosures.next))
        (ui.heading("notices"))
        (ui.form(&format!("{}/opt-out", subject.url), |form| html! {
            (form.tick("opted_out", "yes", &ui.t("opted-out"), has_opted_out))
            button .secondary { (ui.t("save")) }
        }))
    }))
}

async fn ask(
    visit: Visit<may::RecordConsent>,
    Path((id, agreement)): Path<(String, i64)>,
) -> Result<Markup> {
    let (ui, catalogue, subject) = (
        &visit.ui,
        visit.catalogue(),
        Subject::open(&visit, &id).await?,
    );
    let agreement = sharing::agreement(visit.pool(), agreement).await?;
    let (back, fields) = (format!("{}/consents", subject.url), &agreement.terms.fields);
    Ok(ui.page_under(Some((&back, &subject.name)), &ui.t_with("consent-for", &[("partner", &agreement.partner_name)]), html! {
        (ui.lead("read-aloud"))
        blockquote { (agreement.notice(catalogue, fields).text(ui.language)) }
        (ui.form(&format!("{back}/{}", agreement.id), |form| html! {
            fieldset {
                legend { (ui.t("agrees-to-share")) }
                @for field in fields { (form.tick("fields", field, catalogue.label(field, ui.language), false)) }
            }
            (form.required("evidence", "consent-evidence", ""))
            (form.submit("record-consent"))
        }))
    }))
}

async fn grant(
    visit: Visit<may::RecordConsent>,
    Path((id, agreement)): Path<(String, i64)>,
    form: Form,
) -> Result<Redirect> {
    let grant = from_json(
        json!({"agreement": agreement, "fields": form.all("fields"), "evidence": form.text("evidence")}),
    )?;
    sharing::grant(
        visit.pool(),
        &visit.snapshot,
        &visit.area(),
        &[(id.clone(), grant)],
        &visit.caller.actor,
    )
    .await?;
    Ok(Redirect::to(&format!(
        "{}/consents?done=consented",
        farmer_url(&id)
    )))
}

async fn withdraw(visit: Visit<may::RecordConsent>, Path(id): Path<i64>) -> Result<Response> {
    sharing::withdraw(
        visit.pool(),
        &visit.snapshot,
        &visit.area(),
        &[id],
        &visit.caller.actor,
    )
    .await?;
    Ok(visit.ui.done("withdrawn"))
}

async fn set_opted_out(
    visit: Visit<may::RecordConsent>,
    Path(id): Path<String>,
    form: Form,
) -> Result<Response> {
    visit.require_farmer(&id).await?;
    outreach::set_opted_out(
        visit.pool(),
        &id,
        form.is_ticked("opted_out"),
        &visit.caller.actor,
    )
    .await?;
    Ok(visit.ui.done("saved"))
}
