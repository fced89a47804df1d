//! The fields that the user's rules read. A value in such a field is a **mark**: it says what a
//! record may share an entity with, and is no evidence of a match.
//!
//! Marks are fields so that they travel with a profile, into a store or across Spark's workers.
//! They come after all other fields.

use indexmap::IndexSet;

use super::whole::Whole;
use super::{Cleaner, Field, MISSING, Reading, Recipe};
use crate::base::ids::ValueId;
use crate::base::packed::Strings;
use crate::config::{Config, same_column};
use crate::io::table::Table;

/// Returns the recipe of every field of marks.
pub(crate) fn mark_recipes(config: &Config) -> impl Iterator<Item = Recipe> {
    let unmixed = config.rules.never_across.iter().map(|column| unmixed_recipe(column, config));
    source_recipe(config).into_iter().chain(alias_recipe(config)).chain(unmixed)
}

/// Returns the recipe of the field that names a record's source, if that source is distinct.
pub(crate) fn source_recipe(config: &Config) -> Option<Recipe> {
    let sources = &config.rules.distinct;
    (!sources.is_empty()).then(|| vec![Reading::whole(&[], Whole::Source(sources.clone()))])
}

/// Returns the recipe of the field that holds the entity which a record's name is an alias of.
pub(crate) fn alias_recipe(config: &Config) -> Option<Recipe> {
    config.rules.aliases.as_ref()?;
    let columns = Vec::from_iter(config.name_columns().into_iter().cloned());
    (!columns.is_empty()).then(|| vec![Reading::joined(columns, Cleaner::Alias)])
}

/// Returns the recipe for a column whose different values never share an entity.
pub(crate) fn unmixed_recipe(column: &str, config: &Config) -> Recipe {
    let listed = config.columns.keys().find(|listed| same_column(listed, column));
    let column = listed.map_or(column, String::as_str);
    vec![Reading::new(column, Cleaner::Mark(config.kind_of(column)))]
}

pub(crate) fn is_of_marks(recipe: &Recipe) -> bool {
    recipe.first().is_some_and(|reading| {
        matches!(reading.cleaner, Cleaner::Mark(_) | Cleaner::Alias) || is_of_source(reading)
    })
}

pub(super) fn is_of_source(reading: &Reading) -> bool {
    matches!(reading.whole, Some(Whole::Source(_)))
}

/// Where the fields of marks are among all the fields.
#[derive(Clone, Copy)]
pub(super) struct MarkPositions {
    pub first: usize,
    pub source: Option<usize>,
}

impl MarkPositions {
    pub fn of(recipes: &IndexSet<Recipe>) -> Self {
        Self {
            first: recipes.iter().take_while(|recipe| !is_of_marks(recipe)).count(),
            source: recipes.iter().position(|recipe| recipe.iter().any(is_of_source)),
        }
    }
}

impl Field {
    /// Makes a field in which each row of the named sources has its source's name.
    pub(super) fn of_sources(table: &Table, names: &[String]) -> Self {
        let named =
            Vec::from_iter(table.sources.iter().filter(|source| names.contains(&source.name)));
        let (values, codes): (Strings, Vec<ValueId>) =
            Strings::numbered_in_order(named.iter().map(|source| source.name.as_str()).collect());
        let mut cells = vec![MISSING; table.len()];
        named.iter().zip(codes).for_each(|(source, code)| cells[source.rows.clone()].fill(code));
        Self::with_sets(values, cells, Vec::new())
    }
}
