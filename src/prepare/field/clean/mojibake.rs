//! Repairs text such as `HÃ´tel`, whose UTF-8 an earlier system read as Windows-1252.
//!
//! The damage is to single values, beside sound values in the same file, so choosing another
//! encoding for the file cannot mend it.

use encoding_rs::WINDOWS_1252;

/// Returns the repaired text, or `None` if the text is sound. Sound text is almost never valid
/// UTF-8 once it has been encoded as Windows-1252.
pub(super) fn repaired(text: &str) -> Option<String> {
    // These characters are what the first UTF-8 byte of a Latin, Greek, Cyrillic, Hebrew, Arabic or
    // three-byte character is misread as. `É` and `ß` are not among them, so `CAFÉ®` is left alone.
    let is_lead = |c| matches!(c, 'Â'..='Å' | 'È' | 'Î'..='Ò' | '×'..='Ù' | 'à'..='ï');
    let mut pairs = text.chars().zip(text.chars().skip(1));
    pairs.find(|&(lead, next)| is_lead(lead) && !next.is_ascii())?;
    let (bytes, _, is_lossy) = WINDOWS_1252.encode(text);
    String::from_utf8(bytes.into_owned()).ok().filter(|_| !is_lossy)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn misread_text_is_restored_and_sound_text_is_not_touched() {
        for text in ["Hôtel Écluse", "Spółka", "Ромашка", "山田製作所", "Orr’s"] {
            let misread = WINDOWS_1252.decode_without_bom_handling(text.as_bytes()).0;
            assert_eq!(repaired(&misread).as_deref(), Some(text));
            assert_eq!(repaired(text), None);
        }
        assert_eq!(["CAFÉ®", "Conceição", "„Groß“", "Åäö"].map(repaired), [const { None }; 4]);
    }
}
