//! Converts between a match weight, which is the base-2 logarithm of the odds, and a probability.

/// Converts a match weight to the probability of a match.
pub(crate) fn probability(weight: f64) -> f64 {
    1.0 / (1.0 + (-weight).exp2())
}

/// Converts the probability of a match to a match weight.
pub(crate) fn weight(probability: f64) -> f64 {
    (probability / (1.0 - probability)).log2()
}
