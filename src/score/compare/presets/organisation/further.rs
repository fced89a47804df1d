//! Chooses which of two profiles' further names, such as trading names and former names, are worth
//! aligning. Aligning every name of one with every name of the other would be too slow.
//!
//! A further name counts only if it equals a name of the other profile but for spelling or
//! abbreviation. So in long lists, most pairs can be ruled out by which letters they hold. If both
//! lists are long, a name after the first eight counts only if the other list has exactly that
//! name.

use foldhash::HashMap;
use smallvec::SmallVec;

use crate::base::ids::{ProfileId, ValueId};
use crate::prepare::field::clean::organisation::is_acronym;
use crate::prepare::field::{Field, Word};

/// When both profiles have long lists of names, only this many names of each list are aligned.
const MOST_ALIGNED: usize = 8;
/// A list of more names than this is long. Two short lists are aligned in full, with no test of
/// their letters first.
const FEW_NAMES: usize = 4;

pub(super) struct FurtherNames<'a> {
    names: &'a Field,
    /// The outlines of the names in each long list, keyed by the list's id in the field.
    outlines: HashMap<ValueId, Vec<Outline>>,
}

impl<'a> FurtherNames<'a> {
    pub fn new(names: &'a Field) -> Self {
        let long = names.profiles().filter(|&profile| names.values_of(profile).len() > FEW_NAMES);
        let outlined =
            |profile| Some((names.cell(profile)?, Outline::of_list(names, profile).collect()));
        Self { names, outlines: long.filter_map(outlined).collect() }
    }

    /// Returns the pairs of names to align, one name from each profile. The pair of their two first
    /// names is left out.
    #[inline]
    pub fn pairs(
        &self,
        left: ProfileId,
        right: ProfileId,
    ) -> impl Iterator<Item = (ValueId, ValueId)> {
        let has_several =
            [left, right].iter().any(|&profile| self.names.values_of(profile).len() > 1);
        if has_several { self.of_lists(left, right) } else { SmallVec::new() }.into_iter()
    }

    fn of_lists(&self, left: ProfileId, right: ProfileId) -> SmallVec<[(ValueId, ValueId); 4]> {
        let names = self.names;
        let lists = [left, right].map(|profile| names.values_of(profile));
        let are_long = lists.map(|list| list.len() > FEW_NAMES);
        let most = if are_long == [true; 2] { MOST_ALIGNED } else { usize::MAX };
        let [a, b] = lists.map(|list| &list[..list.len().min(most)]);
        let mut short = SmallVec::<[Outline; FEW_NAMES]>::new();
        let outlines = match [left, right].map(|profile| self.outlines.get(&names.cell(profile)?)) {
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
        for (position_a, &a) in a.iter().enumerate() {
            for (position_b, &b) in b.iter().enumerate().skip(usize::from(position_a == 0)) {
                let is_near =
                    outlines.as_ref().is_none_or(|[a, b]| a[position_a].may_respell(b[position_b]));
                // Many organisations share an acronym, so a further name that is one counts only
                // against the other profile's first name.
                if is_near
                    && (position_a == 0 || position_b == 0 || !is_acronym(a) && !is_acronym(b))
                {
                    pairs.push((a, b));
                }
            }
        }
        if lists.iter().any(|list| list.len() > most) {
            let shared = names.shared(left, right).filter(|&name| !is_acronym(name)).min();
            pairs.extend(shared.map(|name| (name, name)));
        }
        pairs
    }
}

/// A summary of a name that is quick to compare. Each mask has one bit for each letter of the
/// alphabet.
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

    /// Returns false if the two names cannot be spellings of one name. A typo changes few letters
    /// and seldom an initial. Shortening or joining words loses letters or initials, but the
    /// shorter form adds almost none.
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

    /// Compares two lists, and returns the names of the second that are chosen for alignment. The
    /// first has "Kestrel International Services" after `after` other names. The second has 30
    /// names, with `name` at `place`.
    fn found(after: usize, name: &str, place: usize) -> Vec<String> {
        let mut list = Vec::from_iter((0..30).map(|at| format!("Zumbo Foxy {at}")));
        list[place] = name.into();
        let earlier = String::from_iter((0..after).map(|at| format!("Orr Dental {at};")));
        let lists = [&(earlier + "Kestrel International Services")[..], &list.join(";")];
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
