//! Detects the languages of a sample of organisations' names. They decide which stop words and
//! short legal forms are removed: "SA" is a legal form in French names, but not in English ones.
//!
//! A legal form or a common word in a name is a **sign** of the languages that have it. Many signs
//! belong to several languages, so the fewest languages are chosen that explain what was seen.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::sample::Sample;
use crate::config::lexicon::{self, EACH_LANGUAGE};
use crate::prepare::field::clean::fold::fold;
use crate::prepare::field::clean::legal_form::{self, Form, Scope};

/// A language is chosen only if it explains at least one word or legal form for this many names.
const RAREST: usize = 1000;

pub(super) fn of(names: &Sample) -> Vec<String> {
    let all_signs = |counts_short_fronts| {
        Vec::from_iter(
            names.distinct().into_iter().flat_map(|name| signs(name, counts_short_fronts)),
        )
    };
    let [sure, with_short_fronts] = [false, true].map(all_signs);
    // A short form in front, as in "UAB Vilnis", may be initials. It counts only if several names
    // have one.
    let mut signs =
        if with_short_fronts.len() >= sure.len() + 2 { with_short_fronts } else { sure };
    let fewest = names.rows.len().div_ceil(RAREST).max(1);
    let codes = Vec::from_iter(lexicon::codes());
    // A tie goes to the language with the most common words in the lexicon, as the likelier.
    let size = |&language: &usize| EACH_LANGUAGE[language].organisations.common_words.len();
    let mut found = Vec::new();
    loop {
        let explained =
            |&language: &usize| signs.iter().filter(|&sign| sign >> language & 1 == 1).count();
        let best =
            (0..codes.len()).rev().max_by_key(|language| (explained(language), size(language)));
        let Some(best) = best.filter(|best| explained(best) >= fewest) else { return found };
        signs.retain(|sign| sign >> best & 1 == 0);
        found.push(codes[best].to_owned());
    }
}

/// Finds the legal form and the common words in a name, and returns for each a bit mask of the
/// languages that have it.
fn signs(raw: &str, counts_short_fronts: bool) -> Vec<u64> {
    let scope = Scope { is_cyrillic: raw.contains(legal_form::is_cyrillic), languages: u64::MAX };
    let folded = fold(raw);
    let words = Vec::from_iter(folded.split_ascii_whitespace());
    // A short legal form at the front of a name may be initials, so it is weak evidence of a
    // language.
    let is_telling = |(form, _): &(Form, usize)| {
        form.letters > 3 || form.letters == 3 && (counts_short_fronts || !raw.is_ascii())
    };
    let in_front = || legal_form::at_start(&words, scope).filter(is_telling);
    let form = legal_form::at_end(&words, 1, scope).or_else(in_front);
    let of_word = |word: &&str| SIGNS.get(word).copied();
    // A short word counts only inside a name. "La Perla" and "De Vere" may be names in any
    // language, but "Caja de Ahorros" is Spanish.
    let is_inside = |at: usize| at > 0 && at + 1 < words.len();
    let telling = words.iter().enumerate().filter(|&(at, word)| is_inside(at) || word.len() > 3);
    telling
        .filter_map(|(_, word)| of_word(word))
        .chain(form.map(|(form, _)| form.languages))
        .collect()
}

/// Every stop word and common word, with a bit mask of the languages that have it.
static SIGNS: LazyLock<HashMap<&str, u64>> = LazyLock::new(|| {
    let mut signs = HashMap::default();
    for (lexicon, language) in EACH_LANGUAGE.iter().zip(0..) {
        let lists = &lexicon.organisations;
        for word in lists.stop_words.iter().chain(&lists.common_words) {
            *signs.entry(word.as_str()).or_default() |= 1 << language;
        }
    }
    signs
});

#[cfg(test)]
mod tests {
    use super::*;

    fn languages(names: &[&str]) -> Vec<String> {
        of(&Sample { rows: names.iter().map(|&name| Some(name.into())).collect() })
    }

    #[test]
    fn initials_in_front_show_no_language_but_a_form_at_the_end_does() {
        assert_eq!(languages(&["AB Foods", "Orr Valves Ltd", "La Perla Inc"]), ["en"]);
        assert_eq!(languages(&["AB Foods", "Orr Valves Ltd", "Tarnvik AB"]), ["en", "sv"]);
        assert_eq!(languages(&["UAB Vilnis", "UAB Orr"]), ["lt"]);
        assert_eq!(languages(&["SAS Quillon", "SAS Quillon Inc"]), ["en"]);
    }

    #[test]
    fn a_form_of_many_languages_goes_to_the_one_that_is_there_anyway() {
        assert_eq!(languages(&["Alcor SL", "Olmedran SA", "Caja de Haro"]), ["es"]);
    }
}
