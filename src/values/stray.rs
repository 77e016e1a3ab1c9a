//! Finds Aadhaar numbers and virtual ids that have strayed into other text.

use std::ops::Range;

use super::identifier::{is_aadhaar, is_virtual_id, read_phone};
use super::text::tidy;

const AADHAAR_DIGITS: usize = 12;
const VIRTUAL_ID_DIGITS: usize = 16;
const LONGEST_GAP: usize = 3;

pub fn holds_aadhaar(written: &str) -> bool {
    Digits::of(written).is_some_and(|digits| !digits.secret_numbers().is_empty())
}

/// Hides each such number but for its last four digits, and leaves the rest of the text alone.
pub fn without_aadhaar(text: String) -> String {
    let Some(digits) = Digits::of(&text) else {
        return text;
    };
    let mut letters = digits.letters.clone();
    for number in digits.secret_numbers() {
        for place in &digits.places[number.start..number.end - 4] {
            letters[*place] = 'X';
        }
    }
    letters.into_iter().collect()
}

/// The digits of a text, in any script.
struct Digits {
    letters: Vec<char>,
    ascii: String,
    /// Where each digit is among the letters.
    places: Vec<usize>,
    /// The runs of digits that have nothing between them.
    groups: Vec<Range<usize>>,
}

impl Digits {
    /// `None` if there are too few to matter.
    fn of(text: &str) -> Option<Self> {
        if text.len() < AADHAAR_DIGITS || text.matches(char::is_numeric).count() < AADHAAR_DIGITS {
            return None;
        }
        let letters: Vec<char> = text.chars().collect();
        let as_ascii = |(place, letter): (usize, &char)| {
            let digit = match letter.is_ascii() {
                true => *letter,
                false => tidy(&letter.to_string()).parse().ok()?,
            };
            digit.is_ascii_digit().then_some((place, digit))
        };
        let numerals = letters
            .iter()
            .enumerate()
            .filter(|(_, letter)| letter.is_numeric());
        let (places, ascii): (Vec<usize>, String) = numerals.filter_map(as_ascii).unzip();
        let mut groups = Vec::<Range<usize>>::new();
        for run in places.chunk_by(|a, b| a + 1 == *b) {
            let start = groups.last().map_or(0, |last| last.end);
            groups.push(start..start + run.len());
        }
        Some(Self {
            letters,
            ascii,
            places,
            groups,
        })
    }

    /// By their positions among the digits.
    fn secret_numbers(&self) -> Vec<Range<usize>> {
        let mut candidates = self.ends_of_long_groups();
        candidates.extend(self.neighbouring_groups());
        candidates.extend(self.evenly_separated());
        candidates.retain(|digits| {
            let number = &self.ascii[digits.clone()];
            (is_aadhaar(number) && !self.is_phone_number(digits)) || is_virtual_id(number)
        });
        candidates
    }

    /// A number with others run on before or after it.
    fn ends_of_long_groups(&self) -> Vec<Range<usize>> {
        let mut ends = Vec::new();
        for group in &self.groups {
            let is_mobile = read_phone(&self.ascii[group.clone()]).is_ok();
            for length in [AADHAAR_DIGITS, VIRTUAL_ID_DIGITS] {
                if group.len() > length && !is_mobile {
                    ends.extend([
                        group.start..group.start + length,
                        group.end - length..group.end,
                    ]);
                }
            }
        }
        ends
    }

    /// One group, or several of four digits or more, as in `Ward 3 9999.1234.5674`.
    fn neighbouring_groups(&self) -> Vec<Range<usize>> {
        let continues = |a: &Range<usize>, b: &Range<usize>| {
            let is_separator =
                |letter: &char| !letter.is_alphanumeric() && !",;:+".contains(*letter);
            let gap = self.gap(a, b);
            a.len().min(b.len()) >= 4 && gap.len() <= LONGEST_GAP && gap.iter().all(is_separator)
        };
        let mut numbers = Vec::new();
        for chain in self.groups.chunk_by(continues) {
            for (index, first) in chain.iter().enumerate() {
                numbers.extend(
                    chain[index..]
                        .iter()
                        .take(4)
                        .map(|last| first.start..last.end),
                );
            }
        }
        numbers
    }

    /// Groups of any size with one kind of separator, as in `9,99,91,23,45,674`.
    fn evenly_separated(&self) -> Vec<Range<usize>> {
        let chains_by = |separator: char| {
            let chains = self
                .groups
                .chunk_by(move |a, b| self.gap(a, b) == [separator]);
            chains.map(|chain| chain[0].start..chain[chain.len() - 1].end)
        };
        let chains = [' ', '-', ','].into_iter().flat_map(chains_by);
        chains
            .filter(|digits| digits.len() == AADHAAR_DIGITS)
            .collect()
    }

    fn gap(&self, a: &Range<usize>, b: &Range<usize>) -> &[char] {
        &self.letters[self.places[a.end - 1] + 1..self.places[b.start]]
    }

    /// With India's 91, a phone number has twelve digits too, and one in ten passes the check.
    fn is_phone_number(&self, digits: &Range<usize>) -> bool {
        let before = &self.letters[..self.places[digits.start]];
        let sign = before.iter().rfind(|letter| !" (".contains(**letter));
        let code_stands_apart = self.groups.contains(&(digits.start..digits.start + 2));
        self.ascii[digits.clone()].starts_with("91") && (sign == Some(&'+') || code_stands_apart)
    }
}
