//! Extracts from a product's title what tells it from its variants: numbers with their units,
//! colours and editions.
//!
//! Each is written `kind=value`, and a number without a unit has an empty kind. "Phone 15 Pro 1 TB"
//! gives `=15`, `edition=pro` and `gb=1024`.

use unicode_normalization::UnicodeNormalization;

use crate::config::lexicon::LEXICON;

pub(crate) const COLOUR: &str = "colour";
pub(crate) const EDITION: &str = "edition";

/// Returns the specifications in a product's title, each as `kind=value`.
pub(crate) fn all(raw: &str) -> Vec<String> {
    const MOST_BYTES: usize = 2000;
    let text = raw[..raw.floor_char_boundary(MOST_BYTES)].nfkc().collect::<String>().to_lowercase();
    let pieces = pieces(&text);
    let mut found = Vec::new();
    for (at, &piece) in pieces.iter().enumerate() {
        let next = |steps: usize| pieces.get(at + steps).copied().unwrap_or("");
        if let Some(number) = piece
            .starts_with(|c: char| c.is_ascii_digit())
            .then(|| super::number::parse(piece))
            .flatten()
        {
            let after = if matches!(next(1), " " | "-") && next(2).len() > 1 { 2 } else { 1 };
            // A letter with a digit after it, as in `12w34`, is part of a model code and not a
            // unit.
            let unit = unit(next(after), number)
                .filter(|_| !next(after + 1).starts_with(|c: char| c.is_ascii_digit()));
            // A number with a fraction is a measurement even if its unit is unknown, so it gets the
            // unit `?`.
            let (unit, factor) =
                unit.unwrap_or((if number.fract() == 0.0 { "" } else { "?" }, 1.0));
            found.push(format!("{unit}={}", (number * factor * 1000.0).round() / 1000.0));
        } else if piece == "+" && at > 0 && pieces[at - 1] != " " && next(1).trim().is_empty() {
            found.push(format!("{EDITION}=plus"));
        } else {
            found.extend(variant(piece).map(|(kind, value)| format!("{kind}={value}")));
        }
    }
    found
}

/// Splits text into numbers, runs of letters, and single other characters.
fn pieces(mut text: &str) -> Vec<&str> {
    let mut pieces = Vec::new();
    while let Some(first) = text.chars().next() {
        let goes_on = |&(at, c): &(usize, char)| match first {
            '0'..='9' => {
                c.is_ascii_digit()
                    || matches!(c, '.' | ',')
                        && text[at + 1..].starts_with(|c: char| c.is_ascii_digit())
            }
            _ => at == 0 || first.is_alphabetic() && c.is_alphabetic(),
        };
        let (piece, rest) = text.split_at(
            text.char_indices()
                .find(|character| !goes_on(character))
                .map_or(text.len(), |(at, _)| at),
        );
        pieces.push(piece);
        text = rest;
    }
    pieces
}

/// Looks up the `word` after a number, and returns the standard unit with the factor that converts
/// to it. For example, `kg` gives `g` and 1000.
fn unit(word: &str, number: f64) -> Option<(&'static str, f64)> {
    // Shops write sizes of memory as `256G`, which must not be read as grams.
    let is_memory = word == "g" && [16.0, 32.0, 64.0, 128.0, 256.0, 512.0].contains(&number);
    let (unit, factor) = LEXICON.products.units.get(if is_memory { "gb" } else { word })?;
    Some((unit, *factor))
}

fn variant(word: &str) -> Option<(&'static str, &str)> {
    let colour = LEXICON.products.colours.get(word).map(|colour| (COLOUR, colour.as_str()));
    colour.or_else(|| LEXICON.products.editions.contains(word).then_some((EDITION, word)))
}

#[cfg(test)]
mod tests {
    #[test]
    fn numbers_keep_their_units() {
        let all = |title| super::all(title).join(" ");
        assert_eq!(
            all("Phone 15Pro 6.1\" 1 TB BLK"),
            "=15 edition=pro in=6.1 gb=1024 colour=black"
        );
        assert_eq!(
            all("S24+ 5G 256G, 1,5 l KX-12W34"),
            "=24 edition=plus g=5 gb=256 ?=1.5 =12 =34"
        );
        assert_eq!(all("Tea 0.5kg 3-pack"), "g=500 pack=3");
    }
}
