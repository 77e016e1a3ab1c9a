use std::io::{Cursor, Write};

use pramana::tone::{Expression, Judge, Label, List, audit_expressions, sentences};
use proptest::prelude::*;
use serde_json::{Value, json};

use crate::support::*;

const ADVERSE: &str = "The cash book was not maintained. Rs. 4.5 lakh was paid to ineligible persons & never recovered.";

fn judge(expressions: Vec<Expression>) -> Judge {
    Judge {
        list: List::new(expressions),
        classifier: None,
    }
}

#[test]
fn phrases_inflections_negation_and_aims_are_understood_in_three_languages() {
    let french =
        [("irrégularité", -2.0), ("bien géré", 2.0)].map(|(expression, weight)| Expression {
            expression: expression.into(),
            weight,
        });
    let judge = judge([audit_expressions(), french.into()].concat());
    for (text, label) in [
        ("Serious IRREGULARITIES were noticed.", Label::Negative),
        ("No irregularity was found.", Label::Positive),
        ("The registers were not\nmaintained.", Label::Negative),
        (
            "The scheme was revised to ensure transparency.",
            Label::Neutral,
        ),
        ("The office failed to ensure transparency.", Label::Negative),
        (
            "The office failed to recover the excess payment.",
            Label::Negative,
        ),
        ("It failed to prevent fraud.", Label::Negative),
        ("Bill No. 45 was fraudulent.", Label::Negative),
        (
            "Records were not maintained and fraud suspected.",
            Label::Negative,
        ),
        ("The block office assessed crop damage.", Label::Neutral),
        ("The order was issued at that time.", Label::Neutral),
        ("The waste was taken from the function.", Label::Neutral),
        ("Payments were made promptly.", Label::Positive),
        ("Two names were omitted.", Label::Negative),
        (
            "None of the registers was properly maintained.",
            Label::Negative,
        ),
        ("Audit did not find any case of fraud.", Label::Positive),
        ("There was no shortage, loss or misuse.", Label::Positive),
        ("No officer looked into the loss.", Label::Negative),
        ("No vouchers were produced to audit.", Label::Negative),
        ("No complaints were submitted.", Label::Positive),
        (
            "Wages were paid without delay in a transparent way.",
            Label::Positive,
        ),
        (
            "We recommend that the registers of the block be properly maintained.",
            Label::Neutral,
        ),
        ("Any loss shall be reported.", Label::Neutral),
        (
            "The officer must explain the misappropriation.",
            Label::Negative,
        ),
        ("No steps were taken to prevent misuse.", Label::Negative),
        ("Irregularities noticed: Nil.", Label::Positive),
        (
            "The excess payment has been fully recovered.",
            Label::Neutral,
        ),
        (
            "The excess payment has not been recovered.",
            Label::Negative,
        ),
        (
            "The deficiencies pointed out earlier have been rectified.",
            Label::Positive,
        ),
        ("The panchayat has cleared all its arrears.", Label::Neutral),
        ("The loss is yet to be recovered.", Label::Negative),
        ("Performance was far from satisfactory.", Label::Negative),
        ("No reply came, and the delays continued.", Label::Negative),
        ("ହିସାବରେ ଅନିୟମିତତାଗୁଡ଼ିକ ଦେଖାଗଲା", Label::Negative),
        ("କୌଣସି ଅନିୟମିତତା ମିଳିଲା ନାହିଁ", Label::Positive),
        (
            "La Cour relève des irre\u{301}gularite\u{301}s.",
            Label::Negative,
        ),
        ("La Cour n'a relevé aucune irrégularité.", Label::Positive),
        ("Les dépenses sont bien gérées.", Label::Positive),
    ] {
        assert_eq!(judge.sentence(text).label, label, "{text}");
    }
    assert_eq!(sentences(ADVERSE).len(), 2);
    assert!((judge.report(ADVERSE).0 - judge.report(&[ADVERSE; 50].join(" ")).0).abs() < 1e-9);
}

proptest! {
    #![proptest_config(crate::properties::seeded(300))]

    #[test]
    fn any_text_scores_within_bounds_and_its_hits_lie_in_order(text in "(\\PC{0,12}|not |loss |[.।\n] ?|ଭୁଲ |no ){0,20}") {
        static JUDGE: std::sync::LazyLock<Judge> = std::sync::LazyLock::new(|| judge(audit_expressions()));
        let (tone, sentences) = JUDGE.report(&text);
        prop_assert!(tone.abs() <= 1.0);
        for sentence in sentences {
            prop_assert!(sentence.hits.is_sorted_by(|a, b| a.span.end <= b.span.start));
            prop_assert!(sentence.hits.iter().all(|hit| sentence.text.get(hit.span.clone()).is_some()));
        }
    }
}

/// Here "pending" is routine, and "shelved", which the list lacks, is a fault.
fn office_talk(count: usize) -> Vec<(String, &'static str)> {
    let sentence = |n: usize| match n % 3 {
        0 => (
            format!("File {n} is pending with the clerk as usual."),
            "neutral",
        ),
        1 => (format!("Claim {n} of a farmer was shelved."), "negative"),
        _ => (format!("Register {n} was well maintained."), "positive"),
    };
    (0..count).map(sentence).collect()
}

#[test]
fn the_command_uses_a_classifier_only_when_it_beats_the_list() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("texts.csv"),
        "Text\nHis request was shelved.\nThe letter is pending as usual.\n",
    )
    .unwrap();
    let labels = |labelled: Vec<(String, &str)>| {
        let lines: Vec<String> = labelled
            .iter()
            .map(|(text, label)| format!("{text};{}\n", label.to_uppercase()))
            .collect();
        std::fs::write(
            folder.path().join("labelled.csv"),
            format!("text;label\n{}", lines.concat()),
        )
        .unwrap();
        let output = pramana()
            .current_dir(folder.path())
            .args(["tone", "texts.csv", "--labelled", "labelled.csv"])
            .output()
            .unwrap();
        rows(&String::from_utf8(output.stdout).unwrap())
            .iter()
            .map(|row| row["label"].clone())
            .collect::<Vec<_>>()
    };
    assert_eq!(labels(office_talk(60)), ["negative", "neutral"]);
    assert_eq!(
        labels(office_talk(120).into_iter().skip(2).step_by(3).collect()),
        ["neutral", "negative"]
    );
}

fn docx(text: &str) -> Vec<u8> {
    let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
    archive
        .start_file(
            "word/document.xml",
            zip::write::SimpleFileOptions::default(),
        )
        .unwrap();
    let (start, rest) = text.split_at(25);
    let runs = format!(
        "<w:r><w:t>{start}</w:t></w:r><w:r><w:delText>fraud</w:delText><w:t>{}</w:t></w:r>",
        rest.replace('&', "&amp;")
    );
    write!(
        archive,
        "<w:document><w:body><w:p>{runs}</w:p></w:body></w:document>"
    )
    .unwrap();
    archive.finish().unwrap().into_inner()
}

#[test]
fn text_docx_and_pdf_give_one_tone_and_a_scan_is_named() {
    let service = small_registry();
    let upload = |office: &str, file: Vec<u8>| {
        service.send(
            "POST",
            &format!("/v1/reports?office={office}&place=11&date=2026-05-01"),
            "application/octet-stream",
            file,
        )
    };
    let browser = Browser::at(&service.url);
    let printed = |html: &str| {
        browser
            .open("/health/live")
            .script(&format!("document.body.innerHTML = `{html}`"));
        browser.pdf()
    };
    let tones = [
        ("a", ADVERSE.into()),
        ("a", ADVERSE.replace(". R", ".\rR").into()),
        ("b", docx(ADVERSE)),
        ("c", printed(ADVERSE)),
    ]
    .map(|(office, file)| number(&upload(office, file).ok()["tone"]));
    assert!(
        tones[0] < -0.4 && tones.iter().all(|tone| *tone == tones[0]),
        "{tones:?}"
    );

    upload("d", printed("<canvas></canvas><hr>")).refused(422, "scanned");
    upload("d", b"%PDF-1.4 and then nothing".into()).refused(422, "damaged");
    upload("d", b"\xff\xd8\xff\xe0 a photo".into()).refused(422, "OCR");
    upload(
        "d",
        format!(
            "Account 30123456789 of {} got an excess payment.",
            aadhaar(3)
        )
        .into(),
    )
    .ok();
    let table = "These farmers were paid twice:\n12 2345 6789\n0123 5000\nin 2019-20 and 2020-21";
    let id = upload("e", table.into()).ok()["id"].take();
    let stored = service.get(&format!("/v1/reports/{id}")).text;
    assert!(
        !stored.contains("6789") && stored.contains("2019-20 and 2020-21"),
        "{stored}"
    );
    upload(
        "f",
        "Kû~ðýûkdùe @^òdcòZZû ù\\LûMfû Gaõ jòiûa LûZû ^[ôfû".into(),
    )
    .refused(422, "old Odia font");
    assert!(
        !service.database.dump().contains("30123456789")
            && !service.database.dump().contains(&aadhaar(3))
    );
}

#[test]
fn labels_and_a_new_list_rescore_reports_and_never_touch_a_farmer() {
    let service = small_registry();
    agreed(
        &service,
        "F1",
        json!({"name": "Gita Das", "village": 1111, "mobile": "6000000001"}),
    );
    service.run();
    let (before, talk) = (service.farmer("F1"), office_talk(60));
    let text: Vec<&str> = talk.iter().map(|(text, _)| text.as_str()).collect();
    service
        .send(
            "POST",
            "/v1/reports?office=Block&place=11&date=2026-05-01",
            "text/plain",
            text.join(" "),
        )
        .ok();
    let office = || items(&service.get("/v1/offices").ok())[0].clone();
    assert!((number(&office()["confidence"]) - number(&before["confidence"])).abs() < 1e-4);
    service
        .with_key(json!({"role": "officer", "places": ["2"]}))
        .get("/v1/reports/1")
        .refused(404, "report");

    service
        .send(
            "PUT",
            "/v1/tone/expressions",
            "text/csv",
            "expression,weight\npending,-3\n",
        )
        .ok();
    eventually("the new list applies", || {
        ((number(&office()["tone"]) + 1_f64.tanh() / 3.0).abs() < 1e-9).then_some(())
    });

    assert_eq!(
        service
            .post("/v1/tone/sentences", json!({"sentences": 45}))
            .ok()["sentences"],
        45
    );
    let label = |drawn: &Value| {
        (
            drawn["id"].to_string(),
            json!(
                talk.iter()
                    .find(|(text, _)| drawn["text"] == *text)
                    .unwrap()
                    .1
            ),
        )
    };
    service
        .put(
            "/v1/tone/labels",
            items(&service.get("/v1/tone/sentences").ok())
                .iter()
                .map(label)
                .collect(),
        )
        .ok();
    let assessment = eventually("the classifier is trained", || {
        Some(service.get("/v1/tone").ok()).filter(|found| found["uses_classifier"] == true)
    });
    assert_eq!(each(&assessment["misleading"], "expression"), ["pending"]);
    assert_eq!(
        each(&service.get("/v1/reports/1").ok()["sentences"], "label")[..3],
        ["neutral", "negative", "positive"]
    );
    assert_eq!(service.farmer("F1"), before);
}
