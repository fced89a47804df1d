//! Blocking by meaning, which pairs texts whose embeddings are close even if they share no word.

use super::Population;
use super::blocks::{Cap, Proposal};
use crate::Result;
use crate::base::ids::{ProfileId, ValueId};
use crate::base::packed::Lists;
use crate::config::SemanticRule;
use crate::prepare::field::Field;
use crate::prepare::semantic::{self, Query};

/// A value's id and its embedding, in the form that the nearest-neighbour search takes.
type Embedded<'a> = (u64, &'a [i16]);

/// Makes a block for each text, linked in both directions to the blocks of its nearest texts.
pub(super) fn propose(
    rule: &SemanticRule,
    field: &Field,
    population: &Population,
) -> Result<Proposal> {
    let members = field.profiles_by_value();
    let query = Query { count: rule.count, least: rule.min_similarity as f32 };
    let held_by = |holds: &dyn Fn(ProfileId) -> bool| -> Vec<Embedded> {
        let values =
            ValueId::all(members.len()).filter(|&value| members[value].iter().copied().any(holds));
        values.map(|value| (value.0.into(), field.embeddings.of(value))).collect()
    };
    let search = |wanted: &[Embedded], among: &[Embedded]| -> Result<Vec<[ValueId; 2]>> {
        let found = wanted.iter().zip(semantic::nearest(wanted, among, query)?);
        let pairs =
            found.flat_map(|(&(value, _), near)| near.into_iter().map(move |other| [value, other]));
        Ok(pairs.map(|values| values.map(|value| ValueId(value as u32))).collect())
    };
    let found = match population {
        Population::Within(_) => {
            let texts = held_by(&|_| true);
            search(&texts, &texts)?
        }
        Population::Across(is_right) => {
            let [left, right] =
                [false, true].map(|side| held_by(&|profile| is_right[profile] == side));
            let (rightwards, leftwards) =
                rayon::join(|| search(&left, &right), || search(&right, &left));
            [rightwards?, leftwards?].concat()
        }
    };

    let mut both_ways: Vec<_> = found.into_iter().flat_map(|[a, b]| [(a, b), (b, a)]).collect();
    both_ways.sort_unstable();
    both_ways.dedup();
    let near = Lists::grouped(members.len(), both_ways.into_iter());
    Ok(Proposal::by_value(members, &near, Cap::splitting(rule.max_size)))
}
