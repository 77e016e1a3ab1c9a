//! Two farmers who may be one, side by side.

use super::prelude::*;
use crate::farmers::{Dossier, GoldenRecord};
use crate::identity;
use crate::records;

const DUPLICATES: &str = "/console/duplicates";
const ALSO_COMPARED: [&str; 3] = ["bank_account", "ifsc", "land_area"];

pub fn routes() -> Routes {
    Routes::new()
        .route(DUPLICATES, get(list))
        .route("/console/duplicates/{id}", get(compare).post(decide))
}

async fn list(visit: Visit<may::Review>, Query(paging): Query<Paging>) -> Result<Markup> {
    let (ui, area) = (&visit.ui, visit.area());
    let page =
        identity::list_reviews(visit.pool(), &visit.snapshot, &area, &paging.short()).await?;
    let farmers: Vec<String> = page
        .items
        .iter()
        .flat_map(|review| review.farmers.clone())
        .collect();
    let records = records::of_farmers(visit.pool(), &farmers).await?;
    visit
        .audit("list reviews", farmers.iter().map(String::as_str))
        .await?;
    let name = |farmer: &str| {
        GoldenRecord::of(
            Dossier::visible(
                &visit.snapshot,
                records::belonging_to(&records, farmer)?,
                &area,
            )
            .ok()?,
        )
        .text("name")
    };
    Ok(ui.page(&ui.t("nav-duplicates"), html! {
        (ui.lead("duplicates-lead"))
        (ui.table("duplicates", &["first-record", "second-record", "#same-person", "review"], html! {
            @for review in &page.items {
                tr {
                    @for farmer in &review.farmers { td { (OrBlank(name(farmer))) br; small { (farmer) } } }
                    td .number { (percent(review.verdict.probability)) }
                    td { a href={ (DUPLICATES) "/" (review.id) } { (ui.t("compare")) } }
                }
            }
        }))
        (ui.next_page(&page.next))
    }))
}

async fn compare(visit: Visit<may::Review>, Path(id): Path<i64>) -> Result<Markup> {
    let (ui, catalogue, review) = (
        &visit.ui,
        visit.catalogue(),
        identity::review(visit.pool(), id).await?,
    );
    let records = records::of_each(visit.pool(), &review.farmers).await?;
    let visible = records.iter().map(|records| {
        Dossier::visible(&visit.snapshot, records, &visit.area()).map(GoldenRecord::of)
    });
    let pair: Vec<GoldenRecord> = visible.collect::<Result<_>>()?;
    visit
        .audit("read", review.farmers.iter().map(String::as_str))
        .await?;
    let compared = catalogue
        .defined_fields()
        .iter()
        .filter(|named| named.field.identifies || ALSO_COMPARED.contains(&named.name.as_str()));
    Ok(ui.page_under(Some((DUPLICATES, &ui.t("nav-duplicates"))), &ui.t("one-person"), html! {
        (ui.figures(&[("same-person", percent(review.verdict.probability))]))
        @if review.verdict.aadhaar_differs { p .banner .problem { strong { (ui.t("aadhaar-differs")) } } }
        (ui.table("one-person", &["field", "first-record", "second-record"], html! {
            tr {
                th scope="row" { (ui.t("farmer-id")) }
                @for record in &pair { td { a href=(farmer_url(record.id)) { (record.id) } } }
            }
            @for named in compared {
                @let values: Vec<_> = pair.iter().map(|record| record.fields.served(&named.name)).collect();
                tr {
                    th scope="row" {
                        (named.label(ui.language)) " "
                        @if let [Some(first), Some(second)] = values[..] {
                            (ui.status(&if first.value(&named.field) == second.value(&named.field) { "same" } else { "different" }))
                        }
                    }
                    @for value in values { td { (ui.value(catalogue, &named.field, value)) } }
                }
            }
        }))
        (ui.form(&format!("{DUPLICATES}/{id}"), |_| html! {
            button name="decision" value="merge" { (ui.t("merge")) }
            button .secondary name="decision" value="reject" { (ui.t("keep-apart")) }
        }))
    }))
}

async fn decide(visit: Visit<may::Review>, Path(id): Path<i64>, form: Form) -> Result<Redirect> {
    for farmer in identity::review(visit.pool(), id).await?.farmers {
        visit.require_farmer(&farmer).await?;
    }
    identity::decide(
        visit.pool(),
        id,
        from_json(json!(form.text("decision")))?,
        &visit.caller.actor,
    )
    .await?;
    Ok(Redirect::to(&format!("{DUPLICATES}?done=saved")))
}
