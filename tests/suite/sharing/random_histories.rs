use super::*;

#[test]
fn no_sequence_of_grants_withdrawals_expiries_and_merges_shows_what_was_not_allowed() {
    let (service, fields) = (small_registry(), ["name", "note", "crop"]);
    let mut farmers: Vec<String> = (0..10).map(|n| format!("F{n}")).collect();
    farmers.iter().for_each(|farmer| {
        agreed(
            &service,
            farmer,
            json!({"name": "Gita Das", "note": farmer, "crop": "Rice", "area": 1}),
        )
    });
    let deal = Deal::new(
        &service,
        json!({"fields": fields, "min_confidence": 0, "requests_per_minute": 100_000}),
    );
    let mut random = rand_pcg::Pcg64Mcg::seed_from_u64(2027);
    let (mut live, mut merges, mut seen) = (
        BTreeMap::<i64, (String, &str)>::new(),
        Vec::<(Value, BTreeMap<i64, (String, &str)>)>::new(),
        0,
    );

    for _ in 0..150 {
        let (farmer, other) = (
            farmers.choose(&mut random).unwrap().clone(),
            farmers.choose(&mut random).unwrap().clone(),
        );
        let consent = live
            .keys()
            .nth(random.random_range(0..live.len().max(1)))
            .copied();
        match (random.random_range(0..10), consent) {
            (0, Some(id)) => {
                _ = (
                    service.delete(&format!("/v1/consents/{id}")).ok(),
                    live.remove(&id),
                )
            }
            (1, Some(id)) => {
                _ = (
                    expire(
                        &service,
                        &format!("UPDATE consents SET valid_until = now() WHERE id = {id}"),
                    ),
                    live.remove(&id),
                )
            }
            (2, _) if farmer != other => {
                let merge = service
                    .post("/v1/merges", json!({"survivor": farmer, "absorbed": other}))
                    .ok();
                farmers.retain(|kept| *kept != other);
                let of_either =
                    live.extract_if(.., |_, (who, _)| [&farmer, &other].contains(&&*who));
                merges.push((merge, of_either.collect()));
            }
            (3, _) if !merges.is_empty() => {
                let (merge, suspended) = merges.pop().unwrap();
                let undone = service.delete(&format!("/v1/merges/{}", merge["id"])).ok();
                farmers.push(undone["absorbed"].as_str().unwrap().into());
                live.retain(|_, (who, _)| undone["survivor"] != *who);
                live.extend(suspended);
            }
            _ => {
                // A new consent takes the place of those that merges into this farmer have suspended.
                let mut ids = vec![json!(farmer)];
                for (merge, suspended) in merges.iter_mut().rev() {
                    if ids.contains(&merge["survivor"]) {
                        ids.push(merge["absorbed"].clone());
                        suspended.clear();
                    }
                }
                let field = *fields.choose(&mut random).unwrap();
                live.insert(
                    deal.grant(&service, &farmer, json!([field]))["id"]
                        .as_i64()
                        .unwrap(),
                    (farmer, field),
                );
            }
        }
        let allowed: BTreeSet<(String, String)> = live
            .values()
            .map(|(farmer, field)| (farmer.clone(), field.to_string()))
            .collect();
        let exported = deal
            .key
            .download("/v1/shared/export.csv")
            .into_iter()
            .map(|row| (row["farmer"].clone(), row["field"].clone()));
        assert_eq!(exported.collect::<BTreeSet<_>>(), allowed);

        let (mut listed, mut after) = (BTreeSet::new(), String::new());
        loop {
            let page = deal
                .key
                .get(&format!("/v1/shared/farmers?limit=3{after}"))
                .ok();
            for record in items(&page) {
                listed.extend(
                    record["fields"]
                        .as_object()
                        .unwrap()
                        .keys()
                        .map(|field| (record["id"].as_str().unwrap().to_owned(), field.clone())),
                );
            }
            let Some(next) = page["next"].as_str() else {
                break;
            };
            after = format!("&after={next}");
        }
        assert_eq!(listed, allowed);
        seen += allowed.len();
    }
    assert!(seen > 500, "too little was shared to prove anything");
}
