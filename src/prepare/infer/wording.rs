//! Learns from a sample of names how this file words them.
//!
//! Two names that are the same but for one word show what that word does. If the file has both "Orr
//! Quillon" and "Orr Quillon Lawyers", and many such pairs, its typists treat "lawyers" as
//! optional, and the word is **cheap**. If it has "Orr Quillon Hobart" and "Orr Quillon Perth", but
//! no plain "Orr Quillon", those words are what parts its records, and they are **dear**.
//!
//! Neither list decides anything. The name model has learned how far such words can be trusted.

use std::cmp::Reverse;

use foldhash::{HashMap, HashSet};

use super::sample::Sample;
use crate::base::seeded::{hash_text, mix};
use crate::prepare::field::clean::fold::fold;
use crate::prepare::field::clean::reference;

/// A word must be in this many different names, which also keeps private names out of the lists.
const FEWEST_BEARERS: u32 = 4;
/// The rest of a name must have a word that at most this many names have. Otherwise two names might
/// share it by chance.
const MOST_BEARERS_OF_REST: u32 = 10;
/// The lists go into the config, which people read.
const MOST_LISTED: usize = 60;

pub(super) struct Wording {
    pub cheap: Vec<String>,
    pub dear: Vec<String>,
}

/// How many different names have a word, and what the file holds beside them.
#[derive(Clone, Copy, Default)]
struct Usage {
    bearers: u32,
    /// How many of the names are also there without the word.
    dropped: u32,
    /// How many of the names are also there with an unlike word in its place.
    swapped: u32,
}

impl Usage {
    fn is_cheap(self) -> bool {
        self.dropped >= 2 && 8 * self.dropped >= self.bearers && 2 * self.dropped >= self.swapped
    }

    fn is_dear(self) -> bool {
        self.swapped >= 3 && 5 * self.swapped >= self.bearers && self.swapped > 3 * self.dropped
    }
}

impl Wording {
    /// Learns from some cleaned names, of which no two are equal.
    pub fn of(names: &[String]) -> Self {
        let usages = usages(names);
        let list = |is_listed: fn(Usage) -> bool, count: fn(Usage) -> u32| {
            let mut words = Vec::from_iter(usages.iter().filter(|&(word, &usage)| {
                let has_digit = word.bytes().any(|byte| byte.is_ascii_digit());
                usage.bearers >= FEWEST_BEARERS && !has_digit && is_listed(usage)
            }));
            words.sort_by_key(|&(word, &usage)| (Reverse(count(usage)), word));
            words.iter().take(MOST_LISTED).map(|&(&word, _)| word.to_owned()).collect()
        };
        Self {
            cheap: list(Usage::is_cheap, |usage| usage.dropped),
            dear: list(Usage::is_dear, |usage| usage.swapped),
        }
    }
}

fn usages(names: &[String]) -> HashMap<&str, Usage> {
    const MOST_WORDS: usize = 16;
    let names = names.iter().map(|name| Vec::from_iter(name.split(' ')));
    let names = Vec::from_iter(names.filter(|words| words.len() <= MOST_WORDS));
    let mut usages = HashMap::<&str, Usage>::default();
    names.iter().flatten().for_each(|word| usages.entry(word).or_default().bearers += 1);

    let mut whole_names = HashSet::default();
    let mut words_by_rest = Vec::new();
    for words in &names {
        let hashes = Vec::from_iter(words.iter().map(|word| hash_text(word)));
        let hash_without = |left_out: usize| {
            let rest = hashes.iter().enumerate().filter(|&(position, _)| position != left_out);
            rest.fold(0, |hash, (_, word)| mix(hash) ^ word)
        };
        whole_names.insert(hash_without(words.len()));
        let is_rare = |word: &str| usages[word].bearers <= MOST_BEARERS_OF_REST;
        let rare_words = words.iter().filter(|word| is_rare(word)).count();
        for (position, &word) in words.iter().enumerate() {
            if rare_words > usize::from(is_rare(word)) {
                words_by_rest.push((hash_without(position), word));
            }
        }
    }
    words_by_rest.sort_unstable();
    for siblings in words_by_rest.chunk_by(|a, b| a.0 == b.0) {
        // Words that start alike may be spellings of one word.
        let initial = |&(_, word): &(u64, &str)| word.chars().next();
        let are_swapped = siblings.first().map(initial) != siblings.last().map(initial);
        for (rest, word) in siblings {
            let usage = usages.entry(word).or_default();
            usage.dropped += u32::from(whole_names.contains(rest));
            usage.swapped += u32::from(are_swapped);
        }
    }
    usages
}

/// Returns whether some of the names carry the number of a till or an order.
pub(super) fn has_references(names: &Sample) -> bool {
    names.values().filter(|raw| raw.bytes().any(|byte| byte.is_ascii_digit())).any(|raw| {
        let folded = fold(raw);
        let mut words = folded.split(' ').collect();
        reference::remove(raw, &mut words);
        words.len() < folded.split(' ').count()
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_word_that_is_left_out_is_cheap_and_one_that_is_swapped_is_dear() {
        let firms = |stem: &'static str, endings: &'static [&str]| {
            ('a'..='e')
                .flat_map(move |firm| endings.iter().map(move |end| format!("{stem}{firm}{end}")))
        };
        let names = firms("orr", &["", " lawyers"])
            .chain(firms("tarn", &[" hobart", " perth"]))
            .chain(firms("quill", &[" bakery"]));
        let Wording { cheap, dear } = Wording::of(&Vec::from_iter(names));
        assert_eq!(cheap, ["lawyers"]);
        assert_eq!(dear, ["hobart", "perth"]);
    }
}
