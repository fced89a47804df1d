//! Finds where the user's rules overruled each other, an exact key or a decision, and words a
//! warning for each case.

use foldhash::{HashMap, HashSet};

use super::certainties::Certainty;
use super::marks::UserRule;
use super::{KEYED, Rules, UnionFind};
use crate::Result;
use crate::base::ids::{Pair, ProfileId, ordered};
use crate::io::table::RecordName;
use crate::score::model::Edge;

/// This many conflicts get a warning each. Any others are only counted.
const MOST_LISTED: usize = 5;

/// Something that was said of two profiles, and does not hold.
struct Conflict<'a> {
    pair: Pair,
    /// What was said, in words that follow the names of the two.
    claim: &'static str,
    /// The rule that keeps the two apart, with the profiles that it reads. Without one, it is the
    /// aliases that stand in the claim's way.
    obstacle: Option<(&'a UserRule, [ProfileId; 2])>,
}

impl Rules {
    /// Returns warnings of the conflicts in the clusters that `joins` make. `name` looks up a
    /// record of a profile.
    pub fn conflicts(
        &self,
        edges: &[Edge],
        joins: &[Edge],
        profiles: usize,
        mut name: impl FnMut(ProfileId) -> Result<RecordName>,
    ) -> Result<Vec<String>> {
        if self.marks.is_empty() {
            return Ok(Vec::new());
        }
        let conflicts = self.find_conflicts(edges, joins, profiles);
        let mut describe = |&Conflict { pair: (a, b), claim, obstacle }: &Conflict| {
            let said = format!("{} and {} {claim}", name(a)?, name(b)?);
            Ok(match obstacle {
                Some((rule, read)) if ordered(read[0], read[1]) == ordered(a, b) => {
                    format!("{said}, but they {}; they stay apart", rule.objection())
                }
                Some((rule, [left, right])) => {
                    let (left, right, objection) = (name(left)?, name(right)?, rule.objection());
                    format!(
                        "{said}, but that would join {left} and {right}, which {objection}; they stay apart"
                    )
                }
                None => format!("{said}, but --aliases rules that out, and holds"),
            })
        };
        let mut warnings: Vec<_> =
            conflicts.iter().take(MOST_LISTED).map(&mut describe).collect::<Result<_>>()?;
        if conflicts.len() > MOST_LISTED {
            warnings
                .push(format!("further conflicts with rules: {}", conflicts.len() - MOST_LISTED));
        }
        Ok(warnings)
    }

    fn find_conflicts(&self, edges: &[Edge], joins: &[Edge], profiles: usize) -> Vec<Conflict<'_>> {
        let keyed = edges.iter().filter(|edge| edge.weight == KEYED);
        let mut claims =
            Vec::from_iter(self.certain_pairs().map(|(pair, certainty)| (pair, Some(certainty))));
        // Decisions go first, since a person has taken the trouble to make each.
        claims.reverse();
        claims.extend(keyed.map(|edge| (edge.ends(), None)));
        if claims.is_empty() {
            return Vec::new();
        }
        let cluster_of = UnionFind::labels(profiles, joins.iter().map(Edge::ends));
        let mut seen = HashSet::default();
        claims.retain(|&((a, b), certainty)| {
            let clusters = ordered(cluster_of[a], cluster_of[b]);
            (clusters.0 == clusters.1) == (certainty == Some(Certainty::Different))
                && seen.insert(clusters)
        });
        let mut members = HashMap::<ProfileId, Vec<ProfileId>>::default();
        members.extend(seen.iter().flat_map(|&(a, b)| [(a, Vec::new()), (b, Vec::new())]));
        for (profile, cluster) in
            ProfileId::each(&cluster_of).filter(|&(profile, _)| !self.marks.get(profile).is_empty())
        {
            members.get_mut(cluster).into_iter().for_each(|members| members.push(profile));
        }

        let conflict = |((a, b), certainty): (Pair, Option<Certainty>)| {
            let direct = self.marks.forbidding(a, b).map(|rule| (rule, [a, b]));
            let sets = [a, b].map(|end| &members[&cluster_of[end]][..]);
            let obstacle = direct.or_else(|| self.marks.forbidding_sets(sets));
            let has_alias =
                || sets.into_iter().flatten().any(|&member| self.marks.alias(member).is_some());
            let (claim, is_by_rule) = match certainty {
                Some(Certainty::Same) => {
                    ("were decided to be the same", obstacle.is_some() || has_alias())
                }
                Some(Certainty::Different) => ("were decided to be different", has_alias()),
                Some(Certainty::Aliases) => {
                    ("have names of one entity (--aliases)", obstacle.is_some())
                }
                None => ("share an exact key", obstacle.is_some()),
            };
            is_by_rule.then_some(Conflict { pair: (a, b), claim, obstacle })
        };
        claims.into_iter().filter_map(conflict).collect()
    }
}
