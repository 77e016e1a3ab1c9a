use super::history::change;
use super::prelude::*;
use crate::corrections;

pub fn routes() -> Routes {
    Routes::new()
        .route("/console/approvals", get(approvals))
        .route("/console/corrections/{id}/approval", post(approve))
        .route("/console/corrections/{id}/rejection", post(reject))
}

async fn approvals(visit: Visit<may::Approve>, Query(paging): Query<Paging>) -> Result<Markup> {
    let (ui, page) = (
        &visit.ui,
        corrections::list_pending(
            visit.pool(),
            &visit.snapshot,
            &visit.area(),
            &paging.short(),
        )
        .await?,
    );
    visit
        .audit(
            "list corrections",
            page.items
                .iter()
                .map(|item| item.farmer.as_str())
                .collect::<Vec<_>>(),
        )
        .await?;
    Ok(ui.page(&ui.t("nav-approvals"), html! {
        (ui.lead("approvals-lead"))
        @if page.items.is_empty() { (ui.empty("approvals-empty")) }
        .cards {
            @for correction in &page.items {
                section .card {
                    h2 { a href=(farmer_url(&correction.farmer)) { (correction.farmer) } }
                    p { (change(&visit, correction)) }
                    p .hint { (correction.evidence) br; (correction.made_by) ", " (moment(correction.made_at)) }
                    @if let Some(reason) = &correction.reason { p .hint lang="en" { (reason) } }
                    @if correction.is_made_by(&visit.caller) {
                        p { (ui.t("own-change")) }
                    } @else {
                        (ui.form(&format!("/console/corrections/{}/approval", correction.id), |form| form.submit("approve")))
                    }
                    (ui.folded("reject", &format!("/console/corrections/{}/rejection", correction.id), |form| html! {
                        (form.required("reason", "reason", ""))
                        button .danger { (ui.t("reject")) }
                    }))
                }
            }
        }
        (ui.next_page(&page.next))
    }))
}

async fn approve(visit: Visit<may::Approve>, Path(id): Path<i64>) -> Result<Response> {
    corrections::approve(visit.pool(), &visit.snapshot, &visit.caller, id).await?;
    Ok(visit.ui.done("approved"))
}

async fn reject(visit: Visit<may::Approve>, Path(id): Path<i64>, form: Form) -> Result<Response> {
    corrections::reject(
        visit.pool(),
        &visit.snapshot,
        &visit.caller,
        id,
        &from_json(json!({"reason": form.text("reason")}))?,
    )
    .await?;
    Ok(visit.ui.done("rejected"))
}
