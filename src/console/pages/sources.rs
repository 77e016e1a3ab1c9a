//! The list of sources, and the files that a new registry starts from.

use super::prelude::*;
use crate::catalogue::{self, boundaries, standard};
use crate::ingest;

pub const SOURCES: &str = "/console/sources";

pub fn routes() -> Routes {
    Routes::new()
        .route(SOURCES, get(sources))
        .route("/console/catalogue", post(install_fields))
        .route("/console/places", post(load_places))
        .route("/console/boundaries", post(load_boundaries))
}

async fn sources(visit: Visit<may::Administer>) -> Result<Markup> {
    let (ui, catalogue, mut latest) = (&visit.ui, visit.catalogue(), Vec::new());
    for source in &catalogue.sources {
        latest.push(
            ingest::list_loads(
                visit.pool(),
                source.id,
                &Paging {
                    limit: Some(1),
                    after: None,
                },
            )
            .await?
            .items
            .pop(),
        );
    }
    Ok(ui.page(&ui.t("nav-sources"), html! {
        (ui.table("sources", &["source", "#columns", "last-upload"], html! {
            @for (source, load) in catalogue.sources.iter().zip(&latest) {
                tr {
                    td { a href={ (SOURCES) "/" (source.name) } { (source.name) } }
                    td .number { (source.definition.columns.len()) }
                    td { @if let Some(load) = load { (moment(load.created_at)) " " (ui.status(&load.status)) } }
                }
            }
        }))
        .columns {
            section .panel {
                (ui.heading("add-source"))
                (ui.upload_form("/console/mappings", "suggest-mapping", |form| form.required("name", "source-name", "")))
            }
            section .panel {
                (ui.heading("fields"))
                p { (ui.t_with("fields-defined", &[("count", &grouped(catalogue.defined_fields().len()))])) }
                (ui.action("/console/catalogue", "install-fields"))
            }
            section .panel {
                (ui.heading("places"))
                p .hint { (ui.t_with("places-help", &[("count", &grouped(catalogue.places.all().len()))])) }
                (ui.upload_form("/console/places", "upload", |_| html! {}))
            }
            section .panel {
                (ui.heading("boundaries"))
                p .hint { (ui.t("boundaries-help")) }
                (ui.upload_form("/console/boundaries", "upload", |form| form.text("property", "property", "")))
            }
        }
    }))
}

async fn install_fields(visit: Visit<may::Administer>) -> Result<Response> {
    standard::install(visit.pool(), visit.catalogue()).await?;
    Ok(visit.ui.done("saved"))
}

async fn load_places(visit: Visit<may::Administer>, upload: Upload) -> Result<Response> {
    catalogue::put_places(
        visit.pool(),
        visit.catalogue(),
        upload.read_blocking(catalogue::read_places).await?,
    )
    .await?;
    Ok(visit.ui.done("saved"))
}

async fn load_boundaries(
    visit: Visit<may::Administer>,
    form: Form,
    upload: Upload,
) -> Result<Response> {
    let places = visit.catalogue().places.clone();
    let drawn = upload
        .read_blocking(move |file, _| boundaries::read(&places, file, form.optional("property")))
        .await?;
    let report = boundaries::put(visit.pool(), drawn).await?;
    Ok(visit.ui.done(if report.unmatched == 0 {
        "saved"
    } else {
        "some-unmatched"
    }))
}
