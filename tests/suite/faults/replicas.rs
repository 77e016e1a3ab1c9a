use serde_json::json;

use crate::support::*;

#[test]
fn two_replicas_share_one_monthly_run_and_take_over_from_each_other() {
    let first = small_registry();
    let second = Service::on(first.database.clone());
    let database = &second.database.clone();
    agreed(&second, "F1", json!({"name": "Gita Das"}));

    // Publishing waits behind this, which holds the monthly run open.
    database.sql("CREATE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(600); RETURN NULL; END'");
    database.sql("CREATE TRIGGER stall BEFORE DELETE ON villages EXECUTE FUNCTION stall()");
    database.sql("UPDATE state SET scheduled_until = now() - interval '40 days'");
    eventually("the monthly run stalls", || {
        (database.count(
            "pg_stat_activity WHERE wait_event = 'PgSleep' AND datname = current_database()",
        ) == 1)
            .then_some(())
    });
    let requested = second.post("/v1/runs", json!({})).ok();
    assert_eq!(requested["status"], "queued");

    database.sql("CREATE OR REPLACE FUNCTION stall() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN RETURN NULL; END'");
    drop(first);
    second.published(requested);
    assert_eq!(
        database.sql(
            "SELECT attempts FROM runs WHERE requested_by = 'schedule' AND status = 'published'"
        ),
        ["2"]
    );

    let first = Service::on(database.clone());
    drop(second);
    assert_eq!(first.run()["id"], first.farmer("F1")["run"]);
}

#[test]
fn each_replica_sees_the_others_model_catalogue_and_revocations_at_once() {
    let first = small_registry();
    let second = Service::on(first.database.clone());
    agreed(&first, "F1", json!({"name": "Gita Das", "note": "a"}));
    assert_eq!(first.run()["id"], second.farmer("F1")["run"]);
    second
        .put("/v1/fields/note", json!({"kind": "text", "threshold": 1}))
        .ok();
    assert_eq!(
        first.get("/v1/farmers/F1/fields/note").ok()["threshold"],
        1.0
    );
    let key = first
        .post("/v1/keys", json!({"name": "a", "role": "operator"}))
        .ok();
    let operator = second.using(key["key"].as_str().unwrap());
    operator.farmer("F1");
    first.delete(&format!("/v1/keys/{}", key["id"])).ok();
    operator.get("/v1/farmers/F1").refused(401, "key");

    std::thread::scope(|scope| {
        for replica in [&first, &second, &first, &second] {
            scope.spawn(|| (0..50).for_each(|_| _ = replica.farmer("F1")));
        }
    });
    let verification = first.get("/v1/audit/verification").ok();
    assert!(
        verification["intact"] == true && number(&verification["entries"]) > 200.0,
        "{verification}"
    );
}
