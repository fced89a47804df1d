//! Takes two profiles, and gives the pairs of their further names that are worth aligning.
//!
//! A further name counts only if it is the other's but for spelling. So in long lists most pairs are
//! ruled out by their letters, and past the first few names only an equal one is sought.

use smallvec::SmallVec;

use crate::field::clean::organisation::is_acronym;
use crate::field::{Field, Word};
use crate::ids::{ProfileId, ValueId};

/// Of each list.
const MOST_ALIGNED: usize = 8;
/// So few pairs are aligned without a look at their letters.
const FEW_PAIRS: usize = 9;

/// All but the pair of their first names.
#[inline]
pub(super) fn pairs(
    names: &Field,
    left: ProfileId,
    right: ProfileId,
) -> impl Iterator<Item = (ValueId, ValueId)> {
    let has_several = names.values_of(left).len() > 1 || names.values_of(right).len() > 1;
    if has_several { of_lists(names, left, right) } else { SmallVec::new() }.into_iter()
}

fn of_lists(names: &Field, left: ProfileId, right: ProfileId) -> SmallVec<[(ValueId, ValueId); 4]> {
    let lists = [left, right].map(|profile| names.values_of(profile));
    let [a, b] = lists.map(|all| &all[..all.len().min(MOST_ALIGNED)]);
    let outlines = (a.len() * b.len() > FEW_PAIRS).then(|| {
        let outline = |&name: &ValueId| Outline::of(&names.words().of_value[name]);
        [a, b].map(|own| SmallVec::<[Outline; MOST_ALIGNED]>::from_iter(own.iter().map(outline)))
    });
    let is_acronym = |name: ValueId| is_acronym(&names.values[name]);

    let mut pairs = SmallVec::new();
    for (at_a, &a) in a.iter().enumerate() {
        for (at_b, &b) in b.iter().enumerate().skip(usize::from(at_a == 0)) {
            let is_near = outlines.as_ref().is_none_or(|[a, b]| a[at_a].may_respell(b[at_b]));
            // Many organisations have one acronym, so it counts only against a name proper.
            if is_near && (at_a == 0 || at_b == 0 || !is_acronym(a) && !is_acronym(b)) {
                pairs.push((a, b));
            }
        }
    }
    if lists.iter().any(|all| all.len() > MOST_ALIGNED) {
        let shared = names.shared(left, right).filter(|&name| !is_acronym(name)).min();
        pairs.extend(shared.map(|name| (name, name)));
    }
    pairs
}

/// A name's characters, with a bit for each.
#[derive(Clone, Copy)]
struct Outline {
    letters: u32,
    initials: u32,
    first_initial: u32,
}

impl Outline {
    fn of(words: &[Word]) -> Self {
        let initial = |word: &Word| 1 << (word.first_byte % 32);
        Self {
            letters: words.iter().fold(0, |bits, word| bits | word.letters),
            initials: words.iter().fold(0, |bits, word| bits | initial(word)),
            first_initial: words.first().map_or(0, initial),
        }
    }

    /// Slips change few letters. Shortening loses many, but adds none and keeps the initials.
    fn may_respell(self, other: Self) -> bool {
        let own = |a: Self, b: Self| (a.letters & !b.letters).count_ones();
        let (ours, theirs) = (own(self, other), own(other, self));
        let start_alike =
            (self.first_initial & other.initials != 0) & (other.first_initial & self.initials != 0);
        (ours + theirs <= 3) | start_alike & (ours.min(theirs) <= 2)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Kind;
    use crate::field::Cleaner;

    /// The pairs of "Kestrel International Services" with a list of 30 that has a name at a place.
    fn found(name: &str, place: usize) -> Vec<String> {
        let mut list = Vec::from_iter((0..30).map(|at| format!("Zumbo Foxy {at}")));
        list[place] = name.into();
        let lists = ["Orr Dental;Kestrel International Services", &list.join(";")];
        let names = Field::sample(Cleaner::Of(Kind::NameList), &lists);
        pairs(&names, ProfileId(0), ProfileId(1)).map(|(_, b)| names.values[b].to_owned()).collect()
    }

    #[test]
    fn a_long_list_gives_its_respellings_near_the_start_and_an_equal_name_anywhere() {
        for name in [
            "kestrel intl svcs",
            "cestrel international services",
            "services kestrel international",
        ] {
            assert_eq!(found(name, 5), [name]);
        }
        assert_eq!(
            found("Kestrel International Services Ltd", 29),
            ["kestrel international services"]
        );
    }
}
