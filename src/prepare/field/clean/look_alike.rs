//! Repairs words that mix Latin letters with the Cyrillic or Greek ones that look the same.
//!
//! Someone who types "Caxapница" without switching keyboards means "Сахарница". The two look alike
//! on the screen, but folding spells them "caxapnitsa" and "sakharnitsa".

/// The letters of one script that have a Latin twin, and those twins in the same order.
struct Twins {
    is_of_script: fn(char) -> bool,
    native: &'static str,
    latin: &'static str,
}

const SCRIPTS: [Twins; 2] = [
    Twins {
        is_of_script: |c| matches!(c, '\u{400}'..='\u{52f}'),
        native: "АВСЕНІЈКМОРЅТХУасеіјкорѕху",
        latin: "ABCEHIJKMOPSTXYaceijkopsxy",
    },
    Twins {
        is_of_script: |c| matches!(c, '\u{370}'..='\u{3ff}'),
        native: "ΑΒΕΖΗΙΚΜΝΟΡΤΥΧοικνυ",
        latin: "ABEZHIKMNOPTYXoikvu",
    },
];

/// Letters that only Serbian and Macedonian have among the twins. They turn into Latin ones, but a
/// Latin "S" or "J" is no sign of Cyrillic.
const SELDOM_TYPED: &str = "SJsj";

/// Returns the text with each word in one script, or `None` if it has only one script already.
pub(super) fn repaired(text: &str) -> Option<String> {
    if !text.bytes().any(|byte| byte.is_ascii_alphabetic()) {
        return None;
    }
    let twins = SCRIPTS.iter().find(|twins| text.contains(twins.is_of_script))?;
    let is_native_text = twins.shows_native(text) && !twins.shows_latin(text);
    let mend = |word: &str| {
        let is_mixed = word.contains(twins.is_of_script);
        let to_native = match (twins.shows_native(word), twins.shows_latin(word)) {
            (true, true) => return word.to_owned(),
            (native, latin) if native || latin => native,
            _ if is_mixed => !twins.shows_latin(text) || twins.shows_native(text),
            // A word of Latin twins alone, such as "OOO", follows the rest of the text.
            _ => is_native_text && !is_roman_numeral(word),
        };
        let (from, to) =
            if to_native { (twins.latin, twins.native) } else { (twins.native, twins.latin) };
        let swap = |c| from.chars().zip(to.chars()).find(|twin| twin.0 == c).map_or(c, |t| t.1);
        word.chars().map(swap).collect()
    };
    Some(text.split_inclusive(|c: char| !c.is_alphabetic()).map(mend).collect())
}

impl Twins {
    /// Returns whether a text has a letter of this script that looks like no Latin one.
    fn shows_native(&self, text: &str) -> bool {
        text.contains(|c| (self.is_of_script)(c) && !self.native.contains(c))
    }

    /// Returns whether a text has a Latin letter that looks like none of this script.
    fn shows_latin(&self, text: &str) -> bool {
        text.contains(|c: char| {
            c.is_ascii_alphabetic() && (!self.latin.contains(c) || SELDOM_TYPED.contains(c))
        })
    }
}

fn is_roman_numeral(word: &str) -> bool {
    word.chars().filter(|c| c.is_alphabetic()).all(|c| matches!(c, 'I' | 'X'))
}

#[cfg(test)]
mod tests {
    use crate::prepare::field::clean::fold::fold;

    #[test]
    fn a_twin_letter_folds_as_the_letter_that_was_meant() {
        for (typed, meant) in [
            ("ООО \"Caxapница\"", "ООО \"Сахарница\""),
            ("AO TEXHOPECУPC-ЛЮКС", "АО ТЕХНОРЕСУРС-ЛЮКС"),
            ("TOB «Днiстер»", "ТОВ «Дністер»"),
            ("NHΣIΩTIKH A.E.", "ΝΗΣΙΩΤΙΚΗ Α.Ε."),
            ("Orr Сonsulting", "Orr Consulting"),
        ] {
            assert_ne!(typed, meant);
            assert_eq!(fold(typed), fold(meant));
        }
    }

    #[test]
    fn a_latin_word_beside_cyrillic_ones_stays_latin() {
        assert_eq!(fold("ООО COMPACT"), "ooo compact");
        assert_eq!(fold("Завод Nexa XXI"), "zavod nexa xxi");
        assert_eq!(fold("Вектор XXI"), "vektor xxi");
    }
}
