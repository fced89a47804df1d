//! Spares the smaller source of a link from the caps on block size.
//!
//! A cap looks at a block's whole size, but a link only compares the pairs across its two sources.
//! A block of 2 profiles from one source and 500 from the other has just 1,000 such pairs. So where
//! a capped block holds only a few profiles of the smaller source, each of them also becomes a
//! block of one, linked to the blocks that it would meet without a cap. The cost stays linear.

use super::blocks::{BlockId, Proposal};
use crate::base::ids::ProfileId;
use crate::base::packed::Lists;

/// Adds links so that the smaller source's profiles meet the whole of a capped block, where they
/// are few in it. `is_right` says which source each profile is from.
pub(super) fn uncapped(proposal: Proposal, is_right: &[bool]) -> Proposal {
    let Proposal { members, links, cap, .. } = &proposal;
    let is_right_smaller =
        2 * is_right.iter().filter(|&&is_right| is_right).count() < is_right.len();
    let mut alone = Lists::default();
    let mut added = Vec::new();
    for (block, profiles) in BlockId::each(members.iter()) {
        let linked = if links.len() > 0 { &links[block] } else { &[] };
        let thinned = linked
            .iter()
            .copied()
            .filter(|&other| cap.stride(profiles.len(), members[other].len()) > 1);
        let capped =
            (profiles.len() > cap.max_size as usize).then_some(block).into_iter().chain(thinned);
        let few = profiles.iter().filter(|&&profile| is_right[profile] == is_right_smaller);
        if capped.clone().next().is_none() || few.clone().count() > cap.window() {
            continue;
        }
        for &profile in few {
            let single = BlockId::new(members.len() + alone.len());
            alone.push([profile]);
            added.extend(capped.clone().flat_map(|other| [(single, other), (other, single)]));
        }
    }
    if added.is_empty() {
        return proposal;
    }
    let earlier = links.entries::<BlockId>().map(|(block, &other)| (block, other));
    let links = Lists::grouped(members.len() + alone.len(), earlier.chain(added));
    let mut members: Lists<ProfileId> = proposal.members;
    members.append(&alone);
    Proposal { members, links, ..proposal }
}

#[cfg(test)]
mod tests {
    use super::super::blocks::{Blocks, Cap};
    use super::*;

    /// Counts the partners of profile 50 in a block of 100, where its source has `of_its_source`
    /// consecutive profiles.
    fn partners(of_its_source: usize) -> usize {
        let is_right = Vec::from_iter((0..100).map(|at| (50..50 + of_its_source).contains(&at)));
        let proposal = Proposal::new(Lists::from_iter([ProfileId::all(100)]), Cap::splitting(8));
        let blocks = Blocks::new(vec![uncapped(proposal, &is_right)], 100);
        let meets = |&other: &ProfileId| {
            let (left, right) = crate::base::ids::ordered(other, ProfileId(50));
            blocks.partners_by_rule(left).contains(&(right, 0))
        };
        ProfileId::all(100).filter(meets).count()
    }

    #[test]
    fn a_few_meet_the_whole_block_and_more_only_their_window() {
        assert_eq!([1, 2, 3].map(partners), [99, 99, 4]);
    }
}
