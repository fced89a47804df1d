//! What people type when they have nothing to say.

#[rustfmt::skip]
const WORDS: [&str; 39] = [
    "na", "nan", "nil", "null", "none", "blank", "empty", "missing", "unknown", "unk", "notknown",
    "undefined", "unspecified", "unavailable", "notavailable", "notapplicable", "notprovided",
    "notspecified", "notstated", "notgiven", "notsupplied", "notdisclosed", "undisclosed", "withheld",
    "redacted", "nodata", "noname", "tba", "tbc", "tbd", "unbekannt", "keineangabe", "inconnu",
    "desconocido", "sindatos", "sconosciuto", "onbekend", "nvt", "brak",
];

/// By two first letters, a bit for each third one that a placeholder has. These rule out most values.
static STARTS: [[u32; 32]; 32] = {
    let (mut starts, mut at) = ([[0; 32]; 32], 0);
    while at < WORDS.len() {
        if let [first, second, third, ..] = *WORDS[at].as_bytes() {
            starts[first as usize % 32][second as usize % 32] |= 1 << (third % 32);
        }
        at += 1;
    }
    starts
};

/// Whether a value is blank or stands for "unknown". Case and punctuation do not matter.
#[inline]
pub(crate) fn is_placeholder(text: &str) -> bool {
    let is_ruled_out = matches!(*text.as_bytes(), [first, second, third, ..]
        if first.is_ascii_alphanumeric() & second.is_ascii_alphanumeric() & third.is_ascii_alphanumeric()
            & (STARTS[usize::from(first % 32)][usize::from(second % 32)] >> (third % 32) & 1 == 0)
            & (first % 32 != second % 32)
            & ([first, second, third] != *b"Err") & ([first, second, third] != *b"Feh"));
    !is_ruled_out && spells_placeholder(text)
}

/// A formula's failure, such as `#REF!`, in whichever language the spreadsheet spoke.
pub(crate) fn is_spreadsheet_error(text: &str) -> bool {
    /// Those that lack the usual `!`, `?` or `/`.
    const BARE: [&str; 7] = ["NV", "YOK", "HIÁNYZIK", "NENÍ_K_DISPOZICI", "GETTING_DATA", "Error", "Deleted"];
    if !matches!(text.as_bytes().first(), Some(b'#' | b'=' | b' ' | b'E' | b'F')) {
        return false;
    }
    let text = text.trim().trim_start_matches('=');
    // LibreOffice numbers its own.
    if let Some(number) = text.strip_prefix("Err:").or_else(|| text.strip_prefix("Fehler:")) {
        return number.len() == 3 && number.bytes().all(|digit| digit.is_ascii_digit());
    }
    let Some(code) = text.strip_prefix('#') else { return false };
    let is_code = |code: &str| {
        code.chars().any(char::is_alphabetic)
            && code.trim_end().chars().all(|c| c.is_alphabetic() || "/0_.¡¿".contains(c))
    };
    let is_not_available = |code: &str| matches!(code.chars().collect::<Vec<_>>()[..], [a, '/', b] if a.is_alphabetic() && b.is_alphabetic());
    // An add-in may give its reason after `#N/A`.
    code.strip_suffix(['!', '?', ';']).is_some_and(is_code)
        || code.split(' ').next().is_some_and(is_not_available)
        || BARE.iter().any(|bare| bare.to_lowercase() == code.to_lowercase())
}

fn spells_placeholder(text: &str) -> bool {
    if is_spreadsheet_error(text) {
        return true;
    }
    let (mut letters, mut length) = ([0; 14], 0);
    for c in text.chars().filter(|c| c.is_alphanumeric()) {
        if length == letters.len() || !c.is_ascii() {
            return false;
        }
        letters[length] = (c as u8).to_ascii_lowercase();
        length += 1;
    }
    match &letters[..length] {
        [] => true,
        [first @ (b'0' | b'x'), rest @ ..] => rest.len() >= 2 && rest.iter().all(|c| c == first),
        [b'1'..=b'9', ..] => false,
        letters => WORDS.iter().any(|word| word.as_bytes() == letters),
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded::property_config())]

        #[test]
        fn ruling_out_by_the_start_changes_nothing(text in "[nNaAiIlLtTbBcx0 /é]{0,4}") {
            prop_assert_eq!(is_placeholder(&text), spells_placeholder(&text));
        }
    }

    #[test]
    fn placeholders_are_told_from_short_values() {
        let spellings = ["", " - ", "N/A", "n.a.", "UNKNOWN", "Not Applicable", "00000000", "Xxx"];
        for text in spellings.into_iter().chain(WORDS) {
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
