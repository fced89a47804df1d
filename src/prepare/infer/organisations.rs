//! Chooses the comparisons for a table of organisations: names, legal form, one address, contacts,
//! identifiers, and whichever other columns the file shows to be evidence.

use foldhash::HashSet;

use super::sure_pairs::SurePairs;
use super::wording::{self, Wording};
use super::{Draft, Guess, attributes, identifiers, languages, places, stand_ins};
use crate::Result;
use crate::config::{EntityLevel, Kind, NameModelChoice, Preset};
use crate::io::table::Table;
use crate::prepare::field::clean::url;

/// `random` is a random sample of the table, or the whole of it.
pub(super) fn compare<'a>(
    draft: &mut Draft<'a>,
    name: &'a Guess,
    random: &Table,
    sure_pairs: &SurePairs,
) -> Result<()> {
    let is_further = |guess: &&Guess| {
        guess.position != name.position
            && (!guess.is_stated()
                || guess.header.is_another_name()
                || guess.is(Kind::NameList)
                || guess.sample.resembles(&name.sample))
    };
    let further =
        draft.of_kinds(&[Kind::OrganisationName, Kind::NameList]).into_iter().filter(is_further);
    let names = Vec::from_iter(
        [name].into_iter().chain(draft.of_kinds(&[Kind::NameContinuation])).chain(further),
    );
    draft.compare(None, Preset::OrganisationName, &names, true);
    draft.compare(Some("legal_form"), Preset::LegalForm, &names, false);

    let address = places::compare_address(draft, name);
    let seem_sites = !address.is_empty() && (name.header.is_site() || name.looks.site > 0.25);
    let inferred = if seem_sites { EntityLevel::Site } else { EntityLevel::Organisation };
    let are_sites = *draft.config.model.level.get_or_insert(inferred) == EntityLevel::Site;
    draft.config.model.name_model.get_or_insert(NameModelChoice::LATEST);
    draft.config.words.languages.get_or_insert_with(|| languages::of(&name.sample));
    compare_contacts(draft);
    places::compare_territory(draft, name, &address);
    identifiers::compare(draft, name, sure_pairs.table)?;
    attributes::compare(draft, name);

    if draft.config.inferred.is_of_register {
        return Ok(());
    }
    learn_wording(draft, name, sure_pairs, are_sites);
    let is_mark =
        |guess: &&Guess| draft.is_compared(guess) && (guess.is(Kind::Identifier) || !are_sites);
    let marks = Vec::from_iter(
        draft
            .of_kinds(&[Kind::Identifier, Kind::Postcode, Kind::Town, Kind::Url])
            .into_iter()
            .filter(is_mark),
    );
    let found = stand_ins::find(name, &marks, random, sure_pairs)?;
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

/// Fills in those keys of `[words]` that the user has left unset and the names show a need for.
fn learn_wording(draft: &mut Draft, name: &Guess, sure_pairs: &SurePairs, are_sites: bool) {
    let words = &mut draft.config.words;
    // An outlet's number is what tells one site from another.
    if !are_sites && wording::has_references(&name.sample) {
        words.references.get_or_insert(true);
    }
    if words.letters.is_none() && !sure_pairs.misread_letters.is_empty() {
        words.letters = Some(sure_pairs.misread_letters.clone());
    }
    let Wording { cheap, dear } = Wording::of(&sure_pairs.names);
    for (list, learned) in [(&mut words.cheap, cheap), (&mut words.dear, dear)] {
        if list.is_none() && !learned.is_empty() {
            *list = Some(learned);
        }
    }
}

/// Adds the comparison `contact`. A contact person goes with the email address and the phone, so is
/// part of it. With neither of those, the person is left to be tried as an attribute.
fn compare_contacts(draft: &mut Draft) {
    let mut contacts = draft.of_kinds(&[Kind::Email, Kind::Phone, Kind::Url]);
    contacts.retain(|guess| {
        let is_telling = !guess.is(Kind::Url) || guess.is_stated() || has_many_domains(guess);
        if !is_telling {
            draft.ignore(guess, "its links all lead to a few sites");
        }
        is_telling
    });
    if !contacts.is_empty() {
        contacts.extend(draft.of_kinds(&[Kind::PersonName]));
    }
    draft.compare(Some("contact"), Preset::Contact, &contacts, false);
}

/// Returns whether a column's URLs lead to many different sites. If they do not, they are
/// probably a register's links to its entries, and say nothing about the organisations.
fn has_many_domains(guess: &Guess) -> bool {
    let owner = |address| url::subsites(address).chain(url::domains(address)).next();
    let domains = HashSet::from_iter(guess.sample.values().filter_map(owner)).len();
    let is_constant = guess.looks.distinct == 1 && guess.sample.values().count() >= 5;
    !is_constant && (guess.looks.distinct < 5 || 4 * domains > guess.looks.distinct)
}
