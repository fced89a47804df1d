//! A measure of how alike two names are that is independent of the model, so that checks can use it
//! to judge the model.
//!
//! A name is treated as its set of trigrams (runs of three characters), and each trigram is
//! weighted by how rare it is among the sampled names.

use foldhash::{HashMap, HashSet};

use crate::base::seeded::hash_text;

pub(super) struct Likeness {
    /// How many of the different names contain each trigram, by the trigram's hash.
    holders: HashMap<u64, u32>,
    names: usize,
}

/// The weight of the trigrams that two names have in common, as a share of each name's total.
pub(super) struct Overlap {
    pub of_shorter: f64,
    pub of_longer: f64,
}

impl Likeness {
    pub fn among<'a>(names: impl Iterator<Item = &'a str>) -> Self {
        let names = HashSet::from_iter(names);
        let mut holders = HashMap::default();
        names
            .iter()
            .flat_map(|name| trigrams(name))
            .for_each(|trigram| *holders.entry(trigram).or_default() += 1);
        Self { holders, names: names.len() }
    }

    pub fn overlap(&self, a: &str, b: &str) -> Overlap {
        if a == b {
            return Overlap { of_shorter: 1.0, of_longer: 1.0 };
        }
        let rarity = |trigram: &u64| {
            (1.0 + self.names as f64 / f64::from(self.holders.get(trigram).copied().unwrap_or(1)))
                .ln()
        };
        let [a, b] = [a, b].map(trigrams);
        let shared: f64 =
            a.iter().filter(|trigram| b.binary_search(trigram).is_ok()).map(rarity).sum();
        let [a, b] =
            [a, b].map(|trigrams| trigrams.iter().map(rarity).sum::<f64>().max(f64::MIN_POSITIVE));
        Overlap { of_shorter: shared / a.min(b), of_longer: shared / a.max(b) }
    }
}

/// Returns the hashes of a name's trigrams, sorted and without repeats.
fn trigrams(name: &str) -> Vec<u64> {
    const MOST_CHARACTERS: usize = 100;
    let padded = format!(" {name} ");
    let starts = || padded.char_indices().map(|(start, _)| start).chain([padded.len()]);
    let spans = starts().zip(starts().skip(3)).take(MOST_CHARACTERS);
    let mut hashes = Vec::from_iter(spans.map(|(start, end)| hash_text(&padded[start..end])));
    hashes.sort_unstable();
    hashes.dedup();
    hashes
}
