use serde_json::{Value, json};

use crate::support::*;

/// `echo` repeats `sloppy`, which is wrong about every fourth farmer. Two others make their own mistakes.
fn registry_with_a_copier() -> Service {
    let service = small_registry();
    for (source, wrong_every) in [
        ("kalia", 9),
        ("ppas", 11),
        ("ration", 13),
        ("sloppy", 4),
        ("echo", 4),
    ] {
        service
            .put(&format!("/v1/sources/{source}"), plain_source(&["mobile"]))
            .ok();
        let record = |n: u64| {
            let mobile = 6_000_000_000
                + 7919 * n
                + if n.is_multiple_of(wrong_every) {
                    101_010_101 * wrong_every
                } else {
                    0
                };
            json!({"id": n, "farmer": format!("F{n}"), "mobile": mobile})
        };
        service.load(
            source,
            (1..if source == "echo" { 400 } else { 500 })
                .map(record)
                .collect(),
        );
    }
    service
}

fn copiers(run: &Value) -> Vec<(String, String)> {
    each(&run["report"]["copying"], "copier")
        .into_iter()
        .zip(each(&run["report"]["copying"], "original"))
        .collect()
}

#[test]
fn a_copier_is_reported_with_evidence_and_its_agreement_counts_once() {
    let service = registry_with_a_copier();
    service.load(
        "sloppy",
        json!([
            {"id": "A", "farmer": "A", "mobile": 7000000001_u64},
            {"id": "B", "farmer": "B", "mobile": 7000000002_u64},
        ]),
    );
    service.load(
        "echo",
        json!({"id": "A", "farmer": "A", "mobile": 7000000001_u64}),
    );
    let run = service.run();

    assert_eq!(copiers(&run), [("echo".into(), "sloppy".into())]);
    let pair = &run["report"]["copying"][0];
    assert!(
        number(&pair["rate"]) > 0.9
            && number(&pair["shared_mistakes"]) > 2.0 * number(&pair["expected_by_chance"]),
        "{pair}"
    );

    let [echoed, alone] = ["A", "B"].map(|farmer| {
        service
            .get(&format!("/v1/farmers/{farmer}/fields/mobile"))
            .ok()
    });
    assert!((number(&echoed["confidence"]) - number(&alone["confidence"])).abs() < 0.02);
    let echo = &echoed["candidates"][0]["contributions"][0];
    assert!(
        echo["copied_from"] == "sloppy" && number(&echo["discounted"]) > number(&echo["amount"]),
        "{echo}"
    );
    assert!(
        echoed["summary"]
            .as_str()
            .unwrap()
            .contains("echo copies sloppy")
    );
}

#[test]
fn an_admin_can_dismiss_and_declare_lineage() {
    let service = registry_with_a_copier();
    service
        .put("/v1/lineage/sloppy/echo", json!({"verdict": "dismissed"}))
        .ok();
    service
        .put("/v1/lineage/ration/kalia", json!({"verdict": "declared"}))
        .ok();
    assert_eq!(copiers(&service.run()), [("ration".into(), "kalia".into())]);

    service.delete("/v1/lineage/sloppy/echo").ok();
    assert_eq!(copiers(&service.run()).len(), 2);
    service
        .put("/v1/lineage/kalia/kalia", json!({"verdict": "declared"}))
        .refused(422, "itself");
}
