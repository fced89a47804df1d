//! What is assumed of a comparison before any data is seen. EM starts from these assumptions and is
//! pulled back towards them, which lets it train without labels and on few rows.

use super::Level;
use crate::config::LearnedPrior;

/// One number for each class of pair, in this order: matches, sisters (related organisations),
/// look-alikes (similar names by chance) and neighbours (other names at one place).
pub(super) type ByClass = [f64; 4];

/// The share of a level that a class never has. It is not quite zero, so that no weight is
/// infinite.
pub(super) const NEVER: f64 = 1e-6;

/// How each class of pair is assumed to spread over one comparison's levels, and how firmly.
pub(crate) struct Prior {
    /// For each class of pair, the share of its pairs that are on each level.
    pub shares: [Vec<f64>; 4],
    /// How hard EM is pulled back to each class's shares, from 0 to 1.
    pub pulls: ByClass,
    /// How many of the closest levels unrelated pairs never have. A non-match that is so alike by
    /// chance is put in the class of look-alikes.
    pub look_alike_levels: u8,
    /// How hard EM pulls the unrelated pairs' shares towards the shares among all pairs, from 0 to
    /// 1.
    pub chance_pull: f64,
    /// Separate pulls for the first level's share, if it has them. How often names are equal
    /// depends on whether the file was cleaned before, and says nothing of how the unequal names
    /// differ.
    pub first_level_pulls: Option<ByClass>,
    /// For each level after the first, how much its matches count when the first level's share is
    /// estimated. If the list is empty, all count fully. Sisters have longer and shorter names but
    /// no typos, so a file's typos show best how many of its matches are variants.
    pub later_level_weights: Vec<f64>,
    /// Whether the pairs that do not match keep their assumed ratio of the first level to the
    /// second. Their number on the second level then tells EM how many are on the first.
    pub first_follows_second: bool,
    /// The positions of the levels whose m is fixed, each with that m. A config that pins any m in
    /// this comparison replaces them all, except in `territory`.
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

    /// Makes a prior from one row for each level, which holds that level's share in each class.
    pub(super) fn from_table(rows: &[ByClass], pulls: ByClass) -> Self {
        Self::new(std::array::from_fn(|class| rows.iter().map(|row| row[class]).collect()), pulls)
    }

    /// Makes the prior of a comparison with two levels. `same` is how often each class is on the
    /// first.
    pub(super) fn from_sameness(same: ByClass, pulls: ByClass) -> Self {
        Self::new(same.map(|same| vec![same, 1.0 - same]), pulls)
    }

    /// Makes the prior of any ladder. `agreement` is the share of each class that agrees beyond
    /// chance, mostly on the first level. The other pairs spread over the levels as `chance` says.
    pub(super) fn from_agreement(agreement: ByClass, pulls: ByClass, chance: &[f64]) -> Self {
        // Of the pairs that agree, these shares are on the first level and on the middle ones.
        const ON_FIRST: f64 = 0.7;
        const ON_MIDDLE: f64 = 0.3;
        let middle_levels = chance.len() - 2;
        let agreeing = |level: usize| match level {
            0 if middle_levels == 0 => 1.0,
            0 => ON_FIRST,
            _ if level > middle_levels => 0.0,
            _ => ON_MIDDLE / middle_levels as f64,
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
            first_follows_second: false,
            pinned_m: Vec::new(),
        }
    }
}
