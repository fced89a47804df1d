//! Prepares a record's text for an embedding model. Unlike other cleaning, this keeps the text's
//! script, its accents and its whole length, all of which the model can use.

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

use super::placeholder::is_placeholder;

/// Joins a record's cells into one lower-case text, and applies the `replacements` to its words.
/// The words to be replaced must be in lower case.
pub(crate) fn text<'a>(
    cells: impl Iterator<Item = &'a str>,
    replacements: &[(String, String)],
) -> Option<String> {
    let replacement = |word: &str| {
        replacements.iter().find(|(replaced, _)| replaced == word).map(|(_, other)| other.as_str())
    };
    let mut words = Vec::<String>::new();
    for cell in cells.filter(|cell| !is_placeholder(cell)) {
        let plain = html_escape::decode_html_entities(cell)
            .replace(['\'', '’', '™'], "")
            .nfkc()
            .collect::<String>()
            .to_lowercase();
        for word in plain
            .split(|c: char| !c.is_alphanumeric() && !is_combining_mark(c) && c != '.')
            .flat_map(without_stops)
        {
            // A unit becomes a separate word even where it is joined to its number, as in `128gb`.
            let (number, unit) =
                word.split_at(word.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(0));
            match (replacement(word), replacement(unit)) {
                (Some(other), _) => words.push(other.into()),
                (None, Some(other)) => words.extend([number.into(), other.into()]),
                (None, None) if !unit.contains(char::is_numeric) => {
                    words.extend([number.into(), unit.into()])
                }
                (None, None) => words.push(word.into()),
            }
        }
    }
    words.retain(|word| !word.is_empty());
    (!words.is_empty()).then(|| words.join(" "))
}

/// Splits a word at its full stops, unless it starts with a digit and so may be a decimal number.
fn without_stops(word: &str) -> impl Iterator<Item = &str> {
    let is_decimal = word.starts_with(|c: char| c.is_ascii_digit());
    word.trim_end_matches('.').split(move |c| c == '.' && !is_decimal)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn replacements_take_whole_words_and_units() {
        let table =
            [("blk", "black"), ("gb", "gigabytes"), ("new", "")].map(|(a, b)| (a.into(), b.into()));
        let clean = |cells: &[&str]| text(cells.iter().copied(), &table);
        assert_eq!(
            clean(&["NEW Phone™ 128GB, BLK.", "N/A", "6.1\""]).unwrap(),
            "phone 128 gigabytes black 6.1"
        );
        assert_eq!(clean(&["Blkout RGB x5gb 15Pro 40x9"]).unwrap(), "blkout rgb x5gb 15 pro 40x9");
        assert_eq!(clean(&["Caf&eacute; Москва"]).unwrap(), "café москва");
        assert_eq!(clean(&["new"]), None);
        assert_eq!(clean(&[&"word ".repeat(2000)]).unwrap().len(), 9999);
    }
}
