use super::*;

#[test]
fn the_feed_tells_of_shared_changes_and_withdrawals_and_of_nothing_else() {
    let service = registry();
    let deal = Deal::new(&service, json!({"fields": ["crop"]}));
    let mut cursor = "0".to_owned();
    let mut news = || {
        let feed = deal
            .key
            .get(&format!("/v1/shared/changes?after={cursor}"))
            .ok();
        cursor = feed["next"].as_str().unwrap().into();
        items(&feed)
            .iter()
            .map(|change| {
                format!(
                    "{} {}",
                    change["farmer"], change["record"]["fields"]["crop"]["value"]
                )
                .replace('"', "")
            })
            .collect::<Vec<_>>()
    };
    let consents = ["F1", "F2"].map(|farmer| deal.grant(&service, farmer, json!(["crop"])));
    assert_eq!(news(), ["F1 paddy", "F2 paddy"]);
    agreed(
        &service,
        "F1",
        json!({"name": "Another Name", "crop": "Rice"}),
    );
    agreed(&service, "F2", json!({"crop": "Ragi"}));
    assert_eq!(news(), ["F2 millet"]);

    service
        .delete(&format!("/v1/consents/{}", consents[0]["id"]))
        .ok();
    expire(
        &service,
        "UPDATE consents SET valid_until = now() WHERE farmer = 'F2'",
    );
    assert_eq!(news(), ["F1 null", "F2 null"]);
    assert!(news().is_empty());

    // Only a farmer whom the partner has read since is withdrawn again.
    for farmer in ["F1", "F3"] {
        let consent = deal.grant(&service, farmer, json!(["crop"]));
        deal.key.get("/v1/shared/farmers/F1");
        service
            .delete(&format!("/v1/consents/{}", consent["id"]))
            .ok();
    }
    assert_eq!(news(), ["F1 null"]);
    assert_eq!(
        each(&service.get("/v1/farmers/F1/consents").ok(), "ended_by"),
        ["admin key"; 2]
    );
}
