//! Takes a column of each of two sources, and gives how likely they are to hold the same thing.

use foldhash::HashSet;

use super::{Guess, subject};
use crate::config::Kind;

/// Whether a source's subject can hold the same names as the first source's.
pub(super) fn is_name(own: &Guess, target: &Guess) -> bool {
    let is_party = |guess: &Guess| guess.is(Kind::OrganisationName) || guess.is_person_name();
    match (is_party(own), is_party(target)) {
        // A handful of cost centres can look like names, but then none is in the other source.
        (true, true) => {
            own.looks.distinct >= 5
                || own.looks.variety > 0.5
                || own.looks.legal_form > 0.2
                || overlap(own, target) > 0.0
        }
        _ => {
            let text = if is_party(own) { target } else { own };
            let is_titled = text.header.is_title()
                || text.looks.organisation > 0.2 && subject::may_name_a_party(text);
            text.is(Kind::Text) && is_titled
                || overlap(own, target) > 0.0
                || share_words(own, target)
        }
    }
}

fn share_words(a: &Guess, b: &Guess) -> bool {
    let words = |guess: &Guess| {
        HashSet::from_iter(
            guess.sample.values().flat_map(str::split_whitespace).map(str::to_lowercase),
        )
    };
    a.is_wordy() && b.is_wordy() && share_in_both(&words(a), &words(b)) > 0.15
}

/// None for two columns that do not hold the same thing.
pub(super) fn likeness(own: &Guess, target: &Guess) -> Option<f64> {
    let is_vague = |guess: &Guess| {
        guess.is_unlabelled() && matches!(guess.kind, Kind::Text | Kind::Identifier)
    };
    if own.kind != target.kind && !is_vague(own) && !is_vague(target) {
        return None;
    }
    let shared = overlap(own, target);
    let [own_words, target_words] =
        [own, target].map(|guess| HashSet::from_iter(guess.header.words()));
    let alike = share_in_both(&own_words, &target_words);
    let is_varied = own.looks.distinct.min(target.looks.distinct) >= 3;
    let is_same = match own.kind {
        _ if own.kind != target.kind => is_varied && shared >= 0.5,
        Kind::Street | Kind::Postcode | Kind::Town | Kind::Email | Kind::Phone | Kind::Url => true,
        Kind::OrganisationName | Kind::NameList | Kind::NameContinuation => true,
        Kind::Identifier => {
            let are_official = [own, target]
                .iter()
                .all(|guess| guess.header.is_official_number() || guess.check_digits.is_some());
            let is_same_scheme =
                own.check_digits.is_some() && own.check_digits == target.check_digits;
            // Two systems' own keys overlap too, since both count upwards.
            is_same_scheme
                || are_official && (shared > 0.0 || alike == 1.0)
                || shared >= 0.05 && own.looks.length >= 7.0
        }
        Kind::Date => {
            own.header.is_birth() && target.header.is_birth()
                || alike == 1.0
                || is_varied && shared >= 0.3
        }
        Kind::Number => alike == 1.0,
        _ => is_varied && own.is_wordy() && shared >= 0.5 || alike == 1.0 && shared > 0.0,
    };
    is_same.then_some(2.0 * shared + 0.2 * alike + own.looks.filled.min(target.looks.filled))
}

/// The share of the fewer sampled values that the other column has too.
pub(super) fn overlap(own: &Guess, target: &Guess) -> f64 {
    let [own, target] = [own, target]
        .map(|guess| HashSet::from_iter(guess.sample.codes(target.kind).into_iter().flatten()));
    share_in_both(&own, &target)
}

fn share_in_both<T: std::hash::Hash + Eq>(a: &HashSet<T>, b: &HashSet<T>) -> f64 {
    a.intersection(b).count() as f64 / a.len().min(b.len()).max(1) as f64
}
