//! Works out the clusters that a run would have under other decisions, so that the review page can
//! show the effect of each answer at once.
//!
//! Nothing is scored again, and only the connected components that a changed decision touches are
//! clustered again.

use foldhash::HashSet;

use super::Findings;
use crate::base::ids::ProfileId;
use crate::resolve::cluster::{self, Entities, Rules, UnionFind};
use crate::resolve::labels::{Label, Resolution};
use crate::score::model::Edge;

/// The parts of a run's findings that depend on the decisions. [`Findings::under`] combines them
/// with the rest.
pub(crate) struct Amended {
    rules: Rules,
    joins: Vec<Edge>,
    entities: Entities,
}

impl<'a> Findings<'a> {
    /// Clusters the run as if it had obeyed `decisions` in place of the ones that it did obey.
    pub fn amend(&self, decisions: &[Label]) -> Amended {
        let Self { edges, scorer, population, profiles, table, .. } = *self;
        let mut rules = self.rules.clone();
        rules.constraints = Resolution::of(decisions, |row| self.profile_of[row]).constraints;
        let [before, after] = [&self.rules.constraints, &rules.constraints];
        let strong = edges.iter().filter(|edge| rules.is_strong(edge)).map(Edge::ends);
        let together = before.together.iter().copied().chain(rules.said_to_be_same());
        let component_of = UnionFind::labels(profiles.len(), strong.chain(together));

        let [before, after] =
            [before, after].map(|constraints| HashSet::from_iter(constraints.iter()));
        let changed = before.symmetric_difference(&after).flat_map(|&((a, b), _)| [a, b]);
        let touched: HashSet<ProfileId> = changed.map(|end| component_of[end]).collect();
        let is_touched = |edge: &Edge| touched.contains(&component_of[edge.left]);

        let within = Vec::from_iter(
            edges.iter().copied().filter(|edge| rules.is_strong(edge) && is_touched(edge)),
        );
        let mut joins = cluster::joins(&within, scorer, population, &rules);
        joins.retain(is_touched);
        joins.extend(self.joins.iter().filter(|join| !is_touched(join)));
        let mut entities = Entities::new(&joins, edges, profiles, scorer, &rules, &table.order);
        entities.name_by_aliases(self.config, profiles);
        Amended { rules, joins, entities }
    }

    /// Returns these findings with the amended clusters in place of the run's. The entities are
    /// numbered afresh, so their ids are not the `cluster_id`s that the user has seen.
    pub fn under(&self, Amended { rules, joins, entities }: &'a Amended) -> Self {
        Self { rules, joins, entities, ..*self }
    }
}
