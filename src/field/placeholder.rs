//! What people type when they have nothing to say.

/// Whether a value is blank or stands for "unknown". Case and punctuation do not matter.
#[rustfmt::skip]
pub(crate) fn is_placeholder(text: &str) -> bool {
    let (mut letters, mut length) = ([0; 14], 0);
    for c in text.chars().filter(|c| c.is_alphanumeric()) {
        if length == letters.len() || !c.is_ascii() {
            return false;
        }
        letters[length] = (c as u8).to_ascii_lowercase();
        length += 1;
    }
    match &letters[..length] {
        | b"" | b"na" | b"nan" | b"nil" | b"null" | b"none" | b"blank" | b"empty" | b"missing"
        | b"unknown" | b"unk" | b"notknown" | b"undefined" | b"unspecified" | b"unavailable"
        | b"notavailable" | b"notapplicable" | b"notprovided" | b"notspecified" | b"notstated"
        | b"notgiven" | b"notsupplied" | b"notdisclosed" | b"undisclosed" | b"withheld"
        | b"redacted" | b"nodata" | b"noname" | b"tba" | b"tbc" | b"tbd"
        | b"unbekannt" | b"keineangabe" | b"inconnu" | b"desconocido" | b"sindatos"
        | b"sconosciuto" | b"onbekend" | b"nvt" | b"brak" => true,
        [first @ (b'0' | b'x'), rest @ ..] => rest.len() >= 2 && rest.iter().all(|c| c == first),
        _ => false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn placeholders_are_told_from_short_values() {
        for text in ["", " - ", "N/A", "n.a.", "UNKNOWN", "Not Applicable", "00000000", "xxx"] {
            assert!(is_placeholder(text), "{text}");
        }
        for text in ["0", "X", "Nilsson", "Unknown Pleasures", "山"] {
            assert!(!is_placeholder(text), "{text}");
        }
    }
}
