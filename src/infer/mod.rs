//! Takes a table and a config with gaps, and gives a complete and checked one.
//!
//! What the user has stated is kept. The result is an ordinary config, so nothing later knows that
//! it was inferred, and it does not depend on the order of the records.

mod column_types;
mod guess;
mod headers;
mod organisations;
mod people;
mod sample;
mod semantic;
mod things;
mod values;

use guess::{Guess, Role};
use sample::Sample;

use crate::config::{
    CanopyRule, Comparison, Config, KeyPart, KeyRule, Kind, NeighbourRule, Preset, Rule,
};
use crate::table::Table;
use crate::{Error, Result};

/// Fills in the comparisons and blocking rules of a config that has none.
pub(crate) fn complete(config: Config, table: &Table) -> Result<Config> {
    complete_from_samples(config, table, table, table.len())
}

/// The column that [`complete`] would look for namesakes in, if it would look.
pub(crate) fn subject_column(config: &Config, table: &Table) -> Result<Option<String>> {
    config.check_columns(&table.column_names())?;
    let infers = config.comparisons.is_empty() && !config.exact.alone;
    let guesses = if infers { guess::columns(table, config)? } else { Vec::new() };
    Ok(subject(&guesses).map(|lead| lead.name.clone()))
}

/// For so many `records`, from a random sample of them and one that was drawn by that column.
pub(crate) fn complete_from_samples(
    mut config: Config,
    table: &Table,
    namesakes: &Table,
    records: usize,
) -> Result<Config> {
    config.check_columns(&table.column_names())?;
    let uses_embeddings = config.uses_embeddings();
    let has_rules = !config.blocking.is_empty();
    if config.comparisons.is_empty() && !config.exact.alone {
        let guesses = guess::columns(table, &config)?;
        let mut draft = Draft { config: &mut config, guesses: &guesses };
        match subject(&guesses) {
            Some(lead) if lead.is(Kind::OrganisationName) => {
                organisations::compare(&mut draft, lead, namesakes)?
            }
            Some(lead) if lead.is_person_name() => people::compare(&mut draft, lead, namesakes)?,
            Some(lead) => things::compare(&mut draft, lead, namesakes)?,
            None if records < 2
                || draft.config.semantic.as_ref().is_some_and(|own| own.vectors.is_some()) => {}
            None => {
                let error = Error::input("no column tells one record from another");
                return Err(
                    error.mend("check the input's header, or list [[comparisons]] in a config")
                );
            }
        }
        config.comparisons.truncate(crate::config::MOST_COMPARISONS);
    }
    config.keep_addresses_together();
    if config.blocking.is_empty() {
        config.blocking = blocking(&config, records);
    }
    semantic::complete(&mut config, uses_embeddings, has_rules, records)?;
    column_types::fit(&mut config, table)?;
    config.model.classes = Some(config.classes());
    config.check().map(|()| config)
}

/// The column that names what the records are about.
fn subject(guesses: &[Guess]) -> Option<&Guess> {
    let own = || guesses.iter().filter(|guess| guess.role == Role::Own);
    let named = || own().filter(|guess| guess.is(Kind::OrganisationName) || guess.is_person_name());
    // People have employers and organisations have contacts, but only people are born.
    let has_births = guesses.iter().any(|guess| guess.is(Kind::Date) && guess.header.is_birth());
    let person = named().find(|guess| has_births && guess.is_person_name());
    let titled = own().find(|guess| guess.is(Kind::Text) && guess.header.is_title());
    let has_place = guesses.iter().any(|guess| guess.is(Kind::Street) || guess.is(Kind::Postcode));
    let fullest = || guesses.iter().rev().max_by_key(|guess| guess.sample.distinct_bytes());
    person.or(titled.filter(|_| !has_place)).or_else(|| named().next()).or_else(fullest)
}

/// A config being written.
struct Draft<'a> {
    config: &'a mut Config,
    guesses: &'a [Guess],
}

impl<'a> Draft<'a> {
    fn of_kinds(&self, kinds: &[Kind]) -> Vec<&'a Guess> {
        self.guesses.iter().filter(|guess| kinds.contains(&guess.kind)).collect()
    }

    /// Adds a comparison, named after its first column unless `name` is given and free.
    fn compare(
        &mut self,
        name: Option<&str>,
        preset: Preset,
        columns: &[&Guess],
        term_frequency: bool,
    ) {
        let Some(first) = columns.first() else { return };
        for column in columns {
            self.config.columns.entry(column.name.clone()).or_insert(column.kind);
        }
        let is_free = |name: &&str| {
            !self.guesses.iter().any(|guess| guess.name == *name && guess.name != first.name)
        };
        self.config.comparisons.push(Comparison {
            name: name.map(|name| {
                if is_free(&name) { name.into() } else { format!("{}_{name}", first.name) }
            }),
            columns: columns.iter().map(|column| column.name.clone()).collect(),
            preset: Some(preset),
            term_frequency,
            ..Default::default()
        });
    }

    /// Has an entity's row take these columns from one record.
    fn merge_together(&mut self, columns: &[&Guess]) {
        self.config.merge.keep_together(columns.iter().map(|column| column.name.clone()));
    }
}

/// Rules that suit the comparisons. A small input can afford a wider net.
fn blocking(config: &Config, records: usize) -> Vec<Rule> {
    let (count, max_size) = match records {
        ..60_000 if config.organisation_columns().is_some() => (10, 60),
        ..60_000 => (10, 100),
        60_000..300_000 => (6, 40),
        _ => (3, 8),
    };
    // One organisation can have hundreds of profiles under a few names.
    let by_name = if records < 60_000 { 200 } else { max_size };
    let neighbours = |column: &String, count| {
        let column = column.clone();
        let rule = NeighbourRule { column, count, max_size: by_name, ..Default::default() };
        // Among very many values, each has some that are faintly like it by chance.
        Rule::Neighbours(if records < 300_000 {
            rule
        } else {
            NeighbourRule { min_similarity: 0.35, ..rule }
        })
    };
    let key =
        |columns: Vec<KeyPart>| Rule::Key(KeyRule { columns, max_size, ..Default::default() });
    let whole = |column: &String| KeyPart::Whole(column.clone());
    let prefix = |column: &String, prefix| KeyPart::Prefix { column: column.clone(), prefix };
    let mut compared: Vec<&String> = config
        .comparisons
        .iter()
        .filter(|own| own.preset != Some(Preset::Semantic))
        .flat_map(|own| &own.columns)
        .collect();
    let mut seen = std::collections::HashSet::new();
    compared.retain(|column| seen.insert(*column));
    let of_kinds = |kinds: &[Kind]| {
        compared
            .iter()
            .copied()
            .filter(|column| kinds.contains(&config.kind_of(column)))
            .collect::<Vec<_>>()
    };
    let Some(&lead) = compared.first() else { return Vec::new() };

    let mut rules = Vec::new();
    let name_parts = of_kinds(&[Kind::GivenName, Kind::FamilyName]);
    if let Some(names) = config.organisation_columns() {
        rules.push(Rule::Canopies(CanopyRule {
            column: names[0].clone(),
            max_size: by_name,
            ..Default::default()
        }));
        rules.push(neighbours(&names[0], count));
        rules.extend((records < 300_000).then(|| key(vec![prefix(&names[0], 5)])));
    } else if let [first, second, ..] = name_parts[..] {
        rules.push(key(vec![prefix(first, 3), prefix(second, 3)]));
        rules.extend([key(vec![whole(first)]), key(vec![whole(second)])]);
        for other in of_kinds(&[Kind::Date, Kind::Postcode, Kind::Town]) {
            rules.extend([first, second].map(|name| key(vec![prefix(name, 2), whole(other)])));
        }
    } else {
        rules.push(neighbours(lead, 2 * count));
    }
    let keys = compared.iter().filter(|column| config.kind_of(column).is_selective());
    rules.extend(keys.map(|column| key(vec![whole(column)])));
    rules
}
