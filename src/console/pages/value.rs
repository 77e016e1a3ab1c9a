//! One value: who said what, why it won, and the forms to put it right.

use super::corrections::{confirm_form, locate};
use super::prelude::*;
use super::profile::Subject;
use crate::farmers::{self, Dossier, Explanation, Locator};
use crate::values::{Field, Kind};

pub fn routes() -> Routes {
    Routes::new().route("/console/farmers/{id}/fields/{field}", get(value))
}

async fn value(
    visit: Visit<may::ReadFarmers>,
    Path((id, name)): Path<(String, String)>,
    Query(at): Query<Locator>,
) -> Result<Markup> {
    let (ui, catalogue, subject) = (
        &visit.ui,
        visit.catalogue(),
        Subject::open(&visit, &id).await?,
    );
    let mut dossier = Dossier::new(&visit.snapshot, &subject.records);
    let address = dossier.address(&name, &at)?;
    let (named, explanation) = (
        &catalogue.fields[usize::from(address.field)],
        farmers::explain(&mut dossier, address),
    );
    let plot = address
        .plot
        .map(|plot| ui.plot(catalogue, &dossier.plots[usize::from(plot)]));
    let about: Vec<String> = plot
        .into_iter()
        .chain(address.term.map(|term| ui.term(term)))
        .collect();
    let (candidates, replaces) = (
        candidates(&visit, &named.field, &explanation),
        explanation.correction.unwrap_or(0),
    );
    Ok(ui.page_under(Some((&subject.url, &subject.name)), named.label(ui.language), html! {
        @if !about.is_empty() { p .lead { (about.join(" · ")) } }
        (ui.figures(&[
            ("served-now", ui.value(catalogue, &named.field, explanation.value.as_ref())),
            ("confidence", percent(explanation.confidence.get())),
        ]))
        p { @if explanation.flagged { (ui.status(&"doubtful")) " " } (ui.t(reason(&explanation))) }
        @if !explanation.candidates.is_empty() { (ui.heading("who-said-what")) }
        @if ui.may::<may::Correct>() {
            (confirm_form(ui, &subject.url, &name, &at, replaces, candidates))
            (ui.heading("type-correction"))
            (ui.form(&format!("{}/corrections", subject.url), |form| html! {
                (locate(&name, &at, replaces))
                (input(ui, form, &named.field))
                (form.required("evidence", "evidence", ""))
                @if named.field.needs_approval(&name) { p .hint { (ui.t("needs-approval")) } }
                (form.submit("save-correction"))
            }))
            @if explanation.value.is_some() {
                (ui.folded("remove-value", &format!("{}/removals", subject.url), |form| html! {
                    (locate(&name, &at, replaces))
                    (form.required("evidence", "evidence", ""))
                    button .danger { (ui.t("remove-value")) }
                }))
            }
        } @else {
            (candidates)
        }
    }))
}

fn reason(explanation: &Explanation) -> &'static str {
    match (explanation.correction, explanation.candidates.as_slice()) {
        (Some(_), _) if explanation.flagged => "why-contested",
        (Some(_), _) => "why-corrected",
        (None, []) => "why-missing",
        (None, [only]) if only.claims.len() == 1 => "why-alone",
        (None, [_]) => "why-agreed",
        (None, _) => "why-outweighs",
    }
}

fn candidates<P>(visit: &Visit<P>, field: &Field, explanation: &Explanation) -> Markup {
    let ui = &visit.ui;
    html! {
        @for candidate in &explanation.candidates {
            @let value = ui.value(visit.catalogue(), field, Some(&candidate.value));
            section .card {
                .row {
                    h3 { (value) " " (ui.confidence(candidate.confidence)) }
                    @if ui.may::<may::Correct>() {
                        button .secondary name="confirm" value=(candidate.value) aria-label={ (ui.t("confirm")) " " (value) } { (ui.t("confirm")) }
                    }
                }
                (ui.table("who-said-what", &["source", "wrote", "dated", "#trust", "#weight"], html! {
                    @for claim in &candidate.claims {
                        @let part = candidate.contributions.iter().find(|part| part.source == claim.source && part.agrees);
                        tr {
                            td {
                                (claim.source)
                                @if let Some(original) = part.and_then(|part| part.copied_from.as_ref()) {
                                    br; small { (ui.t_with("copies-from", &[("source", original)])) }
                                }
                            }
                            td { (claim.written) }
                            td .unbroken { (OrBlank(claim.observed_at.map(day))) }
                            td .number { (OrBlank(claim.trust.map(percent))) }
                            td .number { (OrBlank(part.map(|part| format!("{:+.1}", part.amount)))) }
                        }
                    }
                }))
            }
        }
    }
}

fn input(ui: &Ui, form: &Controls, field: &Field) -> Markup {
    let unchosen = [(String::new(), ui.t("choose"))].into_iter();
    let hint = match (field.format, field.kind) {
        (Some(format), _) => ui.t_of("how", &format),
        (None, Kind::Number) => field
            .unit
            .as_ref()
            .map(|unit| ui.or_as_it_is("unit", unit))
            .unwrap_or_default(),
        (None, Kind::Date | Kind::Phone | Kind::Place | Kind::Set) => ui.t_of("how", &field.kind),
        _ => String::new(),
    };
    match field.kind {
        Kind::Boolean => form.select(
            "value",
            "right-value",
            unchosen.chain(["yes", "no"].map(|word| (word.into(), ui.t(word)))),
            "",
        ),
        Kind::Category if !field.values.is_empty() => form.select(
            "value",
            "right-value",
            unchosen.chain(
                field
                    .values
                    .keys()
                    .map(|code| (code.clone(), ui.code(field, code))),
            ),
            "",
        ),
        _ => form.labelled(
            "right-value",
            html! {
                span .hint { (hint) } input name="value" value=(form.value("value", "")) required;
            },
        ),
    }
}
