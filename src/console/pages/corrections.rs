//! The forms that change a farmer's record.

use super::prelude::*;
use crate::corrections::{self, Correction, Status};
use crate::farmers::Locator;

/// The history is kept in English, whatever the operator reads.
const AT_THE_COUNTER: &str = "confirmed by the farmer at the counter";

pub fn routes() -> Routes {
    Routes::new()
        .route("/console/farmers/{id}/confirmations", post(correct))
        .route("/console/farmers/{id}/corrections", post(correct))
        .route("/console/farmers/{id}/removals", post(correct))
        .route("/console/farmers/{id}/plots", post(add_plot))
        .route(
            "/console/farmers/{id}/plots/{plot}/removal",
            post(remove_plot),
        )
}

/// Says which value a form is about, and which correction the operator saw on it.
pub fn locate(field: &str, at: &Locator, replaces: i64) -> Markup {
    html! {
        (hidden("field", field))
        (hidden("replaces", replaces))
        @if let Some(plot) = &at.plot { (hidden("plot", plot)) }
        @if let (Some(year), Some(season)) = (at.year, at.season) { (hidden("year", year)) (hidden("season", season)) }
    }
}

/// `candidates` holds a button named `confirm` for each.
pub fn confirm_form(
    ui: &Ui,
    farmer_url: &str,
    field: &str,
    at: &Locator,
    replaces: i64,
    candidates: Markup,
) -> Markup {
    ui.form(
        &format!("{farmer_url}/confirmations"),
        |_| html! { (locate(field, at, replaces)) (candidates) },
    )
}

pub fn plot_form(ui: &Ui, farmer_url: &str) -> Markup {
    ui.folded("add-plot", &format!("{farmer_url}/plots"), |form| {
        html! {
            (form.required("village", "plot-village", ""))
            (form.required("khata", "khata", ""))
            (form.required("number", "plot-number", ""))
            (form.required("evidence", "evidence", ""))
            (form.submit("add-plot"))
        }
    })
}

pub fn outcome(correction: &Correction) -> &'static str {
    if correction.status == Status::Pending {
        "pending"
    } else {
        "applied"
    }
}

async fn correct(
    visit: Visit<may::Correct>,
    Path(id): Path<String>,
    form: Form,
) -> Result<Response> {
    let mut asked = json!({
        "field": form.text("field"), "plot": form.optional("plot"), "year": form.optional("year"), "season": form.optional("season"),
        "replaces": form.number("replaces")?, "evidence": form.typed("evidence").unwrap_or(AT_THE_COUNTER),
    });
    match (form.typed("confirm"), form.typed("value")) {
        (Some(shown), _) => asked["confirm"] = json!(shown),
        (None, written) => asked["value"] = json!(written),
    }
    let correction = corrections::correct(&visit.about(&id).await?, from_json(asked)?).await?;
    Ok(to_profile(&correction))
}

async fn add_plot(
    visit: Visit<may::Correct>,
    Path(id): Path<String>,
    form: Form,
) -> Result<Response> {
    let new = json!({
        "village": form.text("village"), "khata": form.text("khata"), "number": form.text("number"),
        "evidence": form.text("evidence"),
    });
    let added = corrections::add_plot(&visit.about(&id).await?, from_json(new)?).await?;
    Ok(Redirect::to(&format!(
        "{}/plots/{}?done=applied",
        farmer_url(&id),
        OrBlank(added.at.plot)
    ))
    .into_response())
}

async fn remove_plot(
    visit: Visit<may::Correct>,
    Path((id, plot)): Path<(String, String)>,
    form: Form,
) -> Result<Response> {
    let removal = corrections::remove_plot(
        &visit.about(&id).await?,
        &plot,
        from_json(json!(form.text("evidence")))?,
    )
    .await?;
    Ok(to_profile(&removal))
}

fn to_profile(correction: &Correction) -> Response {
    Redirect::to(&format!(
        "{}?done={}",
        farmer_url(&correction.farmer),
        outcome(correction)
    ))
    .into_response()
}
