//! Works out the precision and recall that a run would have at other thresholds, by clustering its
//! scored pairs again.
//!
//! Whatever the threshold, a cluster stays within one connected component of the scored pairs. So
//! only the components with a record that the truth names are clustered again. If the truth is very
//! large, only a sample of the components is clustered. If the sample's precision then rises by 2%,
//! the run's is taken to rise by 2% as well.

use super::known::{Known, Ratios};
use crate::assess::findings::Findings;
use crate::base::ids::{ProfileId, RecordId};
use crate::base::seeded::draw;
use crate::resolve::cluster::{self, UnionFind};
use crate::score::model::Edge;

/// A truth with at least this many records is sampled, instead of being clustered whole.
const FEWEST_TO_SAMPLE: usize = 200_000;
/// About how many of the truth's records a sample holds.
const SAMPLED: usize = 20_000;

/// The part of a run that is clustered again for each threshold, with the truth about it.
pub(super) struct Trials<'a> {
    findings: &'a Findings<'a>,
    known: Known,
    edges: Vec<Edge>,
}

impl<'a> Trials<'a> {
    pub fn new(findings: &'a Findings<'a>, known: &Known) -> Self {
        let Findings { edges, profile_of, profiles, rules, .. } = findings;
        let connections = edges.iter().map(Edge::ends).chain(rules.said_to_be_same());
        let component = UnionFind::labels(profiles.len(), connections);
        let component_of = |row: RecordId| component[profile_of[row]];
        let stride = Self::stride(known);
        let known = match known {
            Known::Entities(rows) => {
                let is_drawn = |row| draw(0, component_of(row).0.into(), stride) == 0;
                Known::Entities(rows.iter().copied().filter(|&(row, _)| is_drawn(row)).collect())
            }
            Known::Pairs(labels) => Known::Pairs(labels.clone()),
        };
        let mut is_wanted = vec![false; profiles.len()];
        known.rows().for_each(|row| is_wanted[component_of(row)] = true);
        let edges = edges.iter().copied().filter(|edge| is_wanted[component[edge.left]]).collect();
        Self { findings, known, edges }
    }

    /// Returns N, where one connected component in N is sampled. It is 1 if all are used.
    pub fn stride(known: &Known) -> usize {
        match known {
            Known::Entities(rows) if rows.len() >= FEWEST_TO_SAMPLE => rows.len() / SAMPLED,
            _ => 1,
        }
    }

    /// Returns the pairwise accuracy when `threshold` applies to every type of record.
    pub fn at(&self, threshold: f64) -> Ratios {
        let Findings { scorer, population, profiles, profile_of, .. } = self.findings;
        let rules = self.findings.rules.at_threshold(threshold);
        let joins = cluster::joins(&self.edges, scorer, population, &rules);
        let labels = UnionFind::<ProfileId>::labels(profiles.len(), joins.iter().map(Edge::ends));
        let mut is_joined = vec![false; profiles.len()];
        joins.iter().for_each(|join| is_joined[labels[join.left]] = true);

        // Each cluster is identified by one of its rows. Every row starts in a cluster by itself.
        let mut cluster_of = Vec::from_iter(self.findings.table.rows());
        let memos = &mut scorer.comparers.memos();
        for row in self.known.rows() {
            let (profile, label) = (profile_of[row], labels[profile_of[row]]);
            let has_copies = profiles.records[profile].len() > 1;
            if is_joined[label]
                || has_copies && rules.link_among_copies(profile, scorer, memos).is_some()
            {
                cluster_of[row] = self.findings.row_of(label);
            }
        }
        self.known.measure(&cluster_of).pairwise
    }
}

/// Estimates the accuracy of all records at some threshold from that of a `sample`. The second
/// argument has the accuracy of all records and of the sample at another threshold, where both were
/// measured, and their ratio corrects the sample's figures.
pub(super) fn scaled(sample: Ratios, [anchor_all, anchor_sample]: [Ratios; 2]) -> Ratios {
    let scale = |part: fn(Ratios) -> f64| {
        let factor =
            if part(anchor_sample) > 0.0 { part(anchor_all) / part(anchor_sample) } else { 1.0 };
        (part(sample) * factor).min(1.0)
    };
    Ratios::new(scale(|ratios| ratios.precision), scale(|ratios| ratios.recall))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_sample_moves_the_whole_by_its_own_factor_and_never_past_one() {
        let anchor = [Ratios::new(0.9, 0.5), Ratios::new(0.8, 0.25)];
        let Ratios { precision, recall, .. } = scaled(Ratios::new(1.0, 0.125), anchor);
        assert_eq!((precision, recall), (1.0, 0.25));
    }
}
