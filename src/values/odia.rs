//! Odia script in the Latin letters that people use for their own names.

use compact_str::CompactString;

const VIRAMA: char = '୍';
const NUKTA: char = '଼';

pub fn is_odia(letter: char) -> bool {
    ('\u{b00}'..='\u{b7f}').contains(&letter)
}

/// Spells a word in Latin letters, keeping each consonant's inherent `a`: ରମେଶ is `ramesha`.
pub fn romanise(word: &str) -> CompactString {
    let mut latin = CompactString::default();
    let mut vowel_pending = false;
    for letter in word.chars().filter(|letter| *letter != NUKTA) {
        if let Some(sign) = vowel_sign(letter) {
            latin.push_str(sign);
            vowel_pending = false;
            continue;
        }
        if vowel_pending {
            latin.push('a');
        }
        let consonant = consonant(letter);
        vowel_pending = consonant.is_some();
        match consonant.or_else(|| standalone(letter)) {
            Some(sound) => latin.push_str(sound),
            None => latin.push(letter),
        }
    }
    if vowel_pending {
        latin.push('a');
    }
    latin
}

fn vowel_sign(letter: char) -> Option<&'static str> {
    Some(match letter {
        VIRAMA => "",
        'ା' => "a",
        'ି' | 'ୀ' => "i",
        'ୁ' | 'ୂ' => "u",
        'ୃ' => "ru",
        'େ' => "e",
        'ୈ' => "ai",
        'ୋ' => "o",
        'ୌ' => "au",
        _ => return None,
    })
}

fn standalone(letter: char) -> Option<&'static str> {
    Some(match letter {
        'ଅ' | 'ଆ' => "a",
        'ଇ' | 'ଈ' => "i",
        'ଉ' | 'ଊ' => "u",
        'ଋ' => "ru",
        'ଏ' => "e",
        'ଐ' => "ai",
        'ଓ' => "o",
        'ଔ' => "au",
        'ଂ' | 'ଁ' => "n",
        'ଃ' => "h",
        _ => return None,
    })
}

fn consonant(letter: char) -> Option<&'static str> {
    Some(match letter {
        'କ' => "k",
        'ଖ' => "kh",
        'ଗ' => "g",
        'ଘ' => "gh",
        'ଚ' | 'ଛ' => "ch",
        'ଜ' | 'ଯ' => "j",
        'ଝ' => "jh",
        'ଟ' | 'ତ' => "t",
        'ଠ' | 'ଥ' => "th",
        'ଡ' | 'ଦ' => "d",
        'ଢ' | 'ଧ' => "dh",
        'ଙ' | 'ଞ' | 'ଣ' | 'ନ' => "n",
        'ପ' => "p",
        'ଫ' => "ph",
        'ବ' => "b",
        'ଭ' => "bh",
        'ମ' => "m",
        'ୟ' => "y",
        'ର' => "r",
        'ଲ' | 'ଳ' => "l",
        'ଵ' | 'ୱ' => "w",
        'ଶ' | 'ଷ' => "sh",
        'ସ' => "s",
        'ହ' => "h",
        _ => return None,
    })
}
