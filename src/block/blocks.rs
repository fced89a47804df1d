//! Every rule's blocks in one index, from which a profile's partners are read.

use super::RuleReport;
use crate::config::Oversize;
use crate::packed::Lists;

/// One rule's blocks.
pub(super) struct Proposal {
    /// Each block's profiles, in order.
    pub members: Lists<u32>,
    /// For each block, the others whose members pair with its own; empty if none has any.
    pub links: Lists<u32>,
    pub max_size: usize,
    pub oversize: Oversize,
    /// How many blocks the rule has split on its own, and how many pairs that cost.
    pub splits: usize,
    pub lost: u64,
}

/// What keeps a block's cost linear in its size.
#[derive(Clone, Copy)]
struct Cap {
    max_size: u32,
    oversize: Oversize,
}

impl Cap {
    /// With how many of the following members each member pairs. Profiles are sorted by name, so
    /// splitting a block into overlapping windows keeps its likeliest pairs.
    fn reach(self, size: usize) -> usize {
        match self.oversize {
            _ if size <= self.max_size as usize => size,
            Oversize::Split => (self.max_size as usize).div_ceil(4),
            Oversize::Skip => 0,
        }
    }

    /// Members of linked blocks pair when the sum of their positions is a multiple of this.
    fn stride(self, a: usize, b: usize) -> usize {
        (a * b).div_ceil((self.max_size as usize).max(a).max(b))
    }
}

impl Proposal {
    fn cap(&self) -> Cap {
        Cap { max_size: self.max_size.try_into().unwrap_or(u32::MAX), oversize: self.oversize }
    }

    pub fn report(&self, rule: String) -> RuleReport {
        let mut report = RuleReport { rule, blocks_split: self.splits, ..Default::default() };
        let mut wanted = self.lost;
        for size in self.members.iter().map(<[u32]>::len).filter(|&size| size > 1) {
            let reach = self.cap().reach(size);
            report.blocks += 1;
            report.largest_block = report.largest_block.max(size);
            report.blocks_skipped += usize::from(reach == 0);
            report.blocks_split += usize::from(reach > 0 && size > self.max_size);
            report.pairs += pairs_among(size) - pairs_among(size - reach);
            wanted += pairs_among(size);
        }
        for (block, &linked) in self.links.entries().filter(|&(block, &linked)| block < linked) {
            let (a, b) = (self.members[block].len(), self.members[linked].len());
            let proposed = |position: usize, stride| (b + (position + stride - 1) % stride) / stride;
            report.pairs += match self.cap().stride(a, b) {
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

pub(super) struct Blocks {
    members: Lists<u32>,
    links: Lists<u32>,
    caps: Vec<Cap>,
    /// For each profile, its blocks and its position in each.
    seats: Lists<(u32, u32)>,
}

impl Blocks {
    pub fn new(proposals: Vec<Proposal>, profiles: usize) -> Self {
        let (mut members, mut links, mut caps) = (Lists::default(), Lists::default(), Vec::new());
        for proposal in proposals {
            let first = members.len() as u32;
            let mut linked = proposal.links.iter();
            for block in proposal.members.iter() {
                members.push(block.iter().copied());
                links.push(linked.next().unwrap_or_default().iter().map(|other| first + other));
                caps.push(proposal.cap());
            }
        }
        let seats = members.iter().zip(0..).flat_map(|(profiles, block)| {
            profiles.iter().zip(0..).map(move |(&profile, position)| (profile, (block, position)))
        });
        Self { seats: Lists::grouped(profiles, seats), members, links, caps }
    }

    /// Adds the later profiles that share a block with `profile` or sit in a linked one.
    pub fn later_partners(&self, profile: u32, partners: &mut Vec<u32>) {
        for &(block, position) in &self.seats[profile] {
            let (own, cap, position) = (&self.members[block], self.caps[block as usize], position as usize);
            partners.extend(own[position + 1..].iter().take(cap.reach(own.len())));
            for others in self.links[block].iter().map(|&linked| &self.members[linked]) {
                let stride = cap.stride(own.len(), others.len());
                let paired = others.iter().skip((stride - position % stride) % stride).step_by(stride);
                partners.extend(paired.filter(|&&other| other > profile));
            }
        }
    }

    pub fn are_related(&self, a: u32, b: u32) -> bool {
        let blocks = |profile: u32| self.seats[profile].iter().map(|&(block, _)| block);
        blocks(a).any(|own| blocks(b).any(|other| own == other || self.links[own].contains(&other)))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Two linked blocks, of the even and the odd profiles below 25.
    fn proposal(max_size: usize, oversize: Oversize) -> Proposal {
        let members = Lists::from_iter([(0..25).step_by(2), (1..25).step_by(2)]);
        Proposal { members, links: Lists::from_iter([[1], [0]]), max_size, oversize, splits: 0, lost: 0 }
    }

    #[test]
    fn the_report_counts_the_pairs_that_are_streamed() {
        for (max_size, oversize) in [(200, Oversize::Split), (8, Oversize::Split), (12, Oversize::Skip)] {
            let report = proposal(max_size, oversize).report(String::new());
            let blocks = Blocks::new(vec![proposal(max_size, oversize)], 25);
            let mut partners = Vec::new();
            (0..25).for_each(|profile| blocks.later_partners(profile, &mut partners));
            assert_eq!(report.pairs, partners.len() as u64);
            assert_eq!(report.pairs + report.pairs_lost, 25 * 24 / 2);
            assert_eq!(report.pairs_lost > 0, max_size < 200);
        }
    }
}
