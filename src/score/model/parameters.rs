//! A mixture of classes of pairs, of which the first is the matches.

use smallvec::SmallVec;

/// One number for each class.
pub(super) type PerClass = SmallVec<[f64; 6]>;

#[derive(Debug, Clone)]
pub(super) struct Parameters {
    /// Each class's share of all pairs.
    pub shares: PerClass,
    /// Whether a class's pairs agree only by chance, so that rare values make it less likely.
    pub by_chance: Vec<bool>,
    /// By comparison and level, the level's probability in each class.
    pub levels: Vec<Vec<PerClass>>,
}
