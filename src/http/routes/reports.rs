use std::collections::BTreeMap;

use super::prelude::*;
use crate::http::uploads::AnyFile;
use crate::reports::{self, NewReport, Office, Question, Report, Scored};
use crate::tone::{self, Assessment, Label};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(add_report, list_reports))
        .routes(routes!(get_report, delete_report))
        .routes(routes!(list_offices))
        .routes(routes!(
            download_expressions,
            put_expressions,
            restore_expressions
        ))
        .routes(routes!(draw_sentences, list_sentences))
        .routes(routes!(put_labels))
        .routes(routes!(get_assessment))
}

/// Upload an inspection or audit report, and score its tone
///
/// Takes UTF-8 text, docx or a PDF that holds text, of up to 32 MiB.
#[utoipa::path(
    post, path = "/v1/reports", tag = "Reports", params(NewReport),
    request_body(content = String, content_type = "text/plain"), responses((status = 201, body = Report))
)]
async fn add_report(
    access: Allowed<may::Inspect>,
    Query(new): Query<NewReport>,
    AnyFile(upload): AnyFile,
) -> Result<Created<Report>> {
    let text = upload
        .read_blocking(|file, _| reports::text_of(file))
        .await?;
    reports::add_report(
        access.pool(),
        access.catalogue(),
        &access.caller,
        &new,
        text,
    )
    .await
    .map(Created)
}

/// List reports, newest first
#[utoipa::path(
    get, path = "/v1/reports", tag = "Reports", params(Paging),
    responses((status = 200, body = Page<Report>))
)]
async fn list_reports(
    access: Allowed<may::Inspect>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Report>>> {
    reports::list_reports(access.pool(), access.catalogue(), &access.area(), &paging)
        .await
        .map(Json)
}

/// Show a report, sentence by sentence, with the expressions in each
#[utoipa::path(get, path = "/v1/reports/{id}", tag = "Reports", responses((status = 200, body = Scored)))]
async fn get_report(access: Allowed<may::Inspect>, Path(id): Path<i64>) -> Result<Json<Scored>> {
    reports::report(access.pool(), access.catalogue(), &access.area(), id)
        .await
        .map(Json)
}

/// Delete a report
#[utoipa::path(delete, path = "/v1/reports/{id}", tag = "Reports", responses((status = 204)))]
async fn delete_report(
    access: Allowed<may::Administer>,
    Path(id): Path<i64>,
) -> Result<StatusCode> {
    reports::delete_report(access.pool(), id)
        .await
        .map(|()| StatusCode::NO_CONTENT)
}

/// List each office's latest tone beside its data's confidence, the most adverse first
#[utoipa::path(
    get, path = "/v1/offices", tag = "Reports",
    params(WholeList), responses((status = 200, body = Page<Office>))
)]
async fn list_offices(
    access: Allowed<may::Inspect>,
    Query(list): Query<WholeList>,
) -> Result<Json<Page<Office>>> {
    reports::offices(access.pool(), &access.snapshot, &access.area())
        .await
        .and_then(|items| list.page(items))
        .map(Json)
}

/// Download the list of expressions
#[utoipa::path(
    get, path = "/v1/tone/expressions", tag = "Reports",
    responses((status = 200, body = String, content_type = "text/csv"))
)]
async fn download_expressions(access: Allowed<may::Inspect>) -> Result<Download> {
    Ok(Download::for_people(
        "expressions.csv",
        &tone::expressions_csv(&reports::expressions(access.pool()).await?),
    ))
}

/// Replace the list of expressions
///
/// Takes a table with the columns `expression` and `weight`. Every report is then scored again.
#[utoipa::path(
    put, path = "/v1/tone/expressions", tag = "Reports", request_body(content = String, content_type = "text/csv"),
    responses((status = 204))
)]
async fn put_expressions(access: Allowed<may::Administer>, upload: Upload) -> Result<StatusCode> {
    let expressions = upload
        .read_blocking(|file, layout| Ok(tone::read_expressions(file, layout)?))
        .await?;
    reports::put_expressions(access.pool(), Some(&expressions))
        .await
        .map(|()| StatusCode::NO_CONTENT)
}

/// Go back to the shipped list of expressions
#[utoipa::path(delete, path = "/v1/tone/expressions", tag = "Reports", responses((status = 204)))]
async fn restore_expressions(access: Allowed<may::Administer>) -> Result<StatusCode> {
    reports::put_expressions(access.pool(), None)
        .await
        .map(|()| StatusCode::NO_CONTENT)
}

#[derive(Serialize, Deserialize, ToSchema)]
#[serde(deny_unknown_fields)]
struct SentenceDraw {
    /// How many to draw, up to 2,000; in the answer, how many of them were new.
    sentences: usize,
}

/// Draw a random sample of sentences to label
#[utoipa::path(
    post, path = "/v1/tone/sentences", tag = "Reports", request_body = SentenceDraw,
    responses((status = 200, body = SentenceDraw))
)]
async fn draw_sentences(
    access: Allowed<may::Administer>,
    Json(draw): Json<SentenceDraw>,
) -> Result<Json<SentenceDraw>> {
    Ok(Json(SentenceDraw {
        sentences: reports::draw_sentences(access.pool(), draw.sentences).await? as usize,
    }))
}

/// List the drawn sentences that have no label yet
#[utoipa::path(
    get, path = "/v1/tone/sentences", tag = "Reports", params(Paging),
    responses((status = 200, body = Page<Question>))
)]
async fn list_sentences(
    access: Allowed<may::Inspect>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Question>>> {
    access.require_whole_state()?;
    reports::unlabelled(access.pool(), &paging).await.map(Json)
}

/// Label sentences, by id
///
/// The classifier is then trained again.
#[utoipa::path(
    put, path = "/v1/tone/labels", tag = "Reports", request_body = BTreeMap<String, Label>,
    responses((status = 204))
)]
async fn put_labels(
    access: Allowed<may::Inspect>,
    Json(labels): Json<BTreeMap<i64, Label>>,
) -> Result<StatusCode> {
    access.require_whole_state()?;
    reports::put_labels(access.pool(), labels)
        .await
        .map(|()| StatusCode::NO_CONTENT)
}

/// Show the classifier's accuracy beside the list's, and the expressions that mislead most
#[utoipa::path(get, path = "/v1/tone", tag = "Reports", responses((status = 200, body = Assessment)))]
async fn get_assessment(access: Allowed<may::Inspect>) -> Result<Json<Assessment>> {
    reports::assessment(access.pool()).await.map(Json)
}
