//! Chooses the comparisons for a table of people.

use super::sure_pairs::SurePairs;
use super::{Draft, Guess, things};
use crate::Result;
use crate::config::{Class, Kind, Preset};
use crate::io::table::Table;

pub(super) fn compare<'a>(draft: &mut Draft<'a>, lead: &'a Guess, table: &Table) -> Result<()> {
    let column_of =
        |kind| draft.of_kinds(&[kind]).into_iter().find(|guess| !guess.header.is_about_another());
    // Prefer whole names if they fill more rows than family names do, as happens when only some
    // sources split their names.
    let whole = column_of(Kind::PersonName).map_or(0.0, |whole| whole.looks.filled);
    let names = match (column_of(Kind::FamilyName), column_of(Kind::GivenName)) {
        (Some(family), Some(given)) if family.looks.filled + 0.1 > whole => {
            draft.compare(None, Preset::PersonName, &[family, given], true);
            draft.compare(None, Preset::PersonName, &[given, family], true);
            vec![family, given]
        }
        _ => {
            let name = column_of(Kind::PersonName).unwrap_or(lead);
            draft.compare(None, Preset::PersonName, &[name], true);
            vec![name]
        }
    };
    // Relatives and housemates agree on much. Without classes of their own, the model would take
    // them for matches where true matches are few.
    draft.config.model.classes.get_or_insert(vec![Class::Sister, Class::Neighbour]);
    draft.merge_together(&draft.of_kinds(&[Kind::Street, Kind::Postcode]));
    let columns: Vec<&str> = names.iter().map(|name| name.name.as_str()).collect();
    things::compare_the_rest(draft, names, &SurePairs::find(table, &columns)?)
}
