//! The settings for notices, and the directory of workers.

use super::campaigns::CAMPAIGNS;
use super::prelude::*;
use crate::outreach;

const SETTINGS: &str = "/console/campaigns/settings";
const NUMBERS: [&str; 5] = [
    "send_from",
    "send_until",
    "messages_per_minute",
    "rest_days",
    "rupees_per_segment",
];
const TEMPLATES: [&str; 3] = ["notice_or", "notice_en", "digest"];

pub fn routes() -> Routes {
    Routes::new()
        .route(SETTINGS, get(settings).post(save))
        .route("/console/contacts", post(load_contacts))
}

async fn settings(visit: Visit<may::Administer>) -> Result<Markup> {
    let (ui, settings) = (&visit.ui, json!(outreach::settings(visit.pool()).await?));
    Ok(ui.page_under(Some((CAMPAIGNS, &ui.t("nav-campaigns"))), &ui.t("outreach-settings"), html! {
        (ui.form(SETTINGS, |form| html! {
            (form.tick("release_automatically", "yes", &ui.t("release-automatically"), settings["release_automatically"] == true))
            .inline { @for name in NUMBERS { (form.number(name, &format!("setting-{name}"), &settings[name])) } }
            @for name in TEMPLATES {
                @let template = &settings["templates"][name];
                fieldset {
                    legend { (ui.t(&format!("template-{name}"))) }
                    (form.paragraph(name, "template-text", template["text"].as_str().unwrap_or_default()))
                    (form.text(&format!("{name}_id"), "template-id", template["id"].as_str().unwrap_or_default()))
                }
            }
            (form.submit("save"))
        }))
        section .panel {
            (ui.heading("contacts"))
            p .hint { (ui.t("contacts-help")) }
            (ui.upload_form("/console/contacts", "upload", |_| html! {}))
        }
    }))
}

async fn save(visit: Visit<may::Administer>, form: Form) -> Result<Response> {
    let mut changes = json!({"release_automatically": form.is_ticked("release_automatically")});
    for name in NUMBERS {
        changes[name] = json!(form.number(name)?);
    }
    for name in TEMPLATES {
        changes["templates"][name] = json!({
            "text": form.text(name).replace('\r', ""), "id": form.optional(&format!("{name}_id")),
        });
    }
    outreach::put_settings(visit.pool(), from_json(changes)?).await?;
    Ok(visit.ui.done("saved"))
}

async fn load_contacts(visit: Visit<may::Administer>, upload: Upload) -> Result<Response> {
    let catalogue = visit.snapshot.catalogue.clone();
    let contacts = upload
        .read_blocking(move |file, layout| outreach::read_contacts(&catalogue, file, layout))
        .await?;
    outreach::put_contacts(visit.pool(), &contacts).await?;
    Ok(visit.ui.done("saved"))
}
