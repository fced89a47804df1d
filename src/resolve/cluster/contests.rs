//! Says which near misses the user's rules have settled, so that nobody is asked about them.
//!
//! Two clusters that a rule parts can never merge. Yet the entries of a distinct source compete for
//! other records, and a record that nearly went to another entry is worth a question.

use super::Rules;
use super::marks::{Mark, UserRule, clash};
use crate::base::ids::ProfileId;
use crate::score::model::Edge;

/// A record is contested if the entry that lost it came within this many bits of the winner.
const CLOSE_CONTEST: f32 = 3.0;

impl Rules {
    /// Whether a rule has settled an edge between two clusters. `marks_around` gives the marks of a
    /// profile's whole cluster, and `weight_of` the match weight of two profiles.
    pub fn settles<'a>(
        &self,
        edge: &Edge,
        marks_around: impl Fn(ProfileId) -> &'a [Mark],
        weight_of: impl Fn(ProfileId, ProfileId) -> f32,
    ) -> bool {
        if self.marks.is_empty() {
            return false;
        } else if self.marks.forbidding(edge.left, edge.right).is_some() {
            return true;
        }
        let Some(marks) = clash(marks_around(edge.left), marks_around(edge.right)) else {
            return false;
        };
        let entries = marks.map(|mark| ProfileId(mark.value as u32));
        let (record, winner) = match [edge.left == entries[0], edge.right == entries[1]] {
            [false, true] => (edge.left, entries[0]),
            [true, false] => (edge.right, entries[1]),
            _ => return true,
        };
        let is_contest = matches!(self.marks.rule_of(marks[0]), UserRule::Distinct { .. })
            && self.is_strong(edge)
            && !self.marks.share_alias(record, winner)
            && weight_of(record, winner) < edge.weight + CLOSE_CONTEST;
        !is_contest
    }
}
