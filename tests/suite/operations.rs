use std::process::Command;

use pramana::audit::Seal;
use pramana::vault::Vault;
use serde_json::{Value, json};

use crate::support::*;

#[track_caller]
fn fails(command: &mut Command, cause: &str) {
    let output = command.output().unwrap();
    let message = String::from_utf8_lossy(&output.stderr);
    assert!(
        !output.status.success() && message.contains(cause),
        "{message}"
    );
}

/// Returns the key of a partner to whom F1 has given their account number.
fn share_an_account(service: &Service) -> String {
    agreed(
        service,
        "F1",
        json!({"name": "Gita Das", "account": "000111222333", "village": 1111}),
    );
    service
        .post(
            "/v1/farmers/F1/corrections",
            json!({"field": "area", "value": 2, "evidence": "seen"}),
        )
        .ok();
    service.run_model("vote");
    service.post("/v1/partners", json!({"name": "A bank"})).ok();
    service.post("/v1/partners/1/approval", json!({})).ok();
    service.post("/v1/agreements", json!({
        "partner": 1, "purpose": "loans", "fields": ["account"], "valid_until": "2099-01-01",
        "document": "1",
    })).ok();
    service
        .post(
            "/v1/farmers/F1/consents",
            json!({"agreement": 1, "fields": ["account"], "evidence": "form"}),
        )
        .ok();
    service
        .with_key(json!({"role": "partner", "agreement": 1}))
        .key
}

fn shared_account(service: &Service, partner_key: &str) -> Value {
    service.using(partner_key).get("/v1/shared/farmers/F1").ok()["fields"]["account"]["value"]
        .take()
}

#[test]
fn a_restored_backup_has_the_same_records_consents_and_logs() {
    let (original, copy) = (Installation::new(), Installation::new());
    let service = original.serve();
    define_small_registry(&service);
    let partner_key = share_an_account(&service);
    shared_account(&service, &partner_key);
    let file = original.folder.path().join("backup");
    let file = file.to_str().unwrap();
    succeeds(&mut original.command(&["backup", file]));
    fails(&mut original.command(&["backup", file]), "exists");

    fails(&mut copy.command(&["restore", file]), "PRAMANA_SECRET_KEY");
    std::fs::copy(
        original.folder.path().join("secret.key"),
        copy.folder.path().join("secret.key"),
    )
    .unwrap();
    succeeds(&mut copy.command(&["restore", file]));
    fails(&mut copy.command(&["restore", file]), "in use");
    let restored = copy.serve();
    let paths = [
        "audit/verification",
        "audit",
        "exports/golden.csv",
        "farmers/F1/consents",
        "farmers/F1/disclosures",
        "farmers/F1/corrections",
    ];
    for path in paths.map(|path| format!("/v1/{path}")) {
        assert_eq!(restored.get(&path).text, service.get(&path).text, "{path}");
    }
    assert_eq!(shared_account(&restored, &partner_key), "000111222333");
    restored.run();

    succeeds(&mut copy.command(&["rotate-secret-key"]));
    drop(restored);
    assert_eq!(shared_account(&copy.serve(), &partner_key), "000111222333");
}

#[test]
fn after_a_rotation_only_the_new_secret_key_opens_the_database() {
    let service = small_registry();
    let (partner_key, new_key) = (share_an_account(&service), "ab".repeat(32));
    succeeds(
        service
            .database
            .command(&["rotate-secret-key"])
            .env("PRAMANA_NEW_SECRET_KEY", &new_key),
    );
    let database = service.kill();
    fails(&mut database.serve_command(), "not the one");
    let service = Service::from_command(
        database.serve_command().env("PRAMANA_SECRET_KEY", new_key),
        database.clone(),
    );
    assert_eq!(shared_account(&service, &partner_key), "000111222333");
    assert_eq!(service.get("/v1/audit/verification").ok()["intact"], true);
}

#[test]
fn any_alteration_of_the_audit_log_is_detected() {
    let service = small_registry();
    service
        .database
        .sql("CREATE TABLE kept AS TABLE audit; CREATE TABLE kept_seals AS TABLE audit_seals");
    for alteration in [
        "UPDATE audit SET actor = 'someone else' WHERE seal = 3",
        "UPDATE audit SET at = at - interval '1 hour' WHERE seal = 3",
        "DELETE FROM audit WHERE seal = (SELECT max(seal) FROM audit)",
        "DELETE FROM audit WHERE seal = 3; DELETE FROM audit_seals WHERE number = 3",
        "DELETE FROM audit WHERE seal < 4; DELETE FROM audit_seals WHERE number < 3",
        "INSERT INTO audit (seal, at, actor, action) VALUES (999, now(), 'nobody', 'read')",
    ] {
        assert_eq!(service.get("/v1/audit/verification").ok()["intact"], true);
        service.database.sql(alteration);
        assert_eq!(
            service.get("/v1/audit/verification").ok()["intact"],
            false,
            "{alteration}"
        );
        service.database.sql(
            "TRUNCATE audit, audit_seals; INSERT INTO audit OVERRIDING SYSTEM VALUE TABLE kept;
                              INSERT INTO audit_seals TABLE kept_seals",
        );
    }
}

#[test]
fn a_checkpoint_shows_that_the_audit_log_was_cut_back() {
    let service = small_registry();
    let checkpoint = service.get("/v1/audit/verification").ok()["checkpoint"].take();
    let check = format!(
        "/v1/audit/verification?checkpoint={}",
        checkpoint.as_str().unwrap()
    );
    service
        .database
        .sql("DELETE FROM audit WHERE seal > 3; DELETE FROM audit_seals WHERE number > 3");
    define_small_registry(&service);
    assert_eq!(service.get(&check).ok()["intact"], false);
}

/// As if the first five groups had been written 402 to 398 days ago.
async fn age_the_first_seals(url: &str) {
    let pool = sqlx::PgPool::connect(url).await.unwrap();
    let vault = Vault::open(&pool, &SECRET_KEY.parse().unwrap())
        .await
        .unwrap();
    let query =
        "SELECT number, at - make_interval(days => 403 - number::int) AS at, digest, signature
                 FROM audit_seals WHERE number < 6 ORDER BY number DESC";
    for seal in sqlx::query_as::<_, Seal>(query)
        .fetch_all(&pool)
        .await
        .unwrap()
    {
        let statement = "WITH entries AS (UPDATE audit SET at = $2 WHERE seal = $1)
                         UPDATE audit_seals SET at = $2, signature = $3 WHERE number = $1";
        let statement = sqlx::query(statement)
            .bind(seal.number)
            .bind(seal.at)
            .bind(seal.signed_with(&vault));
        statement.execute(&pool).await.unwrap();
    }
}

#[test]
fn the_audit_log_is_kept_for_at_least_a_year() {
    let service = small_registry();
    service
        .put("/v1/settings", json!({"audit_retention_days": 364}))
        .refused(422, "365");
    service
        .put("/v1/settings", json!({"audit_retention_days": 400}))
        .ok();
    let checkpoint = service.get("/v1/audit/verification").ok()["checkpoint"].take();
    tokio::runtime::Runtime::new()
        .unwrap()
        .block_on(age_the_first_seals(&service.database.url));
    eventually("old entries go", || {
        (service.database.sql("SELECT min(seal) FROM audit") == ["4"]).then_some(())
    });
    let check = format!(
        "/v1/audit/verification?checkpoint={}",
        checkpoint.as_str().unwrap()
    );
    assert_eq!(service.get(&check).ok()["intact"], true);
    service
        .database
        .sql("DELETE FROM audit WHERE seal = 4; DELETE FROM audit_seals WHERE number < 4");
    assert_eq!(service.get(&check).ok()["intact"], false);
}

#[test]
fn a_late_retry_of_a_load_does_not_overwrite_a_newer_one() {
    let service = small_registry();
    let record = |name: &str| json!({"id": 1, "farmer": "F1", "name": name});
    let send = || {
        service
            .with_header("Idempotency-Key", "one")
            .post("/v1/sources/kalia/records", record("Gita Das"))
            .ok()
    };
    let first = send();
    service.load("kalia", record("Gita Sahu"));
    assert_eq!(send(), first);
    assert_eq!(service.farmer("F1")["fields"]["name"]["value"], "Gita Sahu");
}

#[test]
fn a_repeated_post_happens_once_and_its_replay_holds_no_secret() {
    let service = Service::start();
    let (caller, new_key) = (
        service.with_header("Idempotency-Key", "one"),
        json!({"name": "portal", "role": "portal"}),
    );
    caller
        .post("/v1/keys", json!({"name": "portal"}))
        .refused(422, "role");
    let mut first = caller.post("/v1/keys", new_key.clone()).ok();
    let secret = first.as_object_mut().unwrap().shift_remove("key").unwrap();
    assert_eq!(caller.post("/v1/keys", new_key.clone()).ok(), first);
    assert!(!service.database.dump().contains(secret.as_str().unwrap()));
    caller
        .post("/v1/partners", json!({"name": "A bank"}))
        .refused(422, "different request");
    caller
        .using("not-a-key")
        .post("/v1/keys", new_key)
        .refused(401, "key");

    let portal = caller.using(secret.as_str().unwrap());
    std::thread::scope(|scope| {
        (0..8).for_each(|_| {
            _ = scope.spawn(|| portal.post("/v1/partners", json!({"name": "A bank"})))
        })
    });
    assert_eq!(
        [
            service.database.count("api_keys"),
            service.database.count("partners")
        ],
        [1, 1]
    );
}

#[test]
fn metrics_and_json_logs_name_routes_and_never_farmers() {
    let service = small_registry();
    agreed(&service, "FARMER7", json!({"name": "Gita Das"}));
    service.run();
    let request_id = service.get("/v1/farmers/FARMER7").request_id;
    let metrics = service.using("").get("/metrics").text;
    for metric in [
        "pramana_last_run_age_seconds ",
        "pramana_outbox_depth 0",
        "route=\"/v1/farmers/{id}\",status=\"200\"",
    ] {
        assert!(metrics.contains(metric), "{metrics}");
    }
    let line: Value = serde_json::from_str(
        service
            .log()
            .lines()
            .find(|line| line.contains(&request_id))
            .unwrap(),
    )
    .unwrap();
    assert_eq!(
        (&line["span"]["route"], &line["status"]),
        (&json!("/v1/farmers/{id}"), &json!(200))
    );
    assert!(!metrics.contains("FARMER7") && !service.log().contains("FARMER7"));
}

#[test]
fn bad_settings_stop_the_start_and_say_what_to_change() {
    let database = Database::new();
    for (variable, value, advice) in [
        ("PRAMANA_SECRET_KEY", "short", "64 hex digits"),
        ("PRAMANA_ADMIN_KEY", "short", "32 characters"),
        ("PRAMANA_SCHEDULE", "monthly", "cron expression"),
        ("PRAMANA_LOG", "pramana=loud", "PRAMANA_LOG should"),
        ("PRAMANA_SMS_GATEWAY", "kannel", "--sms-url"),
        ("DATABASE_URL", "localhost", "postgres://"),
    ] {
        fails(database.serve_command().env(variable, value), advice);
    }
}

#[test]
fn it_needs_no_more_than_to_own_its_database() {
    let admin = Database::new();
    admin.sql("CREATE ROLE least_privilege LOGIN");
    admin.sql("CREATE DATABASE least_privilege OWNER least_privilege");
    let (_, socket) = admin.url.split_once('?').unwrap();
    let service = Service::on(Database {
        url: format!("postgres://least_privilege@localhost:5432/least_privilege?{socket}"),
    });
    define_small_registry(&service);
    service.load(
        "kalia",
        (0..600)
            .map(|n| json!({"id": n, "farmer": format!("G{n}"), "mobile": format!("6{n:09}")}))
            .collect(),
    );
    let partner_key = share_an_account(&service);
    assert_eq!(shared_account(&service, &partner_key), "000111222333");
}
