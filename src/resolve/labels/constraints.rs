//! Resolves people's decisions, which may contradict each other, into constraints that can all
//! hold.
//!
//! Suppose that A = B, B = C and A ≠ C were all decided. Every "different" is entered first. Each
//! "same" is then taken in turn, unless it would connect a pair that is different. So A = B holds,
//! and the later B = C is overruled and reported.
//!
//! Splits come between the two, from the latest back. A label that holds a split's group together is
//! passed over in silence if it cannot hold, since a later decision has divided that group. Each of
//! the group's pieces then stays apart from the split's other groups.

use std::collections::BTreeSet;

use foldhash::HashMap;
use indexmap::IndexMap;
use serde::{Deserialize, Serialize};

use super::{Label, Origin};
use crate::Result;
use crate::base::ids::{Id, ProfileId, RecordId, RecordPair, ordered};
use crate::io::table::{RecordName, Table};

/// The pairs that must end up in one cluster, and the pairs that must not. The members of a pair
/// are usually profiles, but may be any kind of id.
#[derive(Debug, Clone, Default, PartialEq, Hash, Serialize, Deserialize)]
#[serde(bound(deserialize = "N: Deserialize<'de>"))]
pub(crate) struct Constraints<N = ProfileId> {
    pub together: Vec<(N, N)>,
    pub apart: Vec<(N, N)>,
    /// The origin of each of those pairs that is not a person's answer on that very pair.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    origins: Vec<((N, N), Origin)>,
}

impl<N: Id> Constraints<N> {
    /// Returns each pair with whether it must be together, and with its origin.
    pub fn with_origins(&self) -> impl Iterator<Item = ((N, N), bool, Origin)> {
        let origins = HashMap::from_iter(self.origins.iter().copied());
        self.iter().map(move |(pair, is_same)| {
            (pair, is_same, origins.get(&pair).copied().unwrap_or_default())
        })
    }

    /// Returns the pairs that a model may learn from. The labels that group a split's records are
    /// left out, since they were picked for the model's being sure of them.
    pub fn answers(&self) -> impl Iterator<Item = ((N, N), bool)> {
        let is_answer = |&(_, is_same, origin): &_| (is_same, origin) != (true, Origin::Split);
        self.with_origins().filter(is_answer).map(|(pair, is_same, _)| (pair, is_same))
    }

    pub fn origin_of(&self, (a, b): (N, N)) -> Origin {
        let found = self.origins.iter().find(|(pair, _)| *pair == ordered(a, b));
        found.map_or(Origin::Pair, |&(_, origin)| origin)
    }

    /// Gives the nodes new numbers, and drops the pairs with a node that has none.
    pub fn renumber(&mut self, number_of: impl Fn(N) -> Option<N>) {
        let renumbered = |(a, b)| Some(ordered(number_of(a)?, number_of(b)?));
        for pairs in [&mut self.together, &mut self.apart] {
            *pairs = pairs.iter().copied().filter_map(renumbered).collect();
        }
        let origins = self.origins.iter();
        self.origins = origins.filter_map(|&(pair, of)| Some((renumbered(pair)?, of))).collect();
    }

    fn add(&mut self, pair: (N, N), Label { is_same, origin, .. }: Label) {
        if is_same { &mut self.together } else { &mut self.apart }.push(pair);
        self.origins.extend((!origin.is_pair()).then_some((pair, origin)));
    }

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

/// The last answer on each pair of nodes, with its position among the decisions.
type Latest<N> = IndexMap<(N, N), (Label, usize)>;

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
        let mut latest = Latest::<N>::new();
        let nodes = |label: &Label| ordered(node(label.rows.0), node(label.rows.1));
        let labels = || decisions.iter().copied().enumerate();
        for (position, decision) in labels().filter(|(_, label)| !label.is_grouping()) {
            let earlier = latest.insert(nodes(&decision), (decision, position));
            if earlier.is_some_and(|(earlier, _)| earlier.is_same != decision.is_same) {
                resolution.reversed.insert(nodes(&decision), decision);
            }
        }
        latest.retain(|(a, b), _| a != b);
        latest.sort_by_key(|_, &(_, position)| position);
        for (&pair, &(decision, _)) in latest.iter().filter(|(_, (label, _))| !label.is_same) {
            resolution.part(pair, decision);
        }
        let splits = labels().filter(|(_, label)| label.origin == Origin::Split);
        let splits =
            Vec::from_iter(splits.map(|(position, label)| (nodes(&label), label, position)));
        // A split's labels are written with those of its groups first.
        for split in splits.chunk_by(|a, b| a.1.is_same || !b.1.is_same).rev() {
            resolution.enter_split(split, &mut latest);
        }
        for (&(a, b), &(decision, _)) in latest.iter().filter(|(_, (label, _))| label.is_same) {
            match resolution.bar_between(a, b) {
                Some(bar) => resolution.overruled.push((decision.rows, bar)),
                None => resolution.join((a, b), decision),
            }
        }
        resolution
    }

    /// Enters one split, whose labels each come with their nodes and their position.
    fn enter_split(&mut self, split: &[((N, N), Label, usize)], latest: &mut Latest<N>) {
        let mut as_made = Self::default();
        for &(pair @ (a, b), grouping, _) in split.iter().filter(|(_, label, _)| label.is_same) {
            as_made.join(pair, grouping);
            if !self.settles(a, b) {
                // If the pair was also answered by itself, it still counts as that answer.
                let answer = latest.shift_remove(&pair);
                self.join(pair, answer.map_or(grouping, |(answer, _)| answer));
            }
        }
        for &(pair, parting, position) in split.iter().filter(|(_, label, _)| !label.is_same) {
            if latest.get(&pair).is_none_or(|(answer, _)| answer.is_same) {
                continue;
            }
            let [left, right] = [pair.0, pair.1].map(|end| {
                BTreeSet::from_iter(as_made.group_of(end).into_iter().map(|node| self.leader(node)))
            });
            for (&a, &b) in left.iter().flat_map(|a| right.iter().map(move |b| (a, b))) {
                let rejoins = |(&(x, y), &(answer, later)): (&(N, N), &(Label, usize))| {
                    let leaders = ordered(self.leader(x), self.leader(y));
                    answer.is_same && later > position && leaders == ordered(a, b)
                };
                if !self.settles(a, b) && !latest.iter().any(rejoins) {
                    self.part(ordered(a, b), parting);
                }
            }
        }
    }

    /// Whether the decisions settle a pair of nodes, directly or through a chain.
    pub fn settles(&self, a: N, b: N) -> bool {
        self.leader(a) == self.leader(b) || self.bar_between(a, b).is_some()
    }

    /// Adds a label on two nodes unless the pair is settled already, and returns whether it did. Such
    /// a label can never overrule the decisions that were there before it.
    pub fn admit(&mut self, (a, b): (N, N), label: Label) -> bool {
        let is_open = !self.settles(a, b);
        match is_open {
            true if label.is_same => self.join(ordered(a, b), label),
            true => self.part(ordered(a, b), label),
            false => {}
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

    fn part(&mut self, (a, b): (N, N), label: Label) {
        for (node, other) in [(a, b), (b, a)] {
            self.groups.entry(self.leader(node)).or_default().barred.push((other, label.rows));
        }
        self.constraints.add((a, b), label);
    }

    fn join(&mut self, (a, b): (N, N), label: Label) {
        self.constraints.add((a, b), label);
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
        let labels = decisions.iter().map(|&(a, b, is_same)| Label::new(rows(a, b), is_same));
        Resolution::of(&labels.collect::<Vec<_>>(), |row| row.0)
    }

    fn rows(a: u32, b: u32) -> RecordPair {
        (RecordId(a), RecordId(b))
    }

    #[test]
    fn the_later_of_two_decisions_holds() {
        let resolution = resolve(&[(1, 2, false), (2, 1, true)]);
        assert_eq!(Vec::from_iter(resolution.constraints.iter()), [((1, 2), true)]);
        assert_eq!(resolution.reversed.len(), 1);
    }

    #[test]
    fn a_pair_that_is_decided_again_becomes_the_latest_link() {
        let resolution = resolve(&[(1, 2, false), (2, 3, true), (1, 3, false), (1, 2, true)]);
        assert_eq!(resolution.overruled, [(rows(1, 2), rows(1, 3))]);
    }

    #[test]
    fn a_later_split_divides_the_group_of_an_earlier_one_whose_pieces_stay_apart_from_its_other() {
        let first = [(1, 2, true), (1, 3, true), (1, 4, true), (1, 9, false)];
        let second = [(1, 2, true), (3, 4, true), (1, 3, false)];
        let label = |&(a, b, is_same)| Label { rows: rows(a, b), is_same, origin: Origin::Split };
        let labels = Vec::from_iter(first.iter().chain(&second).map(label));
        let Resolution { constraints, overruled, reversed, .. } =
            Resolution::of(&labels, |row| row.0);
        assert_eq!(constraints.together, [(1, 2), (3, 4)]);
        assert_eq!(
            Vec::from_iter(constraints.answers()),
            [(1, 9), (1, 3), (4, 9)].map(|pair| (pair, false))
        );
        assert!(overruled.is_empty() && reversed.is_empty());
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
