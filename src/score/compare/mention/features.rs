//! Takes a mention, the entry that has its name and that entry's rivals, and gives the numbers that
//! the mention trees read.
//!
//! As with a pair of names, no feature names a word, a released one keeps its position and its
//! meaning, and new ones go at the end.

use smallvec::SmallVec;

use super::{Mention, mask_of, positions_in};
use crate::config::Tree;
use crate::prepare::field::clean::organisation::is_acronym;
use crate::prepare::field::{Query, Word, WordTexts, Words};
use crate::score::compare::alignment::rarity;
use crate::score::compare::presets::organisation::{Spelling, score};

/// What other queries and the register's places say of a query.
pub(crate) struct Surroundings<'a> {
    /// How many names the register has.
    pub names: u64,
    /// For each of the register's words, how often it is all that tells two entries' names apart.
    pub telling: &'a [f32],
    /// By word, how often queries add it to a name.
    pub optional: Vec<f32>,
    /// Whether it is as long as a field that cuts queries short.
    pub is_cut: bool,
    /// A bit for each word that names a town of the register, and the same for wider areas.
    pub places: [u64; 2],
}

impl Surroundings<'_> {
    fn most_telling<'w>(&self, words: impl Iterator<Item = &'w Word>) -> f32 {
        words.filter_map(|word| self.telling.get(word.number as usize)).copied().fold(0.0, f32::max)
    }
}

/// An entry that has the name.
pub(crate) struct Holder<'a> {
    pub is_first_name: bool,
    pub has_form: bool,
    /// Unknown unless both it and the query have one.
    pub forms_agree: Option<bool>,
    /// The query's words that name its town, and its wider area. None if it has no such place.
    pub places: [Option<u64>; 2],
    /// How many entries have the name.
    pub namesakes: usize,
    /// How many names it has. The better known have more.
    pub names: usize,
    /// Whether the query has its name as it is written, legal form and all.
    pub is_quoted: bool,
    /// The cleaned names of its town and area.
    pub place_names: SmallVec<[&'a str; 2]>,
}

/// What the other entries' names make of the query.
#[derive(Clone, Copy)]
pub(crate) struct Rivals {
    /// The best [`Mention::balance`] among them.
    balance: f32,
    /// The most that a name which is found whole shares: if it includes this one's words, if it
    /// overlaps them, and if it lies before or after them.
    longer: f32,
    overlapping: f32,
    before: f32,
    after: f32,
    /// How many pair at least the same words.
    as_good: u32,
}

impl Rivals {
    pub fn of<'a>(own: &Mention, others: impl Iterator<Item = &'a Mention<'a>>) -> Self {
        let mut rivals = Self {
            balance: -3.0,
            longer: 0.0,
            overlapping: 0.0,
            before: 0.0,
            after: 0.0,
            as_good: 0,
        };
        for other in others {
            let includes = other.paired & own.paired == own.paired;
            rivals.balance = rivals.balance.max(other.balance());
            rivals.as_good += u32::from(includes);
            let most = match other.paired & own.paired {
                _ if !other.is_whole() => continue,
                0 if other.span.start < own.span.start => &mut rivals.before,
                0 => &mut rivals.after,
                _ if includes && other.paired != own.paired => &mut rivals.longer,
                _ => &mut rivals.overlapping,
            };
            *most = most.max(other.alignment.shared);
        }
        rivals
    }
}

/// Of the name's words. A missing one has no partner in the query.
const NAME: [&str; 22] = [
    "name_words",
    "name_rarity",
    "shared_rarity",
    "rarest_shared",
    "solid_pairings",
    "loose_pairings",
    "respelt_words",
    "rarest_respelt",
    "missing_words",
    "missing_rarity",
    "missing_share",
    "rarest_missing",
    "first_is_missing",
    "only_end_is_missing",
    "missing_number",
    "out_of_order",
    "breaks_inside",
    "is_acronym",
    "is_in_capitals",
    "is_cut",
    "span_is_clause",
    "missing_is_telling",
];

/// Of the name, and the words around its span that are not optional.
const LETTERS: [&str; 9] = [
    "name_letters",
    "span_edit_share",
    "edits",
    "edit_share",
    "common_start",
    "start_share_of_query",
    "in_order_share_of_query",
    "trigram_share_of_name",
    "trigram_share_of_query",
];

/// Of the query's words that have no partner and do not name the entry's place. A word weighs its
/// rarity, less as far as it is optional. Before and after mean in the same clause.
const EXTRAS: [&str; 21] = [
    "inside_words",
    "inside_weight",
    "before_words",
    "before_weight",
    "word_before_weight",
    "word_before_is_optional",
    "after_words",
    "after_weight",
    "word_after_weight",
    "word_after_is_optional",
    "near_unknown_words",
    "near_sibling_mark",
    "elsewhere_words",
    "elsewhere_weight",
    "clauses",
    "query_share",
    "shared_is_optional",
    "word_before_is_telling",
    "word_after_is_telling",
    "swapped_weight",
    "names_in_small_register",
];

const ENTRY: [&str; 15] = [
    "is_first_name",
    "has_form",
    "query_has_form",
    "forms_agree",
    "namesakes",
    "own_town",
    "own_area",
    "other_town",
    "other_area",
    "other_place_is_near",
    "shared_is_place",
    "entry_names",
    "is_quoted",
    "missing_beside_place",
    "shared_beside_place",
];

const RIVALS: [&str; 6] =
    ["lead", "longer_rival", "overlapping_rival", "rival_before", "rival_after", "rivals_as_good"];

/// Those that are the same for all of a name's holders.
#[derive(Clone)]
pub(crate) struct MentionFeatures([f32; NAME.len()], [f32; LETTERS.len()]);

impl MentionFeatures {
    pub const COUNT: usize = NAME.len() + LETTERS.len() + EXTRAS.len() + ENTRY.len() + RIVALS.len();

    pub fn names() -> impl Iterator<Item = &'static str> {
        NAME.into_iter().chain(LETTERS).chain(EXTRAS).chain(ENTRY).chain(RIVALS)
    }

    pub fn of(mention: &Mention, query: &Query, surroundings: &Surroundings) -> Self {
        Self(of_name(mention, query, surroundings), of_letters(mention, query, surroundings))
    }

    /// All the features, for one holder.
    pub fn values(
        &self,
        mention: &Mention,
        query: &Query,
        surroundings: &Surroundings,
        holder: &Holder,
        rivals: Rivals,
    ) -> [f32; Self::COUNT] {
        let Rivals { balance, longer, overlapping, before, after, as_good } = rivals;
        let overlapping =
            if overlapping > 0.0 { overlapping - mention.alignment.shared } else { -9.0 };
        let rivals =
            [mention.balance() - balance, longer, overlapping, before, after, as_good as f32];
        let all = (self.0.into_iter().chain(self.1))
            .chain(of_extras(mention, query, surroundings, holder))
            .chain(of_entry(mention, query, surroundings, holder))
            .chain(rivals);
        let mut values = [0.0; _];
        values.iter_mut().zip(all).for_each(|(slot, value)| *slot = value);
        values
    }

    /// The log2 of how much likelier the query is to be this entry's than to be no entry's.
    pub fn weight(trees: &[Tree], values: &[f32; Self::COUNT]) -> f32 {
        score(trees, values) * std::f32::consts::LOG2_E
    }
}

fn ratio(part: f32, whole: f32) -> f32 {
    part / whole.max(f32::MIN_POSITIVE)
}

fn rarest<'w>(words: impl Iterator<Item = &'w Word>) -> f32 {
    words.map(|word| word.rarity).fold(0.0, f32::max)
}

fn of_name(mention: &Mention, query: &Query, surroundings: &Surroundings) -> [f32; NAME.len()] {
    let Mention { alignment, paired, span, name } = mention;
    let side = alignment.sides[0];
    let found = || positions_in(*paired).map(|at| &query.words[at]);
    let is_equal = |word: &&Word| found().any(|own| own.number == word.number);
    let respelt = || side.paired().filter(|word| !is_equal(word));
    let places =
        found().filter_map(|word| side.words.iter().position(|own| own.number == word.number));
    let out_of_order = places.clone().zip(places.skip(1)).filter(|(a, b)| a > b).count();
    let missing = side.extras().count();
    let whole = rarity(side.words.iter());
    [
        side.words.len() as f32,
        whole,
        alignment.shared,
        rarest(side.paired().filter(is_equal)),
        alignment.solid as f32,
        alignment.loose as f32,
        respelt().count() as f32,
        rarest(respelt()),
        missing as f32,
        rarity(side.extras()),
        ratio(rarity(side.extras()), whole),
        rarest(side.extras()),
        f32::from(!side.is_paired(0)),
        f32::from((0..side.words.len() - missing).all(|at| side.is_paired(at))),
        f32::from(side.extras().any(|word| word.has_digit || word.mark.tells_siblings_apart())),
        out_of_order as f32,
        (query.after_break & mask_of(span.start + 1..span.end)).count_ones() as f32,
        f32::from(is_acronym(name)),
        f32::from(*paired != 0 && query.in_capitals & paired == *paired),
        f32::from(surroundings.is_cut && span.end == query.words.len()),
        f32::from(query.clause_around(span.clone()) == *span),
        surroundings.most_telling(side.extras()),
    ]
}

fn of_letters(
    mention: &Mention,
    query: &Query,
    surroundings: &Surroundings,
) -> [f32; LETTERS.len()] {
    let Mention { span, name, .. } = mention;
    let clause = query.clause_around(span.clone());
    let matters = |&at: &usize| weight(query, surroundings, at) > 0.3 * query.words[at].rarity;
    let start = (clause.start..span.start).find(matters).unwrap_or(span.start);
    let end = (span.end..clause.end).rfind(matters).map_or(span.end, |at| at + 1);

    let edit_share =
        |own: &Spelling| ratio(own.edits() as f32, own.lengths.iter().sum::<u32>() as f32);
    let wide = Spelling::of([name, query.phrase(start..end)]);
    let narrow = ((start..end) != *span).then(|| Spelling::of([name, query.phrase(span.clone())]));
    let [name_letters, query_letters] = wide.lengths.map(|length| length as f32);
    [
        name_letters,
        edit_share(narrow.as_ref().unwrap_or(&wide)),
        wide.edits() as f32,
        edit_share(&wide),
        wide.common_start as f32,
        ratio(wide.common_start as f32, query_letters),
        ratio(wide.in_order as f32, query_letters),
        ratio(wide.shared_trigrams as f32, wide.trigrams[0] as f32),
        ratio(wide.shared_trigrams as f32, wide.trigrams[1] as f32),
    ]
}

/// A reference is never the same twice, so no count of it could show that it is optional.
fn weight(query: &Query, surroundings: &Surroundings, position: usize) -> f32 {
    let word = &query.words[position];
    let digits = || query.text(word).bytes().filter(u8::is_ascii_digit).count();
    let is_reference = word.has_digit && digits() >= 3;
    if is_reference { 0.0 } else { word.rarity * (1.0 - surroundings.optional[position]) }
}

fn of_extras(
    mention: &Mention,
    query: &Query,
    surroundings: &Surroundings,
    holder: &Holder,
) -> [f32; EXTRAS.len()] {
    let Mention { paired, span, alignment, .. } = mention;
    let own_places = holder.places.iter().flatten().fold(0, |all, own| all | own);
    let extras = mask_of(0..query.words.len()) & !paired & !own_places;
    let clause = query.clause_around(span.clone());
    let [inside, before, after] = [span.clone(), clause.start..span.start, span.end..clause.end]
        .map(|own| extras & mask_of(own));
    let near = inside | before | after;
    let elsewhere = extras & !near;
    let word_before = before & mask_of(span.start.saturating_sub(1)..span.start);
    let word_after = after & mask_of(span.end..clause.end.min(span.end + 1));

    let weigh = |mask| positions_in(mask).map(|at| weight(query, surroundings, at)).sum::<f32>();
    let count = |mask: u64| mask.count_ones() as f32;
    let least_optional =
        |mask| positions_in(mask).map(|at| surroundings.optional[at]).fold(1.0, f32::min);
    let near_words = || positions_in(near).map(|at| &query.words[at]);
    [
        count(inside),
        weigh(inside),
        count(before),
        weigh(before),
        weigh(word_before),
        least_optional(word_before),
        count(after),
        weigh(after),
        weigh(word_after),
        least_optional(word_after),
        near_words().filter(|word| !query.is_known(word) && !word.has_digit).count() as f32,
        f32::from(near_words().any(|word| word.mark.tells_siblings_apart())),
        count(elsewhere),
        weigh(elsewhere),
        count(query.after_break | 1),
        ratio(alignment.shared, alignment.shared + weigh(extras)),
        least_optional(*paired),
        surroundings.most_telling(positions_in(word_before).map(|at| &query.words[at])),
        surroundings.most_telling(positions_in(word_after).map(|at| &query.words[at])),
        rarity(alignment.sides[0].extras()).min(weigh(inside | word_before | word_after)),
        surroundings.names.min(Words::FEWEST_TO_COUNT) as f32,
    ]
}

fn of_entry(
    mention: &Mention,
    query: &Query,
    surroundings: &Surroundings,
    holder: &Holder,
) -> [f32; ENTRY.len()] {
    let paired = mention.paired;
    let own_places = holder.places.iter().flatten().fold(0, |all, own| all | own);
    let [other_town, other_area] = [0, 1].map(|kind| match holder.places[kind] {
        Some(0) => surroundings.places[kind] & !paired & !own_places,
        _ => 0,
    });
    let [own_town, own_area] = holder.places.map(|own| own.map_or(0.0, |own| f32::from(own != 0)));
    let clause = mask_of(query.clause_around(mention.span.clone()));
    let is_beside_place = |word: &&Word| {
        let mut words_of_places = holder.place_names.iter().flat_map(|name| name.split(' '));
        !words_of_places.any(|own| own == query.text(word))
    };
    let any_place = surroundings.places[0] | surroundings.places[1];
    [
        f32::from(holder.is_first_name),
        f32::from(holder.has_form),
        f32::from(!query.forms.is_empty()),
        holder.forms_agree.map_or(0.0, |agree| if agree { 1.0 } else { -1.0 }),
        holder.namesakes as f32,
        own_town,
        own_area,
        f32::from(other_town != 0),
        f32::from(other_area != 0),
        f32::from((other_town | other_area) & clause != 0),
        f32::from(paired & !any_place == 0),
        holder.names as f32,
        f32::from(holder.is_quoted),
        rarity(mention.alignment.sides[0].extras().filter(is_beside_place)),
        rarity(mention.alignment.sides[0].paired().filter(is_beside_place)),
    ]
}
