//! Says which near misses the user's rules have settled, so that nobody is asked about them.
//!
//! Two clusters that a rule parts can never merge. Yet the entries of a distinct source compete for
//! other records, and a record that nearly went to another entry is worth a question.

use foldhash::HashSet;
use rayon::prelude::*;

use super::Rules;
use super::marks::{Mark, UserRule, clash};
use crate::base::ids::{Pair, ProfileId};
use crate::score::compare::Memos;
use crate::score::model::{Edge, Scorer};

/// A record is contested if the entry that lost it came within this many bits of the winner.
const CLOSE_CONTEST: f64 = 3.0;

impl Rules {
    /// Returns the ends of those `edges` that a rule has settled. `marks_around` gives the marks of
    /// a profile's whole cluster.
    pub fn settled<'a>(
        &self,
        edges: &[Edge],
        marks_around: impl Fn(ProfileId) -> &'a [Mark] + Sync,
        scorer: &Scorer,
    ) -> HashSet<Pair> {
        let settled = |memos: &mut Memos, edge: &Edge| {
            let marks = clash(marks_around(edge.left), marks_around(edge.right))?;
            let entries = marks.map(|mark| ProfileId(mark.value as u32));
            let (record, winner) = match [edge.left == entries[0], edge.right == entries[1]] {
                [false, true] => (edge.left, entries[0]),
                [true, false] => (edge.right, entries[1]),
                _ => return Some(edge.ends()),
            };
            let is_contest = matches!(self.marks.rule_of(marks[0]), UserRule::Distinct { .. })
                && self.is_strong(edge)
                && self.marks.forbidding(edge.left, edge.right).is_none()
                && !self.marks.share_alias(record, winner)
                && scorer.weigh(scorer.comparers.evidence(record, winner, memos))
                    < f64::from(edge.weight) + CLOSE_CONTEST;
            (!is_contest).then(|| edge.ends())
        };
        let settled =
            edges.par_iter().map_init(|| scorer.comparers.memos(), settled).flatten_iter();
        HashSet::from_iter(settled.collect::<Vec<_>>())
    }
}
