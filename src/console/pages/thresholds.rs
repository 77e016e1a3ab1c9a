//! The confidence under which each field is flagged.

use super::prelude::*;
use crate::catalogue::{self, NamedField};
use crate::runs;

const THRESHOLDS: &str = "/console/thresholds";
const TRIALS: [f64; 6] = [0.5, 0.6, 0.7, 0.8, 0.9, 0.95];

pub fn routes() -> Routes {
    Routes::new()
        .route(THRESHOLDS, get(list).post(save_general))
        .route("/console/thresholds/{field}", get(field).post(save_field))
}

async fn list(visit: Visit<may::Administer>) -> Markup {
    let (ui, catalogue) = (&visit.ui, visit.catalogue());
    ui.page(&ui.t("nav-thresholds"), html! {
        (ui.lead("thresholds-lead"))
        (ui.form(THRESHOLDS, |form| html! {
            .inline {
                (form.number("profile_threshold", "profile-threshold", catalogue.settings.profile_threshold))
                (form.number("plot_threshold", "plot-threshold", catalogue.settings.plot_threshold))
                (form.submit("save"))
            }
        }))
        (ui.table("fields", &["field", "#threshold", "farmer-is-told"], html! {
            @for named in catalogue.defined_fields() {
                tr {
                    td { a href={ (THRESHOLDS) "/" (named.name) } { (named.label(ui.language)) } }
                    td .number { (named.field.threshold()) }
                    td { (ui.t(if named.field.is_notified(&named.name) { "yes" } else { "no" })) }
                }
            }
        }))
    })
}

async fn save_general(visit: Visit<may::Administer>, form: Form) -> Result<Response> {
    let changes = json!({
        "profile_threshold": form.number("profile_threshold")?,
        "plot_threshold": form.number("plot_threshold")?,
    });
    catalogue::put_settings(visit.pool(), visit.catalogue(), from_json(changes)?).await?;
    Ok(visit.ui.done("saved"))
}

async fn field(visit: Visit<may::Administer>, Path(name): Path<String>) -> Result<Markup> {
    let (ui, index, mut outlooks) = (&visit.ui, visit.catalogue().known_field(&name)?, Vec::new());
    for threshold in TRIALS {
        match runs::threshold_outlook(visit.pool(), index, threshold).await {
            Err(Error::Conflict(_)) => break,
            outlook => outlooks.push((threshold, outlook?)),
        }
    }
    let named = &visit.catalogue().fields[index];
    Ok(ui.page_under(Some((THRESHOLDS, &ui.t("nav-thresholds"))), named.label(ui.language), html! {
        (ui.form(&format!("{THRESHOLDS}/{name}"), |form| html! {
            (form.number("threshold", "threshold", named.field.threshold()))
            (form.tick("notify", "yes", &ui.t("farmer-is-told"), named.field.is_notified(&name)))
            (form.submit("save"))
        }))
        (ui.heading("outlook"))
        (ui.table("outlook", &["#threshold", "#values-flagged", "#mistakes-caught"], html! {
            @for (threshold, outlook) in &outlooks {
                tr {
                    td .number { (threshold) }
                    td .number { (grouped(outlook.flagged)) " / " (grouped(outlook.values)) }
                    td .number { (grouped(outlook.expected_wrong_and_flagged)) " / " (grouped(outlook.expected_wrong)) }
                }
            }
        }))
    }))
}

async fn save_field(
    visit: Visit<may::Administer>,
    Path(name): Path<String>,
    form: Form,
) -> Result<Response> {
    let NamedField { name, mut field } =
        visit.catalogue().fields[visit.catalogue().known_field(&name)?].clone();
    field.threshold = form
        .number("threshold")?
        .and_then(|threshold| threshold.as_f64());
    field.notify = Some(form.is_ticked("notify"));
    catalogue::put_fields(
        visit.pool(),
        visit.catalogue(),
        &[NamedField { name, field }],
    )
    .await?;
    Ok(visit.ui.done("saved"))
}
