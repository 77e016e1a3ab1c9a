//! The API's description, generated from the handlers, and the page that shows it.

use std::collections::BTreeMap;

use utoipa::OpenApi;
use utoipa::openapi::path::{Operation, Parameter, ParameterBuilder, ParameterIn};
use utoipa::openapi::security::{Http, HttpAuthScheme, SecurityScheme};
use utoipa::openapi::{ContentBuilder, ObjectBuilder, Ref, RefOr, ResponseBuilder, Schema, Type};
use utoipa_swagger_ui::{Config, SwaggerUi};

use super::problem::{self, ProblemDocument};
use super::{idempotency, routes};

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
    for (address, path) in &mut api.paths.paths {
        if let Some(post) = path
            .post
            .as_mut()
            .filter(|_| !idempotency::QUESTIONS.contains(&address.as_str()))
        {
            post.parameters
                .get_or_insert_default()
                .push(idempotency_key().into());
        }
        [
            &mut path.get,
            &mut path.put,
            &mut path.post,
            &mut path.delete,
        ]
        .into_iter()
        .flatten()
        .for_each(add_problems);
    }
    api.to_yaml().expect("the description is plain data")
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
