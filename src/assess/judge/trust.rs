//! Decides whether to believe a judge, from its answers to checks: pairs whose answer is sure.
//!
//! This is Wald's sequential test between a judge that is right nine times in ten and a coin. Each
//! check adds its log likelihood ratio, until the sum passes a limit. So a good judge spends about
//! ten questions on proving itself, and a coin is believed less than once in a hundred times.
//! Checks go on after that, and a judge that starts to fail them loses all its answers.

use super::Answer;

const RIGHT_IF_GOOD: f64 = 0.9;
const ODDS_TO_BELIEVE: f64 = 100.0;
const ODDS_TO_DISMISS: f64 = 200.0;
/// A judge that has not proved itself in this many checks is dismissed.
const MOST_CHECKS: usize = 60;
/// A judge must pass this many checks of each kind, so that one constant answer never passes.
const FEWEST_OF_A_KIND: usize = 2;

#[derive(Debug, Clone, Copy, Default, PartialEq)]
pub(super) enum Belief {
    #[default]
    Unproven,
    Believed,
    Dismissed,
}

#[derive(Default)]
pub(super) struct Trust {
    pub belief: Belief,
    pub checks: usize,
    pub failed: usize,
    /// How many checks the judge passed whose answer is "different", and how many "same".
    passed: [usize; 2],
    log_odds: f64,
}

impl Trust {
    /// Weighs the checks among one judge's answers, in the order in which they were asked.
    pub fn of<'a>(answers: impl IntoIterator<Item = &'a Answer>) -> Self {
        let mut trust = Self::default();
        answers.into_iter().for_each(|answer| trust.note(answer.expected, answer.is_same));
        trust
    }

    pub fn note(&mut self, expected: Option<bool>, given: Option<bool>) {
        let Some(expected) = expected else { return };
        self.checks += 1;
        if given == Some(expected) {
            self.passed[usize::from(expected)] += 1;
            self.log_odds += (2.0 * RIGHT_IF_GOOD).ln();
        } else if given.is_some() {
            self.failed += 1;
            self.log_odds += (2.0 * (1.0 - RIGHT_IF_GOOD)).ln();
        }
        let is_proven = self.log_odds >= ODDS_TO_BELIEVE.ln()
            && self.passed.iter().all(|&passed| passed >= FEWEST_OF_A_KIND);
        self.belief = match self.belief {
            _ if self.log_odds <= -ODDS_TO_DISMISS.ln() => Belief::Dismissed,
            Belief::Unproven if is_proven => Belief::Believed,
            Belief::Unproven if self.checks >= MOST_CHECKS => Belief::Dismissed,
            unchanged => unchanged,
        };
    }

    pub fn passed(&self) -> usize {
        self.passed.iter().sum()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::base::seeded::fraction;

    /// Counts how many of a thousand judges are believed after 60 checks.
    fn believed(answer: impl Fn(bool, f64) -> Option<bool>) -> usize {
        let is_believed = |&judge: &u64| {
            let mut trust = Trust::default();
            for check in 0..60 {
                let expected = check % 2 == 0;
                trust.note(Some(expected), answer(expected, fraction(judge, check)));
            }
            trust.belief == Belief::Believed
        };
        (0..1000).filter(is_believed).count()
    }

    #[test]
    fn a_judge_that_seldom_errs_is_believed_and_a_guesser_is_not() {
        assert!(believed(|right, draw| Some(right != (draw < 0.06))) >= 995);
        assert!(believed(|_, draw| Some(draw < 0.5)) <= 10);
        assert_eq!(believed(|_, _| Some(true)), 0);
        assert_eq!(believed(|right, _| right.then_some(true)), 0);
    }
}
