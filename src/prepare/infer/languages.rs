//! Takes a sample of organisations' names, and gives the languages that they are in.
//!
//! A name shows its language by its legal form and by the common words of the lexicon. Many forms
//! belong to several languages, so the fewest languages are chosen that explain what was seen.

use std::sync::LazyLock;

use foldhash::HashMap;

use super::sample::Sample;
use crate::config::lexicon::{self, EACH_LANGUAGE};
use crate::prepare::field::clean::fold::fold;
use crate::prepare::field::clean::legal_form::{self, Form, Scope};

/// A language counts once it explains one sign in so many names.
const RAREST: usize = 1000;

pub(super) fn of(names: &Sample) -> Vec<String> {
    let all_signs = |counts_short_fronts| {
        Vec::from_iter(
            names.distinct().into_iter().flat_map(|name| signs(name, counts_short_fronts)),
        )
    };
    let [sure, all] = [false, true].map(all_signs);
    // Several names that begin like "UAB Vilnis" are no accident.
    let mut signs = if all.len() >= sure.len() + 2 { all } else { sure };
    let fewest = names.rows.len().div_ceil(RAREST).max(1);
    let codes = Vec::from_iter(lexicon::codes());
    // In a tie, the language that the lexicon knows best is the likelier.
    let size = |&at: &usize| EACH_LANGUAGE[at].organisations.common_words.len();
    let mut found = Vec::new();
    loop {
        let explained = |&at: &usize| signs.iter().filter(|&sign| sign >> at & 1 == 1).count();
        let best = (0..codes.len()).rev().max_by_key(|at| (explained(at), size(at)));
        let Some(best) = best.filter(|best| explained(best) >= fewest) else { return found };
        signs.retain(|sign| sign >> best & 1 == 0);
        found.push(codes[best].to_owned());
    }
}

/// For each sign in a name, a bit for each language that has it.
fn signs(raw: &str, counts_short_fronts: bool) -> Vec<u64> {
    let scope = Scope { is_cyrillic: raw.contains(legal_form::is_cyrillic), languages: u64::MAX };
    let folded = fold(raw);
    let words = Vec::from_iter(folded.split_ascii_whitespace());
    // A few letters in front may be anyone's initials, which is the very thing to be decided.
    let is_telling = |(form, _): &(Form, usize)| {
        form.letters > 3 || form.letters == 3 && (counts_short_fronts || !raw.is_ascii())
    };
    let in_front = || legal_form::at_start(&words, scope).filter(is_telling);
    let form = legal_form::at_end(&words, 1, scope).or_else(in_front);
    let of_word = |word: &&str| SIGNS.get(word).copied();
    // "La Perla" and "De Vere" may be names in any language, but "Caja de Ahorros" is not.
    let is_inside = |at: usize| at > 0 && at + 1 < words.len();
    let telling = words.iter().enumerate().filter(|&(at, word)| is_inside(at) || word.len() > 3);
    telling
        .filter_map(|(_, word)| of_word(word))
        .chain(form.map(|(form, _)| form.languages))
        .collect()
}

/// The stop words and common words, each with a bit for each language that has it.
static SIGNS: LazyLock<HashMap<&str, u64>> = LazyLock::new(|| {
    let mut signs = HashMap::default();
    for (lexicon, at) in EACH_LANGUAGE.iter().zip(0..) {
        let lists = &lexicon.organisations;
        for word in lists.stop_words.iter().chain(&lists.common_words) {
            *signs.entry(word.as_str()).or_default() |= 1 << at;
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
