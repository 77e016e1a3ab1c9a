use super::prelude::*;
use crate::outreach;

pub fn routes() -> Routes {
    Routes::new().route("/console/worklist", get(worklist))
}

#[derive(Deserialize)]
struct Coverage {
    uncovered: Option<String>,
}

async fn worklist(
    visit: Visit<may::ListFarmers>,
    Query(within): Query<Within>,
    Query(coverage): Query<Coverage>,
    Query(paging): Query<Paging>,
) -> Result<Markup> {
    let (ui, catalogue, only_uncovered) =
        (&visit.ui, visit.catalogue(), coverage.uncovered.is_some());
    let area = visit.caller.area_within(catalogue, within.code())?;
    let page = outreach::worklist(
        visit.pool(),
        &visit.snapshot,
        &area,
        only_uncovered,
        &paging.short(),
    )
    .await?;
    visit
        .audit(
            "worklist",
            page.items
                .iter()
                .map(|errand| errand.farmer.as_str())
                .collect::<Vec<_>>(),
        )
        .await?;
    let places = ui.place_choices(catalogue, &visit.area());
    Ok(ui.page(&ui.t("nav-worklist"), html! {
        (ui.lead("worklist-lead"))
        @if places.len() > 1 {
            (ui.filter(|form| html! {
                (form.select("place", "place", places, within.code().unwrap_or_default()))
                (form.tick("uncovered", "true", &ui.t("only-uncovered"), only_uncovered))
            }))
        }
        @if page.items.is_empty() && page.next.is_none() { (ui.empty("worklist-empty")) }
        @for errands in page.items.chunk_by(|a, b| a.village == b.village) {
            h2 { (ui.address(catalogue, errands[0].village.as_deref())) }
            p .hint { (errands[0].worker.clone().unwrap_or_else(|| ui.t("no-worker"))) }
            ul .errands {
                @for errand in errands {
                    li {
                        a href=(farmer_url(&errand.farmer)) { (errand.name.as_ref().unwrap_or(&errand.farmer)) }
                        " " small { (errand.farmer) } br;
                        (ui.fields(catalogue, &errand.fields))
                    }
                }
            }
        }
        (ui.next_page(&page.next))
    }))
}
