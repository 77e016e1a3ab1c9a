//! The state of the registry at a glance.

use super::prelude::*;
use super::surveys::reliability;
use crate::auth::Area;
use crate::console::charts::LineChart;
use crate::console::map::{Map, Region};
use crate::farmers::villages::{self, PlaceSums, Sums};
use crate::runs::{self, Run};
use crate::values::Level;
use crate::{outreach, surveys};

const OVERVIEW: &str = "/console/overview";

pub fn routes() -> Routes {
    Routes::new().route(OVERVIEW, get(overview))
}

async fn overview(visit: Visit<may::ReadRuns>, Query(within): Query<Within>) -> Result<Markup> {
    let (ui, catalogue) = (&visit.ui, visit.catalogue());
    if visit.snapshot.run.is_none() {
        return Ok(ui.page(&ui.t("nav-overview"), ui.empty("overview-empty")));
    }
    let area = visit.caller.area_within(catalogue, within.code())?;
    let level = if within.code().is_some() {
        Level::Block
    } else {
        Level::District
    };
    let mut places = villages::sums_by(visit.pool(), &area, level).await?;
    places.sort_by(|a, b| {
        a.sums
            .mean_confidence()
            .total_cmp(&b.sums.mean_confidence())
    });
    let mut all = Sums::default();
    places.iter().for_each(|place| all.add(&place.sums));
    let overview = ui.t("nav-overview");
    let (back, title) = within.code().map_or((None, overview.as_str()), |code| {
        (
            Some((OVERVIEW, overview.as_str())),
            ui.place(catalogue, code),
        )
    });
    Ok(ui.page_under(back, title, html! {
        (ui.figures(&[
            ("farmers", grouped(all.farmers)),
            ("confidence", precise_percent(all.mean_confidence())),
            ("flagged", grouped(all.flagged)),
            ("unreachable", grouped(all.unreachable)),
        ]))
        (ui.heading("by-place"))
        (by_place(&visit, &places, level).await?)
        .columns {
            section {
                (ui.heading("trend"))
                (trend(ui, &runs::list_runs(visit.pool(), &Paging { limit: Some(12), after: None }).await?.items))
            }
            section { (ui.heading("reliability")) (latest_survey(&visit).await?) }
        }
        (ui.heading("funnel"))
        (funnel(&visit, &area).await?)
    }))
}

async fn by_place(
    visit: &Visit<may::ReadRuns>,
    places: &[PlaceSums],
    level: Level,
) -> Result<Markup> {
    let (ui, catalogue) = (&visit.ui, visit.catalogue());
    let link = |code: &str| {
        format!(
            "/console/{}?place={}",
            if level == Level::District {
                "overview"
            } else {
                "worklist"
            },
            in_url(code)
        )
    };
    let known = || places.iter().filter(|place| !place.place.is_empty());
    let regions = known().map(|place| Region {
        place: &place.place,
        figure: place.sums.mean_confidence(),
        link: Some(link(&place.place)),
    });
    let map = Map {
        title: "confidence",
        regions: regions.collect(),
        show: precise_percent,
        least_step: 0.002,
        is_low_worse: true,
    };
    Ok(html! {
        .columns {
            (map.draw(ui, visit.pool(), catalogue).await?)
            (ui.table("by-place", &["place", "#farmers", "#confidence"], html! {
                @for place in places {
                    tr {
                        td {
                            @if place.place.is_empty() { (ui.t("unknown-place")) } @else {
                                a href=(link(&place.place)) { (ui.place(catalogue, &place.place)) }
                            }
                        }
                        td .number { (grouped(place.sums.farmers)) }
                        td .number { (precise_percent(place.sums.mean_confidence())) }
                    }
                }
            }))
        }
    })
}

fn trend(ui: &Ui, runs: &[Run]) -> Markup {
    let reports: Vec<_> = runs
        .iter()
        .rev()
        .filter_map(|run| Some((run.finished_at?, run.report.as_ref()?)))
        .collect();
    let across = |index: usize| index as f64 / (reports.len().max(2) - 1) as f64;
    let marks = reports
        .iter()
        .enumerate()
        .step_by(reports.len().div_ceil(4).max(1));
    let chart = LineChart {
        title: &ui.t("trend"),
        points: reports
            .iter()
            .enumerate()
            .map(|(index, (_, report))| (across(index), report.confidence))
            .collect(),
        marks: marks
            .map(|(index, (finished, _))| (across(index), day_of(*finished)))
            .collect(),
        with_diagonal: false,
    };
    html! {
        p .hint { (ui.t("trend-help")) }
        (chart.draw())
        details {
            summary { (ui.t("show-figures")) }
            (ui.table("trend", &["when", "#confidence", "#flagged"], html! {
                @for (finished, report) in &reports {
                    tr {
                        td { (day_of(*finished)) }
                        td .number { (precise_percent(report.confidence)) }
                        td .number { (grouped(report.flagged_farmers)) }
                    }
                }
            }))
        }
    }
}

async fn latest_survey(visit: &Visit<may::ReadRuns>) -> Result<Markup> {
    Ok(match surveys::latest_figures(visit.pool()).await? {
        Some(figures) => reliability(&visit.ui, &figures),
        None => visit.ui.empty("answers-empty"),
    })
}

async fn funnel(visit: &Visit<may::ReadRuns>, area: &Area) -> Result<Markup> {
    let months = outreach::funnel(visit.pool(), area, None).await?;
    Ok(visit.ui.table("funnel", &["month", "#flagged", "#notified", "#delivered", "#corrected", "#confidence-change"], html! {
        @for row in &months {
            tr {
                td { (row.month) }
                @for count in [row.counts.flagged, row.counts.notified, row.counts.delivered, row.counts.corrected] {
                    td .number {
                        span .share {
                            meter value=(count) max=(row.counts.flagged.max(1)) aria-hidden="true" {} (grouped(count))
                        }
                    }
                }
                td .number { (format!("{:+.1}", 100.0 * row.counts.confidence_change)) }
            }
        }
    }))
}
