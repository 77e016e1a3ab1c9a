//! Where to send field staff.

use std::collections::BTreeMap;

use super::prelude::*;
use crate::console::map::{Map, Region};
use crate::planning::{self, Ranked, Ranking};
use crate::ranking::{Report, Stop};
use crate::values::Level;

const VILLAGES: &str = "/console/villages";
const STOPS_PER_PAGE: usize = 30;

pub fn routes() -> Routes {
    Routes::new()
        .route(VILLAGES, get(villages).post(request))
        .route("/console/visits/{village}", post(record))
}

#[derive(Deserialize)]
struct Chosen {
    ranking: Option<i64>,
    #[serde(default)]
    after: usize,
}

async fn villages(visit: Visit<may::Plan>, Query(chosen): Query<Chosen>) -> Result<Markup> {
    let (ui, area) = (&visit.ui, visit.area());
    let recent = planning::list_rankings(
        visit.pool(),
        &area,
        &Paging {
            limit: Some(8),
            after: None,
        },
    )
    .await?
    .items;
    let outcomes = planning::list_outcomes(visit.pool())
        .await?
        .into_iter()
        .map(|name| (name.clone(), ui.or_as_it_is("outcome", &name)));
    let ranking = match chosen.ranking.or(recent.first().map(|ranking| ranking.id)) {
        Some(id) => Some(planning::ranking(visit.pool(), id, &area).await?),
        None => None,
    };
    Ok(ui.page(&ui.t("nav-villages"), html! {
        (ui.lead("villages-lead"))
        (ui.form(VILLAGES, |form| html! {
            .inline {
                (form.select("outcome", "to-find", outcomes, ""))
                (form.select("place", "place", ui.place_choices(visit.catalogue(), &area), ""))
                (form.number("visits", "visits", 20))
                (form.submit("rank"))
            }
        }))
        div #live data-live[ranking.as_ref().is_some_and(|ranking| ranking.status == "queued")] {
            @match &ranking {
                None => (ui.empty("rankings-empty")),
                Some(ranking) => {
                    h2 {
                        (ui.or_as_it_is("outcome", &ranking.request.outcome)) " · "
                        (day_of(ranking.created_at)) " " (ui.status(&ranking.status))
                    }
                    @if let Some(error) = &ranking.error { p lang="en" { (error) } }
                    @if let Some(ranked) = &ranking.result { (result(&visit, ranking, ranked, chosen.after).await?) }
                }
            }
        }
        @if recent.len() > 1 {
            (ui.heading("other-rankings"))
            ul .links {
                @for other in &recent {
                    li {
                        a href={ (VILLAGES) "?ranking=" (other.id) } {
                            (moment(other.created_at)) " · " (other.request.visits)
                        }
                    }
                }
            }
        }
    }))
}

async fn result(
    visit: &Visit<may::Plan>,
    ranking: &Ranking,
    ranked: &Ranked,
    start: usize,
) -> Result<Markup> {
    let (ui, catalogue, plan) = (&visit.ui, visit.catalogue(), &ranked.itinerary);
    let mut by_block = BTreeMap::<&str, f64>::new();
    for (stop, block) in plan
        .stops
        .iter()
        .filter_map(|stop| Some((stop, catalogue.places.around(&stop.village, Level::Block)?)))
    {
        *by_block.entry(&block.code).or_default() += stop.prediction.predicted;
    }
    let area = visit
        .caller
        .area_within(catalogue, ranking.request.place.as_deref())?;
    let blocks = catalogue
        .places
        .all()
        .iter()
        .filter(|place| place.level == Level::Block);
    let blocks = blocks.filter(|block| {
        catalogue
            .places
            .path(&block.code)
            .is_some_and(|path| !area.within(path).paths().is_empty())
    });
    let regions = blocks.map(|block| Region {
        place: &block.code,
        figure: by_block.get(block.code.as_str()).copied().unwrap_or(0.0),
        link: None,
    });
    let map = Map {
        title: "expected-by-block",
        regions: regions.collect(),
        show: count,
        least_step: 1.0,
        is_low_worse: false,
    };
    let visited = plan
        .stops
        .iter()
        .filter_map(|stop| Some((&stop.prediction, ranking.found.get(&stop.village)?)));
    let (predicted, found) = visited.fold((0.0, 0.0), |sums, (prediction, (found, checked))| {
        (
            sums.0
                + prediction.predicted
                    * checked.map_or(1.0, |checked| checked / prediction.size.max(1.0)),
            sums.1 + found,
        )
    });
    Ok(html! {
        (ui.figures(&[
            ("expected", count(plan.expected)), ("expected-by-size", count(plan.expected_by_size)),
            ("expected-at-random", count(plan.expected_at_random)),
        ]))
        @if !ranked.report.beats_size { p .banner { (ui.t("size-wins")) } }
        @if !ranking.found.is_empty() {
            p {
                (ui.t_with("found-so-far-against", &[
                    ("visits", &grouped(ranking.found.len())), ("found", &count(found)),
                    ("predicted", &count(predicted)),
                ]))
            }
        }
        .columns { (map.draw(ui, visit.pool(), catalogue).await?) section { (backtest(ui, &ranked.report)) } }
        (ui.table("stops", &["village", "#expected", "why", "found-there"], html! {
            @for stop in plan.stops.iter().skip(start).take(STOPS_PER_PAGE) { (row(visit, ranking, stop)) }
        }))
        (ui.next_page(&start.checked_add(STOPS_PER_PAGE).filter(|next| *next < plan.stops.len()).map(|next| next.to_string())))
    })
}

fn count(number: f64) -> String {
    grouped(number.round() + 0.0)
}

fn backtest(ui: &Ui, report: &Report) -> Markup {
    html! {
        p .hint { (ui.t(if report.holds_out_regions { "backtest-help" } else { "backtest-one-region" })) }
        (ui.table("backtest", &["model", "#typical-miss", "#share-used"], html! {
            @for trial in &report.models {
                tr {
                    td { (ui.t(&format!("model-{}", trial.model.replace(',', "").replace(' ', "-")))) }
                    td .number { (format!("{:.2}", trial.error)) }
                    td .number { (format!("{:.0}%", 100.0 * trial.share)) }
                }
            }
        }))
        p .hint { (ui.t_with("shift-help", &[("share", &percent(report.shift.separation))])) }
    }
}

fn row(visit: &Visit<may::Plan>, ranking: &Ranking, stop: &Stop) -> Markup {
    let (ui, prediction) = (&visit.ui, &stop.prediction);
    html! {
        tr {
            td { (ui.address(visit.catalogue(), Some(&stop.village))) }
            td .number {
                (count(prediction.predicted)) br; small { (count(prediction.low)) " – " (count(prediction.high)) }
            }
            td {
                @if stop.by_lot { (ui.status(&"by-lot")) br; }
                small {
                    (ui.t("size")) " " (count(prediction.size)) @for (theme, part) in &prediction.themes {
                        br; (ui.or_as_it_is("theme", theme)) (format!(" {part:+.1}"))
                    }
                }
            }
            td {
                @if let Some((found, _)) = ranking.found.get(&stop.village) { (count(*found)) }
                (ui.folded("record-visit", &format!("/console/visits/{}", in_url(&stop.village)), |form| html! {
                    (hidden("outcome", &ranking.request.outcome))
                    (form.number("found", "found-there", ""))
                    (form.number("checked", "checked", ""))
                    (form.submit("save"))
                }))
            }
        }
    }
}

async fn request(visit: Visit<may::Plan>, form: Form) -> Result<Redirect> {
    let new = from_json(
        json!({"outcome": form.text("outcome"), "place": form.optional("place"), "visits": form.number("visits")?}),
    )?;
    let id = planning::request_ranking(visit.pool(), visit.catalogue(), &visit.caller, &new)
        .await?
        .id;
    Ok(Redirect::to(&format!("{VILLAGES}?ranking={id}")))
}

async fn record(
    visit: Visit<may::Plan>,
    Path(village): Path<String>,
    form: Form,
) -> Result<Response> {
    let found = json!({
        "outcome": form.text("outcome"), "village": village, "found": form.number("found")?,
        "checked": form.number("checked")?,
    });
    planning::record_visit(
        visit.pool(),
        visit.catalogue(),
        &visit.caller,
        &from_json(found)?,
    )
    .await?;
    Ok(visit.ui.done("saved"))
}
