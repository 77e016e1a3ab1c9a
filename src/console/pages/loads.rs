//! Uploading a source's export, and what came of it.

use super::prelude::*;
use super::sources::SOURCES;
use crate::http::Download;
use crate::ingest::{self, Load, Status};
use crate::values::{DateOrder, DecimalMark};

pub fn routes() -> Routes {
    Routes::new()
        .route("/console/sources/{name}", get(source).post(upload))
        .route("/console/loads/{id}/problems.csv", get(problems))
        .route("/console/loads/{id}/rollback", post(roll_back))
}

#[derive(Deserialize)]
struct Chosen {
    load: Option<i32>,
}

async fn source(
    visit: Visit<may::Administer>,
    Path(name): Path<String>,
    Query(chosen): Query<Chosen>,
    Query(paging): Query<Paging>,
) -> Result<Markup> {
    let (ui, url) = (
        &visit.ui,
        format!("{SOURCES}/{}", visit.source(&name)?.name),
    );
    let page = ingest::list_loads(visit.pool(), visit.source(&name)?.id, &paging.short()).await?;
    Ok(ui.page_under(Some((SOURCES, &ui.t("nav-sources"))), &name, html! {
        @if let Some(load) = page.items.iter().find(|load| Some(load.id) == chosen.load) { (outcome(ui, load)) }
        p { a href={ (url) "/mapping" } { (ui.t("edit-mapping")) } }
        section .panel {
            (ui.heading("upload"))
            (ui.upload_form(&url, "upload", |form| html! {
                fieldset {
                    legend { (ui.t("what-to-do")) }
                    (form.radio("mode", "dry_run", &ui.t("mode-dry-run"), true))
                    (form.radio("mode", "load", &ui.t("mode-load"), false))
                }
                details {
                    summary { (ui.t("more-options")) }
                    @for option in ["snapshot", "confirm", "allow_missing", "month_first", "decimal_comma"] {
                        (form.tick(option, "yes", &ui.t(&format!("option-{option}")), false))
                    }
                    (form.text("sheet", "sheet", ""))
                }
            }))
        }
        (ui.heading("uploads"))
        (ui.table("uploads", &["when", "status", "#accepted", "#rejected"], html! {
            @for load in &page.items {
                tr {
                    td {
                        a href=(ui.page_with("load", &load.id.to_string())) { (moment(load.created_at)) }
                        br; small { (load.created_by) }
                    }
                    td { (ui.status(&load.status)) }
                    td .number { (grouped(load.report.accepted)) }
                    td .number { (grouped(load.report.rejected)) }
                }
            }
        }))
        (ui.next_page(&page.next))
    }))
}

fn outcome(ui: &Ui, load: &Load) -> Markup {
    let report = &load.report;
    let counts = [
        ("added", report.added),
        ("changed", report.changed),
        ("unchanged", report.unchanged + report.outdated),
        ("retired", report.retired),
        ("rejected", report.rejected),
        ("set-aside", report.set_aside),
    ];
    html! {
        section .card {
            h2 { (moment(load.created_at)) " " (ui.status(&load.status)) }
            @if load.status == Status::DryRun { p { (ui.t("dry-run-note")) } }
            @if let Some(error) = &report.error { p lang="en" { (error) } } @else {
                (ui.figures(&counts.map(|(name, count)| (name, grouped(count)))))
            }
            @if !report.unmapped_columns.is_empty() {
                p { (ui.t("unmapped")) ": " (report.unmapped_columns.join(", ")) }
            }
            @if !report.problem_counts.is_empty() {
                (ui.table("problems", &["column", "reason", "#rows"], html! {
                    @for problem in &report.problem_counts {
                        tr {
                            td { (OrBlank(problem.column.as_ref())) }
                            td lang="en" { (problem.reason) } td .number { (grouped(problem.count)) }
                        }
                    }
                }))
                p { a href={ "/console/loads/" (load.id) "/problems.csv" } { (ui.t("download-problems")) } }
            }
            @if load.status == Status::Applied {
                (ui.folded("roll-back", &format!("/console/loads/{}/rollback", load.id), |_| html! {
                    button .danger { (ui.t("roll-back")) }
                }))
            }
        }
    }
}

async fn upload(
    visit: Visit<may::Administer>,
    Path(name): Path<String>,
    form: Form,
    upload: Upload,
) -> Result<Redirect> {
    let mut options = json!({
        "dry_run": form.text("mode") != "load", "snapshot": form.is_ticked("snapshot"), "confirm": form.is_ticked("confirm"),
        "allow_missing": form.is_ticked("allow_missing"), "sheet": form.optional("sheet"),
    });
    if form.is_ticked("month_first") {
        options["dates"] = json!(DateOrder::MonthFirst);
    }
    if form.is_ticked("decimal_comma") {
        options["decimals"] = json!(DecimalMark::Comma);
    }
    let load = visit.load(&name, from_json(options)?, upload).await?;
    Ok(Redirect::to(&format!("{SOURCES}/{name}?load={}", load.id)))
}

async fn problems(visit: Visit<may::Administer>, Path(id): Path<i32>) -> Result<Download> {
    let load = ingest::load(visit.pool(), id).await?;
    Ok(Download::for_people(
        "problems.csv",
        &ingest::problems_csv(visit.pool(), load.id).await?,
    ))
}

async fn roll_back(visit: Visit<may::Administer>, Path(id): Path<i32>) -> Result<Response> {
    let source = visit.source(&ingest::load(visit.pool(), id).await?.source)?;
    ingest::roll_back(visit.pool(), source.id, id).await?;
    Ok(visit.ui.done("saved"))
}
