//! Decides which columns of codes identify an organisation, and adds comparisons for them.
//!
//! Different identifiers keep records apart for good, so mistaking a row's key for an identifier
//! would separate every duplicate. A column is trusted if its header, its form or its check digits
//! show it to be official. Any other column must prove itself: records with the same name must
//! mostly share its value.

use super::headers::Header;
use super::sample::{Agreement, Namesakes, count_distinct};
use super::{Draft, Guess};
use crate::Result;
use crate::config::lexicon::LEXICON;
use crate::config::{Kind, Preset, Test};
use crate::io::table::Table;

pub(super) fn compare(
    draft: &mut Draft,
    name: &Guess,
    table: &Table,
    namesakes: &Namesakes,
) -> Result<()> {
    let names = name.sample.codes(Kind::OrganisationName);
    let mut with_schemes = Vec::new();
    let mut are_namesakes_one = false;
    for place in draft.of_kinds(&[Kind::Street, Kind::Postcode, Kind::Town]) {
        are_namesakes_one |= namesakes.agreement(table, &place.name, place.kind)?.reaches(6, 0.8);
    }
    let mut ids = draft.of_kinds(&[Kind::Identifier]);
    let schemes =
        Vec::from_iter(ids.iter().filter_map(|id| Some(scheme_of(id, draft.guesses)?.position)));
    ids.retain(|id| !schemes.contains(&id.position));
    for id in ids {
        let scheme = scheme_of(id, draft.guesses);
        let shared = namesakes.agreement(table, &id.name, Kind::Identifier)?;
        let ids = id.sample.whole_identifiers();
        let named = count_distinct(ids.iter().zip(&names).map(|(id, name)| id.and(*name))) as f64;
        let variety = count_distinct(ids) as f64 / named.max(1.0);

        let is_certain = id.check_digits.is_some()
            || id.header.has(&LEXICON.headers.official_number) && id.looks.length >= 6.0;
        let is_official = is_certain
            || id.header.is_official_number()
            || id.looks.registered > 0.5
            || scheme.is_some();
        // A code that only numbers the rows, such as a grant's reference, comes from a funder or a
        // buyer and not from a register. Records with the same name then seldom share it.
        let is_row_key = shared.is_below(if is_certain { usize::MAX } else { 2 }, 0.2)
            && id.looks.variety == 1.0
            && !has_party(id, name)
            || !is_certain && shared.is_below(20, 0.2)
            || are_namesakes_one
                && id.check_digits.is_none()
                && scheme.is_none()
                && shared.is_below(6, 0.05);
        // A small table has few records with the same name. There, a little agreement is enough if
        // the code is long and padded with zeros, and so is plainly not an amount.
        let is_shown = shared.reaches(10, 0.7)
            || shared.pairs < 10 && shared.reaches(1, 0.5) && is_padded_code(id);
        let refusal = match () {
            () if variety < 0.3 => Some("many names share each of its values"),
            () if is_official && !is_row_key || variety > 0.6 && is_shown => None,
            () if shared.pairs >= 10 || is_row_key => Some("namesakes do not share it"),
            () => Some("nothing shows that it identifies the subject"),
        };
        if let Some(why) = refusal {
            draft.ignore(id, why);
            continue;
        }
        match scheme {
            None if !is_official && is_account_number(id) => add_without_conflict(draft, id),
            Some(scheme) => {
                draft.config.columns.entry(scheme.name.clone()).or_insert(Kind::IdentifierScheme);
                with_schemes.extend([id, scheme]);
            }
            None => add(draft, &[id]),
        }
        draft.merge_together(&[id].into_iter().chain(scheme).collect::<Vec<_>>());
    }
    add(draft, &with_schemes);
    Ok(())
}

fn add(draft: &mut Draft, columns: &[&Guess]) {
    if let Some(comparison) = draft.compare(None, Preset::Identifier, columns, false) {
        comparison.check_digits = columns[0].check_digits.filter(|_| columns.len() <= 2);
    }
}

fn is_padded_code(id: &Guess) -> bool {
    id.looks.length >= 7.0 && id.sample.values().any(|value| value.starts_with('0'))
}

/// Returns whether a column holds a ledger's account numbers, such as `vendor_id`. Different
/// account numbers must not keep records apart, since a duplicate is a party with two accounts.
fn is_account_number(id: &Guess) -> bool {
    id.header.has(&LEXICON.headers.counterparty) || id.header.has(&LEXICON.headers.organisation)
}

/// Adds a comparison in which equal codes count for a match, but different codes do not forbid one.
fn add_without_conflict(draft: &mut Draft, id: &Guess) {
    if let Some(comparison) = draft.compare(None, Preset::Code, &[id], false) {
        comparison.preset = None;
        comparison.levels = vec![Test::Exact {}];
        comparison.m = [(Test::Exact {}.label(), 0.5)].into();
    }
}

/// Returns whether an id's header ties it to the party that the `name` column names. Beside
/// `Recipient Org:Name`, that is so of `Recipient Org:Identifier` but not of `Identifier`.
fn has_party(id: &Guess, name: &Guess) -> bool {
    let party = name.header.among(&LEXICON.headers.counterparty);
    party.iter().all(|role| id.header.among(&LEXICON.headers.counterparty).contains(role))
        && id.header.is_official_number()
}

/// Finds the column that says which register an id is from, such as `Registration Type` for
/// `Registration Number`.
fn scheme_of<'a>(id: &Guess, guesses: &'a [Guess]) -> Option<&'a Guess> {
    let headers = &LEXICON.headers;
    let is_scheme = |other: &&Guess| {
        let stem = other.header.parent();
        let is_named_so =
            other.header.words().iter().rev().take(2).any(|word| headers.scheme.contains(word));
        let is_about_numbers = stem.iter().any(|word| {
            [&headers.official_number, &headers.registration, &headers.code]
                .iter()
                .any(|list| list.contains(word))
                || word.starts_with("identifier")
        });
        let is_few = other.looks.distinct <= 3 || 4 * other.looks.distinct <= 3 * id.looks.distinct;
        let names_registers = || {
            let is_register = |value| Header::new(value).has(&headers.official_number);
            other.position.abs_diff(id.position) == 1
                && other.looks.distinct <= 20
                && other.looks.length < 30.0
                && Agreement::from_iter(other.sample.values().take(50).map(is_register))
                    .reaches(2, 0.3)
        };
        match other.kind {
            Kind::IdentifierScheme => stem == id.header.parent(),
            _ => {
                is_few
                    && (is_named_so && is_about_numbers && id.header.words().starts_with(stem)
                        || other.is_wordy() && names_registers())
            }
        }
    };
    guesses
        .iter()
        .filter(|other| other.position != id.position && other.looks.distinct > 0)
        .find(is_scheme)
}
