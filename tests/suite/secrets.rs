use std::process::Command;

use pramana::values::Token;
use pramana::vault::Vault;
use serde_json::json;

use crate::support::*;

const ACCOUNT: &str = "00123456789012";

fn refusal(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(!output.status.success());
    String::from_utf8(output.stderr).unwrap()
}

#[test]
fn secret_numbers_compare_equal_and_are_served_masked() {
    let service = small_registry();
    let number = aadhaar(1234567);
    let spaced = format!("{} {} {}", &number[..4], &number[4..8], &number[8..]);
    service.load(
        "kalia",
        json!({"id": 1, "farmer": "F1", "aadhaar": number, "account": ACCOUNT}),
    );
    service.load(
        "ppas",
        json!({
            "id": 1, "farmer": "F1", "aadhaar": spaced, "account": ACCOUNT.trim_start_matches('0'),
        }),
    );

    let fields = &service.farmer("F1")["fields"];
    assert_eq!(
        fields["aadhaar"]["value"],
        format!("XXXX XXXX {}", &number[8..])
    );
    assert_eq!(fields["aadhaar"]["sources"], json!(["kalia", "ppas"]));
    // Leading zeros matter.
    assert_eq!(
        (&fields["account"]["value"], &fields["account"]["sources"]),
        (&json!("XXXXXXXX9012"), &json!(["kalia"]))
    );
}

#[test]
fn no_secret_reaches_the_database_a_log_or_an_answer_in_the_clear() {
    let service = small_registry();
    let numbers = [1, 2, 3, 4, 5].map(|n| aadhaar(1_111_110 + n));
    let mistyped = "999912340000";
    let mut answers = vec![service.load("kalia", json!([
        {"id": 1, "farmer": "F1", "aadhaar": numbers[0], "account": ACCOUNT},
        {"id": 2, "farmer": "F2", "aadhaar": mistyped, "mobile": numbers[1], "note": format!("UID {}.", numbers[2])},
    ]))];
    service
        .put(
            "/v1/sources/keyed",
            json!({"record_id": "uid", "columns": {"uid": {"field": "aadhaar"}}}),
        )
        .ok();
    service.load("keyed", json!({"uid": numbers[3]}));
    service.run();
    let survey = format!(
        "/v1/surveys/{}",
        service.post("/v1/surveys", json!({"farmers": 9})).ok()["id"]
    );
    let sheet = format!(
        "farmer,field,correct,true_value\nF1,aadhaar,no,{}\n",
        numbers[4]
    );
    answers.push(service.post_csv(&format!("{survey}/answers"), sheet).ok());
    answers.push(
        service
            .post(
                "/v1/lookups",
                json!({"source": "keyed", "record_id": numbers[3]}),
            )
            .ok(),
    );
    assert_eq!(items(&answers[2]).len(), 1);

    let mut everything = format!(
        "{}\n{}\n{}",
        service.database.dump(),
        service.log(),
        json!(answers)
    );
    for path in [
        "farmers/F1/fields/account",
        "farmers/F2/records",
        "loads/1/problems.csv",
        "exports/links.csv",
        "surveys/1/sheet.csv",
    ] {
        everything += &service.get(&format!("/v1/{path}")).text;
    }
    for secret in numbers
        .iter()
        .map(String::as_str)
        .chain([ACCOUNT, mistyped, ADMIN_KEY, SECRET_KEY])
    {
        assert!(!everything.contains(secret), "{secret} leaked");
    }
    assert!(service.log().contains("/v1/farmers/{id}") && !service.log().contains("F1"));
}

#[test]
fn what_is_sealed_can_be_revealed_with_the_secret_key() {
    let service = small_registry();
    service.load(
        "kalia",
        json!({"id": 1, "farmer": "F1", "account": ACCOUNT}),
    );
    let token = service
        .database
        .sql("SELECT replace(token::text, '-', '') FROM vault")
        .remove(0);
    let token = Token(hex::decode(token).unwrap().try_into().unwrap());
    let revealed = tokio::runtime::Runtime::new().unwrap().block_on(async {
        let pool = sqlx::PgPool::connect(&service.database.url).await.unwrap();
        Vault::open(&pool, &SECRET_KEY.parse().unwrap())
            .await
            .unwrap()
            .reveal(&pool, &[token])
            .await
            .unwrap()
    });
    assert_eq!(revealed[&token], ACCOUNT);
}

#[test]
fn the_service_refuses_to_start_with_wrong_or_weak_keys() {
    let database = Service::start().kill();
    assert!(
        refusal(
            database
                .serve_command()
                .env("PRAMANA_SECRET_KEY", "ab".repeat(32))
        )
        .contains("not the one that protects")
    );
    assert!(
        refusal(database.serve_command().env("PRAMANA_SECRET_KEY", "abc"))
            .contains("64 hex digits")
    );
    assert!(
        refusal(database.serve_command().env_remove("PRAMANA_SECRET_KEY"))
            .contains("set PRAMANA_SECRET_KEY")
    );
    assert!(
        refusal(database.serve_command().env("PRAMANA_ADMIN_KEY", "short"))
            .contains("32 characters")
    );
}

#[test]
fn a_stray_number_is_sealed_wherever_it_stands_and_an_identifier_still_compares() {
    let service = small_registry();
    let fields =
        json!({"card": {"kind": "identifier"}, "acres": {"kind": "number", "per": "plot"}});
    put_all(&service, "fields", &fields);
    let mut source = plain_source(&["note", "card", "acres"]);
    source["plot"] = json!({"village": "mouza", "khata": "khata", "number": "plot"});
    let number = aadhaar(1234567);
    let [a, b, c] = [&number[..4], &number[4..8], &number[8..]];
    for (name, card) in [("kalia", number.clone()), ("ppas", format!("{a} {b} {c}"))] {
        service
            .put(&format!("/v1/sources/{name}"), source.clone())
            .ok();
        let record = json!({
            "id": 1, "farmer": "F1", "card": card, "note": format!("Ward 3 {a}.{b}.{c}"),
            "mouza": 1111, "khata": number, "plot": 1, "acres": 1,
        });
        service.load(name, record);
    }
    let card = service.farmer("F1")["fields"]["card"].take();
    assert_eq!(card["value"], format!("XXXXXXXX{c}"));
    assert_eq!(card["sources"], json!(["kalia", "ppas"]));
    service.correct("F1", "card", json!(number));
    service.run();
    let by_card = json!({"rules": [{"field": "card", "in": [number]}]});
    assert_eq!(
        each(
            &service.post("/v1/searches", by_card.clone()).ok(),
            "farmer"
        ),
        ["F1"]
    );
    service
        .put("/v1/criteria/card", by_card)
        .refused(422, "not saved");

    let stored = service.database.dump().replace([' ', '.'], "");
    assert!(!stored.contains(&number));
}
