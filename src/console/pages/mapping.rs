//! Says which of a source's columns holds which field.

use super::prelude::*;
use super::sources::SOURCES;
use crate::catalogue::{self, Column, Source};
use crate::ingest;

const PLOT_ROLES: [(&str, &str); 5] = [
    ("village", "village"),
    ("khata", "khata"),
    ("number", "plot-number"),
    ("season", "season"),
    ("year", "crop-year"),
];

pub fn routes() -> Routes {
    Routes::new()
        .route("/console/mappings", post(suggest))
        .route("/console/sources/{name}/mapping", get(edit).post(save))
}

async fn suggest(visit: Visit<may::Administer>, form: Form, upload: Upload) -> Result<Markup> {
    let (name, catalogue) = (form.text("name"), visit.snapshot.catalogue.clone());
    catalogue::check_name(name)?;
    Error::first_of([(
        catalogue.source(name).is_ok(),
        "a source already has this name",
    )])?;
    let mut suggestion = upload
        .read_blocking(move |file, layout| ingest::suggest_mapping(&catalogue, file, layout))
        .await?;
    suggestion.source.columns.extend(
        suggestion
            .unmapped_columns
            .into_iter()
            .map(|header| (header, Column::default())),
    );
    let page = format!("{SOURCES}/{name}/mapping")
        .parse()
        .map_err(anyhow::Error::from)?;
    Ok(editor(
        &visit,
        &Ui {
            page,
            ..visit.ui.clone()
        },
        name,
        &suggestion.source,
        &suggestion.notes,
    ))
}

async fn edit(
    visit: Visit<may::Administer>,
    Path(name): Path<String>,
    form: Form,
) -> Result<Markup> {
    let source = match visit.ui.problem {
        Some(_) => typed_source(&form)?,
        None => visit.source(&name)?.definition.clone(),
    };
    Ok(editor(&visit, &visit.ui, &name, &source, &[]))
}

fn editor(
    visit: &Visit<may::Administer>,
    ui: &Ui,
    name: &str,
    source: &Source,
    notes: &[String],
) -> Markup {
    let (plot, blank) = (json!(source.plot), (String::new(), Column::default()));
    ui.page_under(Some((SOURCES, &ui.t("nav-sources"))), &ui.t_with("mapping-of", &[("source", name)]), html! {
        (ui.lead("mapping-lead"))
        @if !notes.is_empty() { ul lang="en" { @for note in notes { li { (note) } } } }
        datalist #fields {
            @for named in visit.catalogue().defined_fields() {
                option value=(named.name) { (named.label(ui.language)) }
            }
        }
        (ui.form(&format!("{SOURCES}/{}/mapping", in_url(name)), |form| html! {
            .inline {
                (form.required("record_id", "record-id-column", &source.record_id))
                (form.text("farmer_id", "farmer-id-column", OrBlank(source.farmer_id.as_ref())))
                (form.text("observed_at", "date-column", OrBlank(source.observed_at.as_ref())))
            }
            details open[source.plot.is_some()] {
                summary { (ui.t("plot-columns")) }
                (hidden("plot_within", json!(source.plot.as_ref().map(|plot| &plot.within))))
                .inline {
                    @for (role, label) in PLOT_ROLES {
                        (form.text(&format!("plot_{role}"), label, plot[role].as_str().unwrap_or_default()))
                    }
                }
            }
            (ui.table("columns", &["column", "field", "unit"], html! {
                @for (header, column) in source.columns.iter().chain([(&blank.0, &blank.1)]) {
                    tr {
                        td {
                            input name="header" value=(header) aria-label=(ui.t("column")); (hidden("rest", json!(column)))
                        }
                        td {
                            input name="field" value=(column.field) list="fields" aria-label={ (ui.t("field")) " " (header) };
                        }
                        td {
                            input .short name="unit" value=(OrBlank(column.unit.as_ref())) aria-label={ (ui.t("unit")) " " (header) };
                        }
                    }
                }
            }))
            (form.submit("save-mapping"))
        }))
    })
}

/// With its unmapped columns. `rest` carries what the editor does not show, such as a column's codes.
fn typed_source(form: &Form) -> Result<Source> {
    let mut source: Source = from_json(json!({
        "record_id": form.text("record_id"), "farmer_id": form.optional("farmer_id"), "observed_at": form.optional("observed_at"), "columns": {},
    }))?;
    if form.optional("plot_number").is_some() {
        let within: Option<Vec<String>> =
            serde_json::from_str(form.text("plot_within")).unwrap_or_default();
        source.plot = from_json(json!({
            "village": form.text("plot_village"), "khata": form.text("plot_khata"), "number": form.text("plot_number"),
            "season": form.optional("plot_season"), "year": form.optional("plot_year"), "within": within.unwrap_or_default(),
        }))?;
    }
    let [headers, rests, fields, units] =
        ["header", "rest", "field", "unit"].map(|name| form.all(name));
    for (((header, rest), field), unit) in headers
        .into_iter()
        .zip(rests)
        .zip(fields)
        .zip(units)
        .filter(|(((header, _), _), _)| !header.trim().is_empty())
    {
        let unit = Some(unit.trim().to_owned()).filter(|unit| !unit.is_empty());
        source.columns.insert(
            header.into(),
            Column {
                field: field.trim().into(),
                unit,
                ..serde_json::from_str(rest).unwrap_or_default()
            },
        );
    }
    Ok(source)
}

async fn save(
    visit: Visit<may::Administer>,
    Path(name): Path<String>,
    form: Form,
) -> Result<Redirect> {
    let mut source = typed_source(&form)?;
    source.columns.retain(|_, column| !column.field.is_empty());
    catalogue::put_source(visit.pool(), visit.catalogue(), &name, &source).await?;
    Ok(Redirect::to(&format!("{SOURCES}/{name}?done=saved")))
}
