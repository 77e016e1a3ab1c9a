use chrono::{Days, NaiveDate};
use pramana::values::text::tidy;
use pramana::values::{
    CellReader, Context, Dialect, Field, Notation, Places, Reading, Unreadable, Value,
    verhoeff_check_digit,
};
use proptest::prelude::*;
use serde_json::json;

use super::seeded;
use crate::support::{aadhaar, small_fields};

const TODAY: NaiveDate = NaiveDate::from_ymd_opt(2026, 6, 15).unwrap();

type Way = fn(&CellReader, &str, &Context) -> Result<Reading, Unreadable>;

fn read(field: &serde_json::Value, written: &str) -> Result<Reading, Unreadable> {
    read_by(CellReader::read, field, written)
}

fn read_by(way: Way, field: &serde_json::Value, written: &str) -> Result<Reading, Unreadable> {
    let field: Field = serde_json::from_value(field.clone()).unwrap();
    let context = Context {
        places: &Places::default(),
        arrived: TODAY,
        load: None,
        notation: Notation::default(),
        within: &[],
    };
    way(
        &CellReader::new(&field, Dialect::default()).unwrap(),
        written,
        &context,
    )
}

#[track_caller]
fn assert_one_value(field: &str, spellings: &[&str]) {
    let field = &small_fields()[field];
    let first = read(field, spellings[0]);
    assert!(
        matches!(first, Ok(Reading::Value(_))),
        "{}: {first:?}",
        spellings[0]
    );
    spellings
        .iter()
        .for_each(|spelling| assert_eq!(read(field, spelling), first, "{spelling}"));
}

#[test]
fn the_spellings_of_one_value_are_equal() {
    assert_one_value(
        "name",
        &["Bijay Sahoo", "BIJAYA  SAHU", "Sri. Vijay Sahu", "ବିଜୟ ସାହୁ"],
    );
    assert_one_value(
        "name",
        &[
            "Laxmi Mohanty",
            "Smt Lakshmi Mahanti",
            "ଲକ୍ଷ୍ମୀ ମହାନ୍ତି",
            "ଲକ୍\u{200d}ଷ୍ମୀ ମହାନ୍ତି",
        ],
    );
    assert_one_value(
        "name",
        &["Ananda Nayak", "Anand Naik", "ଆନନ୍ଦ ନାୟକ", "ଅାନନ୍ଦ ନାୟକ"],
    );
    assert_one_value(
        "mobile",
        &[
            "6012345678",
            "+91 60123-45678",
            "916012345678",
            "06012345678",
            "୬୦୧୨୩୪୫୬୭୮",
            "6012345678.0",
        ],
    );
    assert_one_value(
        "area",
        &[
            "1",
            "1.0",
            "100 decimals",
            "0.40468564 ha",
            "25 guntha",
            "1 Acre",
            "୧ ଏକର",
        ],
    );
    assert_one_value("insured", &["yes", "Y", "TRUE", "1", "1.0", "ହଁ", "Yes."]);
    assert_one_value("crop", &["paddy", "RICE", " rice\u{a0}", "ଧାନ", "ｒｉｃｅ"]);
    let march = [
        "1971-03-05",
        "5/3/71",
        "05.03.1971",
        "5th March, 1971",
        "Mar 5 1971",
        "25997",
        "19710305",
        "୦୫/୦୩/୧୯୭୧",
    ];
    assert_one_value("born", &march);
    assert_one_value(
        "born",
        &[
            "1971-03-05",
            "05-03-1971 10:30 AM",
            "1971-03-04T18:30:00Z",
            "Friday, 5 March 1971",
            "25997.5",
        ],
    );
    for amount in [
        "1,20,000",
        "120,000.00",
        "₹ 1,20,000/-",
        "Rs.120000",
        "1.2 lakh",
        "INR 120 000",
    ] {
        assert_eq!(
            read(&json!({"kind": "number"}), amount),
            Ok(Reading::Value(Value::number(120_000.0))),
            "{amount}"
        );
    }
}

#[test]
fn different_people_keep_different_names() {
    let name = &small_fields()["name"];
    for (a, b) in [
        ("Ramesh Sahu", "Umesh Sahu"),
        ("Gita Das", "Sita Das"),
        ("Basanta Jena", "Basanti Jena"),
    ] {
        assert_ne!(read(name, a), read(name, b));
    }
}

#[test]
fn what_cannot_be_is_set_aside() {
    let (count, birth) = (
        json!({"kind": "number", "min": 0}),
        json!({"kind": "date", "identifies": true}),
    );
    assert!(matches!(read(&birth, "01/01/2090"), Ok(Reading::Value(_))));
    let read =
        |field: &serde_json::Value, written: &str| read_by(CellReader::read_typed, field, written);
    assert_eq!(read(&count, "-5"), Err(Unreadable::TooSmall));
    assert_eq!(read(&birth, "01/01/2090"), Err(Unreadable::FutureDate));
    for (field, written) in [
        (count, "0"),
        (json!({"kind": "number"}), "-5"),
        (json!({"kind": "date"}), "01/01/2090"),
    ] {
        assert!(
            matches!(read(&field, written), Ok(Reading::Value(_))),
            "{written}"
        );
    }
}

#[test]
fn what_is_damaged_or_ambiguous_is_named() {
    let fields = small_fields();
    for (field, written, fault) in [
        ("area", "1,5", Unreadable::OtherDecimalMark),
        ("area", "2-3", Unreadable::NotNumber),
        ("area", "2 kg", Unreadable::OtherUnit),
        ("area", "#DIV/0!", Unreadable::SpreadsheetError),
        ("born", "31/02/1980", Unreadable::NotDate),
        ("born", "12/25/1980", Unreadable::OtherDateOrder),
        ("mobile", "+44 6012345678", Unreadable::NotPhone),
        ("aadhaar", "9.99912E+11", Unreadable::Exponent),
        ("name", "12345", Unreadable::NotName),
    ] {
        let reading = read(&fields[field], written);
        assert_eq!(reading, Err(fault), "{written}");
    }
    for (field, placeholder) in [
        ("born", "0000-00-00"),
        ("born", "01/01/1900"),
        ("aadhaar", "999999999999"),
        ("area", "NaN"),
    ] {
        assert_eq!(
            read(&fields[field], placeholder),
            Ok(Reading::Blank),
            "{placeholder}"
        );
    }
}

#[test]
fn a_two_digit_year_is_never_in_the_future() {
    let year = |written| match read(&small_fields()["born"], written) {
        Ok(Reading::Value(Value::Date(date))) => date.format("%Y").to_string(),
        other => panic!("{other:?}"),
    };
    assert_eq!([year("15/06/26"), year("16/06/26")], ["2026", "1926"]);
}

#[test]
fn the_check_digit_is_verhoeffs() {
    assert_eq!(
        ["236", "12345", "142857"].map(verhoeff_check_digit),
        ['3', '1', '0']
    );
}

proptest! {
    #![proptest_config(seeded(400))]

    #[test]
    fn no_text_makes_a_reader_panic(written in "\\PC{0,12}|[-0-9୦-୯/.,:+ eET'₹a-z]{0,24}") {
        for field in small_fields().as_object().unwrap().values().chain([&json!({"kind": "set"})]) {
            prop_assert_eq!(read(field, &written), read(field, &format!(" {written} ")));
        }
        prop_assert_eq!(tidy(&tidy(&written)).into_owned(), tidy(&written));
    }

    #[test]
    fn a_date_reads_back_in_every_format(days in 0..35_000_u64) {
        let date = TODAY - Days::new(days);
        for format in ["%Y-%m-%d", "%d/%m/%Y", "%-d.%-m.%y", "%d-%b-%y", "%e %B %Y", "%b %d, %Y", "%d/%m/%Y 23:59"] {
            prop_assert_eq!(read(&json!({"kind": "date"}), &date.format(format).to_string()), Ok(Reading::Value(Value::Date(date))));
        }
    }

    #[test]
    fn a_number_reads_back(hundredths in -1_000_000_000..1_000_000_000_i64) {
        let number = hundredths as f64 / 100.0;
        prop_assert_eq!(read(&json!({"kind": "number"}), &format!("{number:.2}")), Ok(Reading::Value(Value::number(number))));
    }

    #[test]
    fn one_wrong_digit_never_passes_as_an_aadhaar(serial in 0..9_000_000_u32, position in 0..12_usize, shift in 1..10_u8) {
        let mut digits = aadhaar(serial).into_bytes();
        digits[position] = b'0' + (digits[position] - b'0' + shift) % 10;
        let reading = read(&small_fields()["aadhaar"], &String::from_utf8(digits).unwrap());
        prop_assert!(!matches!(reading, Ok(Reading::Secret(_))));
    }
}
