use std::collections::BTreeMap;

use serde_json::json;

use crate::support::*;

const COMMITTED: &str = include_str!("../../openapi.yaml");

/// Each route's method and path, read from the description's layout.
fn routes() -> Vec<String> {
    let (mut path, mut routes) = ("", Vec::new());
    for line in COMMITTED.lines().take_while(|line| *line != "components:") {
        match line.trim_end_matches(':') {
            heading if heading.starts_with("  /") => path = heading.trim(),
            method @ ("    get" | "    put" | "    post" | "    delete") => {
                routes.push(format!("{} {path}", method.trim().to_uppercase()))
            }
            _ => {}
        }
    }
    routes
}

#[test]
fn the_committed_description_matches_the_code() {
    let served = Service::start().using("").get("/openapi.yaml").text;
    assert!(
        served == COMMITTED,
        "run: cargo run -- openapi > openapi.yaml"
    );
}

#[test]
fn every_route_lets_in_exactly_the_roles_in_the_table() {
    let table = rows(include_str!("roles.csv"));
    let mut listed: Vec<String> = table.iter().map(|row| row["route"].clone()).collect();
    let mut described = routes();
    listed.sort();
    described.sort();
    assert_eq!(listed, described, "roles.csv must list every route");

    let service = small_registry();
    let mut callers = BTreeMap::from([("nobody", service.using("not-a-key"))]);
    callers.insert(
        "source",
        service.with_key(json!({"role": "source", "source": "kalia"})),
    );
    let partner = service.post("/v1/partners", json!({"name": "A bank"})).ok()["id"].take();
    service
        .post(&format!("/v1/partners/{partner}/approval"), json!({}))
        .ok();
    service
        .put("/v1/fields/sown_area", json!({"kind": "number"}))
        .ok();
    let terms = json!({
        "partner": partner, "purpose": "loans", "fields": ["crop", "sown_area"],
        "valid_until": "2099-01-01", "document": "1", "totals": true,
    });
    let agreement = service.post("/v1/agreements", terms).ok()["id"].take();
    callers.insert(
        "partner",
        service.with_key(json!({"role": "partner", "agreement": agreement})),
    );
    callers.extend(
        ["admin", "portal", "operator", "extension_worker", "officer"]
            .map(|role| (role, service.with_key(json!({"role": role})))),
    );
    for row in &table {
        let (method, pattern) = row["route"].split_once(' ').unwrap();
        let path: Vec<&str> = pattern
            .split('/')
            .map(|part| if part.starts_with('{') { "999" } else { part })
            .collect();
        for (role, caller) in &callers {
            let status = caller
                .send(method, &path.join("/"), "application/json", "{}")
                .status;
            let is_allowed =
                row["roles"] == "anyone" || row["roles"].split(' ').any(|allowed| allowed == *role);
            assert_eq!(
                !matches!(status, 401 | 403),
                is_allowed,
                "{role} got {status} from {}",
                row["route"]
            );
            assert!(status < 500, "{role} got {status} from {}", row["route"]);
        }
    }
}

#[test]
fn unknown_routes_and_malformed_requests_get_problem_documents() {
    let service = Service::start();
    service.get("/v2/farmers").refused(404, "route");
    service.delete("/v1/flags").refused(405, "method");
    service.get("/v1/runs/first").refused(404, "id");
    service.get("/v1/farmers/a%00b").refused(404, "farmer");
    service
        .send("POST", "/v1/keys", "application/json", "{")
        .refused(400, "JSON");
}

#[test]
fn the_reference_page_renders_without_the_internet() {
    let service = Service::start();
    let browser = Browser::at(&service.url);
    browser.open("/docs");
    eventually("the reference shows", || {
        browser
            .text()
            .contains("Show a farmer's golden record")
            .then_some(())
    });
}

#[test]
fn every_route_refuses_a_query_parameter_that_it_does_not_know() {
    let service = small_registry();
    for route in routes().iter().filter(|route| route.contains(" /v1/")) {
        let (method, pattern) = route.split_once(' ').unwrap();
        let path = pattern.replace(['{', '}'], "");
        service
            .send(
                method,
                &format!("{path}?district=1"),
                "application/json",
                "{}",
            )
            .refused(400, "no query parameter `district`");
    }
    service.using("").get("/health/ready?probe=1").ok();
}

#[test]
fn a_client_made_by_a_public_generator_does_the_main_job() {
    let service = Service::start();
    let tools = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/tools");
    let mut python = without_settings(&format!("{tools}/venv/bin/python"));
    python.arg(format!("{tools}/main_job.py")).arg(&service.url);
    succeeds(python.env("PRAMANA_KEY", ADMIN_KEY));
    assert_eq!(service.value("F1", "name"), "Gita Dash");
}
