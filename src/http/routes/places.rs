use super::prelude::*;
use crate::catalogue::boundaries::{self, BoundariesReport};
use crate::catalogue::{self, PlacesReport};
use crate::values::Place;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(load_places, list_places))
        .routes(routes!(load_boundaries))
}

/// Add or update places
///
/// Takes a table with the columns `code`, `level`, `name`, `parent` and optionally `local_name`,
/// or a file of the Local Government Directory.
#[utoipa::path(
    post, path = "/v1/places", tag = "Catalogue",
    request_body(content = String, content_type = "text/csv"),
    responses((status = 200, body = PlacesReport))
)]
async fn load_places(
    access: Allowed<may::Administer>,
    upload: Upload,
) -> Result<Json<PlacesReport>> {
    let listings = upload.read_blocking(catalogue::read_places).await?;
    catalogue::put_places(access.pool(), access.catalogue(), listings)
        .await
        .map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct PlaceFilter {
    /// Only the places directly inside the one with this code.
    parent: Option<String>,
}

/// List places, by code
#[utoipa::path(
    get, path = "/v1/places", tag = "Catalogue",
    params(PlaceFilter, Paging), responses((status = 200, body = Page<Place>))
)]
async fn list_places(
    access: Allowed<may::ReadCatalogue>,
    Query(filter): Query<PlaceFilter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Place>>> {
    let places = access
        .catalogue()
        .places
        .all()
        .iter()
        .filter(|place| filter.parent.is_none() || place.parent == filter.parent);
    let page = paging.by_name(places, |place| &place.code)?;
    Ok(Json(Page {
        items: page.items.into_iter().cloned().collect(),
        next: page.next,
    }))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Naming {
    /// The property that holds each feature's place code or name; by default, the one that fits most.
    property: Option<String>,
}

/// Add or update the boundaries that maps show
///
/// Takes a GeoJSON feature collection of up to 64 MiB, in longitude and latitude.
#[utoipa::path(
    post, path = "/v1/boundaries", tag = "Catalogue", params(Naming),
    request_body(content = Object, content_type = "application/geo+json"),
    responses((status = 200, body = BoundariesReport))
)]
async fn load_boundaries(
    access: Allowed<may::Administer>,
    Query(naming): Query<Naming>,
    upload: Upload,
) -> Result<Json<BoundariesReport>> {
    let places = access.catalogue().places.clone();
    let drawn = upload
        .read_blocking(move |file, _| boundaries::read(&places, file, naming.property.as_deref()))
        .await?;
    boundaries::put(access.pool(), drawn).await.map(Json)
}
