use super::prelude::*;
use crate::auth::Area;
use crate::farmers;
use crate::outreach::{self, Campaign, Status};

pub const CAMPAIGNS: &str = "/console/campaigns";

pub fn routes() -> Routes {
    Routes::new()
        .route(CAMPAIGNS, get(list).post(redraft))
        .route("/console/campaigns/{id}/release", post(release))
        .route("/console/campaigns/{id}/pause", post(pause))
}

async fn list(visit: Visit<may::Administer>, Query(paging): Query<Paging>) -> Result<Markup> {
    let (ui, outbox) = (&visit.ui, outreach::outbox_status(visit.pool()).await?);
    let is_first_page = paging.after.is_none();
    let page = outreach::list_campaigns(
        visit.pool(),
        &Area::everywhere(),
        &Paging {
            limit: Some(4),
            ..paging
        },
    )
    .await?;
    Ok(ui.page(&ui.t("nav-campaigns"), html! {
        @if let Some(trouble) = &outbox.gateway_trouble {
            .banner .problem { strong { (ui.t("not-sending")) } p lang="en" { (trouble) } }
        }
        p { a href={ (CAMPAIGNS) "/settings" } { (ui.t("outreach-settings")) } }
        @if let Some(campaign) = page.items.first().filter(|_| is_first_page) { (latest(&visit, campaign)) }
        (ui.heading("campaigns"))
        (ui.table("campaigns", &["when", "status", "#notices", "#queued", "#notified", "#corrected"], html! {
            @for campaign in &page.items {
                @let counts = &campaign.counts;
                tr {
                    td { (day_of(campaign.drafted_at)) }
                    td {
                        (ui.status(&campaign.status))
                        @let is_paused = campaign.status == Status::Paused;
                        @if is_paused || counts.queued > 0 {
                            (ui.form(&format!("{CAMPAIGNS}/{}/pause", campaign.id), |_| html! {
                                button .secondary name="paused" value=(!is_paused) {
                                    (ui.t(if is_paused { "resume" } else { "pause" }))
                                }
                            }))
                        }
                    }
                    @for count in [counts.notices, counts.queued, counts.notified, counts.corrected] {
                        td .number { (grouped(count)) }
                    }
                }
            }
        }))
        (ui.next_page(&page.next))
    }))
}

fn latest(visit: &Visit<may::Administer>, campaign: &Campaign) -> Markup {
    let (ui, counts, release) = (
        &visit.ui,
        &campaign.counts,
        format!("{CAMPAIGNS}/{}/release", campaign.id),
    );
    html! {
        h2 { (ui.t("latest-campaign")) " " (ui.status(&campaign.status)) }
        (ui.figures(&[
            ("flagged", grouped(counts.flagged)),
            ("by-sms", grouped(counts.sms)),
            ("by-worker", grouped(counts.extension_worker)),
            ("segments", grouped(counts.segments)),
            ("cost", rupees(counts.cost)),
        ]))
        @if campaign.status == Status::Draft {
            (ui.folded("redraft", CAMPAIGNS, |form| html! {
                (form.number("budget", "budget", OrBlank(campaign.limits.budget)))
                (form.number("most_notices", "most-notices", OrBlank(campaign.limits.most_notices)))
                (form.submit("redraft"))
            }))
        }
        (ui.form(&release, |form| html! {
            (ui.table("districts", &["district", "#by-sms", "#by-worker", "#cost"], html! {
                @for district in &campaign.districts {
                    @let name = ui.address(visit.catalogue(), district.place.as_deref());
                    tr {
                        td {
                            @match (&district.place, district.released) {
                                (_, true) => { (name) " " (ui.status(&"released")) }
                                (Some(code), false) => (form.tick("districts", code, &name, false)),
                                (None, false) => (name),
                            }
                        }
                        @for figure in [grouped(district.counts.sms), grouped(district.counts.extension_worker), rupees(district.counts.cost)] {
                            td .number { (figure) }
                        }
                    }
                }
            }))
            @if campaign.districts.iter().any(|district| !district.released) {
                (form.submit("release-ticked"))
                button .secondary name="everywhere" value="yes" { (ui.t("release-all")) }
            }
        }))
    }
}

async fn redraft(visit: Visit<may::Administer>, form: Form) -> Result<Response> {
    let limits = from_json(
        json!({"budget": form.number("budget")?, "most_notices": form.number("most_notices")?}),
    )?;
    farmers::await_summaries(visit.pool(), &visit.snapshot).await?;
    outreach::draft(
        &mut *visit.pool().acquire().await?,
        &visit.snapshot,
        Some(limits),
    )
    .await?;
    Ok(visit.ui.done("saved"))
}

async fn release(
    visit: Visit<may::Administer>,
    Path(id): Path<i32>,
    form: Form,
) -> Result<Response> {
    let districts: Vec<String> = form
        .all("districts")
        .into_iter()
        .map(String::from)
        .collect();
    let area = match form.is_ticked("everywhere") {
        true => Area::everywhere(),
        false => Area::of_districts(&visit.catalogue().places, &districts)
            .map_err(|_| Error::invalid("tick the districts to release"))?,
    };
    outreach::release(&mut *visit.pool().acquire().await?, id, &area).await?;
    Ok(visit.ui.done("released"))
}

async fn pause(visit: Visit<may::Administer>, Path(id): Path<i32>, form: Form) -> Result<Response> {
    outreach::set_paused(visit.pool(), id, form.text("paused") == "true").await?;
    Ok(visit.ui.done("saved"))
}
