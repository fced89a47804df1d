//! Decides which columns of codes identify an organisation, and adds comparisons for them.
//!
//! Different identifiers keep records apart for good, so mistaking a payment's number for one would
//! part a supplier's payments. A column may do that only if its header, its form or its check
//! digits show it to be official and the file does not refute them, or if it proves itself: one
//! name to a value, and one value across the spellings of a name.

use super::headers::Header;
use super::sample::{Agreement, RowPairs, Sample, count_distinct};
use super::sure_pairs::Trial;
use super::{Draft, Guess};
use crate::Result;
use crate::config::lexicon::LEXICON;
use crate::config::{Kind, Preset};
use crate::io::table::Table;

/// What a column of codes has shown itself to be.
enum Standing {
    Identifier,
    /// A ledger's number for an account. It counts for a match, but a duplicate is a party with two
    /// accounts, so different numbers forbid nothing.
    Account,
    /// It identifies nobody, for this reason. It may still be an attribute.
    Refused(&'static str),
}

pub(super) fn compare<'a>(draft: &mut Draft<'a>, name: &Guess, table: &Table) -> Result<()> {
    let mut ids = draft.of_kinds(&[Kind::Identifier]);
    let schemes =
        Vec::from_iter(ids.iter().filter_map(|id| Some(scheme_of(id, draft.guesses)?.position)));
    ids.retain(|id| id.is_stated() || !schemes.contains(&id.position));
    let mut with_schemes = Vec::new();
    for id in ids {
        let scheme = scheme_of(id, draft.guesses);
        match standing(id, name, scheme.is_some(), draft) {
            Standing::Refused(why) => draft.ignore(id, why),
            Standing::Account => {
                let comparison = draft.compare(None, Preset::Attribute, &[id], false);
                comparison
                    .into_iter()
                    .for_each(|account| account.m = [("exact".into(), 0.5)].into());
                draft.config.inferred.reasons[&id.name] += "; only its agreement counts";
            }
            Standing::Identifier => {
                let scope = scheme
                    .map_or_else(|| scope_of(id, name, draft, table), |scheme| Ok(Some(scheme)))?;
                if let Some(scope) = scope.filter(|scope| !scope.kind.scopes_identifiers()) {
                    draft
                        .config
                        .columns
                        .entry(scope.name.clone())
                        .or_insert(Kind::IdentifierScheme);
                }
                let columns = Vec::from_iter([id].into_iter().chain(scope));
                match scheme {
                    Some(_) => with_schemes.extend(&columns),
                    None => add(draft, &columns),
                }
                draft.merge_together(&columns);
            }
        }
    }
    add(draft, &with_schemes);
    Ok(())
}

fn standing(id: &Guess, name: &Guess, has_scheme: bool, draft: &Draft) -> Standing {
    let trial @ Trial { namesakes, .. } = draft.trial(id);
    let ids = id.sample.whole_identifiers();
    let names = count_distinct(ids.iter().zip(draft.names).map(|(id, name)| id.and(*name)));
    let per_name = count_distinct(ids) as f64 / names.max(1) as f64;

    let is_certain = id.check_digits.is_some()
        || id.header.has(&LEXICON.headers.official_number) && id.looks.length >= 6.0;
    let is_official =
        is_certain || id.header.is_official_number() || id.looks.registered > 0.5 || has_scheme;
    let places = draft.of_kinds(&[Kind::Street, Kind::Postcode, Kind::Town]);
    let are_namesakes_one = places.iter().any(|place| draft.trial(place).namesakes.reaches(6, 0.8));
    // A code that only numbers the rows, such as a grant's reference, comes from a funder or a
    // buyer and not from a register. Records with the same name then seldom share it.
    let is_refuted = !is_certain
        && (namesakes.is_below(20, 0.2)
            || namesakes.is_below(2, 0.2) && id.looks.variety == 1.0 && !has_party(id, name))
        || are_namesakes_one
            && id.check_digits.is_none()
            && !has_scheme
            && namesakes.is_below(6, 0.05);
    // A small table has few sure pairs. There, a little agreement is enough if the code is long and
    // padded with zeros, and so is plainly not an amount.
    let is_kept = |agreement: Agreement, pairs, share| {
        agreement.reaches(pairs, share)
            || agreement.pairs < pairs && agreement.reaches(1, 0.5) && is_padded_code(id)
    };
    // Where each name has one spelling, nearly all namesakes must agree. A supplier that is paid
    // twice has two payment numbers.
    let is_proven = is_kept(trial.respelt(), 8, 0.85)
        || namesakes.reaches(50, 0.98) && !trial.respelt().is_below(1, 0.6);
    let is_of_account = id.header.has(&LEXICON.headers.counterparty)
        || id.header.has(&LEXICON.headers.organisation);
    match () {
        () if id.is_stated() => Standing::Identifier,
        () if id.header.is_of_transaction() && id.check_digits.is_none() => {
            Standing::Refused("it numbers a transaction")
        }
        () if per_name < 0.3 => Standing::Refused("many names share each of its values"),
        () if is_refuted => Standing::Refused("namesakes do not share it"),
        () if is_official => Standing::Identifier,
        () if per_name <= 0.6 => Standing::Refused("several names share each of its values"),
        () if is_proven && !is_of_account => Standing::Identifier,
        () if is_kept(*namesakes, 10, 0.7) => Standing::Account,
        () => Standing::Refused("nothing shows that it identifies the subject"),
    }
}

fn add(draft: &mut Draft, columns: &[&Guess]) {
    if let Some(comparison) = draft.compare(None, Preset::Identifier, columns, false) {
        comparison.check_digits = columns[0].check_digits.filter(|_| columns.len() <= 2);
    }
}

/// Finds the column within whose values an id is unique, as a German company's number is unique
/// only at its court. Its header may say so. Otherwise the strangers who share an id must differ in
/// it, while the rows of one organisation agree.
fn scope_of<'a>(
    id: &Guess,
    name: &Guess,
    draft: &Draft<'a>,
    table: &Table,
) -> Result<Option<&'a Guess>> {
    const ROWS: usize = 6000;
    if id.check_digits.is_some() || id.looks.registered > 0.5 {
        return Ok(None);
    }
    let distance = |a: &Guess, b: &Guess| a.position.abs_diff(b.position);
    let ids = draft.of_kinds(&[Kind::Identifier]);
    let is_nearest =
        |court: &Guess| ids.iter().all(|other| distance(other, court) >= distance(id, court));
    if let Some(court) = draft
        .usable()
        .find(|other| other.header.is_court() && other.is_wordy() && is_nearest(other))
    {
        return Ok(Some(court));
    }
    let mut scopes = draft.of_kinds(&[Kind::Country, Kind::Region, Kind::Town, Kind::Text]);
    scopes.sort_by_key(|scope| scope.looks.distinct);
    if scopes.is_empty() {
        return Ok(None);
    }
    let rows = Sample::by_value(table, &id.name, usize::MAX, ROWS)?;
    let names = Sample::of(table, &name.name, &rows)?.first_words();
    let ids = Sample::of(table, &id.name, &rows)?.whole_identifiers();
    let strangers = RowPairs::sharing(&ids).differing_in(&names);
    let namesakes = RowPairs::sharing(&ids).agreeing_in(&names);
    for scope in scopes.into_iter().filter(|_| strangers.len() > 0) {
        let codes = Sample::of(table, &scope.name, &rows)?.codes(scope.kind);
        // One firm that took a new name and moved to another town proves nothing.
        let fewest = if scope.is(Kind::Country) || scope.is(Kind::Region) { 1 } else { 2 };
        if strangers.agreement(&codes).is_below(fewest, 0.2)
            && !namesakes.agreement(&codes).is_below(1, 0.9)
        {
            return Ok(Some(scope));
        }
    }
    Ok(None)
}

fn is_padded_code(id: &Guess) -> bool {
    id.looks.length >= 7.0 && id.sample.values().any(|value| value.starts_with('0'))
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
            Kind::IdentifierScheme if !other.header.is_court() => {
                [id.header.parent(), id.header.words()].contains(&stem)
            }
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
