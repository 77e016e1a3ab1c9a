//! Partners and their agreements.

use super::prelude::*;
use crate::sharing::{self, Partner, Standing};
use crate::values::Format;

const PARTNERS: &str = "/console/partners";

pub fn routes() -> Routes {
    Routes::new()
        .route(PARTNERS, get(list).post(add_partner))
        .route("/console/partners/{id}/standing", post(set_standing))
        .route("/console/agreements", post(add_agreement))
        .route("/console/agreements/{id}/end", post(end_agreement))
}

async fn list(visit: Visit<may::Administer>) -> Result<Markup> {
    let (ui, partners) = (
        &visit.ui,
        sharing::list_partners(visit.pool(), &Paging::longest())
            .await?
            .items,
    );
    let agreements = sharing::list_agreements(visit.pool(), &Paging::longest())
        .await?
        .items;
    Ok(ui.page(&ui.t("nav-partners"), html! {
        (ui.lead("partners-lead"))
        (ui.table("partners", &["partner", "status", "change"], html! {
            @for partner in &partners { (partner_row(ui, partner)) }
        }))
        (ui.folded("add-partner", PARTNERS, |form| html! {
            (form.required("name", "name", "")) (form.text("contact", "contact", "")) (form.submit("add-partner"))
        }))
        (ui.heading("agreements"))
        (ui.table("agreements", &["partner", "details", "until", "status"], html! {
            @for agreement in &agreements {
                tr {
                    td { (agreement.partner_name) br; small { (agreement.terms.purpose.0) } }
                    td { (ui.fields(visit.catalogue(), &agreement.terms.fields)) }
                    td { (day(agreement.terms.valid_until.last_day())) }
                    td {
                        (ui.status(&if agreement.is_in_force() { "active" } else { "ended" }))
                        @if agreement.is_in_force() {
                            (ui.folded("end-agreement", &format!("/console/agreements/{}/end", agreement.id), |_| html! {
                                button .danger { (ui.t("end-agreement")) }
                            }))
                        }
                    }
                }
            }
        }))
        @if !partners.is_empty() { (agreement_form(&visit, &partners)) }
    }))
}

fn partner_row(ui: &Ui, partner: &Partner) -> Markup {
    let changes: &[(&str, &str)] = match partner.status {
        Standing::Applied => &[("approved", "approve"), ("refused", "reject")],
        Standing::Approved => &[("suspended", "suspend")],
        Standing::Suspended | Standing::Refused => &[("approved", "approve")],
    };
    html! {
        tr {
            td { (partner.name) br; small { (OrBlank(partner.contact.as_ref())) } }
            td {
                @if partner.status == Standing::Applied { (ui.status(&"pending")) } @else {
                    (ui.status(&partner.status))
                }
            }
            td {
                (ui.form(&format!("{PARTNERS}/{}/standing", partner.id), |_| html! {
                    @for (standing, label) in changes {
                        button .secondary name="standing" value=(standing) { (ui.t(label)) }
                    }
                }))
            }
        }
    }
}

fn agreement_form(visit: &Visit<may::Administer>, partners: &[Partner]) -> Markup {
    let ui = &visit.ui;
    let shareable = visit
        .catalogue()
        .fields
        .iter()
        .filter(|named| named.field.format != Some(Format::Aadhaar));
    ui.folded("add-agreement", "/console/agreements", |form| html! {
        (form.select("partner", "partner", partners.iter().map(|partner| (partner.id.to_string(), partner.name.clone())), ""))
        (form.required("purpose", "purpose", ""))
        (form.required("document", "document", ""))
        (form.date("valid_until", "until"))
        (form.text("places", "limit-to-places", ""))
        fieldset .many {
            legend { (ui.t("details")) }
            @for named in shareable { (form.tick("fields", &named.name, named.label(ui.language), false)) }
        }
        (form.submit("add-agreement"))
    })
}

async fn add_partner(visit: Visit<may::Administer>, form: Form) -> Result<Response> {
    sharing::create_partner(
        visit.pool(),
        &from_json(json!({"name": form.text("name"), "contact": form.optional("contact")}))?,
    )
    .await?;
    Ok(visit.ui.done("saved"))
}

async fn set_standing(
    visit: Visit<may::Administer>,
    Path(id): Path<i64>,
    form: Form,
) -> Result<Response> {
    sharing::set_standing(visit.pool(), id, from_json(json!(form.text("standing")))?).await?;
    Ok(visit.ui.done("saved"))
}

async fn add_agreement(visit: Visit<may::Administer>, form: Form) -> Result<Response> {
    let terms = from_json(json!({
        "partner": form.number("partner")?, "purpose": form.text("purpose"), "document": form.text("document"),
        "valid_until": form.text("valid_until"), "places": form.list("places"), "fields": form.all("fields"),
    }))?;
    sharing::create_agreement(visit.pool(), visit.catalogue(), &terms).await?;
    Ok(visit.ui.done("saved"))
}

async fn end_agreement(visit: Visit<may::Administer>, Path(id): Path<i64>) -> Result<Response> {
    sharing::end_agreement(visit.pool(), id).await?;
    Ok(visit.ui.done("saved"))
}
