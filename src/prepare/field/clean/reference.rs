//! Drops the number of a till or an order from a name, as card statements and ledgers write it:
//! "VARLEY STORES 6140", "KELD*MB81Q7TZ2", "Orr Ltd inv 2291".
//!
//! Such a number changes from line to line of one merchant. A number that tells sisters apart is
//! short, round or a year, follows a word such as "local", or stands inside a legal name.

use smallvec::SmallVec;

use super::address::is_street_word;
use super::address_in_name::stands_alone;
use super::legal_form::{self, ANY_LANGUAGE};
use super::sibling_mark::as_year;
use crate::config::lexicon::LEXICON;

/// A shorter name may be only the prefix of a code, as in "ONT-039996".
const SHORTEST_NAME: usize = 4;

/// Removes the references from a name's folded `words`. `raw` is the name as it was typed.
pub(crate) fn remove(raw: &str, words: &mut SmallVec<[&str; 16]>) {
    let mut position = words.len();
    while position > 1 {
        position -= 1;
        if words[position].bytes().any(|byte| byte.is_ascii_digit())
            && let Some(start) = reference_ending_at(raw, words, position)
        {
            words.drain(start..=position);
            position = start;
        }
    }
}

/// If the word at `position` ends a reference, returns the position at which the reference starts.
fn reference_ending_at(raw: &str, words: &[&str], position: usize) -> Option<usize> {
    let lists = &LEXICON.organisations;
    let (word, after) = (words[position], &words[position + 1..]);
    let mut name = &words[..position];
    // The earlier groups of "402-1234567-89" belong to the same reference.
    while let [before @ .., group] = name
        && is_long_number(group)
    {
        name = before;
    }
    let has_groups = name.len() < position;
    let is_numbered = name.last().is_some_and(|word| lists.number_words.contains(*word));
    let name = &name[..name.len() - usize::from(is_numbered)];
    let (&previous, before_previous) = name.split_last()?;

    let is_of_branch = [&lists.branch_beginnings, &lists.branch_endings, &lists.outlet_words]
        .iter()
        .any(|list| list.contains(previous));
    let is_after_form = legal_form::at_end(name, 1, ANY_LANGUAGE).is_some();
    let is_marked = raw.split(['#', '*']).skip(1).any(|rest| {
        rest.trim_start().get(..word.len()).is_some_and(|start| start.eq_ignore_ascii_case(word))
    });
    let name = if lists.reference_words.contains(previous) && word.len() > 1 {
        before_previous
    } else if lists.series_words.contains(previous) {
        return None;
    } else if is_code(word) || has_groups {
        name
    } else if is_of_branch || is_after_form || is_marked {
        let is_year = as_year(word).is_some() && !is_of_branch && !is_marked;
        (word.len() >= 3 && !is_year).then_some(name)?
    } else {
        (is_long_number(word) && !is_numbered).then_some(name)?
    };
    let is_in_legal_name = !is_after_form && legal_form::at_end(after, 0, ANY_LANGUAGE).is_some();
    let is_in_address = || words[1..].iter().any(|word| is_street_word(word));
    let is_name = name.iter().map(|word| word.len()).sum::<usize>() >= SHORTEST_NAME;
    (is_name && stands_alone(name) && !is_in_legal_name && !is_in_address()).then_some(name.len())
}

/// Returns whether a word is a number that nobody would choose for a name. "Vision 3000" was
/// chosen.
fn is_long_number(word: &str) -> bool {
    word.bytes().all(|byte| byte.is_ascii_digit())
        && (word.len() >= 4 || word.len() == 3 && word.starts_with('0'))
        && (word.len() > 4 || !word.ends_with("00"))
        && as_year(word).is_none()
}

/// Returns whether a word mixes letters and digits as only a machine does. "B2B" and "Studio54" do
/// not.
fn is_code(word: &str) -> bool {
    let runs = || word.split(|c: char| !c.is_ascii_digit()).filter(|run| !run.is_empty());
    let digits: usize = runs().map(str::len).sum();
    digits < word.len() && (digits >= 5 || word.len() >= 6 && runs().count() >= 2)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::prepare::field::clean::fold::fold;

    fn without_references(raw: &str) -> String {
        let folded = fold(raw);
        let mut words = folded.split(' ').collect();
        remove(raw, &mut words);
        words.join(" ")
    }

    #[test]
    fn the_number_of_a_till_or_an_order_goes() {
        for (raw, name) in [
            ("VARLEY STORES 6140", "varley stores"),
            ("VARLEY STORES 2019", "varley stores"),
            ("VARLEY #212 LEEDS", "varley leeds"),
            ("KELD*MB81Q7TZ2", "keld"),
            ("KELD 4021-1234567-89", "keld"),
            ("Orr Valves Ltd 153", "orr valves ltd"),
            ("Orr Valves order no. 77", "orr valves"),
        ] {
            assert_eq!(without_references(raw), name);
        }
    }

    #[test]
    fn the_number_of_a_sister_stays() {
        for raw in [
            "Studio 54",
            "Vision 3000",
            "Orr Growth 2019",
            "Tarn Newco 1234 Ltd",
            "Carpenters Local #1245",
            "Tarn Trust No. 1234",
            "Tarn Strata Plan 12345",
            "Primary School 1234",
            "ONT-039996",
        ] {
            assert_eq!(without_references(raw), fold(raw));
        }
    }
}
