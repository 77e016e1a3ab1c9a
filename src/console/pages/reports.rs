//! The tone of each office's reports.

use super::prelude::*;
use crate::console::map::{Map, Region};
use crate::reports::{self, Office};
use crate::tone::Sentence;
use crate::values::Level;

pub const REPORTS: &str = "/console/reports";
const MOST_OFFICES: usize = 100;

pub fn routes() -> Routes {
    Routes::new()
        .route(REPORTS, get(offices).post(upload))
        .route("/console/reports/{id}", get(report))
}

fn signed(tone: f64) -> String {
    format!("{:+.2}", (tone * 100.0).round() / 100.0 + 0.0)
}

async fn offices(visit: Visit<may::Inspect>) -> Result<Markup> {
    let (ui, catalogue, area) = (&visit.ui, visit.catalogue(), visit.area());
    let offices = reports::offices(visit.pool(), &visit.snapshot, &area).await?;
    let sources = catalogue
        .sources
        .iter()
        .map(|source| (source.name.clone(), source.name.clone()));
    let rows = html! {
        @for Office { latest, confidence } in offices.iter().take(MOST_OFFICES) {
            tr {
                td {
                    a href={ (REPORTS) "/" (latest.id) } { (latest.office) }
                    br; small { (ui.place(catalogue, &latest.place)) ", " (day(latest.date)) }
                }
                td .number { (signed(latest.tone)) }
                td .number { (OrBlank(confidence.map(precise_percent))) }
            }
        }
    };
    Ok(ui.page(&ui.t("nav-reports"), html! {
        (ui.lead("reports-lead"))
        @if area.is_everywhere() { p { a href={ (REPORTS) "/scoring" } { (ui.t("scoring")) } } }
        .columns {
            @if !offices.is_empty() { (map(&visit, &offices).draw(ui, visit.pool(), catalogue).await?) }
            (ui.table("offices", &["office", "#tone", "#data-confidence"], rows))
        }
        section .panel {
            (ui.heading("add-report"))
            (ui.upload_form(REPORTS, "upload", |form| html! {
                (form.required("office", "office", ""))
                (form.select("place", "place", ui.place_choices(catalogue, &area).into_iter().skip(1), ""))
                (form.date("date", "dated"))
                (form.select("source", "report-source", [(String::new(), ui.t("none-chosen"))].into_iter().chain(sources), ""))
                p .hint { (ui.t("report-formats")) }
            }))
        }
    }))
}

/// Each block has the tone of its most adverse office. A district's own offices colour what its blocks leave.
fn map<'a>(visit: &'a Visit<may::Inspect>, offices: &[Office]) -> Map<'a> {
    let (places, mut regions) = (&visit.catalogue().places, Vec::<Region>::new());
    for Office { latest, .. } in offices {
        let Some(place) = places
            .around(&latest.place, Level::Block)
            .or(places.get(&latest.place))
        else {
            continue;
        };
        if regions.iter().all(|region| region.place != place.code) {
            regions.push(Region {
                place: &place.code,
                figure: latest.tone,
                link: Some(format!("{REPORTS}/{}", latest.id)),
            });
        }
    }
    regions.sort_by_key(|region| places.get(region.place).map(|place| place.level));
    Map {
        title: "tone",
        regions,
        show: signed,
        least_step: 0.05,
        is_low_worse: true,
    }
}

async fn upload(visit: Visit<may::Inspect>, form: Form, upload: Upload) -> Result<Redirect> {
    let new = from_json(json!({
        "office": form.text("office"), "place": form.text("place"), "date": form.text("date"),
        "source": form.optional("source"),
    }))?;
    let text = upload
        .read_blocking(|file, _| reports::text_of(file))
        .await?;
    let report =
        reports::add_report(visit.pool(), visit.catalogue(), &visit.caller, &new, text).await?;
    Ok(Redirect::to(&format!("{REPORTS}/{}", report.id)))
}

async fn report(visit: Visit<may::Inspect>, Path(id): Path<i64>) -> Result<Markup> {
    let (ui, report) = (
        &visit.ui,
        reports::report(visit.pool(), visit.catalogue(), &visit.area(), id).await?,
    );
    Ok(ui.page_under(Some((REPORTS, &ui.t("nav-reports"))), &report.about.office, html! {
        p .lead { (ui.address(visit.catalogue(), Some(&report.about.place))) " · " (day(report.about.date)) }
        (ui.figures(&[("tone", signed(report.about.tone)), ("sentences", grouped(report.sentences.len()))]))
        p .hint { (ui.t("highlight-help")) }
        .prose { @for sentence in &report.sentences { p { (highlighted(sentence)) } } }
    }))
}

fn highlighted(sentence: &Sentence) -> Markup {
    let starts = [0]
        .into_iter()
        .chain(sentence.hits.iter().map(|hit| hit.span.end));
    html! {
        @for (hit, start) in sentence.hits.iter().zip(starts) {
            (sentence.text[start..hit.span.start])
            mark .bad[hit.weight < 0.0] .good[hit.weight > 0.0] {
                (sentence.text[hit.span.clone()]) sup { (format!(" {:+}", hit.weight)) }
            }
        }
        (sentence.text[sentence.hits.last().map_or(0, |hit| hit.span.end)..])
    }
}
