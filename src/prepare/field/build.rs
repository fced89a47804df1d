//! Builds the fields that a run needs from a table's columns. Each distinct value of a column is
//! parsed once, however many fields read that column.

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::clean::date;
use super::clean::vocabulary::Vocabulary;
use super::cleaned::{Cleaned, Column};
use super::whole::Whole;
use super::{Cleaner, Field, MISSING, Reading, Recipe};
use crate::base::ids::{ProfileId, ValueId};
use crate::base::packed::{Lists, Strings};
use crate::config::Derived;
use crate::io::table::{DateOrders, Dictionary, Table, Texts};
use crate::{Error, Result};

/// A table's fields, before its records are grouped into profiles.
pub(crate) struct RecordFields {
    pub(super) recipes: IndexSet<Recipe>,
    pub(super) fields: Vec<Field>,
}

impl RecordFields {
    pub fn clean(
        table: &Table,
        recipes: IndexSet<Recipe>,
        vocabulary: &Vocabulary,
    ) -> Result<Self> {
        Ok(Self { fields: fields(table, &recipes, vocabulary)?, recipes })
    }

    /// Blanks every record that has no name in the first field, or whose name is among the
    /// `stand_ins`, so that it matches no other record. The `spared` fields keep their values.
    pub fn empty_the_nameless(&mut self, stand_ins: &super::StandIns, spared: &[Recipe]) {
        let names = &self.fields[0];
        let is_stand_in = |name| stand_ins.contains(&names.values[name]);
        let is_stand_in: Vec<bool> =
            ValueId::par_all(names.values.len()).map(is_stand_in).collect();
        let is_nameless = |&row: &ProfileId| names.first(row).is_none_or(|name| is_stand_in[name]);
        let nameless: Vec<ProfileId> =
            ProfileId::par_all(names.cells.len()).filter(is_nameless).collect();
        for (_, field) in
            self.recipes.iter().zip(&mut self.fields).filter(|(recipe, _)| !spared.contains(recipe))
        {
            nameless.iter().for_each(|&row| field.cells[row] = MISSING);
        }
    }
}

/// Builds one field for each recipe, in the order of the recipes.
fn fields(
    table: &Table,
    recipes: &IndexSet<Recipe>,
    vocabulary: &Vocabulary,
) -> Result<Vec<Field>> {
    let mut wanted = IndexMap::<&[String], IndexSet<Cleaner>>::new();
    for reading in recipes
        .iter()
        .flatten()
        .filter(|reading| reading.steps.is_none() && reading.whole.is_none())
    {
        wanted.entry(&reading.columns).or_default().insert(reading.cleaner);
    }
    let clean = |position| {
        wanted
            .get_index(position)
            .map(|(columns, cleaners)| clean(table, columns, cleaners, vocabulary))
    };
    let columns: Vec<Result<Column>> =
        (0..wanted.len()).into_par_iter().with_max_len(1).filter_map(clean).collect();
    let columns: Vec<Column> = columns.into_iter().collect::<Result<_>>()?;

    let cleaned = |reading: &Reading| {
        let (position, _, cleaners) = wanted.get_full(&reading.columns[..])?;
        Some(columns[position].reading(cleaners.get_index_of(&reading.cleaner)?))
    };
    let build = |position: usize| match &recipes[position][..] {
        [Reading { columns, steps: Some(steps), .. }] => {
            Field::derived(&Derived { column: columns[0].clone(), steps: steps.clone() }, table)
        }
        [Reading { whole: Some(Whole::Source(names)), .. }] => Ok(Field::of_sources(table, names)),
        [Reading { columns, whole: Some(whole), .. }] => {
            Ok(Field::of_wholes(whole, &texts(table, columns)?))
        }
        readings => {
            Ok(Field::build(table.len(), &readings.iter().filter_map(cleaned).collect::<Vec<_>>()))
        }
    };
    (0..recipes.len()).into_par_iter().with_max_len(1).map(build).collect()
}

/// Finds whether each column of dates has the day or the month first. A column is left out if no
/// order was stated for it and none of its values depends on the order.
pub(crate) fn date_orders(table: &Table, recipes: &IndexSet<Recipe>) -> Result<DateOrders> {
    let mut orders = DateOrders::default();
    for reading in recipes.iter().flatten().filter(|reading| reading.cleaner.is_of_dates()) {
        let column = &reading.columns[0];
        let order = match table.date_order_of(column) {
            None => {
                date::proven_order(Dictionary::of(&texts(table, &reading.columns)?).values.iter())
                    .map_err(|error| error.at(format!("column `{column}`")))?
            }
            known => known,
        };
        orders.extend(order.map(|order| (column.clone(), order)));
    }
    Ok(orders)
}

fn texts(table: &Table, columns: &[String]) -> Result<Vec<Texts>> {
    columns.iter().map(|column| table.texts(column)).collect()
}

/// Cleans the distinct values of some columns, read as one text, with each of the `cleaners`.
fn clean(
    table: &Table,
    columns: &[String],
    cleaners: &IndexSet<Cleaner>,
    vocabulary: &Vocabulary,
) -> Result<Column> {
    let dictionary = Dictionary::of(&texts(table, columns)?);
    let resolve = |&cleaner: &Cleaner| match table.date_order_of(&columns[0]) {
        _ if !cleaner.is_of_dates() => Ok(cleaner),
        Some(order) => Ok(Cleaner::Date(order)),
        None => {
            let in_column = |error: Error| error.at(format!("column `{}`", columns[0]));
            date::order_of(dictionary.values.iter()).map(Cleaner::Date).map_err(in_column)
        }
    };
    let cleaners: Vec<Cleaner> = cleaners.iter().map(resolve).collect::<Result<_>>()?;
    Ok(Column::of(dictionary, &cleaners, vocabulary))
}

impl Field {
    /// Builds a field in which each row holds all the values that any of the `readings` gave it.
    pub(super) fn build(rows: usize, readings: &[Cleaned]) -> Self {
        let mut texts = Vec::with_capacity(readings.iter().map(Cleaned::count).sum());
        readings.iter().flat_map(Cleaned::values).for_each(|value| texts.push(value));
        let (values, codes) = Strings::numbered_in_order(texts);
        let mut codes = codes.into_iter();
        let codes_by_entry = readings.iter().map(|reading| {
            let mut lists = Lists::with_capacity(reading.counts().count(), reading.count());
            reading.counts().for_each(|count| lists.push(codes.by_ref().take(count)));
            lists
        });
        let codes_by_entry: Vec<Lists<ValueId>> = codes_by_entry.collect();

        let mut cells = vec![MISSING; rows];
        for (reading, codes) in readings.iter().zip(&codes_by_entry) {
            let by_entry: Vec<ValueId> =
                codes.iter().map(|codes| codes.iter().copied().fold(MISSING, unite)).collect();
            for (cell, &entry) in cells.iter_mut().zip(reading.entries) {
                *cell = unite(*cell, by_entry[entry as usize]);
            }
        }
        let codes_of = |row: usize| {
            let mut held = SmallVec::<[ValueId; 4]>::new();
            for (reading, codes) in readings.iter().zip(&codes_by_entry) {
                for &code in &codes[reading.entries[row]] {
                    if !held.contains(&code) {
                        held.push(code);
                    }
                }
            }
            (held, row)
        };
        let several = (0..rows).filter(|&row| cells[row] == SEVERAL).map(codes_of).collect();
        Self::with_sets(values, cells, several)
    }

    /// Builds a field from values that are already clean. Each row in turn takes as many of the
    /// `texts` as its count says.
    pub(super) fn of_cleaned(texts: Vec<&str>, counts: Vec<usize>) -> Self {
        let (values, codes) = Strings::numbered_in_order(texts);
        let mut codes = &codes[..];
        let mut several = Vec::new();
        let cell = |(row, count): (usize, usize)| {
            let held = codes.split_off(..count).expect("the counts add up to the texts");
            several.extend((count > 1).then(|| (SmallVec::from_slice(held), row)));
            held.first().copied().unwrap_or(MISSING)
        };
        let cells = counts.into_iter().enumerate().map(cell).collect();
        Self::with_sets(values, cells, several)
    }

    /// Finishes a field by giving an id to each distinct set of values. `several` lists the rows
    /// that hold more than one value, each with its values.
    pub(super) fn with_sets(
        values: Strings,
        mut cells: Vec<ValueId>,
        mut several: Vec<(SmallVec<[ValueId; 4]>, usize)>,
    ) -> Self {
        several.par_sort_unstable();
        let mut sets = Lists::default();
        for alike in several.chunk_by(|a, b| a.0 == b.0) {
            alike.iter().for_each(|&(_, row)| cells[row] = ValueId::new(values.len() + sets.len()));
            sets.push(alike[0].0.iter().copied());
        }
        Self { values, cells, sets, ..Self::default() }
    }
}

/// Marks the cell of a row with several values, until that set of values has been given an id.
const SEVERAL: ValueId = ValueId(MISSING.0 - 1);

/// Combines two cells of one row into `MISSING`, their only value, or `SEVERAL`.
fn unite(a: ValueId, b: ValueId) -> ValueId {
    if a == b || a.max(b) == MISSING { a.min(b) } else { SEVERAL }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Kind;

    #[test]
    fn rows_hold_no_value_one_or_several() {
        let texts = ["B@x.org", "n/a", "b@x.org; a@x.org", "a@x.org\u{1e}A@X.ORG"];
        let field = Field::sample(Cleaner::Of(Kind::Email), &texts);
        assert_eq!(field.values.iter().collect::<Vec<_>>(), ["a@x.org", "b@x.org"]);
        let held: Vec<&[ValueId]> =
            field.profiles().map(|profile| field.values_of(profile)).collect();
        let [a, b] = [0, 1].map(ValueId);
        assert_eq!(held, [&[b][..], &[], &[b, a], &[a]]);
        assert_eq!(
            [1, 2, 3].map(|row| field.agree(ProfileId(0), ProfileId(row))),
            [None, Some(true), Some(false)]
        );
    }
}
