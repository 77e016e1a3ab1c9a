//! Clean-up that every kind of value shares.

use std::borrow::Cow;

use compact_str::CompactString;
use unicode_normalization::UnicodeNormalization;

const PLACEHOLDERS: &[&str] = &[
    "na",
    "n/a",
    "n.a",
    "n.a.",
    "null",
    "(null)",
    "\\n",
    "nil",
    "none",
    "nan",
    "nat",
    "<na>",
    "unknown",
    "not known",
    "not available",
    "not applicable",
    "(blank)",
    "undefined",
];

const SPREADSHEET_ERRORS: &[&str] = &[
    "#N/A", "#REF!", "#VALUE!", "#DIV/0!", "#NAME?", "#NUM!", "#NULL!", "#SPILL!", "#ERROR!",
];

/// One form for text that looks the same: NFKC, ASCII digits, single spaces, nothing invisible.
pub fn tidy(written: &str) -> Cow<'_, str> {
    if is_tidy_ascii(written) {
        return Cow::Borrowed(written);
    }
    let mut tidied = String::with_capacity(written.len());
    for letter in written.nfkc() {
        match letter {
            '\u{200b}'..='\u{200f}' | '\u{2060}' | '\u{feff}' | '\u{ad}' => {}
            '୦'..='୯' => tidied.push(ascii_digit(letter, '୦')),
            '०'..='९' => tidied.push(ascii_digit(letter, '०')),
            '\u{2010}'..='\u{2015}' | '\u{2212}' => tidied.push('-'),
            '\u{2018}' | '\u{2019}' => tidied.push('\''),
            // ଆ is often typed as ଅ and the vowel sign ା, which Unicode does not compose.
            'ା' if tidied.ends_with('ଅ') => {
                tidied.pop();
                tidied.push('ଆ');
            }
            _ if letter.is_whitespace() || letter.is_control() => {
                if !tidied.is_empty() && !tidied.ends_with(' ') {
                    tidied.push(' ');
                }
            }
            _ => tidied.push(letter),
        }
    }
    tidied.truncate(tidied.trim_end().len());
    Cow::Owned(tidied)
}

fn is_tidy_ascii(text: &str) -> bool {
    let mut previous = b' ';
    for byte in text.bytes() {
        if !byte.is_ascii_graphic() && (byte != b' ' || previous == b' ') {
            return false;
        }
        previous = byte;
    }
    previous != b' '
}

fn ascii_digit(digit: char, zero: char) -> char {
    char::from(b'0' + (digit as u32 - zero as u32) as u8)
}

pub fn lowercase(tidied: &str) -> CompactString {
    if !tidied.is_ascii() {
        return CompactString::from_str_to_lowercase(tidied);
    }
    let mut lowered = CompactString::new(tidied);
    lowered.make_ascii_lowercase();
    lowered
}

/// The key under which a keyword is looked up: `Semi-Pucca.` and `semi_pucca` share one.
pub fn keyword(tidied: &str) -> CompactString {
    let lowered = lowercase(tidied.trim_end_matches('.'));
    if !lowered.bytes().any(|byte| byte == b'_' || byte == b'-') {
        return lowered;
    }
    // A dash at either end is a sign, as in `-1` or `A-`.
    let last = lowered.len() - 1;
    lowered
        .char_indices()
        .map(|(at, letter)| match letter {
            '_' | '-' if at != 0 && at != last => ' ',
            other => other,
        })
        .collect()
}

/// The key under which a column is found: `Reg No.`, `REG_NO` and `regNo` share one.
pub fn header_key(header: &str) -> CompactString {
    let mut key = lowercase(&tidy(header));
    key.retain(|letter| !matches!(letter, ' ' | '_' | '-' | '.' | '"'));
    key
}

/// Whether tidied text says only that the value is not known.
pub fn is_placeholder(tidied: &str) -> bool {
    tidied.bytes().all(|byte| b"-.?_* ".contains(&byte))
        || PLACEHOLDERS
            .iter()
            .any(|placeholder| placeholder.eq_ignore_ascii_case(tidied))
}

pub fn is_spreadsheet_error(tidied: &str) -> bool {
    tidied.starts_with('#') && (SPREADSHEET_ERRORS.contains(&tidied) || tidied.starts_with("###"))
}

pub fn is_digits(text: &str) -> bool {
    !text.is_empty() && text.bytes().all(|byte| byte.is_ascii_digit())
}

/// Whether text is a number such as `2.34568E+11`.
pub fn is_exponent_form(text: &str) -> bool {
    text.split_once(['e', 'E'])
        .is_some_and(|(mantissa, exponent)| {
            let signed = exponent.starts_with(['+', '-']);
            (signed || mantissa.contains(['.', ',']))
                && is_digits(exponent.trim_start_matches(['+', '-']))
                && mantissa.replace(',', ".").parse::<f64>().is_ok()
        })
}

/// Removes what spreadsheets put around a code: `'0123`, `="0123"` and `123.0`.
pub fn unwrap_code(tidied: &str) -> &str {
    let quoted = tidied
        .strip_prefix("=\"")
        .and_then(|rest| rest.strip_suffix('"'));
    let code = quoted.unwrap_or_else(|| tidied.trim_start_matches('\''));
    match code.strip_suffix(".0").or_else(|| code.strip_suffix(".00")) {
        Some(whole) if is_digits(whole) => whole,
        _ => code,
    }
}

/// Whether text has enough digits to hold an Aadhaar or account number.
pub fn may_hold_secret(written: &str) -> bool {
    written.chars().filter(|letter| letter.is_numeric()).count() >= 9
}

/// Text as a report may show it: with every digit hidden, if it may hold a secret number.
pub fn masked(written: &str) -> Cow<'_, str> {
    if may_hold_secret(written) {
        Cow::Owned(written.replace(char::is_numeric, "X"))
    } else {
        Cow::Borrowed(written)
    }
}

/// What stands in place of an id, in a spreadsheet's row of sums: `Grand Total`, or `Angul Total`.
pub fn is_total_label(written: &str) -> bool {
    let is_label = |text: &str| {
        ["total", "totals", "grandtotal", "subtotal", "ମୋଟ"].contains(&header_key(text).as_str())
    };
    let is_gap = |letter: char| letter.is_whitespace() || ":.()".contains(letter);
    is_label(written.trim_end_matches(':'))
        || (written.contains(is_gap) && written.split(is_gap).any(is_label))
}

/// Hides any number long enough to be an account's, but for its last four digits. It may be written in
/// groups of three digits or more, with spaces, line breaks or hyphens between them.
pub fn without_long_numbers(text: &str) -> String {
    let mut letters: Vec<char> = text.chars().collect();
    let digits: Vec<usize> = (0..letters.len())
        .filter(|index| letters[*index].is_numeric())
        .collect();
    let groups: Vec<&[usize]> = digits.chunk_by(|a, b| a + 1 == *b).collect();
    let continues = |group: &&[usize], next: &&[usize]| {
        let gap = &letters[group[group.len() - 1] + 1..next[0]];
        group.len() >= 3
            && gap
                .iter()
                .all(|letter| letter.is_whitespace() || *letter == '-')
    };
    let numbers: Vec<Vec<usize>> = groups.chunk_by(continues).map(<[_]>::concat).collect();
    for number in numbers.iter().filter(|number| number.len() >= 9) {
        number[..number.len() - 4]
            .iter()
            .for_each(|index| letters[*index] = 'X');
    }
    letters.into_iter().collect()
}
