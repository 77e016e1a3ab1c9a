//! Searching by values, and saving the rules as criteria.

use super::prelude::*;
use crate::search::{self, Criteria, Rule, SearchPage};

const SEARCH: &str = "/console/search";
const RULES: usize = 3;

pub fn routes() -> Routes {
    Routes::new().route(SEARCH, get(start).post(search))
}

async fn start(visit: Visit<may::ListFarmers>) -> Result<Markup> {
    page(&visit, None).await
}

async fn search(visit: Visit<may::ListFarmers>, form: Form) -> Result<Markup> {
    let typed = Criteria {
        rules: typed_rules(&form)?,
        ..from_json(
            json!({"rules": [], "year": form.optional("year"), "season": form.optional("season")}),
        )?
    };
    let criteria = typed
        .with_saved(visit.pool(), form.optional("criteria"))
        .await?;
    let registry = &visit.app.registry;
    if let Some(name) = form
        .optional("save_as")
        .filter(|_| visit.caller.may::<may::Plan>())
    {
        search::put_criteria(
            visit.pool(),
            visit.catalogue(),
            &registry.vault,
            name,
            &criteria,
            &visit.caller,
        )
        .await?;
    }
    let area = visit
        .caller
        .area_within(visit.catalogue(), form.optional("place"))?;
    let paging = Paging {
        limit: None,
        after: form.optional("after").map(String::from),
    };
    let found = search::find(
        registry,
        visit.catalogue(),
        area,
        &criteria,
        0.0,
        &paging.short(),
    )
    .await?;
    visit
        .audit(
            "search",
            found
                .items
                .iter()
                .map(|found| found.farmer.as_str())
                .collect::<Vec<_>>(),
        )
        .await?;
    page(&visit, Some(found)).await
}

fn typed_rules(form: &Form) -> Result<Vec<Rule>> {
    let rule = |row: usize| {
        let [field, any_of, min, max] =
            ["field", "in", "min", "max"].map(|name| format!("{name}{row}"));
        let (field, any_of) = (
            form.optional(&field)?,
            form.list(&any_of).unwrap_or_default(),
        );
        Some(from_json(
            json!({"field": field, "in": any_of, "min": form.optional(&min), "max": form.optional(&max)}),
        ))
    };
    (0..RULES).filter_map(rule).collect()
}

async fn page(visit: &Visit<may::ListFarmers>, found: Option<SearchPage>) -> Result<Markup> {
    let (ui, catalogue) = (&visit.ui, visit.catalogue());
    let unchosen = || [(String::new(), ui.t("none-chosen"))].into_iter();
    let saved = search::list_criteria(visit.pool())
        .await?
        .into_iter()
        .map(|name| (name.clone(), name));
    let seasons =
        ["kharif", "rabi", "summer"].map(|season| (season.into(), ui.t_of("season", &season)));
    let open_fields = catalogue
        .defined_fields()
        .iter()
        .filter(|named| !named.field.is_secret());
    let fields: Vec<_> = unchosen()
        .chain(open_fields.map(|named| (named.name.clone(), named.label(ui.language).into())))
        .collect();
    Ok(ui.page(&ui.t("nav-search"), ui.form(SEARCH, |form| html! {
        .inline {
            (form.select("place", "place", ui.place_choices(catalogue, &visit.area()), ""))
            (form.select("criteria", "saved-criteria", unchosen().chain(saved), ""))
        }
        p .hint { (ui.t("rules-help")) }
        @for row in 0..RULES {
            fieldset .inline .rule {
                legend { (ui.t("rule")) " " (row + 1) }
                (form.select(&format!("field{row}"), "field", fields.clone(), ""))
                (form.text(&format!("in{row}"), "is-one-of", ""))
                (form.number(&format!("min{row}"), "at-least", ""))
                (form.number(&format!("max{row}"), "at-most", ""))
            }
        }
        p .hint { (ui.t("harvest-help")) }
        .inline {
            (form.text("year", "crop-year", ""))
            (form.select("season", "season", unchosen().chain(seasons), ""))
        }
        (form.text("save_as", "save-as", ""))
        (form.submit("search"))
        @if let Some(found) = &found {
            h2 tabindex="-1" autofocus { (ui.t("found")) }
            @if let Some(year) = found.year { p { (ui.t("crop-year")) ": " (year) } }
            (ui.table(if found.next.is_some() { "found-so-far" } else { "matches" }, &["name", "village", "#confidence"], html! {
                @for item in &found.items {
                    tr {
                        td {
                            a href=(farmer_url(&item.farmer)) {
                                (item.name.as_ref().unwrap_or(&item.farmer))
                            } " " small { (item.farmer) }
                        }
                        td { (ui.address(catalogue, item.village.as_deref())) }
                        td .number { (percent(item.confidence.get())) }
                    }
                }
            }))
            @if let Some(next) = &found.next { button .secondary name="after" value=(next) { (ui.t("next-page")) } }
        }
    })))
}
