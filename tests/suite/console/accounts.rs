use serde_json::json;

use crate::support::*;

#[test]
fn sessions_expire_and_guessing_is_throttled() {
    let service = small_registry();
    let browser = Browser::at(&service.url);
    browser.enter_as(&service, json!({"role": "operator"}));
    assert_eq!(browser.script("return document.cookie"), "");
    assert!(
        service.database.dump().contains("$argon2id$")
            && !service.database.dump().contains(PASSWORD)
    );
    let is_signed_out = || browser.open("/console/farmers").path() == "/console/sign-in";
    assert!(!is_signed_out());

    for ageing in [
        "used_at = now() - interval '31 minutes'",
        "created_at = now() - interval '13 hours'",
    ] {
        service
            .database
            .sql(&format!("UPDATE sessions SET {ageing}"));
        assert!(is_signed_out());
        browser
            .sign_in("First-Operator", PASSWORD)
            .sees("Find a farmer");
    }
    browser.press("Sign out");
    assert!(is_signed_out());

    for _ in 0..5 {
        browser
            .sign_in("first-operator", "a guess")
            .sees("the password is wrong");
    }
    browser
        .sign_in("first-operator", PASSWORD)
        .sees("too many attempts");
    service
        .database
        .sql("UPDATE sign_in_attempts SET since = now() - interval '16 minutes'");
    browser.sign_in("first-operator", PASSWORD);
    service.delete("/v1/users/1").ok();
    assert!(is_signed_out());

    let first_password =
        service.post("/v1/users/1/password-reset", json!({})).ok()["password"].take();
    browser.sign_in("first-operator", first_password.as_str().unwrap());
    assert_eq!(browser.open("/console/farmers").path(), "/console/password");
}

#[test]
fn a_form_without_its_token_does_nothing_and_injected_script_does_not_run() {
    let service = small_registry();
    let browser = Browser::at(&service.url);
    browser.enter_as(&service, json!({"role": "admin"}));
    browser
        .open("/console/runs")
        .script("document.querySelector('main [name=csrf]').value = '1.00'");
    browser.press("Start a run").sees("came from another site");
    assert_eq!(service.database.count("runs"), 0);

    browser.script("document.body.insertAdjacentHTML('beforeend', '<button onclick=\"window.ran = true\">x</button>')");
    browser.click("//button[.='x']");
    assert!(browser.script("return window.ran").is_null());
    assert_eq!(
        service.send("GET", "/console/runs", "text/html", "").status,
        303
    );
}

#[test]
fn both_message_files_have_the_same_messages() {
    let keys = |file: &'static str| {
        file.lines()
            .filter_map(|line| Some(line.split_once(" = ")?.0))
            .collect::<Vec<_>>()
    };
    assert_eq!(
        keys(include_str!("../../../src/console/messages/en.ftl")),
        keys(include_str!("../../../src/console/messages/or.ftl"))
    );
}

#[test]
fn an_account_is_held_to_the_rate_for_people_and_its_acts_are_logged() {
    let service = small_registry();
    let browser = Browser::at(&service.url);
    browser.enter_as(&service, json!({"role": "admin"}));
    browser.open("/console/runs").press("Start a run");
    let log = service.get("/v1/audit?limit=1").ok();
    assert!(each(&log, "detail")[0].contains("POST /console/runs: queued run 1"));

    service
        .database
        .sql("UPDATE request_counts SET requests = 600");
    browser.open("/console/runs").sees("600 requests a minute");
}
