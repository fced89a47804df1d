//! How much a question of the review queue matters when records have a worth.
//!
//! The user wants the top of the ranking to be right. So a question matters more the more worth it
//! could move, and little if its entities would be far from the top even when joined.

use crate::base::ids::Id;

/// How many entities count as the top of the ranking.
pub(crate) const LEADERS: usize = 50;

/// The worth that an answer could move counts to this power. At a power of 1, the few largest
/// entities would take all the questions, however unlikely.
const WORTH_POWER: f64 = 0.6;

/// Adds up the worth of two sets of records. The sum is `None` only if both are.
pub(crate) fn worth_together(a: Option<f64>, b: Option<f64>) -> Option<f64> {
    a.into_iter().chain(b).reduce(|a, b| a + b)
}

/// Returns how much worth changes hands if two sets of records are merged or parted, which is the
/// lesser side's. A credit counts by its size. A side that has no amounts, such as a register's
/// entry, is never the one that moves.
pub(crate) fn worth_moved(sides: [Option<f64>; 2]) -> f64 {
    sides.into_iter().flatten().map(f64::abs).reduce(f64::min).unwrap_or(0.0)
}

/// What each cluster is worth, and what it takes to be among the [`LEADERS`].
pub(super) struct Standings {
    /// The size of each cluster's worth, so that a credit counts as a debit does.
    sizes: Vec<f64>,
    last_leader: f64,
}

impl Standings {
    /// Adds up the worth of some profiles, each of which comes with its cluster.
    pub fn of<C: Id>(profiles: impl Iterator<Item = (C, f64)>) -> Self {
        let mut sizes = Vec::new();
        for (cluster, worth) in profiles {
            sizes.resize(sizes.len().max(cluster.into_index() + 1), 0.0);
            sizes[cluster.into_index()] += worth;
        }
        sizes.iter_mut().for_each(|size| *size = size.abs());
        let last_leader = match sizes.len() < LEADERS {
            true => 0.0,
            false => *sizes.clone().select_nth_unstable_by(LEADERS - 1, |a, b| b.total_cmp(a)).1,
        };
        Self { sizes, last_leader }
    }

    /// Returns how much it matters that `moved` may belong elsewhere among some `clusters`.
    pub fn importance<C: Id>(&self, moved: f64, clusters: &[C]) -> f64 {
        let size: f64 = clusters.iter().map(|cluster| self.sizes[cluster.into_index()]).sum();
        let size = size.max(moved);
        let nearness = if size < self.last_leader { size / self.last_leader } else { 1.0 };
        moved.powf(WORTH_POWER) * nearness.powi(2)
    }
}
