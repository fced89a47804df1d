//! Orders the head of the review queue by what the answers would teach, as well as by what they mend.
//!
//! An answer puts its own pair right, and also moves every pair that is like it. So the best question
//! is typical of many doubtful pairs, and unlike the questions before it. The head is picked one
//! question at a time, each as if the earlier ones had been answered.

use super::Findings;
use crate::base::ids::{EntityId, Pair};
use crate::resolve::cluster::QueueEntry;

/// How many questions are picked in this way. By then the queue will have been made afresh.
const HEAD: usize = 50;
/// At most this many entries, and as many answers, are set against each other. The time taken grows
/// with the cube of their number.
const MOST_WEIGHED: usize = 400;
/// The share of a pair's expected mistakes that is mended by taking one unit off the variance of its
/// correction.
const MENDED_PER_VARIANCE: f32 = 0.02;

impl Findings<'_> {
    /// Moves the questions that are worth most, counting what they teach, to the front of a ranked
    /// queue.
    pub(super) fn teaching_first(
        &self,
        queue: Vec<QueueEntry<EntityId>>,
    ) -> Vec<QueueEntry<EntityId>> {
        let pool = sample(&queue, MOST_WEIGHED);
        let mut answered = Vec::from_iter(self.rules.constraints.answers().map(|(pair, _)| pair));
        answered.sort_unstable();
        let answered = answered.iter().step_by(answered.len().div_ceil(MOST_WEIGHED).max(1));
        let pairs: Vec<Pair> =
            pool.iter().map(|&(at, _)| queue[at].shown.ends()).chain(answered.copied()).collect();
        let mut doubt = self.scorer.doubt(&pairs);
        (pool.len()..pairs.len()).for_each(|answered| doubt.answer(answered));

        let mut importance = Vec::from_iter(pool.iter().map(|&(_, stands_for)| stands_for as f32));
        importance.resize(pairs.len(), 0.0);
        let mut open = Vec::from_iter(0..pool.len());
        let mut head = Vec::new();
        while head.len() < HEAD {
            let value = |&candidate: &usize| {
                queue[pool[candidate].0].priority as f32
                    + MENDED_PER_VARIANCE * doubt.removed_by(candidate, &importance)
            };
            let values = open.iter().map(value).enumerate().rev();
            let Some((best, _)) = values.max_by(|a, b| a.1.total_cmp(&b.1)) else { break };
            let best = open.remove(best);
            doubt.answer(best);
            importance[best] -= queue[pool[best].0].priority as f32;
            head.push(pool[best].0);
        }
        let rest = (0..queue.len()).filter(|at| !head.contains(at));
        head.iter().copied().chain(rest).map(|at| queue[at]).collect()
    }
}

/// Picks about `count` positions in a ranked queue, each with the summed priority of the entries that
/// it stands for. The entries at the head stand for themselves, and later ones for ever more.
fn sample(queue: &[QueueEntry<EntityId>], count: usize) -> Vec<(usize, f64)> {
    let whole = count / 4;
    let step =
        queue.iter().skip(whole).map(|entry| entry.priority).sum::<f64>() / (count - whole) as f64;
    let mut picked = Vec::<(usize, f64)>::new();
    for (at, entry) in queue.iter().enumerate() {
        match picked.last_mut().filter(|(_, stands_for)| {
            at > whole && queue.len() > count && *stands_for + entry.priority / 2.0 <= step
        }) {
            Some((_, stands_for)) => *stands_for += entry.priority,
            None => picked.push((at, entry.priority)),
        }
    }
    picked
}
