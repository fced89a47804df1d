//! Takes a value, and gives it as it was before an earlier system read its UTF-8 as Windows-1252.
//!
//! This is damage to single values, beside sound ones in the same file, so no encoding reads both.

use encoding_rs::WINDOWS_1252;

/// None for sound text, which is almost never valid UTF-8 once it is encoded so.
pub(super) fn repaired(text: &str) -> Option<String> {
    // The first bytes of Latin, Greek, Cyrillic, Hebrew, Arabic and all longer characters. `É` and
    // `ß` are not among them, so `CAFÉ®` is left alone.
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
