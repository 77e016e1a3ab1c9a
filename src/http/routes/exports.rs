//! Lists and downloads of many farmers.

use super::prelude::*;
use crate::farmers::exports::Export;
use crate::farmers::profiles::Selection;
use crate::farmers::{self, Flagged, Scan};
use crate::identity::pass;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_flags))
        .routes(routes!(download_flags))
        .routes(routes!(download_golden))
        .routes(routes!(download_plots))
        .routes(routes!(download_links))
        .routes(routes!(download_suspects))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PlaceFilter {
    /// Only farmers who live in the place with this code, at any level.
    place: Option<String>,
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct FieldFilter {
    /// Only farmers for whom this field is flagged.
    field: Option<String>,
}

impl PlaceFilter {
    fn selection<P>(&self, access: &Allowed<P>) -> Result<Selection> {
        access
            .caller
            .area_within(access.catalogue(), given(&self.place))
            .map(Selection::all_in)
    }
}

impl FieldFilter {
    fn flagged<P>(&self, access: &Allowed<P>, among: Selection) -> Result<Selection> {
        let field = given(&self.field)
            .map(|name| access.catalogue().known_field(name))
            .transpose()?;
        Ok(Selection {
            only_flagged: true,
            flagged_field: field.map(|field| field as i16),
            ..among
        })
    }
}

/// A form sends a filter that was left empty as `place=`.
fn given(filter: &Option<String>) -> Option<&str> {
    filter.as_deref().filter(|text| !text.is_empty())
}

async fn download<P>(
    access: Allowed<P>,
    name: &'static str,
    export: Export,
    selection: Selection,
) -> Result<Download> {
    let scan = Scan::open(&access.app.registry, &selection).await?;
    let what = format!("{name} for {}", selection.area);
    access
        .download(name, what, export.stream(scan, selection))
        .await
}

/// List farmers with doubtful or missing values, by place and then by id
///
/// The list is empty until a run is published.
#[utoipa::path(
    get, path = "/v1/flags", tag = "Farmers",
    params(PlaceFilter, FieldFilter, Paging), responses((status = 200, body = Page<Flagged>))
)]
async fn list_flags(
    access: Allowed<may::ListFarmers>,
    Query(place): Query<PlaceFilter>,
    Query(field): Query<FieldFilter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Flagged>>> {
    let selection = field.flagged(&access, place.selection(&access)?)?;
    let page = farmers::flagged_page(&access.app.registry, selection, &paging).await?;
    let ids: Vec<&str> = page
        .items
        .iter()
        .map(|flagged| flagged.farmer.as_str())
        .collect();
    access.audit("list flags", ids).await?;
    Ok(Json(page))
}

/// Download the flags, one row for each flagged value
#[utoipa::path(
    get, path = "/v1/exports/flags.csv", tag = "Exports", params(PlaceFilter, FieldFilter),
    responses((status = 200, body = String, content_type = "text/csv"))
)]
async fn download_flags(
    access: Allowed<may::ExportFarmers>,
    Query(place): Query<PlaceFilter>,
    Query(field): Query<FieldFilter>,
) -> Result<Download> {
    let selection = field.flagged(&access, place.selection(&access)?)?;
    download(access, "flags.csv", Export::Flags, selection).await
}

/// Download the farmers' own golden values
#[utoipa::path(
    get, path = "/v1/exports/golden.csv", tag = "Exports", params(PlaceFilter),
    responses((status = 200, body = String, content_type = "text/csv"))
)]
async fn download_golden(
    access: Allowed<may::ExportFarmers>,
    Query(place): Query<PlaceFilter>,
) -> Result<Download> {
    let selection = place.selection(&access)?;
    download(access, "golden.csv", Export::Golden, selection).await
}

/// Download the golden values of plots and seasons
#[utoipa::path(
    get, path = "/v1/exports/plots.csv", tag = "Exports", params(PlaceFilter),
    responses((status = 200, body = String, content_type = "text/csv"))
)]
async fn download_plots(
    access: Allowed<may::ExportFarmers>,
    Query(place): Query<PlaceFilter>,
) -> Result<Download> {
    let selection = place.selection(&access)?;
    download(access, "plots.csv", Export::Plots, selection).await
}

/// Download which farmer each source record belongs to
#[utoipa::path(
    get, path = "/v1/exports/links.csv", tag = "Exports", params(PlaceFilter),
    responses((status = 200, body = String, content_type = "text/csv"))
)]
async fn download_links(
    access: Allowed<may::ExportFarmers>,
    Query(place): Query<PlaceFilter>,
) -> Result<Download> {
    let selection = place.selection(&access)?;
    pass::await_end(access.pool()).await?;
    download(access, "links.csv", Export::Links, selection).await
}

/// Download the values that a source probably has wrong, to send back to its department
///
/// The likelier value is withheld for sensitive fields. It comes from other departments, so a
/// source's own key cannot fetch this.
#[utoipa::path(
    get, path = "/v1/sources/{name}/suspects.csv", tag = "Exports",
    responses((status = 200, body = String, content_type = "text/csv"))
)]
async fn download_suspects(
    access: Allowed<may::ExportFarmers>,
    Path(name): Path<String>,
) -> Result<Download> {
    let (export, area) = (Export::suspects_of(access.source(&name)?), access.area());
    download(access, "suspects.csv", export, Selection::all_in(area)).await
}
