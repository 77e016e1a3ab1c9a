//! A full disk, a database out of reach, stalled clients, too many requests, and SIGTERM.

use std::io::{Read, Write};
use std::net::TcpStream;

use nix::sys::signal::Signal;
use rustix::process::{Resource, getrlimit, setrlimit};
use serde_json::json;

use crate::support::*;

fn connect(service: &Caller, start: &str) -> TcpStream {
    let mut stream = TcpStream::connect(service.url.trim_start_matches("http://")).unwrap();
    stream.write_all(start.as_bytes()).unwrap();
    stream
}

/// A request whose body, `{}`, is only half sent.
fn half_a_request(service: &Caller) -> TcpStream {
    connect(
        service,
        &format!(
            "PUT /v1/settings HTTP/1.1\r\nHost: x\r\nConnection: close\r\nAuthorization: Bearer {}\r\nContent-Length: 2\r\n\r\n{{",
            service.key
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
fn one_caller_gets_only_a_share_and_more_requests_than_it_can_serve_are_turned_away() {
    let mut open_files = getrlimit(Resource::Nofile);
    open_files.current = open_files.maximum;
    setrlimit(Resource::Nofile, open_files).unwrap();
    let service = small_registry();
    agreed(&service, "F1", json!({"name": "Gita Das"}));
    let hogs = Vec::from_iter((0..8).map(|_| service.with_key(json!({"role": "admin"}))));
    let flood = |hog: &Caller| Vec::from_iter((0..140).map(|_| half_a_request(hog)));
    let refusal = |caller: &Caller| {
        eventually("it is full", || {
            Some(caller.get("/v1/fields")).filter(|reply| reply.status != 200)
        })
    };

    let mut hanging = flood(&hogs[0]);
    refusal(&hogs[0]).refused(429, "under way");
    service.get("/v1/fields").ok();
    hanging.extend(hogs[1..].iter().flat_map(flood));
    refusal(&service).refused(503, "more requests");
    service.farmer("F1");
    service.get("/health/ready").ok();
    drop(hanging);
    eventually("it recovers", || {
        (service.get("/v1/fields").status == 200).then_some(())
    });
}

#[test]
fn writers_that_wait_for_a_load_hold_nobody_else_up() {
    let service = small_registry();
    agreed(&service, "F1", json!({"name": "Gita Das"}));
    agreed(&service, "F2", json!({"name": "Gita Dash"}));
    let deal = Deal::new(&service, json!({"fields": ["name"]}));
    let kalia = service.with_key(json!({"role": "source", "source": "kalia"}));
    let (service, kalia) = (&service, &kalia);
    std::thread::scope(|scope| {
        let block = service.database.block("record_history");
        for n in 0..40 {
            scope.spawn(move || kalia.load("kalia", json!({"id": n, "farmer": "F1"})));
        }
        service.database.await_blocked("record_history");
        let officer = service.with_key(json!({"role": "officer"}));
        scope.spawn(move || officer.merge("F1", "F2"));
        eventually("all are under way", || {
            let waiting = "audit WHERE action = 'request' AND actor LIKE 'key %'";
            (service.database.count(waiting) == 41).then_some(())
        });

        deal.grant(service, "F1", json!(["name"]));
        service.correct("F1", "area", json!(1));
        service.farmer("F1");
        service.get("/v1/farmers/F1/consents").ok();
        service.get("/health/ready").ok();
        drop(block);
    });
    assert_eq!(service.database.count("records WHERE farmer = 'F1'"), 46);
}

#[test]
fn a_mapping_that_waits_for_a_load_holds_no_other_change_up() {
    let service = small_registry();
    agreed(&service, "F1", json!({"name": "Gita Das"}));
    std::thread::scope(|scope| {
        let block = service.database.block("record_history");
        scope.spawn(|| service.load("kalia", json!({"id": 7, "farmer": "F1"})));
        service.database.await_blocked("record_history");
        scope.spawn(|| {
            service
                .put("/v1/sources/kalia", plain_source(&["name"]))
                .ok()
        });
        eventually("the mapping is under way", || {
            let waiting = "audit WHERE action = 'request' AND detail LIKE 'PUT /v1/sources/%'";
            (service.database.count(waiting) > SOURCES.len() as u64).then_some(())
        });
        let settings = json!({"profile_threshold": 0.7});
        service.put("/v1/settings", settings).ok();
        drop(block);
    });
}

#[test]
fn visitors_who_send_slowly_keep_nobody_from_signing_in() {
    let service = Service::start();
    let start = "POST /console/sign-in HTTP/1.1\r\nHost: x\r\nContent-Length: 99\r\n\
                 Content-Type: application/x-www-form-urlencoded\r\n\r\na";
    let _stalled = Vec::from_iter((0..200).map(|_| connect(&service, start)));
    assert_eq!(service.get("/console/sign-in").status, 200);
}

#[test]
fn trickled_uploads_keep_no_other_source_waiting() {
    let service = small_registry();
    let kalia = service.with_key(json!({"role": "source", "source": "kalia"}));
    let start = format!(
        "POST /v1/sources/kalia/records HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {}\r\n\
         Content-Type: text/csv\r\nContent-Length: 9000000\r\n\r\nid",
        kalia.key
    );
    let trickling = Vec::from_iter((0..6).map(|_| connect(&service, &start)));
    eventually("they are under way", || {
        (service.database.count("audit WHERE actor LIKE 'key %'") == 6).then_some(())
    });
    let large = Vec::from_iter((0..5000).map(|n| json!({"id": n, "farmer": format!("F{n}")})));
    assert_eq!(service.load("ppas", json!(large))["added"], 5000);
    assert_eq!(service.database.count("audit WHERE actor LIKE 'key %'"), 6);
    drop(trickling);
}

#[test]
fn downloads_that_nobody_reads_use_only_their_callers_turns() {
    let service = small_registry();
    agreed(&service, "F1", json!({"name": "Gita Das"}));
    let officer = service.with_key(json!({"role": "officer"}));
    let request = format!(
        "GET /v1/exports/golden.csv HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {}\r\n\r\n",
        officer.key
    );
    let _block = service.database.block("download_pages");
    let _unread = Vec::from_iter((0..140).map(|_| connect(&service, &request)));
    eventually("its share is full", || {
        (officer.get("/v1/fields").status == 429).then_some(())
    });
    service.database.await_blocked("download_pages");
    assert!(service.database.count("audit WHERE action = 'download'") <= 3);
    service.farmer("F1");
    service.download("/v1/exports/plots.csv");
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
