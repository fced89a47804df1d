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

        let mut cells = vec![MISSING; rows];
        for ((dictionary, _), codes) in readings.iter().zip(&codes_by_entry) {
            let by_entry: Vec<u32> =
                codes.iter().map(|codes| codes.iter().copied().fold(MISSING, unite)).collect();
            for (cell, &entry) in cells.iter_mut().zip(&dictionary.codes) {
                *cell = unite(*cell, by_entry[entry as usize]);
            }
        }
        let codes_of = |row: usize| {
            let mut held = SmallVec::<[u32; 4]>::new();
            for ((dictionary, _), codes) in readings.iter().zip(&codes_by_entry) {
                for &code in &codes[dictionary.codes[row]] {
                    if !held.contains(&code) {
                        held.push(code);
                    }
                }
            }
            (held, row)
        };
        let mut several: Vec<_> = (0..rows).filter(|&row| cells[row] == SEVERAL).map(codes_of).collect();
        several.par_sort_unstable();
        let mut sets = Lists::default();
        for alike in several.chunk_by(|a, b| a.0 == b.0) {
            alike.iter().for_each(|&(_, row)| cells[row] = (values.len() + sets.len()) as u32);
            sets.push(alike[0].0.iter().copied());
        }
        Self { values, cells, sets, words: Default::default() }
    }
}

/// Marks a cell until its set is numbered.
const SEVERAL: u32 = MISSING - 1;

fn unite(a: u32, b: u32) -> u32 {
    if a == b || a.max(b) == MISSING { a.min(b) } else { SEVERAL }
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
    // A key is a string's first bytes, its length up to one more, and its position. Sorting keys
    // settles most of the order without a trip to the text.
    const PREFIX: usize = 11;
    let first = strings.first().map_or(&[][..], |first| first.as_bytes());
    let in_common = |so_far: usize, other: &&str| {
        first[..so_far].iter().zip(other.bytes()).take_while(|(a, b)| *a == b).count()
    };
    let common = strings.iter().fold(first.len(), in_common);
    let keyed = |(at, string): (usize, &&str)| {
        let (mut key, rest) = ([0; 16], &string.as_bytes()[common..]);
        key.iter_mut().zip(rest).take(PREFIX).for_each(|(slot, &byte)| *slot = byte);
        key[PREFIX] = rest.len().min(PREFIX + 1) as u8;
        u128::from_be_bytes(key) | at as u128
    };
    let mut sorted: Vec<u128> = strings.par_iter().enumerate().map(keyed).collect();
    sorted.par_sort_unstable();

    let mut sorted: Vec<(u128, &str)> =
        sorted.into_iter().map(|key| (key, strings[key as u32 as usize])).collect();
    let is_whole = |key: u128| usize::from((key >> 32) as u8) <= PREFIX;
    let (mut distinct, mut codes) = (Strings::default(), vec![0; strings.len()]);
    drop(strings);
    for alike in sorted.chunk_by_mut(|a, b| a.0 >> 32 == b.0 >> 32) {
        let is_settled = is_whole(alike[0].0);
        if !is_settled {
            alike.sort_unstable_by_key(|&(_, string)| string);
        }
        for equal in alike.chunk_by(|a, b| is_settled || a.1 == b.1) {
            equal.iter().for_each(|&(key, _)| codes[key as u32 as usize] = distinct.len() as u32);
            distinct.push(equal[0].1);
        }
    }
    (distinct, codes)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::seeded::property_config())]

        #[test]
        fn strings_are_numbered_as_a_plain_sort_would(texts in prop::collection::vec("éa{0,13}[ab\0]{0,2}", 0..20)) {
            let (distinct, codes) = number_in_order(texts.iter().map(String::as_str).collect());
            let sorted: std::collections::BTreeSet<&str> = texts.iter().map(String::as_str).collect();
            prop_assert!(distinct.iter().eq(sorted));
            prop_assert!(codes.iter().map(|&code| &distinct[code]).eq(&texts));
        }
    }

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
