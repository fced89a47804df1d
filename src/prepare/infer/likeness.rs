//! Scores how likely it is that two columns from different sources hold the same thing, by the
//! values that they share and by their headers.

use foldhash::HashSet;

use super::Guess;
use crate::config::Kind;

/// Returns whether a source's column of names can hold the same names as the first source's column,
/// `target`.
pub(super) fn is_name(column: &Guess, target: &Guess) -> bool {
    let is_party = |guess: &Guess| guess.is(Kind::OrganisationName) || guess.is_person_name();
    match (is_party(column), is_party(target)) {
        // A handful of cost centres can look like names. A column with so few values must have
        // legal forms, or share a value with the other source.
        (true, true) => {
            column.looks.distinct >= 5
                || column.looks.variety > 0.5
                || column.looks.legal_form > 0.2
                || overlap(column, target) > 0.0
        }
        _ => {
            let text = if is_party(column) { target } else { column };
            let is_titled = text.header.is_title() || text.looks.organisation > 0.4;
            text.is(Kind::Text) && is_titled
                || overlap(column, target) > 0.0
                || share_words(column, target)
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

/// Scores how alike two columns are, where higher is likelier. It returns `None` if they do not
/// hold the same thing.
pub(super) fn likeness(column: &Guess, target: &Guess) -> Option<f64> {
    let is_vague = |guess: &Guess| {
        guess.is_unlabelled() && matches!(guess.kind, Kind::Text | Kind::Identifier)
    };
    if column.kind != target.kind && !is_vague(column) && !is_vague(target) {
        return None;
    }
    let shared = overlap(column, target);
    let [column_words, target_words] =
        [column, target].map(|guess| HashSet::from_iter(guess.header.words()));
    let alike = share_in_both(&column_words, &target_words);
    let is_varied = column.looks.distinct.min(target.looks.distinct) >= 3;
    let is_same = match column.kind {
        _ if column.kind != target.kind => is_varied && shared >= 0.5,
        Kind::Street | Kind::Postcode | Kind::Town | Kind::Email | Kind::Phone | Kind::Url => true,
        Kind::OrganisationName | Kind::NameList | Kind::NameContinuation | Kind::Country => true,
        Kind::Region => shared > 0.0,
        Kind::Identifier => {
            let are_official = [column, target]
                .iter()
                .all(|guess| guess.header.is_official_number() || guess.check_digits.is_some());
            let is_same_scheme =
                column.check_digits.is_some() && column.check_digits == target.check_digits;
            // Shared values alone prove little for short ids. The row keys of two systems overlap
            // too, since both count upwards.
            is_same_scheme
                || are_official && (shared > 0.0 || alike == 1.0)
                || shared >= 0.05 && column.looks.length >= 7.0
        }
        Kind::Date => {
            column.header.is_birth() && target.header.is_birth()
                || alike == 1.0
                || is_varied && shared >= 0.3
        }
        Kind::Number => alike == 1.0,
        _ => is_varied && column.is_wordy() && shared >= 0.5 || alike == 1.0 && shared > 0.0,
    };
    is_same.then_some(2.0 * shared + 0.2 * alike + column.looks.filled.min(target.looks.filled))
}

/// Returns the share of distinct sampled values that two columns have in common, out of those in
/// the column that has fewer.
pub(super) fn overlap(column: &Guess, target: &Guess) -> f64 {
    let [column, target] = [column, target]
        .map(|guess| HashSet::from_iter(guess.sample.codes(target.kind).into_iter().flatten()));
    share_in_both(&column, &target)
}

fn share_in_both<T: std::hash::Hash + Eq>(a: &HashSet<T>, b: &HashSet<T>) -> f64 {
    a.intersection(b).count() as f64 / a.len().min(b.len()).max(1) as f64
}
