//! The numbers that a name model's mention trees read when they judge whether a query means a
//! register's entry. They describe the name as it was found, the query's other words, the entry,
//! and the rival entries.
//!
//! No feature names a word, so the trees work in any language. Trees refer to a feature by its
//! position, so a released feature keeps its position and its meaning, and new ones go at the end.

use super::surroundings::weight;
use super::{Holder, Mention, Rivals, Surroundings, mask_of, positions_in, whole};
use crate::prepare::field::clean::organisation::is_acronym;
use crate::prepare::field::{Query, Word, WordTexts, Words};
use crate::score::compare::alignment::rarity;
use crate::score::compare::presets::organisation::Spelling;

/// The value of the feature `overlapping_rival` when no rival overlaps the name.
const NO_OVERLAPPING_RIVAL: f32 = -9.0;

/// The features of the name's words. A word is "missing" if it has no partner in the query.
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

/// The features that compare the name's letters with the query's. They read the words where the
/// name was found, and any words beside those that queries seldom add.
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

/// The features of the query's words that have no partner and do not name the entry's place. A
/// word's weight is its rarity, reduced by how often queries add it. "Before" and "after" mean
/// within the clause that holds the name.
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

/// The features of the entry. `own_town` means that the query names the entry's town, and
/// `other_town` that it names only another.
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

/// The features that set the name against the other candidates' names.
const RIVALS: [&str; 6] =
    ["lead", "longer_rival", "overlapping_rival", "rival_before", "rival_after", "rivals_as_good"];

/// The features that depend only on the name and the query, and so are computed once for all the
/// entries that have the name.
#[derive(Clone)]
pub(crate) struct MentionFeatures([f32; NAME.len()], [f32; LETTERS.len()]);

impl MentionFeatures {
    pub const COUNT: usize =
        NAME.len() + LETTERS.len() + EXTRAS.len() + ENTRY.len() + RIVALS.len() + whole::NAMES.len();

    pub fn names() -> impl Iterator<Item = &'static str> {
        NAME.into_iter().chain(LETTERS).chain(EXTRAS).chain(ENTRY).chain(RIVALS).chain(whole::NAMES)
    }

    pub fn of(mention: &Mention, query: &Query, surroundings: &Surroundings) -> Self {
        Self(of_name(mention, query, surroundings), of_letters(mention, query, surroundings))
    }

    /// Returns the values of all the features for one entry that has the name.
    pub fn values(
        &self,
        mention: &Mention,
        query: &Query,
        surroundings: &Surroundings,
        holder: &Holder,
        rivals: Rivals,
    ) -> [f32; Self::COUNT] {
        let of_whole = whole::features(mention, query, surroundings, holder, rivals);
        let Rivals { balance, longer, overlapping, before, after, as_good, .. } = rivals;
        let overlapping = if overlapping > 0.0 {
            overlapping - mention.alignment.shared
        } else {
            NO_OVERLAPPING_RIVAL
        };
        let rivals =
            [mention.balance() - balance, longer, overlapping, before, after, as_good as f32];
        let of_extras = of_extras(mention, query, surroundings, holder);
        let of_entry = of_entry(mention, query, surroundings, holder);
        let mut values = [0.0; _];
        let mut start = 0;
        for part in [&self.0[..], &self.1, &of_extras, &of_entry, &rivals, &of_whole] {
            values[start..start + part.len()].copy_from_slice(part);
            start += part.len();
        }
        values
    }
}

fn ratio(part: f32, whole: f32) -> f32 {
    part / whole.max(f32::MIN_POSITIVE)
}

fn rarest<'w>(words: impl Iterator<Item = &'w Word>) -> f32 {
    words.map(|word| word.rarity).fold(0.0, f32::max)
}

fn of_name(mention: &Mention, query: &Query, surroundings: &Surroundings) -> [f32; NAME.len()] {
    let Mention { alignment, paired, span, name, .. } = mention;
    let side = alignment.sides[0];
    let found = || positions_in(*paired).map(|at| &query.words[at]);
    let is_equal = |word: &&Word| found().any(|other| other.number == word.number);
    let respelt = || side.paired().filter(|word| !is_equal(word));
    let places =
        found().filter_map(|word| side.words.iter().position(|other| other.number == word.number));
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
    /// A word beside the name is read with it if it keeps more than this share of its rarity.
    const LEAST_WEIGHT_SHARE: f32 = 0.3;
    let Mention { span, name, .. } = mention;
    let clause = query.clause_around(span.clone());
    let matters =
        |&at: &usize| weight(query, surroundings, at) > LEAST_WEIGHT_SHARE * query.words[at].rarity;
    let start = (clause.start..span.start).find(matters).unwrap_or(span.start);
    let end = (span.end..clause.end).rfind(matters).map_or(span.end, |at| at + 1);

    let edit_share = |spelling: &Spelling| {
        ratio(spelling.edits() as f32, spelling.lengths.iter().sum::<u32>() as f32)
    };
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

fn of_extras(
    mention: &Mention,
    query: &Query,
    surroundings: &Surroundings,
    holder: &Holder,
) -> [f32; EXTRAS.len()] {
    let Mention { paired, span, alignment, .. } = mention;
    let entry_places = holder.place_words();
    let extras = mask_of(0..query.words.len()) & !paired & !entry_places;
    let clause = query.clause_around(span.clone());
    let [inside, before, after] = [span.clone(), clause.start..span.start, span.end..clause.end]
        .map(|range| extras & mask_of(range));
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
    let entry_places = holder.place_words();
    let [other_town, other_area] = [0, 1].map(|kind| match holder.places[kind] {
        Some(0) => surroundings.places[kind] & !paired & !entry_places,
        _ => 0,
    });
    let [entry_town, entry_area] =
        holder.places.map(|words| words.map_or(0.0, |words| f32::from(words != 0)));
    let clause = mask_of(query.clause_around(mention.span.clone()));
    let is_beside_place = |word: &&Word| {
        let mut words_of_places = holder.place_names.iter().flat_map(|name| name.split(' '));
        !words_of_places.any(|place_word| place_word == query.text(word))
    };
    let any_place = surroundings.places[0] | surroundings.places[1];
    [
        f32::from(holder.is_first_name),
        f32::from(holder.has_form),
        f32::from(!query.forms.is_empty()),
        holder.forms_agree.map_or(0.0, |agree| if agree { 1.0 } else { -1.0 }),
        holder.namesakes as f32,
        entry_town,
        entry_area,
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
