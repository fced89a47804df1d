//! Recognises placeholders: what people type when they have no value, such as "N/A", and what
//! spreadsheets leave when a formula fails. Two placeholders must never count as agreeing.

use std::sync::LazyLock;

use smallvec::SmallVec;

use crate::config::lexicon::LEXICON;

/// A filter on the first three letters of placeholders, which rules out most values quickly. It is
/// indexed by the first two letters, and has a bit for each third letter that can follow them.
static STARTS: LazyLock<[[u32; 32]; 32]> = LazyLock::new(|| {
    let mut starts = [[0; 32]; 32];
    for word in LEXICON.values.placeholders.iter().chain(&LEXICON.values.numbered_errors) {
        if let [first, second, third, ..] = *word.as_bytes() {
            starts[usize::from(first % 32)][usize::from(second % 32)] |= 1 << (third % 32);
        }
    }
    starts
});

/// The longest run of `0` or of `x` that counts as a placeholder. A longer run may be a real code.
const LONGEST_FILLER: usize = 14;

static MOST_BYTES: LazyLock<usize> = LazyLock::new(|| {
    LEXICON.values.placeholders.iter().map(String::len).fold(LONGEST_FILLER, usize::max)
});

/// Returns whether a value is blank or stands for "unknown". Case and punctuation do not matter.
#[inline]
pub(crate) fn is_placeholder(text: &str) -> bool {
    let is_ruled_out = || {
        let mut letters =
            text.bytes().filter(|byte| byte.is_ascii_alphanumeric() | !byte.is_ascii());
        match [letters.next(), letters.next(), letters.next()] {
            [Some(b'1'..=b'9'), ..] => true,
            [Some(first), Some(second), Some(third)] => {
                (first | second | third).is_ascii()
                    & (STARTS[usize::from(first % 32)][usize::from(second % 32)] >> (third % 32)
                        & 1
                        == 0)
                    & ![second, third].iter().all(|other| other.eq_ignore_ascii_case(&first))
            }
            _ => false,
        }
    };
    let may_be_error = matches!(text.as_bytes(), [b'#' | b'=' | b' ', ..]);
    (may_be_error || !is_ruled_out()) && spells_placeholder(text)
}

/// Returns whether a cell is a formula's error, such as `#REF!`, in any spreadsheet's language.
pub(crate) fn is_spreadsheet_error(text: &str) -> bool {
    let is_numbered = matches!(text.trim_end().as_bytes(), [.., b':', _, _, _]);
    if !is_numbered && !matches!(text.as_bytes().first(), Some(b'#' | b'=' | b' ')) {
        return false;
    }
    let text = text.trim().trim_start_matches('=');
    let after_word = |word: &String| text.strip_prefix(word)?.strip_prefix(':');
    if let Some(number) = LEXICON.values.numbered_errors.iter().find_map(after_word) {
        return number.len() == 3 && number.bytes().all(|digit| digit.is_ascii_digit());
    }
    let Some(code) = text.strip_prefix('#') else { return false };
    let is_code = |code: &str| {
        code.chars().any(char::is_alphabetic)
            && code.trim_end().chars().all(|c| c.is_alphabetic() || "/0_.¡¿".contains(c))
    };
    let is_not_available = |code: &str| matches!(code.chars().collect::<Vec<_>>()[..], [a, '/', b] if a.is_alphabetic() && b.is_alphabetic());
    // A spreadsheet add-in may give a reason after the error, as in `#N/A Field`.
    code.strip_suffix(['!', '?', ';']).is_some_and(is_code)
        || code.split(' ').next().is_some_and(is_not_available)
        || LEXICON
            .values
            .spreadsheet_errors
            .iter()
            .any(|bare| bare.to_lowercase() == code.to_lowercase())
}

fn spells_placeholder(text: &str) -> bool {
    if is_spreadsheet_error(text) {
        return true;
    }
    let most_bytes = *MOST_BYTES;
    if text.bytes().filter(u8::is_ascii_alphanumeric).count() > most_bytes {
        return false;
    }
    let mut letters = SmallVec::<[u8; 32]>::new();
    for c in text.chars().filter(|c| c.is_alphanumeric()).flat_map(char::to_lowercase) {
        if letters.len() + c.len_utf8() > most_bytes {
            return false;
        }
        letters.extend_from_slice(c.encode_utf8(&mut [0; 4]).as_bytes());
    }
    match &letters[..] {
        [] => true,
        [first @ (b'0' | b'x'), rest @ ..] => {
            (2..LONGEST_FILLER).contains(&rest.len()) && rest.iter().all(|c| c == first)
        }
        [b'1'..=b'9', ..] => false,
        letters => LEXICON.values.placeholders.iter().any(|word| word.as_bytes() == letters),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::seeded::property_config())]

        #[test]
        fn ruling_out_by_the_start_changes_nothing(text in "[nNaAiIlLtTbBcxX01 /é#!]{0,5}") {
            prop_assert_eq!(is_placeholder(&text), spells_placeholder(&text));
        }
    }

    #[test]
    fn placeholders_are_told_from_short_values() {
        let spellings = ["", " - ", "N/A", "n.a.", "UNKNOWN", "Not Applicable", "00000000", "Xxx"];
        for text in
            spellings.into_iter().chain(LEXICON.values.placeholders.iter().map(String::as_str))
        {
            assert!(is_placeholder(text), "{text}");
        }
        for text in [
            "#REF!",
            "#DIV/0!",
            " #NAME?",
            "#¡VALOR!",
            "#ССЫЛКА!",
            "#Н/Д",
            "#NV",
            "#NOM ?",
            "=#REF!",
            "Fehler:502",
            "#N/A Field",
            "Err:502",
        ] {
            assert!(is_placeholder(text), "{text}");
        }
        for text in [
            "#1 Auto Parts",
            "#12/B",
            "#Hashtag Media",
            "Errol",
            "0",
            "X",
            "Nilsson",
            "Unknown Pleasures",
            "山",
        ] {
            assert!(!is_placeholder(text), "{text}");
        }
    }
}
