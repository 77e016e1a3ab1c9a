//! Refuses a query parameter that a route does not know, since ignoring a filter gives a wrong answer.
//!
//! The API's description says which ones each route takes, so the two cannot drift apart.

use std::collections::HashMap;
use std::sync::Arc;

use axum::extract::{MatchedPath, Request, State};
use axum::http::Method;
use axum::middleware::Next;
use axum::response::Response;
use utoipa::openapi::path::ParameterIn;
use utoipa::openapi::{OpenApi, RefOr};

use super::openapi::operations;
use crate::error::{Error, Result};
use crate::values::text::masked;

/// By method and route.
pub struct KnownParameters(HashMap<(Method, String), Vec<String>>);

impl KnownParameters {
    pub fn of(mut api: OpenApi) -> Self {
        let mut known = HashMap::new();
        for (method, route, operation) in operations(&mut api) {
            let names = operation.parameters.iter().flatten();
            let names = names.filter_map(|parameter| match parameter {
                RefOr::T(own) if own.parameter_in == ParameterIn::Query => Some(own.name.clone()),
                _ => None,
            });
            // Probes and scrapers add parameters of their own, to get past caches.
            if route.starts_with("/v1/") {
                known.insert((method, route.to_owned()), names.collect());
            }
        }
        Self(known)
    }

    fn check(&self, request: &Request) -> Result<()> {
        let route = request.extensions().get::<MatchedPath>();
        let Some(route) = route.filter(|_| request.uri().query().is_some()) else {
            return Ok(());
        };
        let Some(known) = self
            .0
            .get(&(request.method().clone(), route.as_str().into()))
        else {
            return Ok(());
        };
        let given = axum::extract::Query::<Vec<(String, String)>>::try_from_uri(request.uri())?;
        let Some((unknown, _)) = given.iter().find(|(name, _)| !known.contains(name)) else {
            return Ok(());
        };
        let taken = match known.is_empty() {
            true => "none".into(),
            false => format!("`{}`", known.join("`, `")),
        };
        Err(Error::Malformed(format!(
            "this route has no query parameter `{}`; it takes {taken}",
            masked(unknown)
        )))
    }
}

pub async fn refuse_unknown(
    State(known): State<Arc<KnownParameters>>,
    request: Request,
    next: Next,
) -> Result<Response> {
    known.check(&request)?;
    Ok(next.run(request).await)
}
