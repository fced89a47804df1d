//! Inference for looking up queries in a register. It completes the register's config, and finds
//! which of the register's columns each column of the queries corresponds to.
//!
//! The config depends on the register alone, so that it is the same for any queries.

use indexmap::IndexMap;

use super::headers::Header;
use super::{Guess, Stored, align, complete, guess, infers, subject};
use crate::config::{Config, Kind, Preset, Rule, same_column};
use crate::io::table::Table;
use crate::{Error, Result};

pub(crate) fn for_register(mut config: Config, table: &Table) -> Result<Config> {
    config.inferred.is_of_register = true;
    let subject = column_of_names(&config, table)?;
    if infers(&config) && !subject.as_ref().is_some_and(|column| table.has_values(column)) {
        let problem = subject.map_or("no column of the register holds names".into(), |column| {
            format!("the register's column `{column}` is empty")
        });
        let error = Error::input(problem).at(&table.sources[0].name);
        return Err(error.mend("fill in the names, or name their column with --subject"));
    }
    let mut completed = complete(config.clone(), table)?;
    let is_part_of_name =
        |column: &String| matches!(completed.kind_of(column), Kind::GivenName | Kind::FamilyName);
    // A register lists organisations, even if its names look like those of people or things, as
    // many firms' names do.
    if let Some(subject) = subject
        .filter(|column| completed.organisation_names().is_none() && !is_part_of_name(column))
    {
        config.columns.insert(subject.clone(), Kind::OrganisationName);
        config.input.subject = Some(subject);
        completed = complete(config, table)?;
    }
    if completed.comparisons.iter().any(|comparison| comparison.preset == Some(Preset::Group)) {
        return Err(Error::call("a query is matched with one entry, and not with a group")
            .mend("leave out --level group, or dedupe the register at that level first"));
    }
    // Every entry of a register is real, so any stand-in names that the config lists are dropped.
    completed.comparisons.iter_mut().for_each(|comparison| comparison.stand_ins.clear());

    let columns_with = |preset| completed.comparisons_with(preset).flat_map(|found| &found.columns);
    let is_area = |column: &String| {
        columns_with(Preset::Territory).any(|area| area == column)
            || Header::new(column).is_wide_area()
                && !table.is_derived(column)
                && !columns_with(Preset::Place).any(|part| part == column)
    };
    let areas = Vec::from_iter(table.value_names().into_iter().filter(is_area));
    completed.matching.areas.get_or_insert(areas);
    Ok(completed)
}

/// Returns the column that most likely holds names, or `None` if no column does or the config lists
/// its comparisons.
///
/// A dedupe falls back on the fullest column, whatever it holds. Here that would have dates or
/// amounts looked up as names, and would hide that the real names are missing.
pub(crate) fn column_of_names(config: &Config, table: &Table) -> Result<Option<String>> {
    config.check_columns(&table.column_names())?;
    let guesses = if infers(config) {
        guess::columns(table, config, &config.infer.ignore)?
    } else {
        Vec::new()
    };
    let chosen = subject::choose(&guesses, config).map(|subject| &guesses[subject.position]);
    let is_sure = |guess: &&Guess| {
        config.input.subject.is_some()
            || guess.is(Kind::OrganisationName)
            || guess.is_person_name()
            || guess.header.is_name() && guess.is_wordy()
    };
    let is_emptied = |guess: &&Guess| {
        let header = &guess.header;
        let is_for_names =
            header.kind().map_or(header.is_name(), |kind| kind == Kind::OrganisationName);
        guess.looks.distinct == 0 && is_for_names && !header.is_another_name()
    };
    let may_be_names = |guess: &&Guess| {
        guess.is_wordy()
            && !matches!(guess.kind, Kind::Date | Kind::Number | Kind::Phone | Kind::Postcode)
    };
    let column = chosen
        .filter(is_sure)
        .or_else(|| guesses.iter().find(is_emptied))
        .or(chosen.filter(may_be_names));
    Ok(column.map(|guess| guess.name.clone()))
}

/// Returns every column of the register that a query may give a value for. A derived column is not
/// among them, because it is computed from the query's other values.
pub(crate) fn columns_of_queries(config: &Config) -> Vec<String> {
    let areas = config.matching.areas.iter().flatten().cloned();
    let keyed = config.blocking.iter().flat_map(Rule::columns).map(String::from);
    let read = config.compared_columns().into_iter().chain(areas).chain(keyed);
    let mut columns = Vec::<String>::new();
    for column in config.input_columns(read.chain(config.rules.never_across.clone())) {
        columns
            .extend((!columns.iter().any(|known| same_column(known, &column))).then_some(column));
    }
    columns
}

/// Maps the queries' columns, other than their `subject`, to the register's columns that hold the
/// same thing.
pub(crate) fn align_queries(
    queries: &Table,
    subject: &str,
    register: &Table,
    config: &Config,
) -> Result<IndexMap<String, String>> {
    let target = config.organisation_columns().map(|names| config.input_column(&names[0]));
    let target = target.as_deref().unwrap_or_default();
    let read = columns_of_queries(config);
    let mut others = queries.value_names();
    others.retain(|column| !same_column(column, subject) && !same_column(column, target));
    let has_more = read.iter().any(|column| column != target);
    if others.is_empty() || !has_more {
        return Ok(IndexMap::new());
    }

    let columns = Vec::from_iter([(*target).to_owned()].into_iter().chain(others.clone()));
    let mut stated = Config::default();
    stated.input.subject = Some(columns[0].clone());
    stated.columns.insert(columns[0].clone(), Kind::OrganisationName);
    let as_subject = IndexMap::from([(subject.to_owned(), columns[0].clone())]);
    let tables = || Ok(vec![queries.seen_as(&columns, &as_subject)?]);
    let names = Vec::from_iter(columns.iter().map(String::as_str));
    let aligned = align(&stated, Some(Stored { sample: register, config }), &[names], &tables)?;

    let is_read = |column: &String| read.iter().any(|other| same_column(other, column));
    let aligned = aligned.into_values().flatten();
    Ok(aligned.filter(|(from, to)| others.contains(from) && to != target && is_read(to)).collect())
}
