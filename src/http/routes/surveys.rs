use super::prelude::*;
use crate::runs;
use crate::surveys::{self, AnswersReport, NewSurvey, Survey, SurveyReport};

pub fn routes() -> Routes {
    Routes::default()
        .routes(routes!(draw_survey, list_surveys))
        .routes(routes!(get_survey))
        .routes(routes!(download_sheet))
        .routes(routes!(record_answers))
        .routes(routes!(get_survey_report))
}

/// Draw a phone survey, stratified by district and confidence
#[utoipa::path(
    post, path = "/v1/surveys", tag = "Surveys",
    request_body = NewSurvey, responses((status = 201, body = Survey))
)]
async fn draw_survey(
    access: Allowed<may::Administer>,
    Json(new): Json<NewSurvey>,
) -> Result<Created<Survey>> {
    let baseline = runs::baseline(access.pool(), &access.snapshot).await?;
    surveys::draw(
        access.pool(),
        &access.snapshot,
        &baseline,
        &new,
        &access.caller.actor,
    )
    .await
    .map(Created)
}

/// List surveys, newest first
#[utoipa::path(
    get, path = "/v1/surveys", tag = "Surveys",
    params(Paging), responses((status = 200, body = Page<Survey>))
)]
async fn list_surveys(
    access: Allowed<may::Survey>,
    Query(paging): Query<Paging>,
) -> Result<Json<Page<Survey>>> {
    surveys::list_surveys(access.pool(), &paging)
        .await
        .map(Json)
}

/// Show a survey's progress
#[utoipa::path(
    get, path = "/v1/surveys/{id}", tag = "Surveys",
    responses((status = 200, body = Survey))
)]
async fn get_survey(access: Allowed<may::Survey>, Path(id): Path<i64>) -> Result<Json<Survey>> {
    surveys::survey(access.pool(), id).await.map(Json)
}

/// Download the call sheet for the caller's area
#[utoipa::path(
    get, path = "/v1/surveys/{id}/sheet.csv", tag = "Surveys",
    responses((status = 200, body = String, content_type = "text/csv"))
)]
async fn download_sheet(access: Allowed<may::Survey>, Path(id): Path<i64>) -> Result<Download> {
    let sheet = surveys::sheet(access.pool(), id, &access.area()).await?;
    let what = format!("the sheet of survey {id} for {}", access.area());
    let log = access.log_download(what).await?;
    log.add_page(&sheet.farmers).await?;
    Ok(Download::for_people("sheet.csv", &sheet.bytes))
}

/// Send back all or part of the call sheet
///
/// `correct` is yes, no or not reached; after a no, `true_value` may give the right value.
/// Answers become corrections, and wait for approval as any other would.
#[utoipa::path(
    post, path = "/v1/surveys/{id}/answers", tag = "Surveys",
    request_body(content = String, content_type = "text/csv"), responses((status = 200, body = AnswersReport))
)]
async fn record_answers(
    access: Allowed<may::Survey>,
    Path(id): Path<i64>,
    upload: Upload,
) -> Result<Json<AnswersReport>> {
    let sheet = surveys::ReturnedSheet {
        survey: id,
        caller: access.caller.clone(),
        farmer: None,
        snapshot: access.snapshot.clone(),
        vault: access.app.registry.vault.clone(),
    };
    upload
        .read(|file, layout| sheet.record(access.pool(), file, layout))
        .await
        .map(Json)
}

/// Show how the confidences compare with the answers
#[utoipa::path(
    get, path = "/v1/surveys/{id}/report", tag = "Surveys",
    responses((status = 200, body = SurveyReport))
)]
async fn get_survey_report(
    access: Allowed<may::Survey>,
    Path(id): Path<i64>,
) -> Result<Json<SurveyReport>> {
    surveys::report(access.pool(), id).await.map(Json)
}
