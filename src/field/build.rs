//! Cleans dictionaries into fields.

use indexmap::{IndexMap, IndexSet};
use rayon::prelude::*;
use smallvec::SmallVec;

use super::{Cleaner, Field, MISSING, Reading, Recipe, date};
use crate::config::Kind;
use crate::packed::{Lists, Strings};
use crate::table::{Dictionary, Table, Texts};
use crate::{Error, Result};

/// Comparing two rows costs the product of their counts of values.
const MOST_VALUES_PER_ROW: usize = 64;

pub(super) fn fields(table: &Table, recipes: &IndexSet<Recipe>) -> Result<Vec<Field>> {
    let wanted: IndexSet<&[String]> = recipes.iter().flatten().map(|r| &r.columns[..]).collect();
    let wanted: Vec<&[String]> = wanted.into_iter().collect();
    let dictionaries = wanted.par_iter().map(|&columns| {
        let texts: Result<Vec<Texts>> = columns.iter().map(|column| table.texts(column)).collect();
        Ok((columns, Dictionary::of(&texts?)))
    });
    let dictionaries: IndexMap<_, _> = dictionaries.collect::<Result<Vec<_>>>()?.into_iter().collect();

    let resolve = |reading: &Reading| {
        let dictionary = &dictionaries[&reading.columns[..]];
        let cleaner = match (reading.cleaner, table.date_order) {
            (Cleaner::Of(Kind::Date), Some(order)) => Cleaner::Date(order),
            (Cleaner::Of(Kind::Date), None) => {
                let in_column = |error: Error| error.at(format!("column `{}`", reading.columns[0]));
                Cleaner::Date(date::order_of(dictionary.values.iter()).map_err(in_column)?)
            }
            (other, _) => other,
        };
        Ok((dictionary, cleaner))
    };
    let readings = recipes.iter().map(|recipe| recipe.iter().map(resolve).collect());
    let readings: Vec<Vec<_>> = readings.collect::<Result<_>>()?;
    Ok(readings.par_iter().map(|readings| Field::build(table.len(), readings)).collect())
}

impl Field {
    pub(super) fn build(rows: usize, readings: &[(&Dictionary, Cleaner)]) -> Self {
        let cleaned: Vec<Vec<Chunk>> = readings.iter().map(|&(raw, by)| clean(&raw.values, by)).collect();
        let all = cleaned.iter().flatten().flat_map(|chunk| chunk.values.iter());
        let (values, codes) = number_in_order(all.collect());

        let mut codes = codes.into_iter();
        let codes_by_entry = cleaned.iter().map(|chunks| {
            let mut lists = Lists::default();
            for &count in chunks.iter().flat_map(|chunk| &chunk.counts) {
                lists.push(codes.by_ref().take(count.into()));
            }
            lists
        });
        let codes_by_entry: Vec<Lists<u32>> = codes_by_entry.collect();
        drop(cleaned);

        let codes_of = |row: usize| {
            let mut held = SmallVec::<[u32; 4]>::new();
            for ((dictionary, _), codes) in readings.iter().zip(&codes_by_entry) {
                for &code in &codes[dictionary.codes[row]] {
                    if !held.contains(&code) {
                        held.push(code);
                    }
                }
            }
            held
        };
        let mut several = Vec::new();
        let cell_of = |row| match codes_of(row) {
            held if held.len() > 1 => {
                several.push((held, row));
                MISSING
            }
            held => held.first().copied().unwrap_or(MISSING),
        };
        let mut cells: Vec<u32> = (0..rows).map(cell_of).collect();

        several.par_sort_unstable();
        let mut sets = Lists::default();
        for alike in several.chunk_by(|a, b| a.0 == b.0) {
            alike.iter().for_each(|&(_, row)| cells[row] = (values.len() + sets.len()) as u32);
            sets.push(alike[0].0.iter().copied());
        }
        Self { values, cells, sets, words: Default::default() }
    }
}

/// The cleaned values of consecutive dictionary entries, and how many each entry gave.
#[derive(Default)]
struct Chunk {
    values: Strings,
    counts: Vec<u8>,
}

fn clean(entries: &Strings, cleaner: Cleaner) -> Vec<Chunk> {
    const CHUNK: usize = 4096;
    let clean_chunk = |number: usize| {
        let (mut chunk, mut found) = (Chunk::default(), Vec::new());
        for entry in number * CHUNK..entries.len().min((number + 1) * CHUNK) {
            cleaner.clean(&entries[entry as u32], &mut found);
            found.truncate(MOST_VALUES_PER_ROW);
            chunk.counts.push(found.len() as u8);
            found.drain(..).for_each(|value| chunk.values.push(&value));
        }
        chunk
    };
    (0..entries.len().div_ceil(CHUNK)).into_par_iter().map(clean_chunk).collect()
}

/// The distinct strings, sorted, and each given string's position among them.
fn number_in_order(strings: Vec<&str>) -> (Strings, Vec<u32>) {
    // Most comparisons end at the prefix, without a trip to the text.
    let keyed = |(string, at): (&&str, u32)| {
        let (mut bytes, length) = ([0; 16], string.len().min(12));
        bytes[..length].copy_from_slice(&string.as_bytes()[..length]);
        u128::from_be_bytes(bytes) | u128::from(at)
    };
    let mut sorted: Vec<u128> = strings.iter().zip(0..).map(keyed).collect();
    let string = |key: &u128| strings[*key as u32 as usize];
    let order = |a: &u128, b: &u128| (a >> 32).cmp(&(b >> 32)).then_with(|| string(a).cmp(string(b)));
    sorted.par_sort_unstable_by(order);

    let (mut distinct, mut codes) = (Strings::default(), vec![0; strings.len()]);
    for equal in sorted.chunk_by(|a, b| order(a, b).is_eq()) {
        equal.iter().for_each(|&key| codes[key as u32 as usize] = distinct.len() as u32);
        distinct.push(string(&equal[0]));
    }
    (distinct, codes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn rows_hold_no_value_one_or_several() {
        let texts = ["B@x.org", "n/a", "b@x.org; a@x.org", "a@x.org\u{1e}A@X.ORG"];
        let field = Field::sample(Cleaner::Of(Kind::Email), &texts);
        assert_eq!(field.values.iter().collect::<Vec<_>>(), ["a@x.org", "b@x.org"]);
        let codes: Vec<&[u32]> = (0..4).map(|row| field.codes(row)).collect();
        assert_eq!(codes, [&[1][..], &[], &[1, 0], &[0]]);
        assert_eq!([1, 2, 3].map(|row| field.agree(0, row)), [None, Some(true), Some(false)]);
    }
}
