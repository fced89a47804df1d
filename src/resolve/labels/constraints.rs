//! Resolves people's decisions, which may contradict each other, into constraints that can all
//! hold.
//!
//! Suppose that A = B, B = C and A ≠ C were all decided. Every "different" is entered first. Each
//! "same" is then taken in turn, unless it would connect a pair that is different. So A = B holds,
//! and the later B = C is overruled and reported.

use foldhash::HashMap;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::Label;
use crate::Result;
use crate::base::ids::{Id, ProfileId, RecordId, RecordPair, ordered};
use crate::io::table::{RecordName, Table};

/// The pairs that must end up in one cluster, and the pairs that must not. The members of a pair
/// are usually profiles, but may be any kind of id.
#[derive(Debug, Clone, Default, PartialEq, Hash, Serialize, Deserialize)]
pub(crate) struct Constraints<N = ProfileId> {
    pub together: Vec<(N, N)>,
    pub apart: Vec<(N, N)>,
}

impl<N: Id> Constraints<N> {
    /// Returns each pair with `true` if it must be together, and `false` if it must be apart.
    pub fn iter(&self) -> impl Iterator<Item = ((N, N), bool)> {
        self.together
            .iter()
            .map(|&pair| (pair, true))
            .chain(self.apart.iter().map(|&pair| (pair, false)))
    }
}

/// The constraints that a list of decisions amounts to, with the contradictions that were found.
///
/// Of two decisions on one pair, the later holds. If a chain of "same" would join a pair that is
/// "different", the chain's latest link gives way, since a missed merge does less harm than a false
/// one.
#[derive(Default)]
pub(crate) struct Resolution<N> {
    pub constraints: Constraints<N>,
    /// For each pair that was decided both ways, the last decision that reversed an earlier one.
    reversed: IndexMap<(N, N), Label>,
    /// Each pair of rows whose "same" was overruled, with the "different" pair that overruled it.
    overruled: Vec<(RecordPair, RecordPair)>,
    /// The leader of each node's group, where a group is the nodes that "same" decisions connect. A
    /// node that is not listed is a leader itself.
    leaders: HashMap<N, N>,
    /// Each group of nodes that were decided to be the same, under its leader.
    groups: HashMap<N, Group<N>>,
}

#[derive(Default)]
struct Group<N> {
    followers: Vec<N>,
    /// The nodes that this group may not join, each with the two rows whose "different" forbids it.
    barred: Vec<(N, RecordPair)>,
}

impl<N: Id> Resolution<N> {
    /// Turns decisions, oldest first, into pairs that must be together and pairs that must be
    /// apart. A "same" that would join a "different" pair is overruled. `node` maps each record to
    /// the unit that is clustered, such as its profile.
    pub fn of(decisions: &[Label], node: impl Fn(RecordId) -> N) -> Self {
        let mut resolution = Self::default();
        let mut latest = IndexMap::<(N, N), (Label, usize)>::new();
        for (position, &decision) in decisions.iter().enumerate() {
            let a = node(decision.rows.0);
            let b = node(decision.rows.1);
            let earlier =
                latest.insert(ordered(a, b), (decision, position)).map(|(earlier, _)| earlier);
            if earlier.is_some_and(|earlier| earlier.is_same != decision.is_same) {
                resolution.reversed.insert(ordered(a, b), decision);
            }
        }
        latest.sort_by_key(|_, &(_, position)| position);
        let latest = || latest.iter().map(|(pair, (decision, _))| (pair, decision));
        for (&(a, b), decision) in latest().filter(|((a, b), decision)| !decision.is_same && a != b)
        {
            resolution.groups.entry(a).or_default().barred.push((b, decision.rows));
            resolution.groups.entry(b).or_default().barred.push((a, decision.rows));
            resolution.constraints.apart.push((a, b));
        }
        for (&(a, b), decision) in latest().filter(|((a, b), decision)| decision.is_same && a != b)
        {
            match resolution.bar_between(a, b) {
                Some(bar) => resolution.overruled.push((decision.rows, bar)),
                None => resolution.join(a, b),
            }
        }
        resolution
    }

    /// Whether the decisions settle a pair of nodes, directly or through a chain.
    pub fn settles(&self, a: N, b: N) -> bool {
        self.leader(a) == self.leader(b) || self.bar_between(a, b).is_some()
    }

    /// Adds a label on two nodes unless the pair is settled already, and returns whether it did. Such
    /// a label can never overrule the decisions that were there before it.
    pub fn admit(&mut self, (a, b): (N, N), label: Label) -> bool {
        let is_open = !self.settles(a, b);
        if is_open && label.is_same {
            self.join(a.min(b), a.max(b));
        } else if is_open {
            for (node, other) in [(a, b), (b, a)] {
                self.groups.entry(self.leader(node)).or_default().barred.push((other, label.rows));
            }
            self.constraints.apart.push(ordered(a, b));
        }
        is_open
    }

    /// Returns the nodes that were decided to be the same as this one, including itself.
    pub fn group_of(&self, node: N) -> Vec<N> {
        let leader = self.leader(node);
        let followers = self.groups.get(&leader).map_or(&[][..], |group| &group.followers);
        [&[leader], followers].concat()
    }

    /// Returns a warning for each decision that was reversed or overruled.
    pub fn contradictions(&self, table: &Table) -> Result<Vec<String>> {
        self.contradictions_among(|rows| table.record_names(rows))
    }

    /// Returns a warning for each decision that was reversed or overruled, using `names` to look up
    /// the source and id of the rows.
    pub fn contradictions_among(
        &self,
        mut names: impl FnMut(&[RecordId]) -> Result<Vec<RecordName>>,
    ) -> Result<Vec<String>> {
        let mut name = |(a, b): RecordPair| {
            names(&[a, b]).map(|names| format!("{} and {}", names[0], names[1]))
        };
        let reversed = self.reversed.values().map(|later| {
            let label = later.word();
            Ok(format!(
                "{} were decided both ways; the later decision, {label}, holds",
                name(later.rows)?
            ))
        });
        let reversed: Vec<_> = reversed.collect();
        let overruled = self.overruled.iter().map(|&(same, different)| {
            let same = name(same)?;
            let different = name(different)?;
            Ok(format!(
                "{same} were decided to be the same, but that would join {different}, \
                 which were decided to be different; they stay apart"
            ))
        });
        reversed.into_iter().chain(overruled).collect()
    }

    fn leader(&self, node: N) -> N {
        self.leaders.get(&node).copied().unwrap_or(node)
    }

    /// Returns the rows of a "different" decision that stands between the groups of two nodes.
    fn bar_between(&self, a: N, b: N) -> Option<RecordPair> {
        let barred = &self.groups.get(&self.leader(a))?.barred;
        barred
            .iter()
            .find(|&&(other, _)| self.leader(other) == self.leader(b))
            .map(|&(_, rows)| rows)
    }

    fn join(&mut self, a: N, b: N) {
        self.constraints.together.push((a, b));
        let mut leaders = [self.leader(a), self.leader(b)];
        leaders
            .sort_by_key(|leader| self.groups.get(leader).map_or(0, |group| group.followers.len()));
        let [gone, kept] = leaders;
        if gone != kept {
            let Group { mut followers, barred } = self.groups.remove(&gone).unwrap_or_default();
            followers.push(gone);
            self.leaders.extend(followers.iter().map(|&follower| (follower, kept)));
            let kept = self.groups.entry(kept).or_default();
            kept.followers.extend(followers);
            kept.barred.extend(barred);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolve(decisions: &[(u32, u32, bool)]) -> Resolution<u32> {
        let labels = decisions
            .iter()
            .map(|&(a, b, is_same)| Label { rows: (RecordId(a), RecordId(b)), is_same });
        Resolution::of(&labels.collect::<Vec<_>>(), |row| row.0)
    }

    fn rows(a: u32, b: u32) -> RecordPair {
        (RecordId(a), RecordId(b))
    }

    #[test]
    fn the_later_of_two_decisions_holds() {
        let resolution = resolve(&[(1, 2, false), (2, 1, true)]);
        assert_eq!(resolution.constraints, Constraints { together: vec![(1, 2)], apart: vec![] });
        assert_eq!(resolution.reversed.len(), 1);
    }

    #[test]
    fn a_pair_that_is_decided_again_becomes_the_latest_link() {
        let resolution = resolve(&[(1, 2, false), (2, 3, true), (1, 3, false), (1, 2, true)]);
        assert_eq!(resolution.overruled, [(rows(1, 2), rows(1, 3))]);
    }

    #[test]
    fn a_chain_gives_way_to_a_difference() {
        let resolution = resolve(&[(1, 2, true), (3, 4, true), (2, 3, true), (1, 4, false)]);
        assert_eq!(resolution.overruled, [(rows(2, 3), rows(1, 4))]);
        assert_eq!(
            [(1, 2), (2, 4), (1, 5)].map(|(a, b)| resolution.settles(a, b)),
            [true, true, false]
        );
    }
}
