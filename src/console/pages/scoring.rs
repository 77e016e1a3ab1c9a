//! How tone is scored: labelling sentences, and the list of expressions.

use super::prelude::*;
use super::reports::REPORTS;
use crate::reports;
use crate::tables::Layout;
use crate::tone::{self, Assessment, Label};

const SCORING: &str = "/console/reports/scoring";

pub fn routes() -> Routes {
    Routes::new()
        .route(SCORING, get(scoring).post(label))
        .route("/console/reports/sentences", post(draw))
        .route("/console/reports/expressions", post(save_list))
}

async fn scoring(visit: Visit<may::Inspect>) -> Result<Markup> {
    visit.require_whole_state()?;
    let (ui, questions) = (
        &visit.ui,
        reports::unlabelled(
            visit.pool(),
            &Paging {
                limit: Some(10),
                after: None,
            },
        )
        .await?
        .items,
    );
    let list = tone::expressions_csv(&reports::expressions(visit.pool()).await?);
    Ok(ui.page_under(Some((REPORTS, &ui.t("nav-reports"))), &ui.t("scoring"), html! {
        (assessment(ui, &reports::assessment(visit.pool()).await?))
        (ui.heading("label-sentences"))
        @if questions.is_empty() { (ui.empty("sentences-empty")) } @else {
            (ui.form(SCORING, |form| html! {
                @for question in &questions {
                    fieldset .prose {
                        legend { (question.text) }
                        (hidden("id", question.id))
                        .inline {
                            @for label in Label::ALL {
                                (form.radio(&format!("label{}", question.id), &label.to_string(), &ui.t_of("label", &label), false))
                            }
                        }
                    }
                }
                (form.submit("save"))
            }))
        }
        @if ui.may::<may::Administer>() {
            (ui.folded("draw-sentences", "/console/reports/sentences", |form| html! {
                (form.number("sentences", "sentences", 200)) (form.submit("draw-sentences"))
            }))
            (ui.folded("edit-expressions", "/console/reports/expressions", |form| html! {
                (form.labelled("expressions", html! {
                    textarea name="list" rows="16" { (form.value("list", String::from_utf8_lossy(&list))) }
                }))
                (form.submit("save"))
            }))
        }
    }))
}

fn assessment(ui: &Ui, assessment: &Assessment) -> Markup {
    let [list, classifier] = [assessment.list_accuracy, assessment.classifier_accuracy]
        .map(|share| share.map_or("–".into(), precise_percent));
    html! {
        (ui.figures(&[
            ("labelled", grouped(assessment.labelled)), ("list-accuracy", list),
            ("classifier-accuracy", classifier),
        ]))
        p { (ui.t(if assessment.uses_classifier { "uses-classifier" } else { "uses-list" })) }
        @if !assessment.misleading.is_empty() {
            (ui.heading("misleading"))
            (ui.table("misleading", &["expression", "#sentences", "#misled"], html! {
                @for entry in &assessment.misleading {
                    tr { td { (entry.expression) } td .number { (entry.sentences) } td .number { (entry.wrong) } }
                }
            }))
        }
    }
}

async fn label(visit: Visit<may::Inspect>, form: Form) -> Result<Response> {
    visit.require_whole_state()?;
    let given = |id: &str| {
        Some((
            id.parse().ok()?,
            Label::read(form.text(&format!("label{id}")))?,
        ))
    };
    reports::put_labels(
        visit.pool(),
        form.all("id")
            .into_iter()
            .filter_map(given)
            .collect::<Vec<_>>(),
    )
    .await?;
    Ok(visit.ui.done("saved"))
}

async fn draw(visit: Visit<may::Administer>, form: Form) -> Result<Response> {
    reports::draw_sentences(visit.pool(), from_json(json!(form.number("sentences")?))?).await?;
    Ok(visit.ui.done("saved"))
}

async fn save_list(visit: Visit<may::Administer>, form: Form) -> Result<Response> {
    let expressions = tone::read_expressions(form.text("list").as_bytes(), &Layout::default())?;
    reports::put_expressions(visit.pool(), Some(&expressions)).await?;
    Ok(visit.ui.done("saved"))
}
