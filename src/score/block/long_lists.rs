//! Takes organisations with many names, and gives what blocking need not propose for them.
//!
//! A further name counts in a pair only if it is the other's but for spelling. So the names far
//! down a list are sought only where they are nearly equal, or each would bring as many pairs as a
//! whole record does.

use super::search::Near;
use crate::base::ids::ValueId;
use crate::base::packed::Lists;
use crate::config::Config;
use crate::prepare::field::Field;

/// So many names of a list are blocked like any others.
pub(super) const LEADING_NAMES: usize = 8;

/// Two spellings of a name have at least this cosine, by their grams.
pub(super) const RESPELT: f32 = 0.5;

/// The same by their words, if only the order differs.
pub(super) const REORDERED: f32 = 0.95;

pub(super) fn is_name(column: &str, config: &Config) -> bool {
    config.organisation_columns().is_some_and(|names| names[0] == column)
}

/// Of the names that lead no list, keeps only the likenesses of the `least` cosine or more.
pub(super) fn narrow(names: &Field, near: &mut Lists<Near<ValueId>>, least: f32) {
    if names.profiles().all(|profile| names.values_of(profile).len() <= LEADING_NAMES) {
        return;
    }
    let mut leads = vec![false; names.values.len()];
    let leading = names.profiles().flat_map(|own| names.values_of(own).iter().take(LEADING_NAMES));
    leading.for_each(|&name| leads[name] = true);
    let kept = ValueId::each(near.iter()).map(|(name, all)| {
        let leads = &leads;
        all.iter()
            .copied()
            .filter(move |near| near.cosine >= least || leads[name] && leads[near.value])
    });
    *near = kept.collect();
}
