//! Says what kind of word each word of the names is, as far as the lexicon and the file know.
//!
//! How rare a word is does not say what it does to a name. "Holdings" and "Branch" are both common,
//! but the first makes another company and the second does not. The trees read these classes and
//! never a word itself, so what they learn in one language holds in the others.

use std::sync::LazyLock;

use foldhash::HashMap;

use crate::config::WordOptions;
use crate::config::lexicon::LEXICON;
use crate::prepare::field::clean::fold::fold;
use crate::prepare::field::clean::sibling_mark::as_year;
use crate::prepare::field::{Listed, Word, Words, split_words};

/// The classes of one word, with a bit for each.
pub(super) type Classes = u16;

pub(super) const COMMON: Classes = 1;
pub(super) const PARENT: Classes = 1 << 1;
pub(super) const BRANCH: Classes = 1 << 2;
pub(super) const SITE: Classes = 1 << 3;
/// A word such as "primary", which says what kind of site a place is.
pub(super) const KIND: Classes = 1 << 4;
/// The name or the code of a region or a country.
pub(super) const AREA: Classes = 1 << 5;
pub(super) const SERIES: Classes = 1 << 6;
/// A word that is or begins a phrase such as "friends" or "pension scheme".
pub(super) const STARTS_RELATED_BODY: Classes = 1 << 7;
pub(super) const YEAR: Classes = 1 << 8;
/// A word that this file's spellings of one name often add or drop.
pub(super) const CHEAP: Classes = 1 << 9;
/// A word by which this file's different organisations often differ.
pub(super) const DEAR: Classes = 1 << 10;

static OF_LEXICON: LazyLock<HashMap<String, Classes>> = LazyLock::new(|| {
    let (lists, addresses) = (&LEXICON.organisations, &LEXICON.addresses);
    let mut classes = HashMap::<String, Classes>::default();
    let mut add = |word: &str, class| *classes.entry(word.to_owned()).or_default() |= class;
    for (list, class) in [
        (&lists.common_words, COMMON),
        (&lists.parent_words, PARENT),
        (&lists.branch_beginnings, BRANCH),
        (&lists.branch_endings, BRANCH),
        (&lists.outlet_words, BRANCH),
        (&lists.site_words, SITE),
        (&lists.kind_words, KIND),
        (&lists.series_words, SERIES),
    ] {
        list.iter().for_each(|entry| split_words(entry, |word| add(word, class)));
    }
    let areas = addresses.countries.values().chain(addresses.regions.values()).flatten();
    areas.chain(addresses.regions.keys()).for_each(|area| add(&fold(area), AREA));
    // A phrase is listed without its space, so any start of it may be its first word.
    for phrase in &lists.related_bodies {
        let ends = phrase.char_indices().map(|(end, _)| end).skip(2).chain([phrase.len()]);
        ends.for_each(|end| add(&phrase[..end], STARTS_RELATED_BODY));
    }
    classes
});

/// The classes of every word in a field of names, in the order of the words' numbers.
pub(super) struct WordClasses(Vec<Classes>);

impl WordClasses {
    pub fn new(words: &Words, options: &WordOptions) -> Self {
        let [cheap, dear] = [&options.cheap, &options.dear]
            .map(|list| Listed::new(list.iter().flatten(), |word| Some(fold(word))));
        let classes = |word: &str| {
            let if_so = |is_so: bool, class| if is_so { class } else { 0 };
            OF_LEXICON.get(word).copied().unwrap_or_default()
                | if_so(as_year(word).is_some(), YEAR)
                | if_so(cheap.contains(word), CHEAP)
                | if_so(dear.contains(word), DEAR)
        };
        Self(words.texts().map(classes).collect())
    }

    #[inline]
    pub fn of(&self, word: &Word) -> Classes {
        self.0[word.number as usize]
    }

    #[inline]
    pub fn is(&self, word: &Word, classes: Classes) -> bool {
        self.of(word) & classes != 0
    }

    /// Returns whether a name says only what kind of place its bearer is, as "Primary School" does.
    pub fn is_generic(&self, name: &[Word]) -> bool {
        name.iter().all(|word| self.is(word, SITE | KIND))
            && name.iter().any(|word| self.is(word, SITE))
    }
}
