use super::prelude::*;
use crate::audit::{self, Entry, Verification};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(list_audit))
        .routes(routes!(verify_audit))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct AuditFilter {
    /// Only what concerned this farmer, with the downloads that held them.
    farmer: Option<String>,
}

/// List the audit log, newest first
#[utoipa::path(
    get, path = "/v1/audit", tag = "Audit",
    params(AuditFilter, Paging), responses((status = 200, body = Page<Entry>))
)]
async fn list_audit(
    access: Allowed<may::Administer>,
    Query(filter): Query<AuditFilter>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Entry>>> {
    audit::list(access.pool(), filter.farmer.as_deref(), &paging)
        .await
        .map(Json)
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct Earlier {
    /// From an earlier check.
    checkpoint: Option<String>,
}

/// Check that the audit log has not been altered
///
/// It reads the whole log.
#[utoipa::path(
    get, path = "/v1/audit/verification", tag = "Audit",
    params(Earlier), responses((status = 200, body = Verification))
)]
async fn verify_audit(
    access: Allowed<may::Administer>,
    Query(earlier): Query<Earlier>,
) -> Result<Json<Verification>> {
    let vault = &access.app.registry.vault;
    audit::verify(access.pool(), vault, earlier.checkpoint.as_deref())
        .await
        .map(Json)
}
