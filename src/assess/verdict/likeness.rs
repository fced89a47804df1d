//! Takes some names, and gives how alike any two are, by a measure that owes nothing to the model.
//!
//! A name is its runs of three characters, each weighed by its rarity among the names.

use foldhash::{HashMap, HashSet};

use crate::base::seeded::hash_text;

pub(super) struct Likeness {
    holders: HashMap<u64, u32>,
    names: usize,
}

/// The weight that two names share.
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
            .for_each(|own| *holders.entry(own).or_default() += 1);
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
        let shared: f64 = a.iter().filter(|own| b.binary_search(own).is_ok()).map(rarity).sum();
        let [a, b] = [a, b].map(|all| all.iter().map(rarity).sum::<f64>().max(f64::MIN_POSITIVE));
        Overlap { of_shorter: shared / a.min(b), of_longer: shared / a.max(b) }
    }
}

/// In order, each once.
fn trigrams(name: &str) -> Vec<u64> {
    const MOST_CHARACTERS: usize = 100;
    let padded = format!(" {name} ");
    let starts = || padded.char_indices().map(|(start, _)| start).chain([padded.len()]);
    let spans = starts().zip(starts().skip(3)).take(MOST_CHARACTERS);
    let mut all = Vec::from_iter(spans.map(|(start, end)| hash_text(&padded[start..end])));
    all.sort_unstable();
    all.dedup();
    all
}
