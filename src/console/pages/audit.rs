use super::prelude::*;
use crate::audit;

pub fn routes() -> Routes {
    Routes::new().route("/console/audit", get(log))
}

#[derive(Deserialize)]
struct Filter {
    #[serde(default)]
    farmer: String,
}

async fn log(
    visit: Visit<may::Administer>,
    Query(filter): Query<Filter>,
    Query(paging): Query<Paging>,
) -> Result<Markup> {
    let (ui, farmer) = (
        &visit.ui,
        Some(filter.farmer.trim()).filter(|id| !id.is_empty()),
    );
    let page = audit::list(visit.pool(), farmer, &paging.short()).await?;
    Ok(ui.page(&ui.t("nav-audit"), html! {
        (ui.filter(|form| form.text("farmer", "farmer-id", &filter.farmer)))
        (ui.table("audit", &["when", "who", "what", "details"], html! {
            @for entry in &page.items {
                tr {
                    td { (moment(entry.at)) }
                    td lang="en" { (entry.actor) }
                    td lang="en" { (entry.action) }
                    td lang="en" {
                        @if let Some(farmer) = &entry.farmer { a href=(farmer_url(farmer)) { (farmer) } " " }
                        (OrBlank(entry.detail.as_ref()))
                    }
                }
            }
        }))
        (ui.next_page(&page.next))
    }))
}
