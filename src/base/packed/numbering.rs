//! Numbers strings in sorted order, so that comparing two values' ids compares their texts.
//!
//! Sorting strings directly would follow a pointer at every comparison. So each string's first
//! bytes are packed into an integer, the integers are sorted, and the rest is read only to break
//! ties.

use rayon::prelude::*;

use super::{Strings, prefetch};
use crate::base::ids::ValueId;

/// How many of a string's first bytes go into its sort key. After them, the key has a byte for the
/// string's length, capped at `PREFIX + 1`, and four bytes for the string's position.
const PREFIX: usize = 11;

impl Strings {
    /// Sorts the distinct strings, and returns them with each given string's position among them.
    /// For example, `b a b` gives `a b` and `1 0 1`.
    pub fn numbered_in_order(strings: Vec<&str>) -> (Self, Vec<ValueId>) {
        const AHEAD: usize = 16;
        let keys = sorted_keys(&strings);
        let position = |key: u128| key as u32 as usize;
        let mut distinct = Self::default();
        let mut codes = vec![ValueId::NONE; strings.len()];
        let mut tied = Vec::new();
        let mut done = 0;
        for alike in keys.chunk_by(|a, b| a >> 32 == b >> 32) {
            for at in done..done + alike.len() {
                let ahead = |steps: usize| position(keys[(at + steps).min(keys.len() - 1)]);
                prefetch(&strings, ahead(2 * AHEAD));
                prefetch(strings[ahead(AHEAD)].as_bytes(), 0);
                prefetch(&codes, ahead(AHEAD));
            }
            done += alike.len();

            let are_equal = usize::from((alike[0] >> 32) as u8) <= PREFIX;
            let mut number = |string, positions: &mut dyn Iterator<Item = usize>| {
                positions.for_each(|position| codes[position] = ValueId::new(distinct.len()));
                distinct.push(string);
            };
            if are_equal || alike.len() == 1 {
                number(strings[position(alike[0])], &mut alike.iter().copied().map(position));
                continue;
            }
            tied.clear();
            tied.extend(alike.iter().map(|&key| (strings[position(key)], position(key))));
            tied.sort_unstable_by_key(|&(string, _)| string);
            for equal in tied.chunk_by(|a, b| a.0 == b.0) {
                number(equal[0].0, &mut equal.iter().map(|&(_, position)| position));
            }
        }
        (distinct, codes)
    }
}

/// Makes a sort key for each string, and sorts the keys. A prefix that all the strings share, such
/// as an identifier's scheme, is left out of the keys.
fn sorted_keys(strings: &[&str]) -> Vec<u128> {
    let first = strings.first().map_or(&[][..], |first| first.as_bytes());
    let in_common = |so_far: usize, other: &&str| {
        first[..so_far].iter().zip(other.bytes()).take_while(|(a, b)| *a == b).count()
    };
    let common = strings.iter().fold(first.len(), in_common);
    let keyed = |(at, string): (usize, &&str)| {
        let rest = &string.as_bytes()[common..];
        let start = &rest[..rest.len().min(PREFIX)];
        let start = start.iter().fold(0, |key, &byte| key << 8 | u128::from(byte))
            << (8 * (PREFIX - start.len()));
        (start << 8 | rest.len().min(PREFIX + 1) as u128) << 32 | at as u128
    };
    let mut keys: Vec<u128> = strings.par_iter().enumerate().map(keyed).collect();
    // The strings' positions are ignored in the sort, which makes a column of few distinct values
    // quick to sort.
    keys.par_sort_unstable_by_key(|key| key >> 32);
    keys
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    proptest! {
        #![proptest_config(crate::base::seeded::property_config())]

        #[test]
        fn strings_are_numbered_as_a_plain_sort_would(
            texts in prop::collection::vec("éa{0,13}[ab\0]{0,2}", 0..20),
        ) {
            let given = || texts.iter().map(String::as_str);
            let (distinct, codes) = Strings::numbered_in_order(given().collect());
            let sorted: std::collections::BTreeSet<&str> = given().collect();
            prop_assert!(distinct.iter().eq(sorted));
            prop_assert!(codes.iter().map(|&code| &distinct[code]).eq(&texts));
        }
    }
}
