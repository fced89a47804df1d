//! Reads and checks the user's file of aliases, and indexes it for cleaning.

use std::path::Path;

use foldhash::{HashMap, HashMapExt};
use rayon::prelude::*;

use super::clean::alias::{CleanName, spelling_of};
use super::clean::organisation;
use super::clean::vocabulary::Vocabulary;
use crate::config::{Alias, AliasList, Config};
use crate::io::table::write::unguarded;
use crate::io::table::{ITEM_SEPARATOR, read_plain};
use crate::{Error, Result};

/// A record with a listed name is also known by this many of its entity's names. Comparing two
/// records costs the product of their counts of names.
const MOST_FURTHER_NAMES: usize = 7;

/// A row of the file that is not blank, with its number.
struct Row<'a> {
    number: usize,
    name: &'a str,
    entity: &'a str,
}

impl Row<'_> {
    /// Says where the row is. Spreadsheets and editors both count the header as the first line.
    fn place(&self) -> String {
        format!("row {} (line {} with the header)", self.number, self.number + 1)
    }
}

pub(crate) fn read_aliases(path: &Path) -> Result<AliasList> {
    let read = || {
        let file = read_plain(path)?;
        let [names, entities] = ["name", "entity"].map(|column| {
            file.texts(column).map_err(|_| {
                Error::input(format!("the aliases have no column `{column}`"))
                    .mend("start the file with the header name,entity")
            })
        });
        let (names, entities) = (names?, entities?);
        let rows = names.iter().zip(entities.iter()).zip(1..).map(|(cells, number)| {
            let [name, entity] =
                [cells.0, cells.1].map(|cell| unguarded(cell.unwrap_or("")).trim());
            Row { number, name, entity }
        });
        checked(&Vec::from_iter(rows.filter(|row| !row.name.is_empty() || !row.entity.is_empty())))
    };
    read().map_err(|error| error.in_file(path))
}

/// Refuses rows that are incomplete or contradict each other. Entities that differ only in letter
/// case are one, and take the spelling with the fewest capitals that starts with one.
fn checked(rows: &[Row]) -> Result<AliasList> {
    let entities: Vec<String> = rows.par_iter().map(|row| row.entity.to_lowercase()).collect();
    let spellings: Vec<[Option<u64>; 2]> =
        rows.par_iter().map(|row| [row.name, row.entity].map(spelling_of)).collect();
    let mut first_with = HashMap::<u64, usize>::with_capacity(rows.len());
    let mut best_spelt = HashMap::<&str, &str>::with_capacity(rows.len());
    for (at, row) in rows.iter().enumerate() {
        let refuse = |problem, mend| Err(Error::input(problem).at(row.place()).mend(mend));
        let Row { name, entity, .. } = row;
        let Some(spelling) = spellings[at][0] else {
            return refuse(format!("the entity {entity:?} is given no name"), "fill in `name`");
        };
        if entity.is_empty() {
            return refuse(format!("the name {name:?} is given no entity"), "fill in `entity`");
        } else if name.contains(ITEM_SEPARATOR) || entity.contains(ITEM_SEPARATOR) {
            return refuse("a cell holds a list".into(), "give each name a row of its own");
        }
        let first = *first_with.entry(spelling).or_insert(at);
        if entities[first] != entities[at] {
            let (other, place) = (rows[first].entity, rows[first].place());
            let problem =
                format!("{name:?} is given as {entity:?} here, and as {other:?} in {place}");
            return refuse(problem, "give a name one entity; case and punctuation do not count");
        }
        let best = best_spelt.entry(&entities[at]).or_insert(entity);
        *best = std::cmp::min_by_key(*best, entity, |&text| {
            (text.starts_with(char::is_lowercase), text.matches(char::is_uppercase).count(), text)
        });
    }
    for (at, row) in rows.iter().enumerate() {
        let listed = spellings[at][1].and_then(|spelling| first_with.get(&spelling));
        if let Some(&other) = listed.filter(|&&other| entities[other] != entities[at]) {
            let (entity, further, place) = (row.entity, rows[other].entity, rows[other].place());
            let problem =
                format!("the entity {entity:?} is itself a name of {further:?} in {place}");
            return Err(Error::input(problem)
                .at(row.place())
                .mend(format!("write {further:?} as the entity in both rows")));
        }
    }
    let alias = |(row, entity): (&Row, &String)| Alias {
        entity: best_spelt[entity.as_str()].into(),
        name: row.name.into(),
    };
    Ok(AliasList::new(rows.iter().zip(&entities).map(alias).collect()))
}

impl Vocabulary {
    /// Makes the vocabulary of a config's words and aliases.
    pub fn of(config: &Config) -> Self {
        let mut vocabulary = Self::new(&config.words);
        let Some(list) = &config.rules.alias_list else { return vocabulary };
        let are_organisations = config.organisation_names().is_some();
        let describe = |aliases: &[Alias]| {
            // An entity goes by its own name too, unless that is a mere number.
            let entity = aliases[0].entity.as_str();
            let own = entity.contains(char::is_alphabetic).then_some(entity);
            let listed = aliases.iter().map(|alias| alias.name.as_str());
            let mut keys = Vec::new();
            let mut further_names = Vec::new();
            for raw in own.into_iter().chain(listed.filter(|&name| Some(name) != own)) {
                let parsed = are_organisations.then(|| organisation::parse(raw, &vocabulary));
                let cleaned = parsed.and_then(|parsed| {
                    let name = parsed.names.into_iter().next()?;
                    Some((CleanName::new(raw, &name, &parsed.forms), name))
                });
                let (clean, name) = cleaned.unzip();
                keys.extend(spelling_of(raw).map(|spelling| (spelling, clean)));
                further_names.extend(name.filter(|name| {
                    further_names.len() < MOST_FURTHER_NAMES && !further_names.contains(name)
                }));
            }
            (keys, further_names)
        };
        let by_entity = Vec::from_iter(list.aliases().chunk_by(|a, b| a.entity == b.entity));
        let described: Vec<_> = by_entity.par_iter().map(|aliases| describe(aliases)).collect();
        for (aliases, (keys, further_names)) in by_entity.into_iter().zip(described) {
            vocabulary.aliases.add(&aliases[0].entity, keys, further_names);
        }
        vocabulary
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::{Comparison, Preset};
    use crate::prepare::field::Cleaner;
    use crate::prepare::field::recipe::Entry;

    fn list(rows: &[(&str, &str)]) -> Result<AliasList> {
        let row = |(&(name, entity), number)| Row { number, name, entity };
        checked(&Vec::from_iter(rows.iter().zip(1..).map(row)))
    }

    #[test]
    fn a_name_is_found_in_any_spelling_but_not_under_another_form_or_number() {
        let names = Comparison::preset(Preset::OrganisationName, ["name"]);
        let mut config = Config::builder().compare(names).build().unwrap();
        let rows = [
            ("KVG", "Kestrel Valve Group"),
            ("Orr & Sons Ltd", "Orr"),
            ("Tarn Ltd", "Tarn North"),
            ("Tarn LLP", "Tarn South"),
            ("Brook Stores, 12 High Street", "Brook Hull"),
        ];
        config.rules.alias_list = Some(list(&rows).unwrap());
        let vocabulary = Vocabulary::of(&config);
        for (raw, entity) in [
            ("k.v.g.", Some("Kestrel Valve Group")),
            ("K.V.G. CORP", Some("Kestrel Valve Group")),
            ("KESTREL VALVE GROUP", Some("Kestrel Valve Group")),
            ("Orr and Sons Limited", Some("Orr")),
            ("Orr and Sons GmbH", None),
            ("Tarn Limited", Some("Tarn North")),
            ("Tarn", None),
            ("Brook Stores, 9 Low Road", None),
            ("", None),
        ] {
            let mut found = Vec::new();
            Entry::new(raw, false, &vocabulary).clean(Cleaner::Alias, &mut found);
            assert_eq!(found.first().map(String::as_str), entity, "{raw}");
        }
    }

    #[test]
    fn the_order_of_rows_and_the_case_of_entities_change_nothing() {
        let rows = [("KV", "KESTREL VALVES"), ("KVG", "Kestrel Valves"), ("K", "kestrel valves")];
        let [forwards, backwards] =
            [rows, [rows[2], rows[1], rows[0]]].map(|rows| list(&rows).unwrap());
        assert_eq!(forwards, backwards);
        assert!(forwards.aliases().iter().all(|alias| alias.entity == "Kestrel Valves"));
    }
}
