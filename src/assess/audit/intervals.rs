//! Takes the answers in a stratum, and gives totals and shares with 95% intervals.

const Z: f64 = 1.96;

/// One stratum's drawn pairs, in the order of their weights.
pub(super) struct Answers {
    /// For each: how many it stands for, and whether it is the same, if that was answered.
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

    /// Neighbours differ by chance alone, so their differences give the variance.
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

    pub fn matches(&self) -> Total {
        self.total(|is_same| f64::from(u8::from(is_same)))
    }

    /// The share of matches, and Wilson's interval for as many simple draws as are worth these.
    pub fn share_of_matches(&self) -> (f64, [f64; 2]) {
        /// A few answers can seem to have almost no variance.
        const MOST_GAIN: f64 = 2.0;
        let all = self.total(|_| 1.0).count;
        let share = self.matches().count / all;
        if self.is_census {
            return (share, [share; 2]);
        }
        let variance =
            self.total(|is_same| f64::from(u8::from(is_same)) - share).variance / (all * all);
        let answered = self.answered() as f64;
        let worth = match share * (1.0 - share) {
            0.0 => answered,
            spread => (spread / variance).min(MOST_GAIN * answered),
        };
        let margin = Z * (share * (1.0 - share) / worth + (Z / worth / 2.0).powi(2)).sqrt();
        let end = |margin: f64| (share + Z * Z / (2.0 * worth) + margin) / (1.0 + Z * Z / worth);
        (share, [end(-margin).clamp(0.0, share), end(margin).clamp(share, 1.0)])
    }

    /// The most that one pair stands for.
    pub fn heaviest(&self) -> f64 {
        self.pairs.iter().filter(|_| !self.is_census).map(|&(weight, _)| weight).fold(0.0, f64::max)
    }
}

impl Total {
    pub fn plus(self, other: Self) -> Self {
        Self { count: self.count + other.count, variance: self.variance + other.variance }
    }

    /// With the doubt about a total that it is to be measured against.
    pub fn against(self, other: Self) -> Self {
        let relative = other.variance / other.count.powi(2).max(f64::MIN_POSITIVE);
        Self { variance: self.variance + relative * self.count.powi(2), ..self }
    }

    pub fn at_least(self) -> f64 {
        self.gamma_quantile(-Z)
    }

    /// Fay and Feuer's bound for rare events, which allows for one more that stands for `unseen`.
    pub fn at_most(self, unseen: f64) -> f64 {
        self.plus(Self { count: unseen, variance: unseen * unseen }).gamma_quantile(Z)
    }

    /// By Wilson and Hilferty's approximation.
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
