//! Takes the columns' kinds, and gives the comparisons for organisations. Columns beyond these
//! mostly repeat the place, and are left out.

use super::sample::Namesakes;
use super::{Draft, Guess, Role};
use crate::Result;
use crate::config::{Kind, Preset};
use crate::table::Table;

pub(super) fn compare(draft: &mut Draft, name: &Guess, table: &Table) -> Result<()> {
    let mut names = vec![name];
    let is_other_name = |guess: &&Guess| {
        guess.header.is_another_name() && guess.role == Role::Own && guess.name != name.name
    };
    names.extend(draft.of_kinds(&[Kind::OrganisationName]).into_iter().filter(is_other_name));
    draft.compare(None, Preset::OrganisationName, &names, true);
    draft.compare(Some("legal_form"), Preset::LegalForm, &names, false);

    let place = draft.of_kinds(&[Kind::Street, Kind::Postcode, Kind::Town]);
    draft.compare(Some("place"), Preset::Place, &place, false);
    if let Some(place) =
        draft.config.comparisons.last_mut().filter(|_| name.header.is_site() && !place.is_empty())
    {
        // A chain's branches look just like one firm's offices. Only the header tells them apart.
        place.m = ["town", "other", "other_area"]
            .into_iter()
            .map(|level| (level.into(), 0.002))
            .collect();
    }
    let areas = draft.guesses.iter().filter(|guess| guess.header.is_wide_area());
    draft.merge_together(&place.into_iter().chain(areas).collect::<Vec<_>>());

    draft.compare(
        Some("contact"),
        Preset::Contact,
        &draft.of_kinds(&[Kind::Email, Kind::Phone, Kind::Url]),
        false,
    );
    if let Some(person) = draft.of_kinds(&[Kind::PersonName, Kind::FamilyName]).first() {
        draft.compare(None, Preset::PersonName, &[person], true);
    }
    identifiers(draft, table, &Namesakes::find(table, &[&name.name])?)
}

/// An official number is taken at its word unless namesakes never share it. Any other code must
/// show that they do, because a row's own key would keep every duplicate apart.
fn identifiers(draft: &mut Draft, table: &Table, namesakes: &Namesakes) -> Result<()> {
    let mut with_schemes = Vec::new();
    for id in draft.of_kinds(&[Kind::Identifier]).into_iter().filter(|id| id.role == Role::Own) {
        let (pairs, agreeing) = namesakes.agreement(table, &id.name, Kind::Identifier)?;
        let schemes = draft.of_kinds(&[Kind::IdentifierScheme]);
        let scheme =
            schemes.into_iter().find(|scheme| scheme.header.parent() == id.header.parent());
        let is_official = id.header.is_official_number() || scheme.is_some();
        let names = draft.guesses.iter().find(|guess| guess.is(Kind::OrganisationName));
        let as_varied_as_names =
            names.is_some_and(|names| id.looks.variety > 0.6 * names.looks.variety);
        if is_official && (pairs < 20 || agreeing > 0.2)
            || as_varied_as_names && pairs >= 10 && agreeing > 0.7
        {
            match scheme {
                Some(scheme) => with_schemes.extend([id, scheme]),
                None => draft.compare(None, Preset::Identifier, &[id], false),
            }
            draft.merge_together(&[id].into_iter().chain(scheme).collect::<Vec<_>>());
        }
    }
    draft.compare(None, Preset::Identifier, &with_schemes, false);
    Ok(())
}
