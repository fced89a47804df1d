//! The probabilities that training estimates. Pairs fall into classes, of which the first is the
//! matches and the others are kinds of non-match.

use smallvec::SmallVec;

/// One number for each class of pair, starting with the matches.
pub(super) type PerClass = SmallVec<[f64; 6]>;

#[derive(Debug, Clone)]
pub(super) struct Parameters {
    /// Each class's share of all pairs.
    pub shares: PerClass,
    /// For each class, whether its pairs agree only by chance. A pair that shares a rare value is
    /// less likely to be of such a class.
    pub by_chance: Vec<bool>,
    /// The probability of each level in each class, indexed as `levels[comparison][level][class]`.
    pub levels: Vec<Vec<PerClass>>,
}
