//! Learns how far a file's true matches stray from their entries' names.
//!
//! In a bank statement, "Tarnwick Polytechnic" is probably a payee that the register lacks. In a
//! list of former names it is probably the "University of Tarnwick". The query alone cannot show
//! which, but the file can: if nearly every query comes close to just one entry, that is no chance.
//!
//! So each query is taken to be of one of three classes. It has no entry, or it mentions a listed
//! name, or it is another name for an entry. EM finds the size of each class.

use crate::jobs::lookup::evidence::Weighed;
use crate::jobs::lookup::rank::Weights;
use crate::score::compare::mention::Readings;

const STEPS: usize = 200;
/// In a file with fewer queries, a few sisters of listed firms would pass for other names.
pub(super) const FEWEST_QUERIES: usize = 40;
/// Queries are taken to be other names only if that makes the sample more likely by this many bits.
const LEAST_GAIN: f64 = 3.0;
/// A smaller share than this is taken as none. So few are as likely to be strangers that look like
/// an entry, and they would not repay the wide search.
const LEAST_SHARE: f64 = 0.08;

/// A number for each class of query: those with no entry, mentions, and other names.
type ByClass = [f64; 3];

/// Returns the share of other names among the queries that have an entry, or 0 if the queries do
/// not show that there are any.
pub(super) fn share(by_query: &[Vec<Weighed>], weights: &Weights) -> f64 {
    let likelihoods = by_query.iter().map(|candidates| {
        let read_as = |reading: fn(&Readings) -> f32| {
            let reread = candidates.iter().map(|candidate| Weighed {
                name_weight: reading(&candidate.readings),
                ..*candidate
            });
            weights.likelihood_ratio(&Vec::from_iter(reread))
        };
        let is_mention = candidates.iter().any(|candidate| candidate.readings.is_sure_mention());
        let as_other_name =
            if is_mention { 0.0 } else { read_as(|readings| readings.as_other_name) };
        [1.0, read_as(|readings| readings.as_mention), as_other_name]
    });
    share_of(&Vec::from_iter(likelihoods))
}

fn share_of(likelihoods: &[ByClass]) -> f64 {
    let [with, without] = [[1.0; 3], [1.0, 1.0, 0.0]].map(|start| fit(start, likelihoods));
    let gain = |query: &ByClass| (likelihood(&with, query) / likelihood(&without, query)).log2();
    let [_, mentions, other_names] = with;
    let share = other_names / (mentions + other_names);
    let is_shown = likelihoods.iter().map(gain).sum::<f64>() >= LEAST_GAIN;
    if is_shown && share >= LEAST_SHARE { share } else { 0.0 }
}

/// Returns the shares of the classes that make the queries most likely. A class that starts empty
/// stays empty.
fn fit(start: ByClass, likelihoods: &[ByClass]) -> ByClass {
    let step = |shares: ByClass, _| {
        let mut next = [0.0; 3];
        for query in likelihoods {
            let total = likelihood(&shares, query) * likelihoods.len() as f64;
            (0..3).for_each(|class| next[class] += shares[class] * query[class] / total);
        }
        next
    };
    (0..STEPS).fold(start, step)
}

fn likelihood(shares: &ByClass, query: &ByClass) -> f64 {
    shares.iter().zip(query).map(|(share, likelihood)| share * likelihood).sum()
}

#[cfg(test)]
mod tests {
    use super::*;

    const STRANGER: ByClass = [1.0, 1e-9, 1e-9];
    const MENTION: ByClass = [1.0, 1e9, 1.0];
    const OTHER_NAME: ByClass = [1.0, 1.0, 1e9];

    #[test]
    fn the_share_is_of_the_queries_that_have_an_entry() {
        let queries = [[STRANGER; 60].as_slice(), &[MENTION; 30], &[OTHER_NAME; 10]].concat();
        assert!((share_of(&queries) - 0.25).abs() < 1e-6);
    }

    #[test]
    fn a_small_share_is_none() {
        assert_eq!(share_of(&[[MENTION; 95].as_slice(), &[OTHER_NAME; 5]].concat()), 0.0);
    }

    #[test]
    fn one_near_miss_shows_no_other_names_and_many_do() {
        let near_misses = |count| vec![[1.0, 0.01, 4.0]; count];
        assert_eq!(share_of(&near_misses(1)), 0.0);
        assert!(share_of(&near_misses(30)) > 0.999);
        assert_eq!(share_of(&[]), 0.0);
    }
}
