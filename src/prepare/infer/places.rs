//! Chooses the comparisons of where an organisation is: one address for the preset `place`, and a
//! region and a country for `territory`.

use foldhash::HashSet;
use indexmap::IndexMap;

use super::sample::Agreement;
use super::{Draft, Guess};
use crate::config::lexicon::LEXICON;
use crate::config::{EntityLevel, Kind, Preset};
use crate::prepare::field::clean::vocabulary::GENERAL;
use crate::prepare::field::clean::{address_in_name, legal_form, organisation};

/// Adds the comparison `place`, and returns the columns of the address.
pub(super) fn compare_address<'a>(draft: &mut Draft<'a>, name: &'a Guess) -> Vec<&'a Guess> {
    let address = one_address(draft);
    if has_addresses_after_commas(name) {
        draft.config.words.address_after_comma.get_or_insert(true);
    }
    let with_street = name.sample.values().filter_map(address_in_name::street).count();
    let reads_name = 10 * with_street > name.sample.values().count()
        && !address.iter().any(|part| part.is(Kind::Street));
    let columns = Vec::from_iter(address.iter().copied().chain(reads_name.then_some(name)));
    draft.compare(Some("place"), Preset::Place, &columns, false);
    address
}

/// Returns whether most of what follows a comma in the names looks like an address. A word with a
/// number counts, as "Nádražní 81" does, but only once for each word, unlike "Fund 2" and "Fund 3".
fn has_addresses_after_commas(names: &Guess) -> bool {
    let mut names = Vec::from_iter(names.sample.distinct());
    names.retain(|name| address_in_name::split_at_comma(name).is_some());
    let address = |name: &&str| {
        let (_, rest) = address_in_name::split_at_comma(name)?;
        let words = rest.trim_end_matches(|c: char| c.is_ascii_digit());
        let is_plain = address_in_name::split(name).is_some();
        if is_plain { Some((*name).to_owned()) } else { (words != rest).then(|| words.to_owned()) }
    };
    let addresses = HashSet::from_iter(names.iter().filter_map(address)).len();
    addresses >= 3 && 2 * addresses > names.len()
}

/// Adds the comparison `territory` if the table has a region or a country, or if its names have
/// legal forms of several countries.
pub(super) fn compare_territory<'a>(draft: &mut Draft<'a>, name: &'a Guess, address: &[&'a Guess]) {
    let roles = Vec::from_iter(address.iter().flat_map(|part| role(part)));
    let mut areas = draft.of_kinds(&[Kind::Region, Kind::Country]);
    areas.retain(|area| {
        area.is_stated() || address.is_empty() || role(area).iter().all(|word| roles.contains(word))
    });
    draft.merge_together(&[address, &areas].concat());
    if draft.config.level() == EntityLevel::Site && address.iter().any(|part| !part.is(Kind::Town))
    {
        return areas.iter().for_each(|area| draft.ignore(area, "the address tells sites apart"));
    }
    // Of a state and a county, the state is taken. Counties' names recur from state to state.
    let widest = |kind| {
        let of_kind = areas.iter().copied().filter(move |area| area.is(kind));
        of_kind.min_by_key(|area| (!area.is_stated(), area.looks.distinct < 2, area.looks.distinct))
    };
    let [region, country] = [Kind::Region, Kind::Country].map(widest);
    let mut columns = Vec::from_iter(region.into_iter().chain(country));
    if columns.is_empty() && !draft.config.inferred.is_of_register && has_foreign_forms(name) {
        columns.push(name);
    }
    let alone = region.filter(|_| address.is_empty());
    let pin = alone.map(|region| m_of_other_region(draft.trial(region).respelt()));
    let territory = draft.compare(Some("territory"), Preset::Territory, &columns, region.is_some());
    if let Some((territory, pin)) = territory.zip(pin) {
        territory.m.insert("other_region".into(), pin);
    }
}

/// Returns the share of matches that lie in two regions, for a list that says no more of place.
///
/// EM cannot learn it, because a firm in two states looks just like two towns of one name. A list
/// gives a state in order to tell its namesakes apart, so they stay apart unless many sure pairs
/// show that its organisations span states. Even then, most that disagree are only namesakes.
fn m_of_other_region(sure_pairs: Agreement) -> f64 {
    const FEWEST_PAIRS: usize = 100;
    const LEAST: f64 = 1e-4;
    const SHARE_OF_MATCHES: f64 = 0.4;
    let spanning = if sure_pairs.pairs < FEWEST_PAIRS { 0.0 } else { 1.0 - sure_pairs.share };
    (SHARE_OF_MATCHES * spanning / LEAST).round().max(1.0) / LEAST.recip()
}

/// Returns whether two of the sampled names have legal forms that no language has both of.
fn has_foreign_forms(names: &Guess) -> bool {
    let forms = names.sample.values().flat_map(|name| organisation::parse(name, &GENERAL).forms);
    let forms = HashSet::from_iter(forms);
    let languages = Vec::from_iter(forms.into_iter().map(legal_form::languages_of));
    languages.iter().any(|a| languages.iter().any(|b| a & b == 0))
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
        let is_kept =
            role(part) == *chosen && !is_second_town(part) || fills_a_gap || part.is_stated();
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
