//! Tells whether a name's cell holds anything besides the name, or has been damaged. Cleaning sets
//! such things aside for matching, and merging avoids them when it picks an entity's name.

use smallvec::SmallVec;

use super::fold::fold;
use super::{address_in_name, mojibake, name_suffix, organisation, reference, remark};

/// Returns whether a name has a branch, an addressee, an address, a note, a reference number or a
/// second name. `folded` is the name as folding gives it.
pub(crate) fn has_addition(raw: &str, folded: &str) -> bool {
    let words: SmallVec<[&str; 16]> = folded.split_ascii_whitespace().collect();
    let has_reference = || {
        let mut kept = words.clone();
        reference::remove(raw, &mut kept);
        kept.len() < words.len()
    };
    name_suffix::before_addressee(raw).len() < raw.len()
        || name_suffix::before_branch(raw).is_some()
        || address_in_name::split(raw).is_some()
        || remark::may_be_in(folded) && fold(remark::without(raw)) != folded
        || has_reference()
        || (1..words.len()).any(|at| organisation::alias_marker(&words[at..], false).is_some())
}

/// Returns whether a name has letters that were lost, misread or left escaped.
pub(crate) fn is_garbled(raw: &str) -> bool {
    raw.contains(|c: char| c.is_control() || matches!(c, '?' | '¿' | '\u{fffd}'))
        || raw.contains('&') && html_escape::decode_html_entities(raw) != raw
        || !raw.is_ascii() && mojibake::repaired(raw).is_some()
}
