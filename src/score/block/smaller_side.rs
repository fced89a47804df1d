//! Takes a rule's blocks in a link, and gives the smaller source back the pairs that a cap would
//! take from it.
//!
//! A cap goes by a block's whole size, but a link's cost goes by the pairs across its sources. So
//! where a block holds only a few of the smaller source's profiles, each becomes a block of its own
//! as well, linked to those that it would meet without a cap. The cost stays linear.

use super::blocks::{BlockId, Proposal};
use crate::base::ids::ProfileId;
use crate::base::packed::Lists;

/// `is_right` says which source each profile is from.
pub(super) fn uncapped(proposal: Proposal, is_right: &[bool]) -> Proposal {
    let Proposal { members, links, cap, .. } = &proposal;
    let is_right_smaller =
        2 * is_right.iter().filter(|&&is_right| is_right).count() < is_right.len();
    let mut alone = Lists::default();
    let mut added = Vec::new();
    for (block, own) in BlockId::each(members.iter()) {
        let linked = if links.len() > 0 { &links[block] } else { &[] };
        let thinned =
            linked.iter().copied().filter(|&other| cap.stride(own.len(), members[other].len()) > 1);
        let capped =
            (own.len() > cap.max_size as usize).then_some(block).into_iter().chain(thinned);
        let few = own.iter().filter(|&&profile| is_right[profile] == is_right_smaller);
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

    /// How many of the others in a block of 100 the profile 50 meets, if so many around it are
    /// from its source.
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
