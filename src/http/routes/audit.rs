use super::prelude::*;
use crate::audit::{self, Entry};

pub fn routes() -> Routes {
    Routes::default().routes(routes!(list_audit))
}

#[derive(Deserialize, IntoParams)]
#[into_params(parameter_in = Query)]
struct AuditFilter {
    /// Only reads of this farmer, and downloads, which may have covered them.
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
