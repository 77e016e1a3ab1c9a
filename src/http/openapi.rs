//! The API's description, generated from the handlers, and the page that shows it.

use std::collections::BTreeMap;

use axum::http::{Method, StatusCode};
use utoipa::OpenApi;
use utoipa::openapi::OpenApi as Description;
use utoipa::openapi::path::{Operation, Parameter, ParameterBuilder, ParameterIn};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{
    ContentBuilder, KnownFormat, ObjectBuilder, Ref, RefOr, ResponseBuilder, Schema, SchemaFormat,
    Type,
};
use utoipa_swagger_ui::{Config, SwaggerUi};

use super::problem::{self, ProblemDocument};
use super::{idempotency, routes};
use crate::tables::XLSX_MEDIA_TYPE;

#[derive(OpenApi)]
#[openapi(
    info(title = "Pramana", description = "Golden records for farmers, with the probability that each value is true."),
    components(schemas(ProblemDocument)),
    security(("key" = []))
)]
struct Api;

pub fn openapi_yaml() -> String {
    let mut api = Api::openapi().merge_from(routes::all().into_openapi());
    let components = api.components.get_or_insert_default();
    open_flattened(&mut components.schemas);
    components.add_security_scheme(
        "key",
        SecurityScheme::Http(Http::new(HttpAuthScheme::Bearer)),
    );
    for (method, route, operation) in operations(&mut api) {
        if method == Method::POST && !idempotency::QUESTIONS.contains(&route) {
            let parameters = operation.parameters.get_or_insert_default();
            parameters.push(idempotency_key().into());
        }
        offer_plain_bytes(operation);
        describe_responses(operation);
        add_problems(operation);
    }
    api.to_yaml().expect("the description is plain data")
}

/// Each with its method and route.
pub fn operations(api: &mut Description) -> impl Iterator<Item = (Method, &str, &mut Operation)> {
    api.paths.paths.iter_mut().flat_map(|(route, path)| {
        let by_method = [
            (Method::GET, &mut path.get),
            (Method::PUT, &mut path.put),
            (Method::POST, &mut path.post),
            (Method::DELETE, &mut path.delete),
        ];
        by_method
            .into_iter()
            .filter_map(|(method, operation)| Some((method, route.as_str(), operation.as_mut()?)))
    })
}

/// Some generators can send a file only as plain bytes, so each route that takes a file takes those too.
fn offer_plain_bytes(operation: &mut Operation) {
    let Some(RefOr::T(body)) = &mut operation.request_body else {
        return;
    };
    let file = ObjectBuilder::new()
        .schema_type(Type::String)
        .format(Some(SchemaFormat::KnownFormat(KnownFormat::Binary)));
    let file = ContentBuilder::new().schema(Some(file)).build();
    if let Some(workbook) = body.content.get_mut(XLSX_MEDIA_TYPE) {
        *workbook = file.clone().into();
    }
    if body.content.keys().any(|kind| kind.starts_with("text/")) {
        body.content
            .insert("application/octet-stream".into(), file.into());
    }
}

/// OpenAPI requires a description, and the name of the status says all that most responses need.
fn describe_responses(operation: &mut Operation) {
    for (status, response) in &mut operation.responses.responses {
        let name = status
            .parse()
            .ok()
            .and_then(|status: StatusCode| status.canonical_reason());
        if let RefOr::T(response) = response
            && response.description.is_empty()
        {
            response.description = name.unwrap_or_default().into();
        }
    }
}

/// A request type that denies unknown members can be flattened into an answer, which has more of its own.
fn open_flattened(schemas: &mut BTreeMap<String, RefOr<Schema>>) {
    let mut flattened = Vec::new();
    for schema in schemas.values() {
        if let RefOr::T(Schema::AllOf(parts)) = schema {
            flattened.extend(parts.items.iter().cloned());
        }
    }
    for (name, schema) in schemas {
        let is_this = |part: &RefOr<Schema>| matches!(part, RefOr::Ref(part) if part.ref_location.ends_with(&format!("/{name}")));
        if let RefOr::T(Schema::Object(object)) = schema
            && flattened.iter().any(is_this)
        {
            object.additional_properties = None;
        }
    }
}

fn idempotency_key() -> Parameter {
    let text = ObjectBuilder::new()
        .schema_type(Type::String)
        .min_length(Some(1))
        .max_length(Some(255));
    ParameterBuilder::new()
        .name(idempotency::HEADER)
        .parameter_in(ParameterIn::Header)
        .description(Some("Repeating a request under the same key, within a week, gives the first answer without its secret."))
        .schema(Some(text))
        .build()
}

fn add_problems(operation: &mut Operation) {
    let content = ContentBuilder::new()
        .schema(Some(Ref::from_schema_name("ProblemDocument")))
        .build();
    let response = ResponseBuilder::new()
        .description("What went wrong")
        .content(problem::MEDIA_TYPE, content);
    operation
        .responses
        .responses
        .insert("default".into(), response.build().into());
}

/// Swagger UI is compiled in, and its validator, which would call another host, is off.
pub fn docs() -> SwaggerUi {
    SwaggerUi::new("/docs").config(
        Config::from("/openapi.yaml")
            .validator_url("none")
            .use_base_layout(),
    )
}
