//! Blocks of profiles that agree on whole values or on their prefixes.

use rayon::prelude::*;
use smallvec::{SmallVec, smallvec};

use super::blocks::Proposal;
use crate::config::{KeyPart, KeyRule};
use crate::field::Field;
use crate::packed::Lists;
use crate::seeded::mix;

/// A profile with lists in several parts has a key for each combination, up to this many.
pub(super) const MOST_KEYS: usize = 64;

pub(super) fn propose(rule: &KeyRule, fields: &[&Field]) -> Proposal {
    let members = match rule.columns[..] {
        [KeyPart::Whole(_) | KeyPart::Derived(_)] => fields[0]
            .rows_by_value()
            .iter()
            .filter(|block| block.len() > 1)
            .map(|block| block.iter().copied())
            .collect(),
        _ => by_several_parts(rule, fields),
    };
    Proposal {
        members,
        links: Lists::default(),
        max_size: rule.max_size,
        oversize: rule.oversize,
        splits: 0,
        lost: 0,
    }
}

fn by_several_parts(rule: &KeyRule, fields: &[&Field]) -> Lists<u32> {
    let prefixes = rule.columns.iter().zip(fields).map(|(part, field)| match part {
        KeyPart::Whole(_) | KeyPart::Derived(_) => None,
        KeyPart::Prefix { prefix, .. } => Some(number_prefixes(field, *prefix)),
    });
    let prefixes: Vec<Option<Vec<u32>>> = prefixes.collect();
    let keys_of = |profile: u32| {
        let mut keys: SmallVec<[u64; 4]> = smallvec![0];
        for (field, prefixes) in fields.iter().zip(&prefixes) {
            let part = |&code: &u32| prefixes.as_ref().map_or(code, |prefixes| prefixes[code as usize]);
            if let ([key], [code]) = (&mut keys[..], field.codes(profile)) {
                *key = mix(*key) ^ u64::from(part(code));
                continue;
            }
            let parts = field.codes(profile).iter().map(part);
            let longer = parts.flat_map(|part| keys.iter().map(move |&key| mix(key) ^ u64::from(part)));
            keys = longer.take(MOST_KEYS).collect();
        }
        keys.into_iter().map(move |key| (key, profile))
    };
    let mut keyed: Vec<(u64, u32)> = (0..fields[0].rows()).flat_map(keys_of).collect();
    keyed.par_sort_unstable();
    keyed.dedup();
    let blocks = keyed.chunk_by(|a, b| a.0 == b.0).filter(|block| block.len() > 1);
    blocks.map(|block| block.iter().map(|&(_, profile)| profile)).collect()
}

/// Values are sorted, so those with one prefix are consecutive.
fn number_prefixes(field: &Field, length: usize) -> Vec<u32> {
    let (mut number, mut last) = (0, "");
    let number_of = |value| {
        let end = str::char_indices(value).nth(length).map_or(value.len(), |(end, _)| end);
        number += u32::from(std::mem::replace(&mut last, &value[..end]) != &value[..end]);
        number
    };
    field.values.iter().map(number_of).collect()
}
