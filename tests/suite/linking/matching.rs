use super::*;

#[test]
fn a_simulated_registry_links_precisely_in_any_load_order() {
    let simulation = Simulation::new(1500, 7);
    let mut owners = BTreeMap::new();
    let mut link_in_order = |sources: Vec<String>| {
        let service = simulation.bare_service();
        for source in sources {
            service
                .put(
                    &format!("/v1/sources/{source}"),
                    with(
                        simulation.json("sources.json")[&source].take(),
                        json!({"farmer_id": null}),
                    ),
                )
                .ok();
            service
                .post_csv(
                    &format!("/v1/sources/{source}/records"),
                    simulation.export(&source),
                )
                .ok();
            owners.extend(
                rows(&simulation.export(&source))
                    .into_iter()
                    .map(|row| (format!("{source} {}", row["Reg No"]), row["KO ID"].clone())),
            );
        }
        service.run_and_relink();
        let links = service.download("/v1/exports/links.csv").into_iter();
        links
            .map(|row| {
                (
                    format!("{} {}", row["source"], row["record_id"]),
                    row["farmer"].clone(),
                )
            })
            .collect::<BTreeMap<_, _>>()
    };
    let forwards = link_in_order(simulation.sources());
    let backwards = link_in_order(simulation.sources().into_iter().rev().collect());

    let (found, found_backwards, truth) = (pairs(&forwards), pairs(&backwards), pairs(&owners));
    let share = |of: &BTreeSet<_>, within: &BTreeSet<_>| {
        of.intersection(within).count() as f64 / of.len() as f64
    };
    let figures = [
        share(&found, &truth),
        share(&truth, &found),
        share(&found, &found_backwards),
    ];
    assert!(
        figures[0] >= 0.99 && figures[1] >= 0.85 && figures[2] >= 0.96,
        "precision, recall and agreement: {figures:?}"
    );
}

#[test]
fn the_pass_ends_and_merges_nobody_when_every_field_identifies() {
    let service = Simulation::new(200, 5).loaded();
    for field in items(&service.get("/v1/fields?limit=1000").ok()) {
        let path = format!("/v1/fields/{}", field["name"].as_str().unwrap());
        let definition = with(field["definition"].clone(), json!({"identifies": true}));
        service.put(&path, definition).ok();
    }
    let links = service.download("/v1/exports/links.csv");
    service.run_and_relink();
    assert!(service.download("/v1/exports/links.csv") == links);
}

#[test]
fn a_record_finds_its_farmer_across_scripts_and_typos() {
    let service = small_registry();
    arrive(
        &service,
        "kalia",
        "1",
        with(ramesh(), json!({"farmer": "KO1", "aadhaar": aadhaar(1)})),
    );
    let in_odia =
        json!({"name": "ରମେଶ ସାହୁ", "father": "Gopala Sahoo", "village": 1111, "born": "1971-03-05"});
    assert_eq!(arrive(&service, "ppas", "1", in_odia), "KO1");
    assert_eq!(
        arrive(
            &service,
            "ration",
            "1",
            json!({"name": "Ramseh Sahu", "aadhaar": aadhaar(1), "village": 2111})
        ),
        "KO1"
    );
}

#[test]
fn siblings_namesakes_and_holders_of_other_aadhaars_stay_apart() {
    let service = small_registry();
    let first = arrive(
        &service,
        "kalia",
        "1",
        with(ramesh(), json!({"aadhaar": aadhaar(1)})),
    );
    let others = [
        with(ramesh(), json!({"name": "Gita Sahu", "born": "17/08/1975"})),
        json!({
            "name": "Ramesh Sahu", "father": "Bijay Sahu", "village": 1111, "mobile": "7123456780",
            "born": "09/11/1990",
        }),
        with(ramesh(), json!({"aadhaar": aadhaar(2)})),
    ];
    let farmers: Vec<String> = others
        .into_iter()
        .zip(["2", "3", "4"])
        .map(|(other, id)| arrive(&service, "ppas", id, other))
        .collect();
    service.run_and_relink();

    assert_eq!(
        service
            .download("/v1/exports/links.csv")
            .iter()
            .map(|row| &row["farmer"])
            .collect::<BTreeSet<_>>()
            .len(),
        4
    );
    let review = reviews(&service)
        .into_iter()
        .find(|review| review["aadhaar_differs"] == true)
        .unwrap();
    assert!(
        [&first, &farmers[2]]
            .iter()
            .all(|farmer| review["farmers"].to_string().contains(*farmer))
    );
    assert!(each(&review["evidence"], "finding").contains(&"different".into()));
}

#[test]
fn one_weak_link_does_not_chain_two_people() {
    let service = small_registry();
    let sister = with(ramesh(), json!({"name": "Gita Sahu", "born": "17/08/1975"}));
    let (brother, sister) = (
        arrive(&service, "kalia", "1", ramesh()),
        arrive(&service, "kalia", "2", sister),
    );
    let nameless = arrive(
        &service,
        "ppas",
        "1",
        with(ramesh(), json!({"name": null, "born": null})),
    );
    service.run_and_relink();
    assert_eq!(
        [
            service.holder("kalia", "1"),
            service.holder("kalia", "2"),
            service.holder("ppas", "1")
        ],
        [brother, sister, nameless]
    );
}

#[test]
fn placeholders_and_overused_numbers_link_no_one() {
    let service = small_registry();
    let at_the_kendra = |n: u32| {
        json!({
            "id": n, "name": format!("Gita {}", "bcdfgjklmnprst".repeat(2).split_at(n as usize % 14).1),
            "mobile": "7123456780",
        })
    };
    service.load("kalia", (0..14).map(at_the_kendra).collect());
    assert_ne!(
        arrive(&service, "ppas", "3", at_the_kendra(3)),
        service.holder("kalia", "3")
    );

    let placeholder = json!({"name": "Sita Das", "mobile": "9999999999"});
    assert_ne!(
        arrive(&service, "ppas", "a", placeholder.clone()),
        arrive(&service, "ration", "a", placeholder)
    );
}

#[test]
fn the_monthly_pass_joins_what_later_records_connect_and_keeps_the_registrys_id() {
    let service = small_registry();
    let early = arrive(&service, "ppas", "1", ramesh());
    arrive(
        &service,
        "kalia",
        "1",
        with(ramesh(), json!({"farmer": "KO1"})),
    );
    for _ in 0..2 {
        service.run_and_relink();
        assert_eq!(service.holder("ppas", "1"), "KO1");
    }
    service
        .get(&format!("/v1/farmers/{early}/fields/name"))
        .refused(307, "merged into KO1");
    assert!(reviews(&service).is_empty());
}

#[test]
fn a_record_id_reused_for_a_neighbour_is_linked_afresh() {
    let service = small_registry();
    let farmer = arrive(&service, "kalia", "1", ramesh());
    assert_eq!(
        arrive(
            &service,
            "kalia",
            "1",
            with(ramesh(), json!({"mobile": "7123456780"}))
        ),
        farmer
    );
    let neighbour =
        json!({"name": "Gita Das", "village": 1111, "mobile": "8123456780", "born": "17/08/1975"});
    assert_ne!(arrive(&service, "kalia", "1", neighbour), farmer);
}

#[test]
fn the_portal_can_ask_whether_someone_is_registered() {
    let service = duplicates(&["KO1"]);
    let portal = service.with_key(json!({"role": "portal"}));
    let found = portal
        .post(
            "/v1/matches",
            with(ramesh(), json!({"aadhaar": aadhaar(5)})),
        )
        .ok();
    assert_eq!(
        (
            &found["items"][0]["farmer"],
            &found["items"][0]["would_link"]
        ),
        (&json!("KO1"), &json!(true))
    );
    assert!(
        items(
            &portal
                .post(
                    "/v1/matches",
                    json!({"name": "Gita Das", "village": "1111"})
                )
                .ok()
        )
        .is_empty()
    );
    portal
        .post("/v1/matches", json!({"name": "Gita Das"}))
        .refused(422, "give a village");
    assert_eq!(
        ["records", "vault", "reviews"].map(|table| service.database.count(table)),
        [1, 0, 0]
    );

    let elsewhere = service.with_key(json!({"role": "operator", "places": ["2"]}));
    assert!(items(&elsewhere.post("/v1/matches", ramesh()).ok()).is_empty());
}

#[test]
fn the_link_command_needs_no_database_and_ignores_row_order() {
    let lines = [
        "a,Ramesh Sahu,6000000001,1971-03-05",
        "b,Gita Sahu,6000000001,1975-08-17",
        "c,ରମେଶ ସାହୁ,+916000000001,5/3/71",
    ];
    let fields = json!({
        "name": small_fields()["name"], "mobile": small_fields()["mobile"],
        "born": small_fields()["born"],
    });
    let link = |order: [usize; 3]| {
        let file = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(
            &file,
            format!(
                "record_id,name,mobile,born\n{}\n",
                order.map(|line| lines[line]).join("\n")
            ),
        )
        .unwrap();
        let output = pramana()
            .arg("link")
            .arg(file.path())
            .args(["--fields", &fields.to_string()])
            .output()
            .unwrap();
        String::from_utf8(output.stdout).unwrap()
    };
    assert_eq!(link([0, 1, 2]), "record_id,entity\na,a\nb,b\nc,a\n");
    assert_eq!(link([2, 1, 0]), "record_id,entity\nc,a\nb,b\na,a\n");
}
