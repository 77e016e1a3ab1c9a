use super::prelude::*;
use crate::console::ui::code_of;
use crate::runs::{self, Status};

const RUNS: &str = "/console/runs";

pub fn routes() -> Routes {
    Routes::new()
        .route(RUNS, get(list).post(start))
        .route("/console/runs/{id}/republication", post(republish))
}

async fn list(visit: Visit<may::Administer>, Query(paging): Query<Paging>) -> Result<Markup> {
    let (ui, page) = (
        &visit.ui,
        runs::list_runs(
            visit.pool(),
            &Paging {
                limit: Some(12),
                ..paging
            },
        )
        .await?,
    );
    let is_live = page
        .items
        .iter()
        .any(|run| matches!(run.status, Status::Queued | Status::Running));
    let rows = html! {
        @for run in &page.items {
            tr {
                td { (moment(run.created_at)) br; small { (code_of(&run.model)) " · " (run.requested_by) } }
                td {
                    (ui.status(&run.status))
                    @if run.current { " " (ui.status(&"current")) }
                    @if let Some(stage) = &run.stage {
                        br; progress value=(run.progress) aria-label=(ui.t("status")) {} " " (ui.t(&format!("stage-{stage}")))
                    }
                    @if let Some(error) = &run.error { br; small lang="en" { (error) } }
                    @if run.status == Status::Published && !run.current {
                        (ui.folded("republish", &format!("{RUNS}/{}/republication", run.id), |form| form.submit("republish")))
                    }
                }
                td .number { (OrBlank(run.report.as_ref().map(|report| grouped(report.farmers)))) }
                td .number { (OrBlank(run.report.as_ref().map(|report| grouped(report.flagged_farmers)))) }
                td .number { (OrBlank(run.report.as_ref().map(|report| precise_percent(report.confidence)))) }
            }
        }
    };
    Ok(ui.page(
        &ui.t("nav-runs"),
        html! {
            (ui.lead("runs-lead"))
            (ui.form(RUNS, |form| form.submit("start-run")))
            div data-live[is_live] #live {
                (ui.table("runs", &["when", "status", "#farmers", "#flagged", "#confidence"], rows))
            }
            (ui.next_page(&page.next))
        },
    ))
}

async fn start(visit: Visit<may::Administer>) -> Result<Response> {
    runs::request_run(
        visit.pool(),
        visit.catalogue().settings.model,
        &visit.caller.actor,
    )
    .await?;
    Ok(visit.ui.done("queued"))
}

async fn republish(visit: Visit<may::Administer>, Path(id): Path<i64>) -> Result<Response> {
    runs::request_republish(visit.pool(), id, &visit.caller.actor).await?;
    Ok(visit.ui.done("queued"))
}
