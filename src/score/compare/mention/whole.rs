//! The features that compare a register's name with the whole query, and not with the part of it
//! where the name was found. They matter most where the query is another name for the entry, as
//! "Tarnwick Polytechnic" is for "University of Tarnwick".

use super::surroundings::weight;
use super::{Holder, Mention, Rivals, Surroundings, mask_of, positions_in};
use crate::prepare::field::{Query, WordTexts};

/// An "extra" is a word of the query that has no partner and does not name the entry's place. A
/// word is "unrivalled" if this name pairs it and no other entry's name does.
pub(super) const NAMES: [&str; 13] = [
    "cosine",
    "cosine_lead",
    "gram_share_of_name",
    "gram_share_of_query",
    "query_words",
    "heaviest_extra",
    "heaviest_known_extra",
    "extras_of_rivals",
    "unrivalled_weight",
    "fewest_holders",
    "query_start_is_paired",
    "query_end_is_paired",
    "name_end_is_paired",
];

/// The value of `fewest_holders` for a word that this many names or more have, or for no word.
const MANY_HOLDERS: u32 = 1000;

pub(super) fn features(
    mention: &Mention,
    query: &Query,
    surroundings: &Surroundings,
    holder: &Holder,
    rivals: Rivals,
) -> [f32; NAMES.len()] {
    let Mention { paired, alignment, gram_shares, .. } = mention;
    let name = alignment.sides[0];
    let extras = mask_of(0..query.words.len()) & !paired & !holder.place_words();
    let weigh = |at| weight(query, surroundings, at);
    let known_extras = positions_in(extras).filter(|&at| query.is_known(&query.words[at]));
    let holders = name.paired().map(|word| query.holders(word));
    [
        mention.cosine(),
        mention.cosine() - rivals.cosine,
        gram_shares[0],
        gram_shares[1],
        query.words.len() as f32,
        positions_in(extras).map(weigh).fold(0.0, f32::max),
        known_extras.map(weigh).fold(0.0, f32::max),
        positions_in(extras & rivals.paired).map(weigh).sum(),
        positions_in(paired & !rivals.paired).map(weigh).sum(),
        holders.fold(MANY_HOLDERS, u32::min) as f32,
        f32::from(paired & 1 == 1),
        f32::from(*paired != 0 && mention.span.end == query.words.len()),
        f32::from(name.is_paired(name.words.len().saturating_sub(1))),
    ]
}
