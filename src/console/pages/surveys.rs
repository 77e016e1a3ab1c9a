use super::prelude::*;
use crate::console::charts::LineChart;
use crate::runs;
use crate::surveys::{self, Figures};
use crate::values::Per;

const SURVEYS: &str = "/console/surveys";
const USUAL_FIELDS: [&str; 6] = [
    "name",
    "father_name",
    "mobile",
    "village",
    "bank_account",
    "land_area",
];

pub fn routes() -> Routes {
    Routes::new()
        .route(SURVEYS, get(list).post(draw))
        .route("/console/surveys/{id}", get(report))
}

async fn list(visit: Visit<may::Survey>, Query(paging): Query<Paging>) -> Result<Markup> {
    let (ui, page) = (
        &visit.ui,
        surveys::list_surveys(
            visit.pool(),
            &Paging {
                limit: Some(6),
                ..paging
            },
        )
        .await?,
    );
    let own_fields = visit
        .catalogue()
        .defined_fields()
        .iter()
        .filter(|named| named.field.per == Per::Farmer);
    Ok(ui.page(&ui.t("nav-surveys"), html! {
        (ui.lead("surveys-lead"))
        (ui.table("surveys", &["survey", "#farmers", "#answered", "calls"], html! {
            @for survey in &page.items {
                tr {
                    td {
                        a href={ (SURVEYS) "/" (survey.id) } { (ui.t("survey")) " " (survey.id) }
                        br; small { (day_of(survey.created_at)) }
                    }
                    td .number { (grouped(survey.farmers)) }
                    td .number { (grouped(survey.answered + survey.not_reached)) " / " (grouped(survey.questions)) }
                    td { a href={ (SURVEYS) "/" (survey.id) "/calls" } { (ui.t("start-calling")) } }
                }
            }
        }))
        (ui.next_page(&page.next))
        @if ui.may::<may::Administer>() {
            (ui.folded("draw-survey", SURVEYS, |form| html! {
                (form.number("farmers", "how-many-farmers", 500))
                fieldset .many {
                    legend { (ui.t("ask-about")) }
                    @for named in own_fields {
                        (form.tick("fields", &named.name, named.label(ui.language), USUAL_FIELDS.contains(&named.name.as_str())))
                    }
                }
                (form.submit("draw-survey"))
            }))
        }
    }))
}

async fn draw(visit: Visit<may::Administer>, form: Form) -> Result<Response> {
    let new = from_json(json!({"farmers": form.number("farmers")?, "fields": form.all("fields")}))?;
    let baseline = runs::baseline(visit.pool(), &visit.snapshot).await?;
    surveys::draw(
        visit.pool(),
        &visit.snapshot,
        &baseline,
        &new,
        &visit.caller.actor,
    )
    .await?;
    Ok(visit.ui.done("saved"))
}

pub fn reliability(ui: &Ui, figures: &Figures) -> Markup {
    let chart = LineChart {
        title: &ui.t("reliability"),
        points: figures
            .curve
            .iter()
            .map(|point| (point.confidence, point.accuracy))
            .collect(),
        marks: (0..=4)
            .map(|quarter| (f64::from(quarter) / 4.0, format!("{}%", 25 * quarter)))
            .collect(),
        with_diagonal: true,
    };
    html! {
        p .hint { (ui.t("reliability-help")) }
        (chart.draw())
        details {
            summary { (ui.t("show-figures")) }
            (ui.table("reliability", &["#confidence", "#found-right", "#answered"], html! {
                @for point in &figures.curve {
                    tr {
                        @for figure in [precise_percent(point.confidence), precise_percent(point.accuracy), grouped(point.answers)] {
                            td .number { (figure) }
                        }
                    }
                }
            }))
        }
    }
}

async fn report(visit: Visit<may::Survey>, Path(id): Path<i64>) -> Result<Markup> {
    let (ui, report) = (&visit.ui, surveys::report(visit.pool(), id).await?);
    Ok(ui.page_under(
        Some((SURVEYS, &ui.t("nav-surveys"))),
        &format!("{} {id}", ui.t("survey")),
        html! {
            @if let Some(overall) = &report.overall {
                (ui.figures(&[
                    ("answered", grouped(overall.answers)),
                    ("confidence", precise_percent(overall.published.confidence)),
                    ("found-right", precise_percent(overall.published.accuracy)),
                ]))
                (ui.heading("reliability"))
                (reliability(ui, &overall.published))
            }
            (ui.table("answers", &["field", "#answered", "#confidence", "#found-right"], html! {
                @for (field, judgement) in &report.fields {
                    tr {
                        td { (visit.catalogue().label(field, ui.language)) }
                        td .number { (grouped(judgement.answers)) }
                        td .number { (precise_percent(judgement.published.confidence)) }
                        td .number { (precise_percent(judgement.published.accuracy)) }
                    }
                }
            }))
        },
    ))
}
