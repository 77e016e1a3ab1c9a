//! Each role's main task.

use serde_json::json;

use crate::support::*;

const MARKUP: &str = "<img src=x onerror=document.title=1>Ramesh Sahu";
const ENTER: &str = "\u{e007}";

fn registry() -> Service {
    let service = small_registry();
    agreed(
        &service,
        "F1",
        json!({"name": MARKUP, "mobile": "6000000001", "village": 1112, "crop": "Rice", "aadhaar": aadhaar(1)}),
    );
    agreed(
        &service,
        "F2",
        json!({"name": "Gita Das", "village": 1111, "area": 2}),
    );
    agreed(
        &service,
        "F3",
        json!({"name": "Gita Das", "village": 2111, "mobile": "6000000003", "area": 9}),
    );
    service.load(
        "ration",
        json!({"id": "F1", "farmer": "F1", "crop": "Ragi", "name": "Ramesh Sahoo"}),
    );
    service.run_model("vote");
    service
}

#[test]
fn an_operator_finds_a_farmer_corrects_the_record_and_takes_consent() {
    let service = registry();
    let partner = service.post("/v1/partners", json!({"name": "A bank"})).ok()["id"].take();
    service
        .post(&format!("/v1/partners/{partner}/approval"), json!({}))
        .ok();
    let terms = json!({
        "partner": partner, "purpose": "loans", "fields": ["name", "crop"],
        "valid_until": "2099-01-01", "document": "1",
    });
    let agreement = service.post("/v1/agreements", terms).ok()["id"].take();
    let browser = Browser::at(&service.url);
    browser.enter_as(&service, json!({"role": "operator", "places": ["1"]}));

    let by_number = |number: &str| {
        browser
            .open("/console/farmers")
            .fill("Farmer ID, mobile or Aadhaar number", number)
            .press("Find")
    };
    by_number("+91 60000 00001").sees(MARKUP);
    by_number(&aadhaar(1)).sees(MARKUP);
    by_number("F3").sees("Nobody in your area matches");
    browser
        .fill("Name", "ରମେଶ ସାହୁ")
        .fill("Village", "ତଳପଡ଼ା")
        .press_in("//form[@action='/console/namesakes']", "Find");
    browser.press(MARKUP).sees("Doubtful");
    assert_eq!(
        browser.script("return [document.images.length, document.querySelector('h1').innerText]"),
        json!([0, MARKUP])
    );

    browser
        .press("Confirm Millet")
        .sees("The record has been updated");
    assert_eq!(service.value("F1", "crop"), "millet");
    browser.press("mobile").sees("All the sources agree");
    browser
        .fill("Right value", "12345")
        .fill("Evidence", "phone rang")
        .press("Save the correction")
        .sees("not right");
    assert_eq!(
        browser.script("return document.querySelector('.refused [name=evidence]').value"),
        "phone rang"
    );
    browser
        .fill("Right value", "7000000001")
        .press("Save the correction")
        .sees("once a second person approves");

    browser
        .press("Consent")
        .press("A bank: loans")
        .toggle("crop")
        .fill("Evidence", "form 12")
        .press("Record consent");
    service
        .with_key(json!({"role": "partner", "agreement": agreement}))
        .get("/v1/shared/farmers/F1")
        .ok();
    browser
        .press("Acknowledgement")
        .sees("6000000001 → 7000000001")
        .sees("Consent for A bank")
        .sees("Print");
    browser
        .press("Consent")
        .press("Withdraw")
        .sees("has been withdrawn");
    assert!(!browser.text().contains("No partner has received"));

    for list in [
        "/console/search",
        "/console/worklist",
        "/console/approvals",
        "/console/users",
    ] {
        browser.open(list).sees("You cannot do this");
    }
    browser
        .open("/console/farmers/F3")
        .sees("outside your area");
}

#[test]
fn an_extension_worker_sees_their_worklist_approves_and_calls_from_the_keyboard() {
    let service = registry();
    let campaign = service.post("/v1/campaigns", json!({})).ok()["id"].take();
    service
        .post(&format!("/v1/campaigns/{campaign}/release"), json!({}))
        .ok();
    service
        .post(
            "/v1/surveys",
            json!({"farmers": 3, "fields": ["name", "area"]}),
        )
        .ok();
    let browser = Browser::at(&service.url);
    browser.resize(390, 800);
    browser.enter_as(
        &service,
        json!({"role": "extension_worker", "places": ["1111"]}),
    );
    browser.sees("Nuagaon, Aida").sees("Gita Das");

    service
        .post(
            "/v1/farmers/F2/corrections",
            json!({"field": "mobile", "value": "6000000002", "evidence": "phone rang"}),
        )
        .ok();
    browser
        .press("Approvals")
        .sees("phone rang")
        .press("Approve")
        .sees("Nothing is waiting");
    browser.press("Worklist").sees("Nobody needs a visit");

    browser
        .press("Phone surveys")
        .press("Call the next farmer")
        .sees("Gita Das");
    browser.keys(&format!("nRita Das{ENTER}nsome{ENTER}"));
    browser
        .await_new_page(|| browser.keys(ENTER))
        .sees("not a number");
    assert_eq!(service.value("F2", "name"), "Gita Das");

    browser.open("/console/surveys/1/calls");
    browser.keys(&format!("yn3.5{ENTER}"));
    browser
        .await_new_page(|| browser.keys(ENTER))
        .sees("Everyone in your area has been called");
    assert_eq!(service.value("F2", "area"), 3.5);
}

#[test]
fn an_officer_searches_saves_criteria_and_reviews_a_duplicate() {
    let service = registry();
    eventually("the linking pass ends", || {
        (service.get("/v1/linking").ok()["pass_running"] == false).then_some(())
    });
    service.database.sql(
        r#"INSERT INTO reviews (first, second, verdict)
           VALUES ('F2', 'F3', '{"probability": 0.6, "aadhaar_differs": false, "evidence": []}')"#,
    );
    let browser = Browser::at(&service.url);
    browser.enter_as(&service, json!({"role": "officer"}));
    browser
        .press("Duplicates")
        .press("Compare")
        .sees("Different");
    browser
        .press("Two people: keep apart")
        .sees("No pair is waiting");

    browser
        .press("Search by values")
        .choose("Field", "area")
        .fill("At most", "2.5")
        .fill("Save these rules as (optional)", "small");
    let found = browser.press("Search").text();
    assert!(found.contains("F2") && !found.contains("F3"), "{found}");
    browser
        .open("/console/search")
        .choose("Saved criteria", "small")
        .press("Search")
        .sees("F2");
}

#[test]
fn an_admin_sets_up_a_registry_from_nothing_but_files() {
    let (service, simulation) = (Service::start(), Simulation::new(300, 3));
    let (browser, map) = (
        Browser::at(&service.url),
        simulation.path().join("districts.geojson"),
    );
    let world = pramana::simulate::World::new(300, 3);
    std::fs::write(
        &map,
        pramana::simulate::boundaries_geojson(&world, pramana::values::Level::District),
    )
    .unwrap();
    let upload = |action: &str, file| {
        browser
            .attach(action, file)
            .press_in(&format!("//form[contains(@action, '{action}')]"), "Upload")
    };
    let (places, export) = (
        simulation.path().join("places.csv"),
        simulation.path().join("exports/kalia.csv"),
    );
    browser.enter_as(&service, json!({"role": "admin"}));
    browser
        .sees("No run has been published")
        .press("Sources and uploads")
        .press("Add the standard fields");
    upload("boundaries", &map).sees("load the places first");
    upload("places", &places).sees("Saved");
    upload("boundaries", &map).sees("Saved");

    browser
        .fill("Name", "kalia")
        .attach("mappings", &export)
        .press("Read its columns");
    browser
        .type_into(
            "//input[@aria-label='Field Farmer Name' or @value='name']",
            "nmae",
        )
        .press("Save the columns")
        .sees("no field nmae");
    browser
        .type_into("//input[@value='nmae']", "name")
        .press("Save the columns");
    upload("kalia", &export).sees("Nothing has changed");
    assert_eq!(service.database.count("records"), 0);
    browser.toggle("Load it").press("Upload").sees("Applied");

    browser.press("Runs").press("Start a run");
    eventually("the page shows the run's end by itself", || {
        browser.text().contains("In use").then_some(())
    });
    browser.press("Overview");
    assert_eq!(
        browser.script("return document.querySelectorAll('.map path').length"),
        2
    );
    eventually("the draft", || {
        browser
            .press("Campaigns")
            .text()
            .contains("Draft")
            .then_some(())
    });
    browser
        .press("Release everywhere")
        .sees("Latest campaign Released");

    browser
        .press("Thresholds")
        .press("Mobile number")
        .fill("Threshold", "0.9")
        .press("Save");
    assert_eq!(service.get("/v1/fields/mobile").ok()["threshold"], 0.9);
    browser
        .press("API keys")
        .toggle("Make a key")
        .fill("Name", "the portal")
        .press("Make a key");
    service
        .using(
            browser
                .script("return document.querySelector('.secret').innerText")
                .as_str()
                .unwrap(),
        )
        .get("/v1/fields")
        .ok();
    browser.press("Audit log").sees("POST /console/keys");
}
