//! Takes a preset's table of shares, and gives what its levels are assumed to be in each class of
//! pair before any data is seen.

use super::Level;
use crate::config::LearnedPrior;

/// For a match, a sister, a look-alike and a neighbour.
pub(super) type ByClass = [f64; 4];

/// Stands in for zero, so that no evidence is infinite.
pub(super) const NEVER: f64 = 1e-6;

pub(crate) struct Prior {
    /// For each class, the share of each level.
    pub shares: [Vec<f64>; 4],
    /// How hard EM is pulled back to each class's shares, from 0 to 1.
    pub pulls: ByClass,
    /// This many of the first levels are the look-alikes' to explain, and never the unrelated
    /// pairs'.
    pub look_alike_levels: u8,
    /// How hard the unrelated pairs are pulled to the shares that all pairs have.
    pub chance_pull: f64,
    /// Pulls of their own for the first level against all others. How often names are equal depends
    /// on whether the file was cleaned before, and says nothing of how they differ when they do.
    pub first_level_pulls: Option<ByClass>,
    /// How much each later level of the matches counts against the first; fully, if left out.
    /// Sisters have longer and shorter names but no slips, so the slips in a file say best how many
    /// of its matches are variants.
    pub later_level_weights: Vec<f64>,
    /// The levels whose m is fixed, unless the config pins any.
    pub pinned_m: Vec<(usize, f64)>,
}

impl Prior {
    pub(super) fn learned(prior: &LearnedPrior) -> Self {
        Self {
            first_level_pulls: prior.first_level_pulls,
            later_level_weights: prior.later_level_weights.clone(),
            ..Self::new(prior.shares.clone(), prior.pulls)
        }
    }

    pub(super) fn by_level<L: Level>(assumed: fn(L) -> ByClass, pulls: ByClass) -> Self {
        Self::from_table(&L::ALL.iter().map(|&level| assumed(level)).collect::<Vec<_>>(), pulls)
    }

    pub(super) fn from_table(rows: &[ByClass], pulls: ByClass) -> Self {
        Self::new(std::array::from_fn(|class| rows.iter().map(|row| row[class]).collect()), pulls)
    }

    /// For two levels: how often each class has the first.
    pub(super) fn from_sameness(same: ByClass, pulls: ByClass) -> Self {
        Self::new(same.map(|same| vec![same, 1.0 - same]), pulls)
    }

    /// For a ladder: how often each class agrees beyond chance, mostly on the first level.
    pub(super) fn from_agreement(agreement: ByClass, pulls: ByClass, chance: &[f64]) -> Self {
        let between = chance.len() - 2;
        let agreeing = |level: usize| match level {
            0 if between == 0 => 1.0,
            0 => 0.7,
            _ if level > between => 0.0,
            _ => 0.3 / between as f64,
        };
        let blend = |agreement: f64| {
            let share = |(level, chance)| agreement * agreeing(level) + (1.0 - agreement) * chance;
            chance.iter().enumerate().map(share).collect()
        };
        Self::new(agreement.map(blend), pulls)
    }

    fn new(shares: [Vec<f64>; 4], pulls: ByClass) -> Self {
        Self {
            shares,
            pulls,
            look_alike_levels: 0,
            chance_pull: 0.0,
            first_level_pulls: None,
            later_level_weights: Vec::new(),
            pinned_m: Vec::new(),
        }
    }
}
