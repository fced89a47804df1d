//! Says which of a comparison's levels are closer than which, so that training can keep their
//! weights in that order.
//!
//! The levels are not always one ladder. Two addresses in one town are closer than two in different
//! towns, but neither is closer or looser than a pair that has postcodes and no streets.

use super::Level;

/// How one comparison's levels stand to each other. A level is given by its position.
#[derive(Default)]
pub(crate) struct Order {
    /// Pairs of levels, of which the first is the closer.
    pub steps: Vec<(usize, usize)>,
    /// If a pair's missing columns decide which levels it can reach, this has each such set of
    /// levels. Which set a pair is in says nothing about whether it matches.
    pub cases: Vec<Vec<usize>>,
    /// The levels that must not gain weight from being closer than another, from the closest down.
    pub ceilings: Vec<usize>,
}

impl Order {
    /// Makes an order from some lists of positions, each from the closest level down.
    pub(super) fn of_positions(rankings: &[Vec<usize>]) -> Self {
        let steps = rankings.iter().flat_map(|ranking| ranking.windows(2));
        Self { steps: steps.map(|step| (step[0], step[1])).collect(), ..Self::default() }
    }

    /// Makes an order from some lists of levels, each from the closest down.
    pub(super) fn of<L: Level>(rankings: &[&[L]]) -> Self {
        Self::of_positions(&positions(rankings))
    }

    pub(super) fn with_cases<L: Level>(self, cases: &[&[L]]) -> Self {
        Self { cases: positions(cases), ..self }
    }

    pub(super) fn with_ceilings<L: Level>(self, ceilings: &[L]) -> Self {
        Self { ceilings: positions(&[ceilings]).concat(), ..self }
    }
}

fn positions<L: Level>(lists: &[&[L]]) -> Vec<Vec<usize>> {
    lists.iter().map(|list| list.iter().map(|level| level.position().into()).collect()).collect()
}
