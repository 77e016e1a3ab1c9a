//! A full disk, a database out of reach, stalled clients, too many requests, and SIGTERM.

use std::io::{Read, Write};
use std::net::TcpStream;

use nix::sys::signal::Signal;
use serde_json::json;

use crate::support::*;

fn connect(service: &Service, start: &str) -> TcpStream {
    let mut stream = TcpStream::connect(service.url.trim_start_matches("http://")).unwrap();
    stream.write_all(start.as_bytes()).unwrap();
    stream
}

/// A request whose body, `{}`, is only half sent.
fn half_a_request(service: &Service) -> TcpStream {
    connect(
        service,
        &format!(
            "PUT /v1/settings HTTP/1.1\r\nHost: x\r\nConnection: close\r\nAuthorization: Bearer {ADMIN_KEY}\r\nContent-Length: 2\r\n\r\n{{"
        ),
    )
}

fn answer(mut stream: TcpStream) -> String {
    let mut text = String::new();
    stream.read_to_string(&mut text).unwrap();
    text
}

#[test]
fn a_full_disk_is_named_and_loses_nothing() {
    let service = small_registry();
    let record = json!({"id": 1, "farmer": "F1", "name": "Gita Das"});
    service.database.sql(
        "CREATE FUNCTION no_room() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RAISE disk_full; END';
         CREATE TRIGGER no_room AFTER INSERT ON records EXECUTE FUNCTION no_room()",
    );
    service
        .post("/v1/sources/kalia/records", record.clone())
        .refused(503, "disk is full");
    assert_eq!(service.database.count("loads"), 0);
    service.database.sql("DROP TRIGGER no_room ON records");
    assert_eq!(service.load("kalia", record)["added"], 1);
}

#[test]
fn a_frozen_database_and_stalled_clients_get_clear_answers_and_the_service_recovers() {
    let installation = Installation::new();
    let service = installation.serve();
    let (mid_headers, mid_body) = (
        connect(&service, "GET /health/live HTTP/1.1\r\nHo"),
        half_a_request(&service),
    );
    eventually("the request is under way", || {
        (service.database.count("audit") == 1).then_some(())
    });

    installation.signal_postgres(Signal::SIGSTOP);
    let (reply, metrics) = (service.get("/v1/fields"), service.get("/metrics").text);
    installation.signal_postgres(Signal::SIGCONT);
    reply.refused(503, "out of reach");
    assert!(metrics.contains("pramana_database_up 0"));
    eventually("it recovers", || {
        (service.get("/v1/fields").status == 200).then_some(())
    });

    assert!(answer(mid_body).contains("could not be read to its end"));
    assert!(!answer(mid_headers).contains("200"));
}

#[test]
fn more_requests_than_it_can_serve_are_turned_away() {
    let service = Service::start();
    let hanging: Vec<TcpStream> = (0..520).map(|_| half_a_request(&service)).collect();
    eventually("it is full", || {
        Some(service.get("/v1/fields")).filter(|reply| reply.status != 200)
    })
    .refused(503, "more requests");
    service.get("/health/live").ok();
    drop(hanging);
    eventually("it recovers", || {
        (service.get("/v1/fields").status == 200).then_some(())
    });
}

#[test]
fn sigterm_lets_a_request_in_progress_finish() {
    let mut service = Service::start();
    let mut request = half_a_request(&service);
    eventually("the request is under way", || {
        (service.database.count("audit") == 1).then_some(())
    });
    service.signal(Signal::SIGTERM);
    eventually("it takes no new connections", || {
        TcpStream::connect(service.url.trim_start_matches("http://")).err()
    });
    request.write_all(b"}").unwrap();
    assert!(answer(request).starts_with("HTTP/1.1 200"));
    assert!(service.await_exit());
}

#[test]
fn a_job_that_keeps_failing_does_not_hold_up_the_others() {
    let service = small_registry();
    agreed(&service, "F1", json!({"name": "Gita Das"}));
    service
        .database
        .sql("ALTER TABLE campaigns ADD CONSTRAINT broken CHECK (false)");
    service.run();
    let is_linked = || service.database.count("linking WHERE pass_farmer IS NULL") == 1;
    eventually("the linking pass ends", || is_linked().then_some(()));
    service
        .database
        .sql("ALTER TABLE campaigns DROP CONSTRAINT broken");
    eventually("the campaign is drafted", || {
        (service.database.count("campaigns") == 1).then_some(())
    });
}
