use pramana::outreach::segments;
use serde_json::{Value, json};
use sha1::Sha1;
use sha2::{Digest, Sha512};

use crate::support::*;

const CONTACTS: &str = "\
role,place,name,mobile
extension_worker,111,VAW Aida,+91 7000000111
Mo Seba Kendra,Athmallik,ଆଠମଲ୍ଲିକ,
";

/// Each farmer has a number ending in their own, and sources that dispute the crop.
fn add_disputed(service: &Caller, numbers: impl IntoIterator<Item = u32> + Clone, village: u32) {
    for (source, crop) in SOURCES.into_iter().zip(["Rice", "Rice", "Ragi"]) {
        let record = |n| {
            json!({
                "id": n, "farmer": format!("F{n}"), "name": "Gita Das", "mobile": format!("6{n:09}"), "village": village, "crop": crop,
            })
        };
        service.load(source, numbers.clone().into_iter().map(record).collect());
    }
}

/// F1 and F2 can have an SMS. N1 and N2 have no number, and only N1 has a worker. Q's doubt does not matter.
fn registry() -> Service {
    let service = small_registry();
    service.post_csv("/v1/contacts", CONTACTS).ok();
    add_disputed(&service, [1], 1111);
    add_disputed(&service, [2], 2111);
    agreed(
        &service,
        "N1",
        json!({"name": "Sita Jena", "village": 1112}),
    );
    agreed(
        &service,
        "N2",
        json!({"name": "Mina Jena", "village": 2111}),
    );
    agreed(
        &service,
        "Q",
        json!({"name": "Hari Das", "village": 1111, "mobile": "6000000009", "note": "a"}),
    );
    service.load("ration", json!({"id": "Q", "farmer": "Q", "note": "b"}));
    service
}

fn draft(service: &Caller) -> String {
    service.run_model("vote");
    format!(
        "/v1/campaigns/{}",
        service.post("/v1/campaigns", json!({})).ok()["id"]
    )
}

fn release(service: &Caller, campaign: &str) -> Value {
    service.post(&format!("{campaign}/release"), json!({})).ok()
}

fn notices(service: &Caller, campaign: &str) -> Vec<String> {
    let rows = service.download(&format!("{campaign}/notices.csv"));
    rows.iter()
        .map(|row| format!("{} {} {}", row["farmer"], row["channel"], row["status"]))
        .collect()
}

fn await_notice(service: &Caller, campaign: &str, wanted: &str) {
    eventually(wanted, || {
        notices(service, campaign)
            .iter()
            .any(|notice| notice == wanted)
            .then_some(())
    });
}

fn correct(service: &Caller, farmer: &str, field: &str, value: &str) {
    let correction = json!({"field": field, "value": value, "evidence": "seen"});
    service
        .post(&format!("/v1/farmers/{farmer}/corrections"), correction)
        .ok();
}

#[test]
fn each_run_drafts_one_notice_for_each_farmer_whose_doubts_matter() {
    let service = registry();
    service.post("/v1/campaigns", json!({})).refused(409, "run");
    service.run_model("vote");
    let campaign = eventually("the draft", || {
        items(&service.get("/v1/campaigns").ok()).first().cloned()
    });
    let counts = ["flagged", "sms", "extension_worker", "segments", "cost"]
        .map(|count| number(&campaign[count]));
    assert_eq!(
        (counts, &campaign["status"]),
        ([4.0, 2.0, 2.0, 4.0, 0.48], &json!("draft"))
    );
    let path = format!("/v1/campaigns/{}", campaign["id"]);
    let fields: Vec<_> = service
        .download(&format!("{path}/notices.csv"))
        .iter()
        .map(|row| row["fields"].clone())
        .collect();
    assert_eq!(fields, ["crop", "crop", "mobile", "mobile"]);

    correct(&service, "F1", "name", "Gita Das");
    service
        .put("/v1/fields/note", json!({"kind": "text", "notify": true}))
        .ok();
    service.load(
        "ration",
        json!({"id": 2, "farmer": "F2", "name": "Rita Nayak", "crop": "Ragi"}),
    );
    assert_eq!(service.post("/v1/campaigns", json!({})).ok()["sms"], 3);
    assert_eq!(
        service.post("/v1/campaigns", json!({"budget": 0.3})).ok()["id"],
        campaign["id"]
    );
    assert_eq!(
        notices(&service, &path),
        [
            "F2 sms drafted",
            "N1 extension_worker drafted",
            "N2 extension_worker drafted"
        ]
    );
}

#[test]
fn without_a_gateway_nothing_is_sent_and_worklists_clear_as_farmers_are_corrected() {
    let service = registry();
    let campaign = draft(&service);
    service
        .post(&format!("{campaign}/release"), json!({"districts": ["11"]}))
        .refused(422, "districts");
    service
        .post(&format!("{campaign}/release"), json!({"districts": ["1"]}))
        .ok();
    let released = [
        "F1 sms queued",
        "F2 sms drafted",
        "N1 extension_worker listed",
        "N2 extension_worker drafted",
    ];
    assert_eq!(notices(&service, &campaign), released);
    service
        .post("/v1/campaigns", json!({"budget": 1}))
        .refused(409, "released");
    release(&service, &campaign);

    let worker = service.with_key(json!({"role": "extension_worker", "places": ["111"]}));
    let worklist = worker.get("/v1/worklist").ok();
    assert_eq!(
        [each(&worklist, "name"), each(&worklist, "worker")],
        [["Sita Jena"], ["VAW Aida"]]
    );
    assert_eq!(
        each(&service.get("/v1/worklist?uncovered=true").ok(), "farmer"),
        ["N2"]
    );

    correct(&service, "N1", "mobile", "6000000005");
    assert_eq!(each(&worker.get("/v1/worklist").ok(), "farmer"), ["N1"]);
    worker.post("/v1/corrections/1/approval", json!({})).ok();
    assert!(items(&worker.get("/v1/worklist").ok()).is_empty());
    let funnel = service.get("/v1/funnel?by=district").ok();
    let counts = ["flagged", "notified", "delivered", "corrected"]
        .map(|count| each(&funnel, count).join(" "));
    assert_eq!(counts, ["2 2", "1 1", "0 0", "1 0"]);
    assert!((number(&items(&funnel)[0]["confidence_change"]) - 0.33).abs() < 0.001);

    service
        .post(
            "/v1/corrections/1/reversion",
            json!({"evidence": "wrong farmer"}),
        )
        .ok();
    worker.post("/v1/corrections/2/approval", json!({})).ok();
    assert_eq!(each(&service.get("/v1/funnel").ok(), "corrected"), ["0"]);
    service.put("/v1/farmers/N2/opt-out", json!({})).ok();
    assert!(notices(&service, &campaign).contains(&"N2 extension_worker skipped".to_owned()));
}

#[test]
fn an_odia_sms_arrives_intact_through_kannel_with_its_delivery_report() {
    let kannel = Kannel::start();
    let service = kannel.service(registry().kill());
    allow_sending(&service);
    let mut templates = service.get("/v1/outreach").ok()["templates"].take();
    let text = templates["notice_or"]["text"].as_str().unwrap().repeat(2);
    templates["notice_or"]["text"] = json!(text);
    service
        .put("/v1/outreach", json!({"templates": templates}))
        .ok();
    let campaign = draft(&service);
    release(&service, &campaign);

    let expected = text.replace("{farmer}", "F1").replace("{kendra}", "ଆଠମଲ୍ଲିକ");
    assert!(segments(&expected) > 1);
    eventually("the SMS arrives", || {
        (kannel.received_by("6000000001") == expected).then_some(())
    });
    eventually("the digest arrives", || {
        kannel
            .received_by("7000000111")
            .contains(" 1 ଜଣ")
            .then_some(())
    });
    await_notice(&service, &campaign, "F1 sms delivered");
    service
        .using("")
        .get("/v1/delivery-reports/1?signature=00&status=2")
        .refused(404, "message");
    assert!(!service.log().contains("6000000001") && !service.log().contains("gateway-password"));
}

#[test]
fn each_of_mobile_sevas_reply_codes_has_its_effect() {
    let gateway = MobileSeva::start(|form| Some(format!("{},a reason", &form["mobileno"][7..])));
    let service = gateway.service(small_registry().kill());
    allow_sending(&service);
    let (accepted, passing, bad_number) = ([402, 409], [404, 405, 407, 408], [406, 413, 414]);
    add_disputed(
        &service,
        [&accepted[..], &passing, &bad_number].concat(),
        1111,
    );
    let campaign = draft(&service);
    release(&service, &campaign);
    accepted
        .iter()
        .for_each(|code| await_notice(&service, &campaign, &format!("F{code} sms sent")));
    bad_number.iter().for_each(|code| {
        await_notice(
            &service,
            &campaign,
            &format!("F{code} extension_worker listed"),
        )
    });

    let backed_off = "messages WHERE status = 'waiting' AND attempts = 1 AND due_at > now()";
    eventually("the retries wait", || {
        (service.database.count(backed_off) == 4).then_some(())
    });
    eventually("the retries run out", || {
        service.database.sql(
            "UPDATE messages SET attempts = 8
                              WHERE status = 'waiting' AND attempts = 1 AND due_at > now()",
        );
        service
            .database
            .sql("UPDATE messages SET due_at = now() WHERE status = 'waiting'");
        (items(&service.get("/v1/worklist").ok()).len() == 7).then_some(())
    });
    assert_eq!(
        [402, 409, 404, 406].map(|code| gateway.sent_to(&format!("6000000{code}"))),
        [1, 1, 2, 1]
    );

    let form = &gateway.posted()[0];
    assert!(form["content"].starts_with("&#2837;&#2883;"));
    assert_eq!(
        [&form["smsservicetype"], &form["templateid"]],
        ["unicodemsg", "1001"]
    );
    assert_eq!(
        form["password"],
        hex::encode(Sha1::digest("gateway-password"))
    );
    assert_eq!(
        form["key"],
        hex::encode(Sha512::digest(format!(
            "dafeODAGRI{}secure-key",
            form["content"]
        )))
    );
}

#[test]
fn a_refused_account_holds_messages_back_and_says_why() {
    for code in [401, 403, 410, 411, 412] {
        let gateway = MobileSeva::start(move |_| Some(code.to_string()));
        let service = gateway.service(registry().kill());
        let campaign = draft(&service);
        release(&service, &campaign);
        let await_trouble = |cause: &str| {
            eventually(cause, || {
                service.get("/v1/outbox").text.contains(cause).then_some(())
            })
        };
        await_trouble("registered");
        assert!(gateway.posted().is_empty());
        allow_sending(&service);
        await_trouble(&format!("code {code}"));
        assert_eq!(notices(&service, &campaign)[0], "F1 sms queued");
        assert_eq!(service.database.count("messages WHERE attempts > 0"), 0);
    }
}

#[test]
fn quiet_hours_pauses_opt_outs_corrections_and_rest_are_respected() {
    let gateway = MobileSeva::accepting();
    let service = gateway.service(small_registry().kill());
    allow_sending(&service);
    service.put("/v1/outreach", json!({"send_until": 0})).ok();
    add_disputed(&service, 1..=4, 1111);
    let campaign = draft(&service);
    release(&service, &campaign);
    service.put("/v1/farmers/F1/opt-out", json!({})).ok();
    correct(&service, "F2", "name", "Gita Dash");
    service.load("ration", json!({"id": 3, "farmer": "F3", "crop": "Rice"}));

    // The sender looks twice a second, so each wait gives it the chance to go wrong.
    let nothing_is_sent = || {
        std::thread::sleep(std::time::Duration::from_millis(1200));
        assert!(gateway.posted().is_empty());
    };
    nothing_is_sent();
    assert_eq!(
        service.post(&format!("{campaign}/pause"), json!({})).ok()["status"],
        "paused"
    );
    allow_sending(&service);
    nothing_is_sent();
    service.delete(&format!("{campaign}/pause")).ok();
    await_notice(&service, &campaign, "F4 sms sent");
    assert_eq!(
        notices(&service, &campaign),
        [
            "F1 sms skipped",
            "F2 sms skipped",
            "F3 sms skipped",
            "F4 sms sent"
        ]
    );
    assert_eq!(gateway.posted().len(), 1);

    service
        .put("/v1/outreach", json!({"release_automatically": true}))
        .ok();
    service.run_model("vote");
    eventually("the next campaign is sent", || {
        (gateway.sent_to("6000000002") == 1).then_some(())
    });
    let next = service.post("/v1/campaigns", json!({})).ok();
    assert_eq!([&next["flagged"], &next["notices"]], [3, 1]);
    service
        .post(&format!("{campaign}/release"), json!({}))
        .refused(409, "later");
}

#[test]
fn a_crash_or_a_second_replica_loses_no_notice_and_sends_none_twice() {
    let gateway =
        MobileSeva::start(|form| (form["mobileno"] != "6000000001").then(|| "402".into()));
    let first = gateway.service(small_registry().kill());
    allow_sending(&first);
    first
        .put("/v1/outreach", json!({"messages_per_minute": 1200}))
        .ok();
    add_disputed(&first, 1..=60, 1111);
    let campaign = draft(&first);
    let second = gateway.service(first.database.clone());
    release(&second, &campaign);
    eventually("a message hangs", || {
        (gateway.sent_to("6000000001") == 1).then_some(())
    });
    drop(first);

    eventually("the rest are sent", || {
        (second.database.count("messages WHERE status = 'sent'") == 40).then_some(())
    });
    second
        .database
        .sql("UPDATE messages SET due_at = now() WHERE status = 'sending'");
    eventually("those in doubt pass to the worker", || {
        (items(&second.get("/v1/worklist").ok()).len() == 20).then_some(())
    });
    assert!((1..=60).all(|n| gateway.sent_to(&format!("6{n:09}")) <= 1));
    assert_eq!(second.get(&campaign).ok()["notified"], 60);
}

#[test]
fn bad_settings_and_directories_are_refused_with_their_cause() {
    let service = small_registry();
    let mut templates = service.get("/v1/outreach").ok()["templates"].take();
    templates["notice_en"]["text"] = json!("Your account is {bank_account}");
    service
        .put("/v1/outreach", json!({"templates": templates}))
        .refused(422, "no variables but");
    service
        .put("/v1/outreach", json!({"send_from": 21}))
        .refused(422, "hours");
    service
        .post_csv("/v1/contacts", "role,place,name\nkendra,Nuagaon,A\n")
        .refused(422, "row 2: the place");
    service.post_csv("/v1/contacts", CONTACTS).ok();
    assert_eq!(
        service
            .post_csv("/v1/contacts", "Name;Place;Role\nNew;111;VAW\n")
            .ok()["replaced"],
        1
    );
    assert_eq!(
        each(&service.get("/v1/contacts?place=1111").ok(), "name"),
        ["New", "ଆଠମଲ୍ଲିକ"]
    );
    assert_eq!(
        [160, 161, 307].map(|length| segments(&"a".repeat(length))),
        [1, 2, 3]
    );
    assert_eq!(
        [70, 71, 135].map(|length| segments(&"କ".repeat(length))),
        [1, 2, 3]
    );
}

#[test]
fn an_outage_is_probed_one_message_at_a_time() {
    let gateway = MobileSeva::start(|_| Some("<html>Down for maintenance</html>".into()));
    let service = gateway.service(small_registry().kill());
    allow_sending(&service);
    service
        .put("/v1/outreach", json!({"messages_per_minute": 600}))
        .ok();
    add_disputed(&service, 1..=100, 1111);
    release(&service, &draft(&service));
    eventually("the second probe", || {
        (gateway.posted().len() >= 12).then_some(())
    });
    assert!(service.get("/v1/outbox").text.contains("failing"));
    assert!(service.database.count("messages WHERE status = 'waiting'") > 80);
}
