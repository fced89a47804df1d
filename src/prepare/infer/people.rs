//! Takes the columns' kinds, and gives the comparisons for people.

use super::sample::Namesakes;
use super::{Draft, Guess, things};
use crate::Result;
use crate::config::{Class, Kind, Preset};
use crate::io::table::Table;

pub(super) fn compare<'a>(draft: &mut Draft<'a>, lead: &'a Guess, table: &Table) -> Result<()> {
    let own =
        |kind| draft.of_kinds(&[kind]).into_iter().find(|guess| !guess.header.is_about_another());
    // Where only some sources have the parts, all have the whole name.
    let whole = own(Kind::PersonName).map_or(0.0, |whole| whole.looks.filled);
    let names = match (own(Kind::FamilyName), own(Kind::GivenName)) {
        (Some(family), Some(given)) if family.looks.filled + 0.1 > whole => {
            draft.compare(None, Preset::PersonName, &[family, given], true);
            draft.compare(None, Preset::PersonName, &[given, family], true);
            vec![family, given]
        }
        _ => {
            let name = own(Kind::PersonName).unwrap_or(lead);
            draft.compare(None, Preset::PersonName, &[name], true);
            vec![name]
        }
    };
    // Relatives and housemates agree on much, and would pass for matches where those are few.
    draft.config.model.classes.get_or_insert(vec![Class::Sister, Class::Neighbour]);
    draft.merge_together(&draft.of_kinds(&[Kind::Street, Kind::Postcode]));
    let columns: Vec<&str> = names.iter().map(|name| name.name.as_str()).collect();
    things::compare_the_rest(draft, names, table, &Namesakes::find(table, &columns)?)
}
