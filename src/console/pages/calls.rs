//! The call screen of a phone survey.

use std::io::Cursor;

use super::prelude::*;
use crate::surveys::{self, ReturnedSheet};
use crate::tables::{CsvWriter, Layout};
use crate::values::{Kind, Served};

const ANSWERS: [(&str, &str); 3] = [
    ("right", "answer-yes"),
    ("wrong", "answer-no"),
    ("not_reached", "answer-unknown"),
];

pub fn routes() -> Routes {
    Routes::new()
        .route("/console/surveys/{id}/calls", get(next))
        .route(
            "/console/surveys/{id}/calls/{farmer}",
            get(call).post(record),
        )
}

async fn next(visit: Visit<may::Survey>, Path(id): Path<i64>) -> Result<Redirect> {
    Ok(Redirect::to(&match surveys::next_to_call(
        visit.pool(),
        id,
        &visit.area(),
        &visit.caller.actor,
    )
    .await?
    {
        Some(farmer) => format!("/console/surveys/{id}/calls/{}", in_url(&farmer)),
        None => format!("/console/surveys/{id}?done=all-called"),
    }))
}

async fn call(
    visit: Visit<may::Survey>,
    Path((id, farmer)): Path<(i64, String)>,
) -> Result<Markup> {
    let (ui, catalogue, call) = (
        &visit.ui,
        visit.catalogue(),
        surveys::call(visit.pool(), id, &visit.area(), &farmer).await?,
    );
    visit.audit("call", [farmer.as_str()]).await?;
    let readable = |field: &str, shown: &str| match catalogue
        .field_index(field)
        .map(|field| &catalogue.fields[field].field)
    {
        Some(field) if field.kind == Kind::Boolean => {
            ui.value(catalogue, field, Some(&Served::Boolean(shown == "true")))
        }
        Some(field) => {
            let number = shown
                .parse()
                .ok()
                .filter(|_| field.kind == Kind::Number)
                .map(Served::Number);
            ui.value(
                catalogue,
                field,
                Some(&number.unwrap_or(Served::Text(shown.into()))),
            )
        }
        None => shown.into(),
    };
    Ok(ui.page_under(Some(("/console/surveys", &ui.t("nav-surveys"))), if call.name.is_empty() { &farmer } else { &call.name }, html! {
        (ui.figures(&[("mobile", if call.mobile.is_empty() { ui.t("no-value") } else { call.mobile.clone() })]))
        p .hint { (ui.t("call-keys")) }
        (ui.form(&format!("/console/surveys/{id}/calls/{}", in_url(&farmer)), |form| html! {
            @for (field, shown, outcome) in &call.questions {
                fieldset .question {
                    legend { (catalogue.label(field, ui.language)) ": " strong { (readable(field, shown)) } }
                    .inline {
                        @for (answer, label) in ANSWERS {
                            (form.radio(&format!("correct-{field}"), answer, &ui.t(label), outcome.as_deref() == Some(answer)))
                        }
                        (form.text(&format!("true-{field}"), "right-value", ""))
                    }
                }
            }
            (form.submit("save-and-next"))
            button .secondary name="not_reached" value="yes" { (ui.t("not-reached")) }
        }))
    }))
}

/// Fills in this farmer's rows of the call sheet, and sends them back as any other sheet.
async fn record(
    visit: Visit<may::Survey>,
    Path((id, farmer)): Path<(i64, String)>,
    form: Form,
) -> Result<Redirect> {
    let call = surveys::call(visit.pool(), id, &visit.area(), &farmer).await?;
    let mut csv = CsvWriter::with_header(&["farmer", "field", "correct", "true_value"]);
    for (field, ..) in &call.questions {
        let [correct, true_value] =
            ["correct", "true"].map(|part| form.text(&format!("{part}-{field}")));
        let is_unasked =
            correct.is_empty() && true_value.is_empty() && form.is_ticked("not_reached");
        csv.row(&[
            &farmer,
            field,
            &if is_unasked { "not reached" } else { correct },
            &true_value,
        ]);
    }
    let sheet = ReturnedSheet {
        survey: id,
        caller: visit.caller.clone(),
        farmer: Some(farmer),
        snapshot: visit.snapshot.clone(),
        vault: visit.app.registry.vault.clone(),
    };
    let report = sheet
        .record(
            visit.pool(),
            Cursor::new(csv.into_bytes()),
            Layout::default(),
        )
        .await?;
    if let Some(problem) = report.problems.first() {
        let field = call
            .questions
            .get(problem.row as usize - 2)
            .map_or("", |(field, ..)| field);
        return Err(Error::invalid(format!(
            "{}: {}",
            visit.catalogue().label(field, visit.ui.language),
            problem.reason
        )));
    }
    Error::first_of([(
        report.accepted == 0,
        "answer at least one question, or say that the farmer was not reached",
    )])?;
    Ok(Redirect::to(&format!("/console/surveys/{id}/calls")))
}
