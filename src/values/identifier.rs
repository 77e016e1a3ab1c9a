//! Mobile, Aadhaar and account numbers, IFSCs and PIN codes.

use std::fmt;

use compact_str::CompactString;
use serde::{Deserialize, Serialize};

use super::text::{is_digits, is_exponent_form, unwrap_code};
use super::unreadable::Unreadable;

/// An Aadhaar or account number in the clear, or a code that may hold one. It cannot be printed or serialised.
#[derive(Clone, PartialEq, Eq)]
pub struct SecretNumber(pub(super) CompactString);

impl SecretNumber {
    pub fn expose(&self) -> &str {
        &self.0
    }

    pub fn last_four(&self) -> u16 {
        let digits = self.0.bytes().filter(u8::is_ascii_digit);
        digits.fold(0, |last, digit| last % 1000 * 10 + u16::from(digit - b'0'))
    }
}

impl fmt::Debug for SecretNumber {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        out.write_str("SecretNumber(..)")
    }
}

/// Stands in for a secret: its last four digits, then 14 bytes of its keyed hash.
///
/// The digits come first so that the order of tokens, which breaks ties, ignores the key.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub struct Token(pub [u8; 16]);

impl Token {
    pub fn new(last_four: u16, hash: &[u8; 32]) -> Self {
        let mut bytes = [0; 16];
        bytes[..2].copy_from_slice(&last_four.to_be_bytes());
        bytes[2..].copy_from_slice(&hash[..14]);
        Self(bytes)
    }

    pub fn last_four(&self) -> u16 {
        u16::from_be_bytes([self.0[0], self.0[1]])
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }
}

/// `None` is a placeholder, such as `9999999999`.
type Read<T> = Result<Option<T>, Unreadable>;

pub fn read_phone(tidied: &str) -> Read<CompactString> {
    let code = unwrap_code(tidied);
    let digits = digits_of(code, Unreadable::NotPhone)?;
    let (prefix, number) = digits.split_at(digits.len().saturating_sub(10));
    if is_one_digit_repeated(number) || matches!(number, "1234567890" | "9876543210") {
        return Ok(None);
    }
    let prefix_fits = match code.starts_with('+') {
        true => matches!(prefix, "91" | "910"),
        false => matches!(prefix, "" | "0" | "91" | "091" | "0091"),
    };
    if prefix_fits && number.len() == 10 && number.starts_with(['6', '7', '8', '9']) {
        Ok(Some(number.into()))
    } else {
        Err(Unreadable::NotPhone)
    }
}

pub fn read_aadhaar(tidied: &str) -> Read<SecretNumber> {
    let digits = digits_of(unwrap_code(tidied), Unreadable::NotAadhaar)?;
    if is_one_digit_repeated(&digits) {
        return Ok(None);
    }
    is_aadhaar(&digits)
        .then_some(Some(SecretNumber(digits)))
        .ok_or(Unreadable::NotAadhaar)
}

pub(super) fn is_aadhaar(digits: &str) -> bool {
    digits.len() == 12
        && !digits.starts_with(['0', '1'])
        && !digits.bytes().eq(digits.bytes().rev())
        && digits.ends_with(verhoeff_check_digit(&digits[..11]))
}

/// The revocable number that stands in for an Aadhaar number.
pub(super) fn is_virtual_id(digits: &str) -> bool {
    digits.len() == 16
        && !is_one_digit_repeated(digits)
        && digits.ends_with(verhoeff_check_digit(&digits[..15]))
}

pub fn read_account(tidied: &str) -> Read<SecretNumber> {
    let digits = digits_of(unwrap_code(tidied), Unreadable::NotAccount)?;
    if is_one_digit_repeated(&digits) {
        return Ok(None);
    }
    let valid = (9..=18).contains(&digits.len());
    valid
        .then_some(Some(SecretNumber(digits)))
        .ok_or(Unreadable::NotAccount)
}

pub fn read_pin(tidied: &str) -> Read<CompactString> {
    let digits = digits_of(unwrap_code(tidied), Unreadable::NotPin)?;
    if is_one_digit_repeated(&digits) {
        return Ok(None);
    }
    let valid = digits.len() == 6 && !digits.starts_with('0');
    valid.then_some(Some(digits)).ok_or(Unreadable::NotPin)
}

pub fn read_ifsc(tidied: &str) -> Read<CompactString> {
    let mut code = CompactString::new(unwrap_code(tidied));
    code.retain(|letter| !matches!(letter, ' ' | '-'));
    code.make_ascii_uppercase();
    let bytes = code.as_bytes();
    let valid = bytes.len() == 11
        && bytes[..4].iter().all(u8::is_ascii_alphabetic)
        && bytes[4] == b'0'
        && bytes[5..].iter().all(u8::is_ascii_alphanumeric);
    valid.then_some(Some(code)).ok_or(Unreadable::NotIfsc)
}

/// An identifier with no format: letter case and spaces do not matter.
pub fn read_code(tidied: &str) -> Read<CompactString> {
    if is_exponent_form(tidied) {
        return Err(Unreadable::Exponent);
    }
    let mut code = CompactString::new(unwrap_code(tidied));
    code.retain(|letter| letter != ' ');
    code.make_ascii_uppercase();
    Ok(code.bytes().any(|byte| byte != b'0').then_some(code))
}

fn digits_of(code: &str, otherwise: Unreadable) -> Result<CompactString, Unreadable> {
    if is_digits(code) {
        return Ok(code.into());
    }
    if is_exponent_form(code) {
        return Err(Unreadable::Exponent);
    }
    let digits: CompactString = code
        .chars()
        .filter(|letter| !matches!(letter, ' ' | '-' | '+' | '(' | ')' | ','))
        .collect();
    is_digits(&digits).then_some(digits).ok_or(otherwise)
}

fn is_one_digit_repeated(digits: &str) -> bool {
    digits.as_bytes().windows(2).all(|pair| pair[0] == pair[1])
}

/// The digit that completes `digits` under Verhoeff's scheme, which works in the dihedral group D5.
pub fn verhoeff_check_digit(digits: &str) -> char {
    const STEP: [u8; 10] = [1, 5, 7, 6, 2, 8, 3, 0, 9, 4];
    const INVERSE: [u8; 10] = [0, 4, 3, 2, 1, 5, 6, 7, 8, 9];
    let mut product = 0;
    for (position, digit) in digits.bytes().rev().enumerate() {
        let permuted = (0..(position + 1) % 8).fold(digit - b'0', |d, _| STEP[usize::from(d)]);
        let rotation = match product < 5 {
            true => (product + permuted) % 5,
            false => (product + 10 - permuted) % 5,
        };
        let reflected = (product < 5) != (permuted < 5);
        product = rotation + 5 * u8::from(reflected);
    }
    char::from(b'0' + INVERSE[usize::from(product)])
}
