use super::prelude::*;
use crate::catalogue::{self, NamedField, standard};
use crate::runs::{self, Outlook};
use crate::surveys::{self, Caught};
use crate::values::Field;

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_fields))
        .routes(routes!(get_field, put_field))
        .routes(routes!(preview_threshold))
        .routes(routes!(install_default_catalogue))
}

#[derive(Serialize, ToSchema)]
struct ListedField {
    name: String,
    definition: Field,
}

fn listed(named: &NamedField) -> ListedField {
    ListedField {
        name: named.name.clone(),
        definition: named.field.clone(),
    }
}

/// List fields, by name
#[utoipa::path(
    get, path = "/v1/fields", tag = "Catalogue",
    params(Paging), responses((status = 200, body = Page<ListedField>))
)]
async fn list_fields(
    access: Allowed<may::ReadCatalogue>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<ListedField>>> {
    paging
        .by_name(
            access.catalogue().defined_fields().iter().map(listed),
            |field| &field.name,
        )
        .map(Json)
}

/// Show a field
#[utoipa::path(
    get, path = "/v1/fields/{name}", tag = "Catalogue",
    responses((status = 200, body = Field))
)]
async fn get_field(
    access: Allowed<may::ReadCatalogue>,
    Path(name): Path<String>,
) -> Result<Json<Field>> {
    let index = access
        .catalogue()
        .field_index(&name)
        .ok_or(Error::NotFound("field"))?;
    Ok(Json(access.catalogue().fields[index].field.clone()))
}

/// Create or replace a field
///
/// Stored records are read by the new definition at once. A change that would misread them is refused.
#[utoipa::path(
    put, path = "/v1/fields/{name}", tag = "Catalogue",
    request_body = Field, responses((status = 200, body = Field))
)]
async fn put_field(
    access: Allowed<may::Administer>,
    Path(name): Path<String>,
    Json(field): Json<Field>,
) -> Result<Json<Field>> {
    catalogue::put_fields(
        access.pool(),
        access.catalogue(),
        &[NamedField {
            name,
            field: field.clone(),
        }],
    )
    .await?;
    Ok(Json(field))
}

/// Install the default catalogue
///
/// Adds each default field that is not yet defined, and lists those that it added.
#[utoipa::path(
    post, path = "/v1/catalogue/default", tag = "Catalogue",
    responses((status = 200, body = Page<ListedField>))
)]
async fn install_default_catalogue(
    access: Allowed<may::Administer>,
) -> Result<Json<Page<ListedField>>> {
    let fields = standard::install(access.pool(), access.catalogue()).await?;
    Ok(Json(Page::whole(fields.iter().map(listed).collect())))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Trial {
    /// Taken to the nearest hundredth. By default, the field's own.
    #[param(minimum = 0, maximum = 1)]
    threshold: Option<f64>,
}

#[derive(Serialize, ToSchema)]
struct ThresholdPreview {
    threshold: f64,
    /// By the published run's own confidences.
    registry: Outlook,
    /// By the latest survey of the field, if there is one.
    survey: Option<Caught>,
}

/// Show what a threshold would flag and catch
#[utoipa::path(
    get, path = "/v1/fields/{name}/threshold-preview", tag = "Surveys",
    params(("name" = String, Path), Trial), responses((status = 200, body = ThresholdPreview))
)]
async fn preview_threshold(
    access: Allowed<may::ReadRuns>,
    Path(name): Path<String>,
    Query(trial): Query<Trial>,
) -> Result<Json<ThresholdPreview>> {
    let index = access
        .catalogue()
        .field_index(&name)
        .ok_or(Error::NotFound("field"))?;
    let threshold = (100.0
        * trial
            .threshold
            .unwrap_or(access.catalogue().fields[index].field.threshold()))
    .round()
        / 100.0;
    if !(0.0..=1.0).contains(&threshold) {
        return Err(Error::invalid("`threshold` must be from 0 to 1"));
    }
    Ok(Json(ThresholdPreview {
        threshold,
        registry: runs::threshold_outlook(access.pool(), index, threshold).await?,
        survey: surveys::caught_by_threshold(access.pool(), &name, threshold).await?,
    }))
}
