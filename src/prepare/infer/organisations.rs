//! Chooses the comparisons for a table of organisations: names, legal form, one address, contacts,
//! a contact person and identifiers. Other columns mostly repeat the place, and are left out.

use indexmap::IndexMap;

use super::guess::Basis;
use super::sample::Namesakes;
use super::{Draft, Guess, Samples, identifiers, languages, stand_ins};
use crate::Result;
use crate::config::lexicon::LEXICON;
use crate::config::{EntityLevel, Kind, NameModelChoice, Preset};

pub(super) fn compare<'a>(
    draft: &mut Draft<'a>,
    name: &'a Guess,
    samples: Samples,
    namesakes: &Namesakes,
) -> Result<()> {
    let is_further = |guess: &&Guess| {
        guess.position != name.position
            && (guess.basis != Basis::Config
                || guess.header.is_another_name()
                || guess.is(Kind::NameList))
    };
    let further =
        draft.of_kinds(&[Kind::OrganisationName, Kind::NameList]).into_iter().filter(is_further);
    let names = Vec::from_iter(
        [name].into_iter().chain(draft.of_kinds(&[Kind::NameContinuation])).chain(further),
    );
    draft.compare(None, Preset::OrganisationName, &names, true);
    draft.compare(Some("legal_form"), Preset::LegalForm, &names, false);

    let place = one_address(draft);
    let seem_sites = !place.is_empty() && (name.header.is_site() || name.looks.site > 0.25);
    let inferred = if seem_sites { EntityLevel::Site } else { EntityLevel::Organisation };
    let are_sites = *draft.config.model.level.get_or_insert(inferred) == EntityLevel::Site;
    draft.config.model.name_model.get_or_insert(NameModelChoice::LATEST);
    draft.config.words.languages.get_or_insert_with(|| languages::of(&name.sample));
    draft.compare(Some("place"), Preset::Place, &place, false);
    let roles = Vec::from_iter(place.iter().flat_map(|part| role(part)));
    let is_of_place = |guess: &&Guess| {
        guess.header.is_wide_area()
            && guess.ignored.is_none()
            && role(guess).iter().all(|word| roles.contains(word))
    };
    let areas = draft.guesses.iter().filter(is_of_place);
    draft.merge_together(&place.iter().copied().chain(areas).collect::<Vec<_>>());

    let mut contacts = draft.of_kinds(&[Kind::Email, Kind::Phone, Kind::Url]);
    contacts.retain(|guess| {
        let is_telling =
            !guess.is(Kind::Url) || guess.basis == Basis::Config || has_many_domains(guess);
        if !is_telling {
            draft.ignore(guess, "its links all lead to a few sites");
        }
        is_telling
    });
    draft.compare(Some("contact"), Preset::Contact, &contacts, false);
    if let Some(person) = draft.of_kinds(&[Kind::PersonName, Kind::FamilyName]).first() {
        draft.compare(None, Preset::PersonName, &[person], true);
    }
    identifiers::compare(draft, name, samples.by_name, namesakes)?;

    if draft.config.inferred.is_of_register {
        return Ok(());
    }
    let is_mark = |guess: &&Guess| {
        draft.config.columns.contains_key(&guess.name) && (guess.is(Kind::Identifier) || !are_sites)
    };
    let marks = Vec::from_iter(
        draft
            .of_kinds(&[Kind::Identifier, Kind::Postcode, Kind::Town, Kind::Url])
            .into_iter()
            .filter(is_mark),
    );
    let found = stand_ins::find(name, &marks, samples.random, samples.by_name, namesakes)?;
    if !found.is_empty() {
        let examples = Vec::from_iter(found.iter().take(5).map(|name| format!("{name:?}")));
        let shown = match draft.config.output.hide_values {
            true => String::new(),
            false => format!(" ({})", examples.join(", ")),
        };
        draft.config.inferred.warnings.push(format!(
            "names that stand in for many, as each row has its own identifier or area: {}{shown}; to match one, take it out of `stand_ins` in the config",
            found.len()
        ));
    }
    draft.config.comparisons[0].stand_ins = found;
    Ok(())
}

/// Returns the columns of the fullest address, and marks those of other addresses as ignored. If
/// both a billing and a shipping address were compared, their lines would be read as one text.
fn one_address<'a>(draft: &mut Draft<'a>) -> Vec<&'a Guess> {
    let mut parts = draft.of_kinds(&[Kind::Street, Kind::Postcode, Kind::Town]);
    let mut by_role = IndexMap::<Vec<&str>, [f64; 3]>::new();
    for part in &parts {
        let filled = &mut by_role.entry(role(part)).or_default()[slot_in_address(part)];
        *filled = filled.max(part.looks.filled);
    }
    // An earlier address wins unless a later one is clearly fuller.
    let fullness = |filled: &[f64; 3]| filled.iter().sum::<f64>();
    let Some((chosen, filled)) = by_role.iter().reduce(|best, other| {
        if fullness(other.1) > fullness(best.1) + 0.2 { other } else { best }
    }) else {
        return parts;
    };
    let towns = parts.iter().copied().filter(|part| part.is(Kind::Town) && role(part) == *chosen);
    let town = towns.rev().max_by_key(|town| town.looks.distinct);
    // Only one column of towns is kept. A second one is usually a wider area, in which unrelated
    // organisations would all agree.
    let is_second_town = |part: &Guess| {
        part.is(Kind::Town)
            && town.is_some_and(|town| {
                town.position != part.position && town.looks.filled + part.looks.filled > 1.2
            })
    };
    parts.retain(|part| {
        let fills_a_gap =
            filled[slot_in_address(part)] == 0.0 && (chosen.is_empty() || role(part).is_empty());
        let is_kept = role(part) == *chosen && !is_second_town(part)
            || fills_a_gap
            || part.basis == Basis::Config;
        if !is_kept {
            draft.ignore(part, "it is part of a second address");
        }
        is_kept
    });
    parts
}

/// Returns 0 for a column of streets, 1 for postcodes and 2 for towns.
fn slot_in_address(part: &Guess) -> usize {
    [Kind::Street, Kind::Postcode].iter().position(|&kind| part.is(kind)).unwrap_or(2)
}

/// Returns the words in a header that say which address it belongs to, such as "billing".
fn role(guess: &Guess) -> Vec<&'static str> {
    let mut words = guess.header.among(&LEXICON.headers.address_role);
    words.sort_unstable();
    words
}

/// Returns whether a column's URLs lead to many different domains. If they do not, they are
/// probably a register's links to its entries, and say nothing about the organisations.
fn has_many_domains(guess: &Guess) -> bool {
    let domains = super::sample::count_distinct(guess.sample.codes(Kind::Url));
    let is_constant = guess.looks.distinct == 1 && guess.sample.values().count() >= 5;
    !is_constant && (guess.looks.distinct < 5 || 4 * domains > guess.looks.distinct)
}
