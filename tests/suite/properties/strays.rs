use pramana::values::{holds_aadhaar, verhoeff_check_digit, without_aadhaar};
use proptest::prelude::*;

use super::seeded;
use crate::support::aadhaar;

fn in_groups(digits: &str, separator: &str) -> String {
    let groups = digits.as_bytes().chunks(4);
    Vec::from_iter(groups.map(|group| str::from_utf8(group).unwrap())).join(separator)
}

fn in_odia(text: &str) -> String {
    let digit = |letter: char| char::from_u32('୦' as u32 + letter.to_digit(10)?);
    text.chars()
        .map(|letter| digit(letter).unwrap_or(letter))
        .collect()
}

proptest! {
    #![proptest_config(seeded(500))]

    #[test]
    fn an_aadhaar_number_or_virtual_id_is_hidden_beside_any_other_digits(
        serial in 0..9_000_000_u32,
        is_virtual: bool,
        is_odia: bool,
        separator in prop::sample::select(vec!["", " ", "-", ".", "/", " - ", "\u{a0}"]),
        before in "(Ward [0-9]{1,6}[ ,/-])?",
        after in "([ ,/-][6-9][0-9]{9})?",
    ) {
        let body = format!("9100{serial:011}");
        let number = match is_virtual {
            true => format!("{body}{}", verhoeff_check_digit(&body)),
            false => aadhaar(serial),
        };
        let mut written = in_groups(&number, separator);
        if is_odia {
            written = in_odia(&written);
        }
        let text = format!("{before}{written}{after}");
        prop_assert!(holds_aadhaar(&text));
        let hidden = without_aadhaar(text);
        prop_assert!(!hidden.contains(&written) && hidden.matches('X').count() >= number.len() - 4);
    }

    #[test]
    fn phone_numbers_dates_and_coordinates_are_left_as_written(
        text in "Until 20[0-9]{2}-01-01\\. Call (\\+91 ?|91[ -]|0)[6-9][0-9]{4} ?[0-9]{5} at 2[0-9]\\.[0-9]{4}, 8[0-9]\\.[0-9]{4}",
    ) {
        prop_assert_eq!(without_aadhaar(text.clone()), text);
    }

    #[test]
    fn hiding_keeps_the_length_of_any_text(text in "([0-9୦-୯²]{1,18}\\PC{0,2}){0,8}") {
        prop_assert_eq!(without_aadhaar(text.clone()).chars().count(), text.chars().count());
    }
}

#[test]
fn only_the_number_itself_is_hidden() {
    let number = aadhaar(1234567);
    assert_eq!(
        without_aadhaar(format!("Form 12 of 2026, UID {number}6000000001.")),
        format!("Form 12 of 2026, UID XXXXXXXX{}6000000001.", &number[8..])
    );
}
