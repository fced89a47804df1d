//! The statistics of an audit: estimated counts and shares of true matches, with 95% confidence
//! intervals. Pairs are drawn with unequal chances, so each answer is weighted by the number of
//! pairs that it stands for.

/// The number of standard deviations on each side of a 95% interval.
const Z: f64 = 1.96;

/// The pairs that were drawn from one stratum, sorted by match weight, with their answers.
pub(super) struct Answers {
    /// For each drawn pair, how many pairs of the stratum it stands for, and whether the person
    /// answered "same". The answer is `None` if the pair was left blank.
    pub pairs: Vec<(f64, Option<bool>)>,
    /// Whether every pair of the stratum was drawn and answered, so that nothing is left to chance.
    pub is_census: bool,
}

/// An estimated number of pairs.
#[derive(Clone, Copy, Default)]
pub(super) struct Total {
    pub count: f64,
    pub variance: f64,
}

impl Answers {
    pub fn answered(&self) -> usize {
        self.pairs.iter().filter(|(_, answer)| answer.is_some()).count()
    }

    /// Estimates the sum of `value` over all pairs of the stratum. The variance comes from the
    /// differences between successive draws, which have similar match weights and so differ only by
    /// chance.
    fn total(&self, value: impl Fn(bool) -> f64) -> Total {
        let values = Vec::from_iter(
            self.pairs.iter().map(|&(weight, answer)| weight * answer.map_or(0.0, &value)),
        );
        let squares: f64 = values.windows(2).map(|pair| (pair[1] - pair[0]).powi(2)).sum();
        let drawn = values.len() as f64;
        let variance =
            if self.is_census { 0.0 } else { squares * drawn / (2.0 * (drawn - 1.0).max(1.0)) };
        Total { count: values.iter().sum(), variance }
    }

    /// Estimates how many pairs of the stratum are true matches.
    pub fn matches(&self) -> Total {
        self.total(|is_same| f64::from(u8::from(is_same)))
    }

    /// Estimates the share of the stratum's pairs that are true matches, with a 95% interval. The
    /// interval is Wilson's, for the size of simple random sample that would have the same variance
    /// as this weighted one.
    pub fn share_of_matches(&self) -> (f64, [f64; 2]) {
        /// The effective sample size is at most this many times the number of answers, because a
        /// few answers can seem to have almost no variance.
        const MOST_GAIN: f64 = 2.0;
        let all_pairs = self.total(|_| 1.0).count;
        let share = self.matches().count / all_pairs;
        if self.is_census {
            return (share, [share; 2]);
        }
        let variance = self.total(|is_same| f64::from(u8::from(is_same)) - share).variance
            / (all_pairs * all_pairs);
        let answered = self.answered() as f64;
        let effective_size = match share * (1.0 - share) {
            0.0 => answered,
            spread => (spread / variance).min(MOST_GAIN * answered),
        };
        let margin = Z
            * (share * (1.0 - share) / effective_size + (Z / effective_size / 2.0).powi(2)).sqrt();
        let end = |margin: f64| {
            (share + Z * Z / (2.0 * effective_size) + margin) / (1.0 + Z * Z / effective_size)
        };
        (share, [end(-margin).clamp(0.0, share), end(margin).clamp(share, 1.0)])
    }

    /// Returns the largest number of pairs that one drawn pair stands for, or zero if every pair of
    /// the stratum was answered.
    pub fn heaviest(&self) -> f64 {
        self.pairs.iter().filter(|_| !self.is_census).map(|&(weight, _)| weight).fold(0.0, f64::max)
    }
}

impl Total {
    pub fn plus(self, other: Self) -> Self {
        Self { count: self.count + other.count, variance: self.variance + other.variance }
    }

    /// Adds the relative variance of `other` to this total's, so that an interval for the ratio of
    /// the two totals reflects the uncertainty of both.
    pub fn against(self, other: Self) -> Self {
        let relative = other.variance / other.count.powi(2).max(f64::MIN_POSITIVE);
        Self { variance: self.variance + relative * self.count.powi(2), ..self }
    }

    /// Returns the low end of the count's 95% interval.
    pub fn at_least(self) -> f64 {
        self.gamma_quantile(-Z)
    }

    /// Returns the high end of the count's 95% interval, by Fay and Feuer's bound for rare events.
    /// The bound allows for one more match than was seen, which would stand for `unseen` pairs.
    pub fn at_most(self, unseen: f64) -> f64 {
        self.plus(Self { count: unseen, variance: unseen * unseen }).gamma_quantile(Z)
    }

    /// Returns the quantile, at the standard score `z`, of the gamma distribution with this total's
    /// mean and variance. It uses Wilson and Hilferty's approximation.
    fn gamma_quantile(self, z: f64) -> f64 {
        let ninth = self.variance / (9.0 * self.count.powi(2)).max(f64::MIN_POSITIVE);
        self.count * (1.0 - ninth + z * ninth.sqrt()).max(0.0).powi(3)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn equal_weights_give_the_textbook_intervals() {
        let all_right = Answers { pairs: vec![(7.0, Some(true)); 100], is_census: false };
        let (share, [low, high]) = all_right.share_of_matches();
        assert!(share == 1.0 && (low - 0.963).abs() < 1e-3 && high == 1.0);

        // A Poisson count of 10 has the exact interval 4.80 to 18.39.
        let ten = Total { count: 10.0, variance: 10.0 };
        assert!((ten.at_least() - 4.80).abs() < 0.02 && (ten.at_most(1.0) - 18.39).abs() < 0.02);
    }

    #[test]
    fn a_pair_counts_by_its_weight_and_a_blank_not_at_all() {
        let pairs = vec![(3.0, Some(true)), (50.0, None), (1.0, Some(false))];
        assert_eq!(Answers { pairs, is_census: false }.share_of_matches().0, 0.75);
    }
}
