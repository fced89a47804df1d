//! The index of all rules' blocks, from which a profile's partners are read on demand.
//!
//! Pairs are never listed all at once, so memory grows with the number of profiles and not with the
//! number of pairs. A [`Cap`] keeps each block's cost linear in its size, and the report counts
//! exactly how many pairs the cap left out.

use std::iter::once;
use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::RuleReport;
use crate::base::ids::{Pair, ProfileId, ValueId, id_type, ordered};
use crate::base::packed::{Lists, prefetch};
use crate::config::Oversize;

id_type! {
    /// The number of a block, either within one rule's [`Proposal`] or within all [`Blocks`].
    pub(super) BlockId
}

/// The blocks that one blocking rule makes.
pub(super) struct Proposal {
    /// Each block's profiles, in order.
    pub members: Lists<ProfileId>,
    /// For each block, the other blocks whose members are also paired with its members. A rule that
    /// links no blocks leaves this empty.
    pub links: Lists<BlockId>,
    pub cap: Cap,
    /// How many blocks the rule itself split, before any cap was applied.
    pub splits: usize,
    /// How many pairs were lost when the rule split those blocks.
    pub lost: u64,
}

/// The largest block in which all pairs are compared, and what to do with a larger one. This keeps
/// a block's cost linear in its size.
#[derive(Clone, Copy, Serialize, Deserialize)]
pub(crate) struct Cap {
    pub max_size: u32,
    oversize: Oversize,
}

impl Cap {
    pub fn new(max_size: usize, oversize: Oversize) -> Self {
        Self { max_size: max_size.try_into().unwrap_or(u32::MAX), oversize }
    }

    pub fn splitting(max_size: usize) -> Self {
        Self::new(max_size, Oversize::Split)
    }

    /// Returns how many of the following members each member is paired with, in a block of `size`
    /// profiles. Profiles are sorted by name, so pairing only nearby members of a large block keeps
    /// its likeliest pairs.
    pub fn reach(self, size: usize) -> usize {
        if size <= self.max_size as usize { size } else { self.window() }
    }

    /// Returns how many of the following members each member is paired with, in a block that is
    /// larger than the cap.
    pub(super) fn window(self) -> usize {
        match self.oversize {
            Oversize::Split => (self.max_size as usize).div_ceil(4),
            Oversize::Skip => 0,
        }
    }

    /// Returns how far to thin the pairs between two linked blocks of `a` and `b` members. With a
    /// stride of 3, two members are paired only if their positions add up to a multiple of 3.
    pub fn stride(self, a: usize, b: usize) -> usize {
        let most = (self.max_size as usize).max(a).max(b);
        if a * b <= most { 1 } else { (a * b).div_ceil(most) }
    }

    /// Lists the pairs to compare within one block, whose `members` must be sorted.
    pub fn pairs_within(self, members: &[ProfileId]) -> impl Iterator<Item = Pair> {
        let reach = self.reach(members.len());
        let later = move |at: usize| {
            members[at + 1..].iter().take(reach).map(move |&other| (members[at], other))
        };
        (0..members.len()).flat_map(later)
    }

    /// Lists the pairs to compare between two linked blocks, each with the lower id first.
    pub fn pairs_across(self, a: &[ProfileId], b: &[ProfileId]) -> impl Iterator<Item = Pair> {
        let stride = self.stride(a.len(), b.len());
        let pairs = a.iter().enumerate().flat_map(move |(at, &member)| {
            let others = b.iter().skip((stride - at % stride) % stride).step_by(stride);
            others.map(move |&other| ordered(member, other))
        });
        pairs.filter(|(left, right)| left != right)
    }
}

impl Proposal {
    pub fn new(members: Lists<ProfileId>, cap: Cap) -> Self {
        Self { members, links: Lists::default(), cap, splits: 0, lost: 0 }
    }

    /// Makes a block for each value, linked to the blocks of the values that are `near` it.
    pub fn by_value(members: Lists<ProfileId>, near: &Lists<ValueId>, cap: Cap) -> Self {
        Self { links: near.map(|value| BlockId(value.0)), ..Self::new(members, cap) }
    }

    /// Counts the blocks and pairs of this proposal, without listing the pairs.
    pub fn report(&self, rule: String) -> RuleReport {
        let mut report = RuleReport { rule, blocks_split: self.splits, ..Default::default() };
        let mut wanted = self.lost;
        for size in self.members.iter().map(<[_]>::len).filter(|&size| size > 1) {
            let reach = self.cap.reach(size);
            report.blocks += 1;
            report.largest_block = report.largest_block.max(size);
            report.blocks_skipped += usize::from(reach == 0);
            report.blocks_split += usize::from(reach > 0 && size > self.cap.max_size as usize);
            report.pairs += pairs_among(size) - pairs_among(size - reach);
            wanted += pairs_among(size);
        }
        for (block, &linked) in
            self.links.entries::<BlockId>().filter(|&(block, &linked)| block < linked)
        {
            let a = self.members[block].len();
            let b = self.members[linked].len();
            let proposed =
                |position: usize, stride| (b + (position + stride - 1) % stride) / stride;
            report.pairs += match self.cap.stride(a, b) {
                1 => a * b,
                stride => (0..a).map(|position| proposed(position, stride)).sum(),
            } as u64;
            wanted += (a * b) as u64;
        }
        report.pairs_lost = wanted - report.pairs;
        report
    }
}

pub(super) fn pairs_among(size: usize) -> u64 {
    size as u64 * (size as u64).saturating_sub(1) / 2
}

/// The blocks of all rules, indexed by profile.
pub(super) struct Blocks {
    members: Lists<ProfileId>,
    /// The blocks that each block is linked to. Only the blocks of rules that make links have an
    /// entry, and those blocks are numbered first.
    links: Lists<BlockId>,
    /// The cap of each block that has an entry in `links`.
    caps: Vec<Cap>,
    /// The blocks that each profile is in.
    memberships: Lists<Membership>,
    /// The range of block numbers that belongs to each rule.
    rules: Vec<Range<usize>>,
}

/// A profile's place in a block.
#[derive(Clone, Copy, Default)]
struct Membership {
    block: BlockId,
    /// The position of the block's next member, in the flat list of all blocks' members.
    next: u32,
    /// How many members the profile is paired with, starting at `next`.
    partners: u32,
}

impl Blocks {
    pub fn new(proposals: Vec<Proposal>, profiles: usize) -> Self {
        let mut rules = vec![0..0; proposals.len()];
        let rule_caps: Vec<Cap> = proposals.iter().map(|proposal| proposal.cap).collect();
        let mut proposals: Vec<_> = proposals.into_iter().zip(&mut rules).collect();
        proposals.sort_by_key(|(proposal, _)| proposal.links.len() == 0);
        let room = |of: fn(&Proposal) -> (usize, usize)| {
            proposals
                .iter()
                .map(|(proposal, _)| of(proposal))
                .fold((0, 0), |sum, more| (sum.0 + more.0, sum.1 + more.1))
        };
        let (blocks, all_members) = room(|rule| (rule.members.len(), rule.members.items().len()));
        let (linked, all_links) = room(|rule| (rule.links.len(), rule.links.items().len()));
        let mut members = Lists::with_capacity(blocks, all_members);
        let mut links = Lists::with_capacity(linked, all_links);
        let mut caps = Vec::with_capacity(linked);
        for (proposal, blocks) in proposals {
            let first = members.len();
            proposal.links.iter().for_each(|linked| {
                links.push(linked.iter().map(|other| BlockId::new(first + other.index())))
            });
            caps.resize(links.len(), proposal.cap);
            members.append(&proposal.members);
            *blocks = first..members.len();
        }
        let memberships_in = |block: BlockId, cap: Cap| {
            let span = members.span(block);
            let items = members.items();
            let reach = cap.reach(span.len());
            span.clone().map(move |at| {
                (
                    items[at],
                    Membership {
                        block,
                        next: at as u32 + 1,
                        partners: reach.min(span.end - at - 1) as u32,
                    },
                )
            })
        };
        let memberships = rules.iter().zip(&rule_caps).flat_map(|(blocks, cap)| {
            blocks.clone().flat_map(|block| memberships_in(BlockId::new(block), *cap))
        });
        Self { memberships: Lists::grouped(profiles, memberships), members, links, caps, rules }
    }

    fn links(&self, block: BlockId) -> &[BlockId] {
        if block.index() < self.links.len() { &self.links[block] } else { &[] }
    }

    /// Loads into the processor's cache what [`Self::later_partners`] will read for some profiles.
    pub fn prefetch(&self, profiles: Range<ProfileId>) {
        let first = self.memberships.span(profiles.start);
        let last = self.memberships.span(ProfileId(profiles.end.0 - 1));
        let memberships = &self.memberships.items()[first.start..last.end];
        memberships
            .iter()
            .for_each(|membership| prefetch(self.members.items(), membership.next as usize));
        self.members.prefetch(
            memberships.iter().flat_map(|membership| self.links(membership.block)).copied(),
        );
    }

    /// Appends to `partners` the profiles after `profile` that it is paired with, in its own blocks
    /// or in linked ones. A partner may be appended several times.
    pub fn later_partners(&self, profile: ProfileId, partners: &mut Vec<ProfileId>) {
        self.memberships[profile]
            .iter()
            .for_each(|&membership| self.partners_at(membership, profile, partners));
    }

    /// Lists the profiles after `profile` that it is paired with, in order. A partner is listed
    /// once for each rule that pairs the two, with that rule's position.
    pub fn partners_by_rule(&self, profile: ProfileId) -> Vec<(ProfileId, usize)> {
        let mut by_rule = Vec::new();
        let mut partners = Vec::new();
        for &membership in &self.memberships[profile] {
            let rule =
                self.rules.iter().position(|blocks| blocks.contains(&membership.block.index()));
            self.partners_at(membership, profile, &mut partners);
            by_rule.extend(partners.drain(..).zip(rule.into_iter().cycle()));
        }
        by_rule.sort_unstable();
        by_rule.dedup();
        by_rule
    }

    /// Returns the members of a rule's largest block.
    pub fn largest(&self, rule: usize) -> &[ProfileId] {
        self.rules[rule]
            .clone()
            .rev()
            .map(|block| &self.members[BlockId::new(block)])
            .max_by_key(|members| members.len())
            .unwrap_or(&[])
    }

    /// Appends the later partners that a profile has through one of its blocks.
    #[inline]
    fn partners_at(
        &self,
        membership: Membership,
        profile: ProfileId,
        partners: &mut Vec<ProfileId>,
    ) {
        let Membership { block, next, partners: count } = membership;
        let later = &self.members.items()[next as usize..];
        let length = partners.len() + count as usize;
        // Most profiles have very few partners in a block. Copying a fixed eight and truncating is
        // far quicker than a copy of variable length.
        match later.first_chunk::<8>().filter(|few| count as usize <= few.len()) {
            Some(few) => partners.extend_from_slice(few),
            None => partners.extend_from_slice(&later[..count as usize]),
        }
        partners.truncate(length);
        for others in self.links(block).iter().map(|&linked| &self.members[linked]) {
            if others.last() < Some(&profile) {
                continue;
            }
            let span = self.members.span(block);
            let stride = self.caps[block].stride(span.len(), others.len());
            let mut at = if stride == 1 {
                0
            } else {
                (stride - (next as usize - 1 - span.start) % stride) % stride
            };
            while let Some(&other) = others.get(at) {
                partners.extend((other > profile).then_some(other));
                at += stride;
            }
        }
    }

    pub fn retain_unrelated(&self, pairs: &mut Vec<Pair>) {
        self.memberships.prefetch(pairs.iter().flat_map(|&(a, b)| [a, b]));
        pairs.retain(|&(a, b)| !self.are_related(a, b));
    }

    pub fn are_related(&self, a: ProfileId, b: ProfileId) -> bool {
        let blocks = |profile: ProfileId| {
            self.memberships[profile].iter().map(|membership| membership.block)
        };
        blocks(a).any(|block| {
            once(&block).chain(self.links(block)).any(|&near| blocks(b).any(|other| other == near))
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Makes two linked blocks, of the even and of the odd profiles below 25.
    fn proposal(max_size: usize, oversize: Oversize) -> Proposal {
        let members =
            Lists::from_iter([0, 1].map(|first| ProfileId::all(25).skip(first).step_by(2)));
        let near = Lists::from_iter([[ValueId(1)], [ValueId(0)]]);
        Proposal::by_value(members, &near, Cap::new(max_size, oversize))
    }

    #[test]
    fn the_report_counts_the_pairs_that_are_streamed() {
        for (max_size, oversize) in
            [(200, Oversize::Split), (8, Oversize::Split), (12, Oversize::Skip)]
        {
            let report = proposal(max_size, oversize).report(String::new());
            let blocks = Blocks::new(vec![proposal(max_size, oversize)], 25);
            let mut partners = Vec::new();
            ProfileId::all(25).for_each(|profile| blocks.later_partners(profile, &mut partners));
            assert_eq!(report.pairs, partners.len() as u64);
            let cap = Cap::new(max_size, oversize);
            let [a, b] = [0, 1].map(|block| &blocks.members[block]);
            let listed =
                cap.pairs_within(a).chain(cap.pairs_within(b)).chain(cap.pairs_across(a, b));
            let mut rights = Vec::from_iter(listed.map(|(_, right)| right));
            rights.sort_unstable();
            partners.sort_unstable();
            assert_eq!(rights, partners);
            assert_eq!(report.pairs + report.pairs_lost, 25 * 24 / 2);
            assert_eq!(report.pairs_lost > 0, max_size < 200);
        }
    }
}
