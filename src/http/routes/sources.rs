use super::prelude::*;
use crate::catalogue::{self, RegisteredSource, Source};
use crate::ingest::{self, Suggestion, UnknownSpelling};
use crate::runs::{self, SourceTrust};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_sources))
        .routes(routes!(get_source, put_source))
        .routes(routes!(suggest_mapping))
        .routes(routes!(list_unknown_spellings))
        .routes(routes!(list_trust))
}

#[derive(Serialize, ToSchema)]
struct ListedSource {
    name: String,
    definition: Source,
}

/// List sources, by name
#[utoipa::path(
    get, path = "/v1/sources", tag = "Catalogue",
    params(Paging), responses((status = 200, body = Page<ListedSource>))
)]
async fn list_sources(
    access: Allowed<may::ReadCatalogue>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<ListedSource>>> {
    let listed = |source: &RegisteredSource| ListedSource {
        name: source.name.clone(),
        definition: source.definition.clone(),
    };
    let visible = access
        .catalogue()
        .sources
        .iter()
        .filter(|source| access.caller.sees_source(&source.name));
    paging
        .by_name(visible.map(listed), |source| &source.name)
        .map(Json)
}

/// Show a source's mapping
#[utoipa::path(
    get, path = "/v1/sources/{name}", tag = "Catalogue",
    responses((status = 200, body = Source))
)]
async fn get_source(
    access: Allowed<may::ReadCatalogue>,
    Path(name): Path<String>,
) -> Result<Json<Source>> {
    Ok(Json(access.source(&name)?.definition.clone()))
}

/// Create or replace a source
///
/// Its stored records are read by the new mapping at once. A newly mapped column needs a new upload.
#[utoipa::path(
    put, path = "/v1/sources/{name}", tag = "Catalogue",
    request_body = Source, responses((status = 200, body = Source))
)]
async fn put_source(
    access: Allowed<may::Administer>,
    Path(name): Path<String>,
    Json(source): Json<Source>,
) -> Result<Json<Source>> {
    catalogue::put_source(access.pool(), access.catalogue(), &name, &source).await?;
    Ok(Json(source))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct SheetChoice {
    /// The sheet of a workbook.
    sheet: Option<String>,
}

/// Suggest a mapping from a sample file
///
/// Takes any format that a load does, reads its first 300 rows, and stores nothing.
#[utoipa::path(
    post, path = "/v1/mapping-suggestions", tag = "Loads", params(SheetChoice),
    request_body(content = String, content_type = "text/csv"), responses((status = 200, body = Suggestion))
)]
async fn suggest_mapping(
    access: Allowed<may::LoadRecords>,
    Query(choice): Query<SheetChoice>,
    mut upload: Upload,
) -> Result<Json<Suggestion>> {
    upload.layout.sheet = choice.sheet;
    upload
        .read_blocking(move |file, layout| {
            ingest::suggest_mapping(access.catalogue(), file, layout)
        })
        .await
        .map(Json)
}

/// List the stored spellings that the mapping does not know, commonest first
#[utoipa::path(
    get, path = "/v1/sources/{name}/unknown-spellings", tag = "Loads",
    params(("name" = String, Path), WholeList), responses((status = 200, body = Page<UnknownSpelling>))
)]
async fn list_unknown_spellings(
    access: Allowed<may::LoadRecords>,
    Path(name): Path<String>,
    Query(list): Query<WholeList>,
) -> Result<Json<Page<UnknownSpelling>>> {
    ingest::unknown_spellings(access.pool(), access.catalogue(), access.source(&name)?)
        .await
        .and_then(|items| list.page(items))
        .map(Json)
}

/// Show a source's trust per field, run by run
#[utoipa::path(
    get, path = "/v1/sources/{name}/trust", tag = "Runs",
    params(("name" = String, Path), Paging), responses((status = 200, body = Page<SourceTrust>))
)]
async fn list_trust(
    access: Allowed<may::ReadTrust>,
    Path(name): Path<String>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<SourceTrust>>> {
    runs::trust_across_runs(access.pool(), &access.source(&name)?.name, &paging)
        .await
        .map(Json)
}
