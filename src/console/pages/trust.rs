//! How far each source is trusted for each field, and which sources copy which.

use super::prelude::*;
use crate::runs::{self, Report};

/// Where each colour of the heat map ends, from the darkest.
const BANDS: [f64; 4] = [0.75, 0.85, 0.9, 0.95];

pub fn routes() -> Routes {
    Routes::new()
        .route("/console/trust", get(trust))
        .route("/console/lineage", post(rule))
}

async fn trust(visit: Visit<may::ReadRuns>) -> Result<Markup> {
    let ui = &visit.ui;
    let report = runs::published_report(visit.pool(), &visit.snapshot).await?;
    Ok(ui.page(&ui.t("nav-trust"), match report {
        Some(report) => html! {
            (ui.heading("copying")) (copying(ui, &report)) (ui.heading("heat-map")) (heat_map(&visit, &report))
        },
        None => ui.empty("overview-empty"),
    }))
}

fn copying(ui: &Ui, report: &Report) -> Markup {
    ui.table("copying", &["copier", "original", "#share-copied", "#shared-mistakes", "#by-chance", "status"], html! {
        @for pair in &report.copying {
            tr {
                td { (pair.copier) }
                td { (pair.original) }
                @for figure in [percent(pair.rate), grouped(pair.shared_mistakes), grouped(pair.expected_by_chance)] {
                    td .number { (figure) }
                }
                td {
                    (ui.status(&if pair.declared { "declared" } else { "suspected" }))
                    @if ui.may::<may::Administer>() {
                        (ui.form("/console/lineage", |_| html! {
                            (hidden("copier", &pair.copier))
                            (hidden("original", &pair.original))
                            @if !pair.declared {
                                button .secondary name="verdict" value="declared" { (ui.t("confirm")) }
                            }
                            button .secondary name="verdict" value="dismissed" { (ui.t("dismiss")) }
                        }))
                    }
                }
            }
        }
    })
}

fn heat_map(visit: &Visit<may::ReadRuns>, report: &Report) -> Markup {
    let (ui, catalogue) = (&visit.ui, visit.catalogue());
    let fields = catalogue
        .fields
        .iter()
        .filter_map(|named| Some((named, report.fields.get(&named.name)?)));
    html! {
        p .hint { (ui.t("heat-map-help")) }
        .scroll .tall tabindex="0" role="group" aria-label=(ui.t("heat-map")) {
            table .heat {
                thead {
                    tr { th { (ui.t("field")) } @for source in &catalogue.sources { th { span { (source.name) } } } }
                }
                tbody {
                    @for (named, field) in fields {
                        tr {
                            th scope="row" { (named.label(ui.language)) }
                            @for source in &catalogue.sources {
                                @match field.trust.get(&source.name) {
                                    Some(trust) => td class={ "band" (BANDS.partition_point(|end| end <= trust)) } { (percent(*trust)) },
                                    None => td {},
                                }
                            }
                        }
                    }
                }
            }
        }
    }
}

async fn rule(visit: Visit<may::Administer>, form: Form) -> Result<Response> {
    let ruling = from_json(
        json!({"copier": form.text("copier"), "original": form.text("original"), "verdict": form.text("verdict")}),
    )?;
    runs::put_lineage(visit.pool(), visit.catalogue(), &ruling).await?;
    Ok(visit.ui.done("next-run"))
}
