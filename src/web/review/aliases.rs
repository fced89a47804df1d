//! Turns decisions into a file of aliases. A decision names two records, and so is of no use for
//! next month's file. An alias names none, and holds wherever its name occurs.

use std::io::Write;
use std::path::Path;

use foldhash::HashMap;

use crate::Result;
use crate::base::ids::EntityId;
use crate::config::{Alias, AliasList};
use crate::io::table::write::{Staging, csv_line};
use crate::prepare::field::clean::alias::spelling_of;

/// The names that decisions speak of, and all the names that they could be confused with.
pub(crate) struct DecidedNames {
    /// Each decided record's name, with its entity and the name of that entity.
    pub decided: Vec<(EntityId, Alias)>,
    /// The spelling of every known name, with an entity that has it.
    pub known: Vec<(u64, EntityId)>,
    /// The aliases that the run obeyed already.
    pub earlier: Option<AliasList>,
}

/// What [`Review::export_aliases`](super::Review::export_aliases) wrote.
#[derive(Debug, Clone, PartialEq)]
#[non_exhaustive]
pub struct ExportedAliases {
    /// How many rows the file has.
    pub aliases: usize,
    /// The names that were left out, because another entity has that name or their entity's too.
    pub left_out: Vec<String>,
}

pub(super) fn export(names: DecidedNames, path: &Path) -> Result<ExportedAliases> {
    let DecidedNames { decided, known, earlier } = names;
    let of_decided = decided.iter().flat_map(|(entity, alias)| {
        [&alias.name, &alias.entity].map(|name| Some((spelling_of(name)?, *entity)))
    });
    let mut only_owner = HashMap::<u64, Option<EntityId>>::default();
    for (spelling, entity) in known.into_iter().chain(of_decided.flatten()) {
        only_owner.entry(spelling).or_insert(Some(entity)).take_if(|owner| *owner != entity);
    }
    let is_unique =
        |name: &str| spelling_of(name).is_some_and(|spelling| only_owner[&spelling].is_some());
    let (mut safe, shared): (Vec<Alias>, Vec<Alias>) = decided
        .into_iter()
        .map(|(_, alias)| alias)
        .partition(|alias| is_unique(&alias.name) && is_unique(&alias.entity));
    safe.extend(earlier.iter().flat_map(AliasList::aliases).cloned());
    let safe = AliasList::new(safe);

    // Without a byte order mark, Excel misreads accents.
    let mut text = ["\u{feff}".into(), csv_line(["name", "entity"])?].concat();
    for Alias { name, entity } in safe.aliases() {
        text.extend(csv_line([name.as_str(), entity])?);
    }
    Staging::write_alone(path, |file| file.write_all(&text))?;
    let left_out =
        AliasList::new(shared).aliases().iter().map(|alias| alias.name.clone()).collect();
    Ok(ExportedAliases { aliases: safe.aliases().len(), left_out })
}
