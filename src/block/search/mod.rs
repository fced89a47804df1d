//! What a rule that looks for near values asks of a search that runs elsewhere.

mod filtered_map;
pub(super) mod memory;
pub(super) mod stored;
mod sums;

use super::search::memory::{MANY_VALUES, RAREST};
use super::{Cap, canopy};
use crate::config::{Oversize, Rule};
use crate::field::Counted;

#[derive(Clone, Copy)]
pub(crate) struct Nearness {
    /// Words for canopies, and grams for neighbours.
    pub features: Counted,
    /// Under how many of its rarest features a value is found.
    pub indexed: usize,
    /// How many postings a value may read.
    pub budget: usize,
    /// How many of the nearest it keeps, and from which cosine.
    pub count: usize,
    pub least: f32,
    pub cap: Cap,
}

impl Nearness {
    /// For a search among so many values. None for a rule that makes no search of words or grams.
    pub fn of(rule: &Rule, values: usize) -> Option<Self> {
        let (features, count, least, max_size) = match rule {
            Rule::Canopies(rule) => {
                (Counted::ValuesPerWord, canopy::neighbours(rule, values), 1.0 - rule.eps, rule.max_size)
            }
            Rule::Neighbours(rule) => {
                let features = Counted::ValuesPerGram(memory::gram_length(values));
                (features, rule.count, rule.min_similarity, rule.max_size)
            }
            Rule::Key(_) | Rule::Semantic(_) => return None,
        };
        Some(Self {
            features,
            indexed: if values > MANY_VALUES { RAREST } else { usize::MAX },
            budget: memory::budget(count, values),
            count,
            least: least as f32,
            cap: Cap::new(max_size, Oversize::Split),
        })
    }
}
