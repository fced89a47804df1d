//! Pairs the words of two values, allowing for typos, spellings of numbers and umlauts,
//! abbreviations, joined words and initials. In "Kestrel Intl Valves" and "Kestrell International",
//! two words are paired and "valves" is left over. A word that is left over is called an extra.
//!
//! Each word is paired at most once, and the surest kinds of pairing go first, so a guess never
//! takes a word away from its exact equal. Each word has a mask with a bit for each of its letters,
//! and most pairs of words are ruled out by these masks without reading their text.

use super::distance::within_typos;
use crate::base::ids::ValueId;
use crate::prepare::field::clean::fold::without_digraphs;
use crate::prepare::field::{Word, WordTexts, Words};

/// Which words of two values are paired, and how surely.
pub(super) struct Alignment<'a> {
    pub sides: [Side<'a>; 2],
    /// The summed rarity of the paired words.
    pub shared: f32,
    /// How many pairings are sure: the words are equal, mistyped, or written with and without a
    /// space.
    pub solid: u32,
    /// How many pairings are guesses: one word abbreviates another, or is the initials of several.
    pub loose: u32,
}

/// The words of one of the two values.
#[derive(Clone, Copy)]
pub(super) struct Side<'a> {
    pub words: &'a [Word],
    /// A bit for each word that has no partner.
    unpaired: u32,
}

/// For each side, a bit for each word that is worth trying in some kind of pairing.
#[derive(Clone, Copy)]
struct Among([u32; 2]);

impl Among {
    const ALL: Self = Self([u32::MAX; 2]);

    /// Notes that the first side's word at `position` may pair with these `others`, if any.
    fn add(&mut self, position: usize, others: u32) {
        self.0[0] |= u32::from(others != 0) << position;
        self.0[1] |= others;
    }
}

impl<'a> Side<'a> {
    fn new(words: &'a [Word]) -> Self {
        Self { words, unpaired: ((1_u64 << words.len()) - 1) as u32 }
    }

    /// Returns whether the word at `position` has a partner. A position past the end counts as
    /// paired.
    pub fn is_paired(self, position: usize) -> bool {
        position >= self.words.len() || self.unpaired >> position & 1 == 0
    }

    /// Returns whether every word from `position` on has a partner.
    pub fn is_paired_from(self, position: usize) -> bool {
        self.unpaired >> position == 0
    }

    pub fn has_extras(self) -> bool {
        self.unpaired != 0
    }

    /// Returns the position of the word that has no partner, if there is exactly one.
    pub fn only_extra(self) -> Option<usize> {
        self.unpaired.is_power_of_two().then(|| self.unpaired.trailing_zeros() as usize)
    }

    /// Returns whether a word without a partner stands between two that have one.
    pub fn has_extras_inside(self) -> bool {
        let paired = Self::new(self.words).unpaired & !self.unpaired;
        let from_first = paired.checked_shr(paired.trailing_zeros()).unwrap_or(0);
        from_first & from_first.wrapping_add(1) != 0
    }

    pub fn extra_positions(self) -> impl Iterator<Item = usize> {
        let mut rest = self.unpaired;
        std::iter::from_fn(move || {
            let position = (rest != 0).then(|| rest.trailing_zeros() as usize);
            rest &= rest.wrapping_sub(1);
            position
        })
    }

    /// Returns the words that have no partner.
    pub fn extras(self) -> impl Iterator<Item = &'a Word> {
        self.extra_positions().map(|position| &self.words[position])
    }

    /// Counts the words that have no partner and whose bit is set in `mask`.
    pub fn extras_among(self, mask: u32) -> u32 {
        (self.unpaired & mask).count_ones()
    }

    pub fn paired(self) -> impl Iterator<Item = &'a Word> {
        Self { unpaired: Self::new(self.words).unpaired & !self.unpaired, ..self }.extras()
    }

    /// Returns this side as if the words outside `mask` had partners.
    fn within(self, mask: u32) -> Self {
        Self { unpaired: self.unpaired & mask, ..self }
    }

    /// Returns the unbroken run of words without a partner that starts at `position`.
    fn run(self, position: usize) -> &'a [Word] {
        &self.words[position..][..(self.unpaired >> position).trailing_ones() as usize]
    }
}

impl<'a> Alignment<'a> {
    /// Aligns two values, surest kind of pairing first.
    pub fn of(words: &'a Words, a: ValueId, b: ValueId) -> Self {
        Self::of_words(words, &words.of_value[a], &words.of_value[b])
    }

    /// Aligns any two runs of words, each of up to [`Words::MOST_PER_VALUE`] words.
    #[inline]
    pub fn of_words(words: &impl WordTexts, a: &'a [Word], b: &'a [Word]) -> Self {
        let mut alignment = Self::of_equal_words(a, b);
        let [side_a, side_b] = alignment.sides;
        let (mut start_alike, mut may_be_typos) = (Among([0; 2]), Among([0; 2]));
        for position in side_a.extra_positions() {
            let word = &a[position];
            let (mut starts, mut typos) = (0, 0);
            for other in b.iter().rev() {
                starts = starts << 1 | u32::from(word.first_byte == other.first_byte);
                typos =
                    typos << 1 | u32::from(may_be_typo(word, other) | is_same_number(word, other));
            }
            start_alike.add(position, starts & side_b.unpaired);
            may_be_typos.add(position, typos & side_b.unpaired);
        }
        if start_alike.0[0] | may_be_typos.0[0] != 0 {
            alignment.pair_unequal(words, start_alike, may_be_typos);
        }
        alignment
    }

    #[inline]
    fn of_equal_words(a: &'a [Word], b: &'a [Word]) -> Self {
        let [mut side_a, mut side_b] = [a, b].map(Side::new);
        let mut shared = 0.0;
        let mut solid = 0;
        for (word, position) in side_a.words.iter().zip(0..) {
            let equals = side_b
                .words
                .iter()
                .rev()
                .fold(0, |bits, other| bits << 1 | u32::from(other.number == word.number));
            let free = equals & side_b.unpaired;
            let found = u32::from(free != 0);
            side_a.unpaired ^= found << position;
            side_b.unpaired ^= free & free.wrapping_neg();
            shared += found as f32 * word.rarity;
            solid += found;
        }
        Self { sides: [side_a, side_b], shared, solid, loose: 0 }
    }

    /// Pairs the words that are left once equal words have been paired. Every kind of pairing but a
    /// typo or a number needs two words that start alike.
    fn pair_unequal(&mut self, words: &impl WordTexts, start_alike: Among, may_be_typos: Among) {
        for side in 0..2 {
            self.pair(side, start_alike, true, |word, run| joins(words, word, run));
        }
        self.pair(0, start_alike, true, |word, run| {
            differ_by_digraphs(words, word, &run[0]).then_some(1)
        });
        self.pair(0, may_be_typos, true, |word, run| is_same_number(word, &run[0]).then_some(1));
        self.pair(0, may_be_typos, true, |word, run| is_typo(words, word, &run[0]).then_some(1));
        for side in 0..2 {
            self.pair(side, start_alike, false, |word, run| initials(words, word, run));
        }
        for side in 0..2 {
            self.pair(side, start_alike, false, |word, run| {
                abbreviates(words, word, &run[0]).then_some(1)
            });
        }
    }

    /// Also pairs words that have most of their first letters in common, as a word and its
    /// translation often have: `universitat` and `university`.
    pub fn with_cognates(mut self, words: &impl WordTexts) -> Self {
        self.pair(0, Among::ALL, false, |word, run| {
            are_cognates(words, word, &run[0]).then_some(1)
        });
        self
    }

    /// Pairs each unpaired word of `side` with the first run of the other side's unpaired words
    /// that it stands for. `covers` returns how many words of a run the word stands for, if any.
    #[inline]
    fn pair(
        &mut self,
        side: usize,
        among: Among,
        solid: bool,
        covers: impl Fn(&Word, &[Word]) -> Option<usize>,
    ) {
        for position in self.sides[side].within(among.0[side]).extra_positions() {
            let word = &self.sides[side].words[position];
            let other = self.sides[1 - side];
            let mut starts = other.within(among.0[1 - side]).extra_positions();
            let found = starts.find_map(|start| Some((start, covers(word, other.run(start))?)));
            if let Some((start, length)) = found {
                self.sides[side].unpaired &= !(1 << position);
                self.sides[1 - side].unpaired &= !((((1_u64 << length) - 1) as u32) << start);
                self.shared += rarity(other.words[start..start + length].iter()).min(word.rarity);
                *(if solid { &mut self.solid } else { &mut self.loose }) += 1;
            }
        }
    }

    /// Returns, for each side, the summed rarity of its words that have no partner.
    pub fn extra(&self) -> [f32; 2] {
        [rarity(self.sides[0].extras()), rarity(self.sides[1].extras())]
    }
}

pub(super) fn rarity<'a>(words: impl Iterator<Item = &'a Word>) -> f32 {
    words.map(|word| word.rarity).sum()
}

/// Rules out most pairs of words as typos, by their lengths and their masks of letters.
///
/// One slip changes at most two bits of a mask, so it always passes. Two slips that change four
/// bits do not pass, but those make another word in any case.
#[inline]
fn may_be_typo(a: &Word, b: &Word) -> bool {
    // Clearing three bits is quicker than counting them, for which not every x86 has an instruction.
    let beyond_three = (0..3).fold(a.letters ^ b.letters, |bits, _| bits & bits.wrapping_sub(1));
    let are_close = (beyond_three == 0) & (a.length.abs_diff(b.length) <= 2);
    are_close & !a.has_digit & !b.has_digit
}

#[inline]
fn is_same_number(a: &Word, b: &Word) -> bool {
    (a.mark == b.mark) & a.mark.is_number()
}

/// Returns whether two words differ only as "muller" and "mueller" do.
fn differ_by_digraphs(words: &impl WordTexts, a: &Word, b: &Word) -> bool {
    const E: u32 = 1 << (b'e' % 32);
    let plain = |word| without_digraphs(words.text(word));
    (a.letters ^ b.letters) & !E == 0 && a.length.max(b.length) >= 3 && plain(a).eq(plain(b))
}

/// Returns how many words from the start of `run` make `word` when they are written without spaces.
/// "blue" and "sky" make "bluesky", which gives 2.
fn joins(words: &impl WordTexts, word: &Word, run: &[Word]) -> Option<usize> {
    let [first, second, ..] = run else { return None };
    if first.first_byte != word.first_byte || (first.letters | second.letters) & !word.letters != 0
    {
        return None;
    }
    let mut rest = words.text(word);
    for (part, length) in run.iter().zip(1..) {
        rest = rest.strip_prefix(words.text(part))?;
        if rest.is_empty() {
            return Some(length);
        }
    }
    None
}

/// Returns how many words from the start of `run` have `word` as their initials, if at least two
/// do.
fn initials(words: &impl WordTexts, word: &Word, run: &[Word]) -> Option<usize> {
    let [first, second, ..] = run else { return None };
    let has_second =
        || !second.first_byte.is_ascii() || word.letters >> (second.first_byte % 32) & 1 == 1;
    if first.first_byte != word.first_byte || word.has_digit || !has_second() {
        return None;
    }
    let mut length = 0;
    for letter in words.text(word).chars() {
        if run.get(length).is_some_and(|next| words.text(next).starts_with(letter)) {
            length += 1;
        } else if length == 0 || !matches!(letter, 'o' | 'a' | 'f') || length == run.len() {
            // The letters o, a and f may stand for "of", "and" and "for", which cleaning drops.
            return None;
        }
    }
    (length >= 2).then_some(length)
}

/// Returns whether one word is a mistyped or plural form of the other. A longer word is allowed
/// more slips.
fn is_typo(words: &impl WordTexts, a: &Word, b: &Word) -> bool {
    /// A word that is less rare than this is in wide use.
    const WIDELY_USED: f32 = 0.75;
    /// A word may be a slip for another that is at least this many times as common.
    const SLIP_RATIO: u32 = 10;

    if !may_be_typo(a, b) || a.mark.contradicts(b.mark) {
        return false;
    }
    let (short, long) = if a.length <= b.length { (a, b) } else { (b, a) };
    let text_short = words.text(short);
    let text_long = words.text(long);
    if short.length >= 3 && text_long.strip_prefix(text_short) == Some("s") {
        return true;
    }
    // Two words that are both in wide use, like "north" and "forth", are not slips of each other.
    let both_in_use = a.rarity.max(b.rarity) < WIDELY_USED && {
        let holders_a = words.holders(a);
        let holders_b = words.holders(b);
        holders_a.min(holders_b) * SLIP_RATIO > holders_a.max(holders_b)
    };
    let allowed = match long.length {
        ..=3 => 0,
        4..=7 => usize::from(!both_in_use),
        _ => 2 - usize::from(both_in_use || short.length < 8),
    };
    allowed > 0 && within_typos(text_short, text_long, allowed)
}

fn are_cognates(words: &impl WordTexts, a: &Word, b: &Word) -> bool {
    const SHORTEST_STEM: usize = 5;
    let stem =
        || words.text(a).chars().zip(words.text(b).chars()).take_while(|(a, b)| a == b).count();
    let is_plain = a.first_byte == b.first_byte && !a.has_digit && !a.mark.contradicts(b.mark);
    is_plain && stem() >= SHORTEST_STEM.max(usize::from(a.length.max(b.length)).div_ceil(2))
}

/// Returns whether `short` is the start of `long`, or is some of its letters in order, as "svcs" is
/// of "services".
fn abbreviates(words: &impl WordTexts, short: &Word, long: &Word) -> bool {
    let fits = short.first_byte == long.first_byte && short.letters & !long.letters == 0;
    if !fits || short.has_digit || long.mark.is_number() || short.mark.contradicts(long.mark) {
        return false;
    }
    let is_short_form = (4..=5).contains(&short.length) && long.length >= 8;
    let short = words.text(short);
    let long = words.text(long);
    if long.starts_with(short) {
        return true;
    }
    let mut letters = long.chars();
    let in_order = short.chars().all(|letter| letters.any(|other| other == letter));
    let has_vowel =
        short.chars().skip(1).any(|letter| matches!(letter, 'a' | 'e' | 'i' | 'o' | 'u'));
    let same_ends = short.chars().next_back() == long.chars().next_back();
    let skeleton = !has_vowel || same_ends && is_short_form;
    in_order && skeleton && short.chars().next() == long.chars().next()
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;
    use crate::base::ids::ProfileId;
    use crate::config::Kind;
    use crate::prepare::field::{Cleaner, Field};

    /// Returns the counts of sure and of guessed pairings, or `None` if any word is left over.
    fn pairings(a: &str, b: &str) -> Option<(u32, u32)> {
        let field = Field::sample(Cleaner::Of(Kind::Verbatim), &[a, b]);
        let [a, b] = [0, 1].map(|profile| field.first(ProfileId(profile)).unwrap());
        let alignment = Alignment::of(field.words(), a, b);
        let has_extras = alignment.sides.iter().any(|side| side.has_extras());
        (!has_extras).then_some((alignment.solid, alignment.loose))
    }

    proptest! {
        #![proptest_config(crate::base::seeded::property_config())]

        /// Each variant is built so that it must pair with the word, whatever its mask of letters
        /// is. So a failure means that the masks ruled out a true pairing.
        #[test]
        fn ruling_out_by_letters_loses_no_pairing(
            start in "[a-zа-я]{0,4}",
            [x, y] in ["[a-mа-и]", "[n-zк-я]"],
            end in "[a-zа-я]{3,5}",
        ) {
            let word = format!("{start}{x}{y}{end}");
            for slipped in [format!("{y}{y}"), format!("{y}{x}"), x.clone(), format!("{x}{y}q")] {
                prop_assert_eq!(pairings(&word, &format!("{start}{slipped}{end}")), Some((1, 0)));
            }
            prop_assert_eq!(pairings(&word, &format!("{start}{x} {y} {end}")), Some((1, 0)));
            prop_assert_eq!(pairings(&word, &format!("{start}{x}")), Some((0, 1)));
            prop_assert_eq!(pairings(&format!("{x}{end} {y}{end}"), &format!("{x}{y}")), Some((0, 1)));
        }
    }

    #[test]
    fn a_word_in_wide_use_is_no_slip_for_another_but_a_rare_one_is() {
        let common = (0..40).map(|at| format!("{} x{at}", ["north", "forth"][at % 2]));
        let values =
            Vec::from_iter(["north", "forth", "norht"].map(String::from).into_iter().chain(common));
        let field = Field::sample(
            Cleaner::Of(Kind::Verbatim),
            &Vec::from_iter(values.iter().map(String::as_str)),
        );
        let [north, forth, slip] =
            [0, 1, 2].map(|profile| field.first(ProfileId(profile)).unwrap());
        assert_eq!(
            [forth, slip].map(|other| Alignment::of(field.words(), north, other).solid),
            [0, 1]
        );
    }

    #[test]
    fn words_pair_only_within_their_limits() {
        for (a, b, expected) in [
            ("valve", "valves", Some((1, 0))),
            ("oak", "oaks", Some((1, 0))),
            ("oak", "oar", None),
            ("kestrel", "kastral", None),
            ("engineering", "enginearang", Some((1, 0))),
            ("unit12", "unit13", None),
            ("hogsbra", "hoegsbraa", Some((1, 0))),
            ("twelve", "12", Some((1, 0))),
            ("ii", "2nd", Some((1, 0))),
            ("sixteen", "six", None),
            ("northwest", "northeast", None),
            ("north", "northeast", None),
            ("north", "northern", Some((0, 1))),
            ("services", "svcs", Some((0, 1))),
            ("services", "scvs", None),
            ("international", "intal", Some((0, 1))),
            ("bureau marine science", "boms", Some((0, 1))),
            ("bureau marine science", "bxms", None),
            ("blue sky", "blueskies", None),
            ("orr orr", "orr", None),
        ] {
            assert_eq!(pairings(a, b), expected, "{a} and {b}");
            assert_eq!(pairings(b, a), expected, "{b} and {a}");
        }
    }
}
