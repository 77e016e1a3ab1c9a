//! Words and their stems, in English, French and Odia.

use std::ops::Range;

use compact_str::CompactString;
use rust_stemmers::{Algorithm, Stemmer};
use smallvec::SmallVec;
use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use crate::values::is_odia;
use crate::values::text::{lowercase, tidy};

/// Each with what the plain form has in its place. A stemmer cuts too deep: it makes "orderly" an "order".
const ENGLISH_ENDINGS: [(&str, &str); 10] = [
    ("s", ""),
    ("es", ""),
    ("ies", "y"),
    ("ed", "e"),
    ("ed", ""),
    ("ied", "y"),
    ("ing", "e"),
    ("ing", ""),
    ("ly", ""),
    ("ily", "y"),
];
/// Case endings, plurals and classifiers, the longest first.
const ODIA_ENDINGS: [&str; 20] = [
    "ମାନଙ୍କର",
    "ମାନଙ୍କୁ",
    "ଗୁଡ଼ିକରେ",
    "ଗୁଡ଼ିକର",
    "ଗୁଡ଼ିକୁ",
    "ମାନଙ୍କ",
    "ଗୁଡ଼ିକ",
    "ଙ୍କର",
    "ଙ୍କୁ",
    "ମାନେ",
    "ଠାରୁ",
    "ଙ୍କ",
    "ଟିଏ",
    "ରେ",
    "ରୁ",
    "କୁ",
    "ଟି",
    "ଟା",
    "ର",
    "େ",
];
/// Writers add it to a final consonant, or leave it off.
const VIRAMA: char = '\u{b4d}';
const COMMON_FRENCH: [&str; 20] = [
    "le", "la", "les", "l", "des", "du", "de", "d", "un", "une", "et", "est", "sont", "pas",
    "dans", "aux", "été", "aucun", "aucune", "ne",
];
const COMMON_ENGLISH: [&str; 12] = [
    "the", "of", "and", "to", "in", "was", "were", "is", "not", "no", "for", "with",
];

/// How Latin words are stemmed.
#[derive(Clone, Copy, PartialEq)]
pub enum Tongue {
    English,
    French,
}

pub struct Word {
    pub span: Range<usize>,
    pub folded: CompactString,
    /// Whether a comma, or stronger, comes before it.
    pub starts_clause: bool,
}

pub fn words(text: &str) -> Vec<Word> {
    let is_letter = |letter: char| {
        letter.is_alphanumeric()
            || is_combining_mark(letter)
            || "\u{200c}\u{200d}\u{ad}".contains(letter)
    };
    let (mut words, mut end) = (Vec::new(), 0);
    while let Some(gap) = text[end..].find(is_letter) {
        let (start, starts_clause) = (
            end + gap,
            text[end..end + gap].contains([',', ';', ':', '(', ')']),
        );
        end = text[start..]
            .find(|letter| !is_letter(letter))
            .map_or(text.len(), |length| start + length);
        words.push(Word {
            span: start..end,
            folded: lowercase(&tidy(&text[start..end])),
            starts_clause,
        });
    }
    words
}

impl Tongue {
    pub const ALL: [Self; 2] = [Self::English, Self::French];

    pub fn of(words: &[Word]) -> Self {
        let count = |common: &[&str]| {
            words
                .iter()
                .filter(|word| common.contains(&word.folded.as_str()))
                .count()
        };
        let accents = words
            .iter()
            .filter(|word| word.folded.contains(['é', 'è', 'ê', 'à', 'ç']))
            .count();
        if count(&COMMON_FRENCH) + accents > count(&COMMON_ENGLISH) {
            Self::French
        } else {
            Self::English
        }
    }

    /// A listed word keeps its ending, or "blocked" would match every "block", and Odia's "from the first"
    /// every "first". French has too many forms for that.
    pub fn listed_stem(self, folded: &str) -> CompactString {
        match self {
            _ if folded.starts_with(is_odia) => folded.trim_end_matches(VIRAMA).into(),
            Self::English => folded.into(),
            Self::French => without_accents(&Stemmer::create(Algorithm::French).stem(folded)),
        }
    }

    /// The listed stems that a word of a sentence could be a form of.
    pub fn stems(self, folded: &str) -> SmallVec<[CompactString; 2]> {
        let odia = ODIA_ENDINGS
            .iter()
            .filter_map(|ending| folded.strip_suffix(ending).map(CompactString::from));
        let english = plain_forms(folded).filter(|_| self == Self::English);
        let bare = odia.chain(english).filter(|form| form.chars().count() > 2);
        [folded.into()]
            .into_iter()
            .chain(bare)
            .map(|form| self.listed_stem(&form))
            .collect()
    }
}

fn plain_forms(english: &str) -> impl Iterator<Item = CompactString> {
    let regular = ENGLISH_ENDINGS.iter().filter_map(|(ending, plain)| {
        Some(CompactString::from(english.strip_suffix(ending)?) + plain)
    });
    // As in "omitted".
    let doubled = ["ed", "ing"].into_iter().filter_map(|ending| {
        let mut letters = english.strip_suffix(ending)?.chars();
        let last = letters.next_back()?;
        letters
            .as_str()
            .ends_with(last)
            .then(|| letters.as_str().into())
    });
    regular.chain(doubled)
}

fn without_accents(word: &str) -> CompactString {
    word.nfd()
        .filter(|letter| !is_combining_mark(*letter))
        .collect()
}

/// Each sentence's place in the text. A line break alone ends none, since PDFs have one on every line.
pub fn sentences(text: &str) -> Vec<Range<usize>> {
    const ABBREVIATIONS: [&str; 12] = [
        "rs", "no", "nos", "dr", "mr", "mrs", "smt", "sri", "govt", "para", "viz", "ltd",
    ];
    let (mut spans, mut start) = (Vec::new(), 0);
    for (position, mark) in text
        .match_indices(['.', '!', '?', '।', '॥', '\n'])
        .chain([(text.len(), "")])
    {
        let (end, before) = (
            position + mark.len(),
            text[start..position]
                .rsplit(|letter: char| !letter.is_alphanumeric())
                .next()
                .unwrap_or_default(),
        );
        let is_short_form = (before.len() == 1 && before.contains(char::is_alphabetic))
            || ABBREVIATIONS
                .iter()
                .any(|short| short.eq_ignore_ascii_case(before));
        let is_end = match mark {
            "\n" => text[end..]
                .trim_start_matches([' ', '\r'])
                .starts_with('\n'),
            "." => !is_short_form && text[end..].starts_with(char::is_whitespace),
            _ => true,
        };
        if is_end {
            let sentence = text[start..end].trim_start();
            spans.extend(
                sentence.contains(char::is_alphabetic).then(|| {
                    end - sentence.len()..end - sentence.len() + sentence.trim_end().len()
                }),
            );
            start = end;
        }
    }
    spans
}
