//! Folding is the first step of most cleaning. It turns any text into lower-case words, one space
//! apart, without accents or punctuation: "Société d’Éclairage™" becomes "societe declairage".

use std::sync::LazyLock;

use unicode_normalization::UnicodeNormalization;
use unicode_normalization::char::is_combining_mark;

/// Folding ignores a text past this many bytes, which bounds the cost of comparing two values.
const MOST_BYTES: usize = 2000;

pub(crate) fn fold(raw: &str) -> String {
    let raw = &raw[..raw.floor_char_boundary(MOST_BYTES)];
    let decoded =
        if raw.contains('&') { html_escape::decode_html_entities(raw) } else { raw.into() };
    if decoded.is_ascii() { fold_ascii(decoded.as_bytes()) } else { fold_any(&decoded) }
}

fn fold_any(text: &str) -> String {
    let repaired = super::mojibake::repaired(text);
    let text = repaired.as_deref().unwrap_or(text);
    let in_one_script = super::look_alike::repaired(text);
    let text = in_one_script.as_deref().unwrap_or(text);
    in_ascii(text).map_or_else(|| fold_by_characters(text), |ascii| fold_ascii(&ascii))
}

/// Spells a text in ASCII that folds as it does, if all its characters are Latin, Greek or Cyrillic
/// ones that fold the same wherever they stand. That spares most texts Unicode's slow tables.
fn in_ascii(text: &str) -> Option<Vec<u8>> {
    static SPELLINGS: LazyLock<Vec<Option<String>>> = LazyLock::new(|| {
        let spelling = |c: char| {
            let between = fold_by_characters(&format!("a{c}a"));
            let spelling = between.strip_prefix('a')?.strip_suffix('a')?;
            (spelling.is_ascii() && !is_combining_mark(c)).then(|| spelling.to_owned())
        };
        ('\0'..='\u{52f}').map(spelling).collect()
    });
    let mut ascii = Vec::with_capacity(text.len());
    for c in text.chars() {
        ascii.extend(SPELLINGS.get(c as usize)?.as_ref()?.bytes());
    }
    Some(ascii)
}

fn fold_by_characters(text: &str) -> String {
    let mut folded = Folded { text: String::with_capacity(text.len()), gap: false };
    text.chars().filter(|c| !is_decoration(*c)).nfkc().for_each(|c| folded.push(c));
    folded.text
}

/// Folds ASCII text. The loop writes every byte and then decides whether to keep it, so that it has
/// no branch to mispredict.
fn fold_ascii(text: &[u8]) -> String {
    let mut folded = vec![0; text.len()];
    let mut length = 0;
    let mut in_word = false;
    for &byte in text.iter().filter(|byte| !matches!(byte, b'\'' | b'`' | b'?')) {
        let is_letter = byte.is_ascii_alphanumeric();
        folded[length] = if is_letter { byte | b' ' } else { b' ' };
        length += usize::from(is_letter | std::mem::replace(&mut in_word, is_letter));
    }
    folded.truncate(length.saturating_sub(usize::from(!in_word)));
    String::from_utf8(folded).expect("it is ASCII")
}

struct Folded {
    text: String,
    /// Whether a space is owed before the next letter.
    gap: bool,
}

impl Folded {
    fn push_ascii(&mut self, byte: u8) {
        match byte {
            _ if byte.is_ascii_alphanumeric() => self.push_letter(byte.to_ascii_lowercase().into()),
            b'\'' | b'`' | b'?' => {}
            _ => self.gap = true,
        }
    }

    fn push(&mut self, c: char) {
        match c {
            _ if c.is_ascii() => self.push_ascii(c as u8),
            // Drop accents that found no letter to combine with, and Arabic's optional vowels.
            '\u{300}'..='\u{36f}' | '\u{64b}'..='\u{652}' => {}
            // Most kana and Chinese characters are known to be letters without case.
            '\u{3041}'..='\u{3096}' | '\u{30a1}'..='\u{30fa}' | '\u{4e00}'..='\u{9fff}' => {
                self.push_letter(c)
            }
            _ if !c.is_alphanumeric() && !is_combining_mark(c) => self.gap = true,
            _ if is_transliterated(c) || c.is_numeric() && !is_unspaced(c) => {
                let letters = deunicode::deunicode_char(c).unwrap_or_default().bytes();
                letters.filter(u8::is_ascii_alphanumeric).for_each(|byte| self.push_ascii(byte));
            }
            _ => c.to_lowercase().for_each(|c| self.push_letter(c)),
        }
    }

    fn push_letter(&mut self, c: char) {
        if let Some(last) = self.text.chars().next_back() {
            // In a script without spaces, such as Chinese, a space means nothing and is dropped. A
            // change between such a script and another always starts a new word.
            let space = match (is_unspaced(last), is_unspaced(c)) {
                (false, false) => self.gap,
                (before, after) => before != after,
            };
            if space {
                self.text.push(' ');
            }
        }
        self.gap = false;
        self.text.push(c);
    }
}

/// Returns whether a character is an apostrophe, a trade mark, invisible, or what is left of a
/// letter that an earlier system could not store. Such characters, and the question mark, are
/// dropped without splitting the word that they are in.
fn is_decoration(c: char) -> bool {
    matches!(c, '’' | '‘' | '´' | 'ʼ' | '™' | '®' | '©')
        || matches!(c, '\u{ad}' | '\u{200b}'..='\u{200d}' | '\u{feff}' | '\u{fffd}' | '¿')
}

/// Returns whether a character is Latin, Greek or Cyrillic, which folding spells in ASCII.
/// Transliterating other scripts would make different names equal.
fn is_transliterated(c: char) -> bool {
    matches!(c, '\u{80}'..='\u{52f}' | '\u{1e00}'..='\u{1fff}')
}

/// Returns whether a character is of a script in which spaces do not reliably separate words: Thai,
/// Lao, Burmese, Khmer, Japanese, Chinese or Korean.
pub(crate) fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{e00}'..='\u{eff}' | '\u{1000}'..='\u{109f}' | '\u{1780}'..='\u{17ff}')
        || matches!(c, '\u{3005}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{f900}'..='\u{faff}')
        || matches!(c, '\u{20000}'..='\u{3ffff}')
}

/// Returns a folded text without the second letter of `ae`, `oe`, `ue` and `aa`, so that "Müller"
/// and "Mueller" give the same bytes. Folding makes `u` of `ü` and `a` of `å`, while people who
/// lack those keys type `ue` and `aa`.
pub(crate) fn without_digraphs(folded: &str) -> impl Iterator<Item = u8> {
    let pairs = [b' '].into_iter().chain(folded.bytes()).zip(folded.bytes());
    let is_second = |pair: &(u8, u8)| matches!(pair, (b'a' | b'o' | b'u', b'e') | (b'a', b'a'));
    pairs.filter(move |pair| !is_second(pair)).map(|(_, letter)| letter)
}

/// Returns a function that tells whether a text has every word of a person's search, whatever their
/// case and accents. A word may be part of a longer one.
pub(crate) fn has_words(search: &str) -> impl Fn(&str) -> bool + Sync + use<> {
    let search = fold(search);
    move |text| {
        let text = fold(text);
        search.split_whitespace().all(|word| text.contains(word))
    }
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::config::lexicon::LEXICON;

    /// Words are looked up after folding, so a word that folding changes would never be found.
    #[test]
    fn the_lexicons_words_are_written_as_folding_leaves_them() {
        let organisations = &LEXICON.organisations;
        let addresses = &LEXICON.addresses;
        let lists = [
            &organisations.stop_words,
            &organisations.common_words,
            &LEXICON.people.titles,
            &LEXICON.people.given_names,
            &addresses.street_words,
            &addresses.before_numbers,
            &organisations.branch_endings,
            &organisations.branch_beginnings,
            &organisations.site_words,
            &organisations.kind_words,
            &organisations.parent_words,
            &organisations.status_words,
            &organisations.note_fillers,
            &organisations.reference_words,
            &organisations.number_words,
            &organisations.outlet_words,
            &organisations.series_words,
            &organisations.founding_words,
            &organisations.related_bodies,
        ];
        let marks =
            LEXICON.values.numerals.keys().chain(organisations.directions.values().flatten());
        let marks = marks.chain(&organisations.notes).chain(&organisations.addressee_phrases);
        for word in lists.into_iter().flatten().chain(addresses.abbreviations.keys()).chain(marks) {
            assert_eq!(fold(word), *word);
        }
    }

    proptest! {
        #![proptest_config(crate::base::seeded::property_config())]

        #[test]
        fn ascii_folds_as_any_text_does(text in "([ -~]|[a-c ']){0,12}") {
            prop_assert_eq!(fold_ascii(text.as_bytes()), fold_by_characters(&text));
        }

        #[test]
        fn spelling_in_ascii_changes_no_folding(text in "([\\x00-\\u{52f}]|[a-c 'é¨]){0,8}") {
            let ascii = in_ascii(&text).map(|ascii| fold_ascii(&ascii));
            prop_assert!(ascii.is_none_or(|ascii| ascii == fold_by_characters(&text)));
        }
    }

    #[test]
    fn case_accents_punctuation_and_entities_fall_away() {
        for (raw, folded) in [
            ("  Quill &amp; MARSH,  Architects. ", "quill marsh architects"),
            ("Société d’Éclairage™", "societe declairage"),
            ("Socie\u{301}te\u{301}", "societe"),
            ("Straße №５", "strasse no5"),
            ("„Пловдив“", "plovdiv"),
            ("山田 製作所3-9", "山田製作所 3 9"),
            ("भारत बैंक", "भारत बैंक"),
        ] {
            assert_eq!(fold(raw), folded);
        }
    }
}
