//! One key for the many spellings of a name, in Latin and Odia script.

use compact_str::CompactString;
use smallvec::SmallVec;

use super::odia::{is_odia, romanise};
use super::text::lowercase;

const HONORIFICS: &[&str] = &[
    "sri",
    "shri",
    "shree",
    "sree",
    "smt",
    "srimati",
    "shrimati",
    "mr",
    "mrs",
    "ms",
    "miss",
    "dr",
    "late",
    "ଶ୍ରୀ",
    "ଶ୍ରୀମତୀ",
    "ଶ୍ରୀଯୁକ୍ତ",
    "ସ୍ୱର୍ଗତ",
];

/// Folds a name so that Sahoo, Sahu and ସାହୁ are equal, as are Bijay, Bijaya and Vijay.
pub fn fold_name(tidied: &str) -> CompactString {
    let lowered = lowercase(tidied);
    let mut words = lowered
        .split([' ', '.', ',', '-'])
        .filter(|word| !word.is_empty())
        .peekable();
    let mut key = CompactString::default();
    while let Some(word) = words.next() {
        if key.is_empty() && words.peek().is_some() && HONORIFICS.contains(&word) {
            continue;
        }
        if !key.is_empty() {
            key.push(' ');
        }
        if word.bytes().all(|byte| byte.is_ascii_alphabetic()) {
            fold_sounds(word.as_bytes(), &mut key);
        } else if word.chars().all(is_odia) {
            fold_romanised(&romanise(word), &mut key);
        } else {
            key.push_str(word);
        }
    }
    key
}

fn fold_romanised(latin: &str, key: &mut CompactString) {
    match latin.is_ascii() {
        true => fold_sounds(latin.as_bytes(), key),
        false => key.push_str(latin),
    }
}

/// Writes one letter for each sound that Odia speakers spell in several ways.
fn fold_sounds(word: &[u8], key: &mut CompactString) {
    let mut sounds = SmallVec::<[u8; 32]>::new();
    let mut rest = word;
    while !rest.is_empty() {
        let (sound, length): (&[u8], usize) = match rest {
            [b'o', b'o', ..] => (b"u", 2),
            [b'e', b'e', ..] => (b"i", 2),
            // The inherent vowel is written both ways: Mohanty, Mahanti.
            [b'o', ..] => (b"a", 1),
            // Nayak, Naik.
            [b'a', b'y', b'a', _, ..] => (b"ai", 3),
            // The vowel ଋ: Krushna, Krishna.
            [b'r', b'u', ..] => (b"ri", 2),
            [b'r', b'o', b'o', ..] => (b"ri", 3),
            // Sambit, Sanbit: a nasal before a lip sound.
            [b'm', b'b' | b'p' | b's' | b'v', ..] => (b"n", 1),
            [b'x', ..] => (b"ks", 1),
            [b'y', ..] => (b"i", 1),
            [b'v' | b'w', ..] => (b"b", 1),
            [b'f', ..] => (b"p", 1),
            [b'z', ..] => (b"j", 1),
            [b'q', ..] => (b"k", 1),
            // Aspiration is written or dropped at will.
            [b'h', ..] if sounds.last().is_some_and(|last| !b"aeiu".contains(last)) => (b"", 1),
            _ => (&rest[..1], 1),
        };
        for letter in sound {
            if sounds.last() != Some(letter) {
                sounds.push(*letter);
            }
        }
        rest = &rest[length..];
    }
    // A final inherent vowel is optional: Bijaya, Bijay.
    if sounds.len() > 3 && sounds.ends_with(b"a") {
        sounds.pop();
    }
    key.extend(sounds.into_iter().map(char::from));
}
