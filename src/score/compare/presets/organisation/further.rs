//! Takes two profiles, and gives the pairs of their further names that are worth aligning.
//!
//! A further name counts only if it is the other's but for spelling. So in long lists most pairs are
//! ruled out by their letters. Of two long lists, past the first few names only an equal one is sought.

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::base::ids::{ProfileId, ValueId};
use crate::prepare::field::clean::organisation::is_acronym;
use crate::prepare::field::{Field, Word};

/// Of each of two long lists.
const MOST_ALIGNED: usize = 8;
/// Lists of so few names are aligned without a look at their letters.
const FEW_NAMES: usize = 4;

pub(super) struct FurtherNames<'a> {
    names: &'a Field,
    /// Of the lists that are longer than that, by their cells.
    outlines: HashMap<ValueId, Vec<Outline>>,
}

impl<'a> FurtherNames<'a> {
    pub fn new(names: &'a Field) -> Self {
        let long = names.profiles().filter(|&profile| names.values_of(profile).len() > FEW_NAMES);
        let outlined =
            |profile| Some((names.cell(profile)?, Outline::of_list(names, profile).collect()));
        Self { names, outlines: long.filter_map(outlined).collect() }
    }

    /// All but the pair of their first names.
    #[inline]
    pub fn pairs(
        &self,
        left: ProfileId,
        right: ProfileId,
    ) -> impl Iterator<Item = (ValueId, ValueId)> {
        let has_several = [left, right].iter().any(|&own| self.names.values_of(own).len() > 1);
        if has_several { self.of_lists(left, right) } else { SmallVec::new() }.into_iter()
    }

    fn of_lists(&self, left: ProfileId, right: ProfileId) -> SmallVec<[(ValueId, ValueId); 4]> {
        let names = self.names;
        let lists = [left, right].map(|profile| names.values_of(profile));
        let are_long = lists.map(|all| all.len() > FEW_NAMES);
        let most = if are_long == [true; 2] { MOST_ALIGNED } else { usize::MAX };
        let [a, b] = lists.map(|all| &all[..all.len().min(most)]);
        let mut short = SmallVec::<[Outline; FEW_NAMES]>::new();
        let outlines = match [left, right].map(|own| self.outlines.get(&names.cell(own)?)) {
            [Some(a), Some(b)] => Some([&a[..], b]),
            [Some(a), None] => {
                short.extend(Outline::of_list(names, right));
                Some([&a[..], &short])
            }
            [None, Some(b)] => {
                short.extend(Outline::of_list(names, left));
                Some([&short[..], b])
            }
            [None, None] => None,
        };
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
        if lists.iter().any(|all| all.len() > most) {
            let shared = names.shared(left, right).filter(|&name| !is_acronym(name)).min();
            pairs.extend(shared.map(|name| (name, name)));
        }
        pairs
    }
}

/// A name's characters, with a bit for each.
#[derive(Clone, Copy)]
struct Outline {
    letters: u32,
    initials: u32,
    first_initial: u32,
}

impl Outline {
    fn of_list(names: &Field, profile: ProfileId) -> impl Iterator<Item = Self> {
        names.values_of(profile).iter().map(|&name| Self::of(&names.words().of_value[name]))
    }

    fn of(words: &[Word]) -> Self {
        let initial = |word: &Word| 1 << (word.first_byte % 32);
        Self {
            letters: words.iter().fold(0, |bits, word| bits | word.letters),
            initials: words.iter().fold(0, |bits, word| bits | initial(word)),
            first_initial: words.first().map_or(0, initial),
        }
    }

    /// Slips change few letters and hardly an initial. Shortening and joining lose letters or
    /// initials, but one name has next to none that the other lacks.
    fn may_respell(self, other: Self) -> bool {
        let without_one = |bits: u32| bits & bits.wrapping_sub(1);
        let has_at_most_one = |bits: u32| without_one(bits) == 0;
        let has_at_most_three = |bits: u32| has_at_most_one(without_one(without_one(bits)));
        let adds_little = |a: u32, b: u32| has_at_most_one(a & !b) | has_at_most_one(b & !a);
        let is_slip = has_at_most_one(self.initials & !other.initials)
            & has_at_most_one(other.initials & !self.initials)
            & has_at_most_three(self.letters ^ other.letters);
        let start_alike =
            (self.first_initial & other.initials != 0) & (other.first_initial & self.initials != 0);
        let keeps_initials =
            (self.initials & !other.initials == 0) | (other.initials & !self.initials == 0);
        is_slip | start_alike & keeps_initials & adds_little(self.letters, other.letters)
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::config::Kind;
    use crate::prepare::field::Cleaner;

    /// The pairs of "Kestrel International Services", after so many other names, with a list of 30
    /// that has a name at a place.
    fn found(after: usize, name: &str, place: usize) -> Vec<String> {
        let mut list = Vec::from_iter((0..30).map(|at| format!("Zumbo Foxy {at}")));
        list[place] = name.into();
        let own = String::from_iter((0..after).map(|at| format!("Orr Dental {at};")));
        let lists = [&(own + "Kestrel International Services")[..], &list.join(";")];
        let names = Field::sample(Cleaner::Of(Kind::NameList), &lists);
        let further = FurtherNames::new(&names);
        further.pairs(ProfileId(0), ProfileId(1)).map(|(_, b)| names.values[b].to_owned()).collect()
    }

    #[test]
    fn respellings_count_anywhere_but_late_in_two_long_lists_and_an_equal_name_even_there() {
        for name in [
            "kestrel intl svcs",
            "cestrel international services",
            "services kestrel international",
        ] {
            assert_eq!([found(1, name, 29), found(6, name, 5)], [[name], [name]]);
            assert!(found(6, name, 29).is_empty());
        }
        assert_eq!(
            found(20, "Kestrel International Services Ltd", 29),
            ["kestrel international services"]
        );
    }
}
