//! Finding the farmer who is at the counter.

use super::prelude::*;
use crate::farmers::{self, Dossier, GoldenRecord, Lookup};
use crate::records::{self, Record};
use crate::values::read_phone;
use crate::values::text::tidy;

const BY_NUMBER: &str = "/console/farmers";
const BY_NAME: &str = "/console/namesakes";

pub fn routes() -> Routes {
    Routes::new()
        .route(BY_NUMBER, get(start).post(by_number))
        .route(BY_NAME, post(by_name))
}

async fn start(visit: Visit<may::ReadFarmers>) -> Markup {
    page(&visit.ui, html! {})
}

fn page(ui: &Ui, results: Markup) -> Markup {
    ui.page(
        &ui.t("nav-farmers"),
        html! {
            (results)
            .columns {
                section .panel {
                    (ui.heading("find-by-number"))
                    (ui.form(BY_NUMBER, |form| html! {
                        (form.required("number", "find-number", "")) (form.submit("find"))
                    }))
                }
                section .panel {
                    (ui.heading("find-by-name"))
                    (ui.form(BY_NAME, |form| html! {
                        (form.required("name", "find-name", ""))
                        (form.required("village", "village", ""))
                        (form.submit("find"))
                    }))
                }
            }
        },
    )
}

/// A farmer id comes first. Twelve digits can be an Aadhaar number, or a mobile number after 91.
async fn by_number(visit: Visit<may::ReadFarmers>, form: Form) -> Result<Response> {
    let typed = tidy(form.text("number")).into_owned();
    for id in [typed.clone(), typed.to_uppercase()] {
        match visit.records_of(&id).await {
            Ok(records) if Dossier::visible(&visit.snapshot, &records, &visit.area()).is_err() => {}
            Ok(_) | Err(Error::Merged(_)) => {
                return Ok(Redirect::to(&farmer_url(&id)).into_response());
            }
            Err(error) => return Err(error),
        }
    }
    let digits = typed.chars().filter(char::is_ascii_digit).count();
    if typed.contains(char::is_alphabetic) || digits < 10 {
        return results(&visit, &[]).await;
    }
    let as_mobile = Lookup {
        mobile: Some(typed.clone()),
        ..Lookup::default()
    };
    let as_aadhaar = Lookup {
        aadhaar: Some(typed.clone()),
        ..Lookup::default()
    };
    let records = match (digits, read_phone(&typed)) {
        (12, Err(_)) => look_up(&visit, &as_aadhaar).await?,
        (12, Ok(_)) => [
            look_up(&visit, &as_mobile).await?,
            look_up(&visit, &as_aadhaar).await.unwrap_or_default(),
        ]
        .concat(),
        _ => look_up(&visit, &as_mobile).await?,
    };
    results(&visit, &records).await
}

async fn by_name(visit: Visit<may::ReadFarmers>, form: Form) -> Result<Response> {
    let lookup = from_json(json!({"name": form.text("name"), "village": form.text("village")}))?;
    results(&visit, &look_up(&visit, &lookup).await?).await
}

async fn look_up(visit: &Visit<may::ReadFarmers>, lookup: &Lookup) -> Result<Vec<Record>> {
    farmers::look_up(&visit.app.registry, &visit.snapshot, &visit.area(), lookup).await
}

async fn results(visit: &Visit<may::ReadFarmers>, records: &[Record]) -> Result<Response> {
    let (ui, area) = (&visit.ui, visit.area());
    let visible = records::by_farmer(records)
        .filter_map(|records| Dossier::visible(&visit.snapshot, records, &area).ok());
    let found: Vec<GoldenRecord> = visible.map(GoldenRecord::of).collect();
    visit
        .audit(
            "look up",
            found.iter().map(|record| record.id).collect::<Vec<_>>(),
        )
        .await?;
    let rows = html! {
        @for record in &found {
            tr {
                td {
                    a href=(farmer_url(record.id)) { (record.text("name").as_deref().unwrap_or(record.id)) }
                    br; small { (record.id) }
                }
                td { (OrBlank(record.text("father_name"))) }
                td { (ui.address(visit.catalogue(), record.text("village").as_deref())) }
            }
        }
    };
    Ok(page(
        ui,
        ui.table("found", &["name", "relative", "village"], rows),
    )
    .into_response())
}
