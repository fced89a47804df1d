//! Limits the pairs that blocking proposes for an organisation with a long list of names.
//!
//! A name after an organisation's first counts in a comparison only if the other record has the
//! same name, spelling aside. So blocking looks only for near copies of the names far down a list.
//! Otherwise each of them would bring as many pairs as a whole record does.

use super::search::Near;
use crate::base::ids::ValueId;
use crate::base::packed::Lists;
use crate::config::Config;
use crate::prepare::field::Field;

/// Only the first so many of an organisation's names are blocked in full.
pub(super) const LEADING_NAMES: usize = 8;

/// Two spellings of one name are taken to have at least this cosine, by character n-grams.
pub(super) const RESPELT: f32 = 0.5;

/// Two names that differ only in word order are taken to have at least this cosine, by words.
pub(super) const REORDERED: f32 = 0.95;

/// Whether a column holds the main name of an organisation.
pub(super) fn is_name(column: &str, config: &Config) -> bool {
    config.organisation_columns().is_some_and(|names| names[0] == column)
}

/// Removes the links in `near` whose cosine is below `least`, unless both names are among the first
/// [`LEADING_NAMES`] of some profile.
pub(super) fn narrow(names: &Field, near: &mut Lists<Near<ValueId>>, least: f32) {
    if names.profiles().all(|profile| names.values_of(profile).len() <= LEADING_NAMES) {
        return;
    }
    let mut leads = vec![false; names.values.len()];
    let leading =
        names.profiles().flat_map(|profile| names.values_of(profile).iter().take(LEADING_NAMES));
    leading.for_each(|&name| leads[name] = true);
    let kept = ValueId::each(near.iter()).map(|(name, similar)| {
        let leads = &leads;
        similar
            .iter()
            .copied()
            .filter(move |near| near.cosine >= least || leads[name] && leads[near.value])
    });
    *near = kept.collect();
}
