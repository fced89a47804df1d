//! The samples and statistics that inference works from.
//!
//! A [`Sample`] is a few thousand values of a column, the same ones whatever the input's order.
//! [`RowPairs`] are pairs of its rows, within which a column's [`Agreement`] shows what the column
//! depends on.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::Result;
use crate::base::ids::RecordId;
use crate::base::seeded::{hash_text, mix};
use crate::config::Kind;
use crate::io::table::{ITEM_SEPARATOR, Table};
use crate::prepare::field::Cleaner;
use crate::prepare::field::clean::fold::fold;
use crate::prepare::field::clean::organisation;
use crate::prepare::field::clean::placeholder::is_placeholder;
use crate::prepare::field::clean::vocabulary::GENERAL;

/// Rows are picked by this many bytes of their name, so that a name's spellings stay together.
pub(super) const NAME_BYTES: usize = 8;

/// About how many rows a sample has.
const ROWS: usize = 3000;

pub(super) struct Sample {
    /// The value in each sampled row, or `None` for a blank or a placeholder. A list is represented
    /// by its longest item.
    pub rows: Vec<Option<String>>,
}

/// For each sampled row, a hash of its cleaned value, or `None` if it has no value.
pub(super) type Codes = Vec<Option<u64>>;

impl Sample {
    /// Picks the rows to sample, spread evenly over the table's canonical order.
    pub fn spread(table: &Table) -> Vec<RecordId> {
        table.order.iter().copied().step_by(table.len().div_ceil(ROWS).max(1)).collect()
    }

    /// Picks about `count` rows, in canonical order, by a hash of the first `bytes` of their value
    /// in a column. Rows with the same value are therefore picked together.
    pub fn by_value(
        table: &Table,
        column: &str,
        bytes: usize,
        count: usize,
    ) -> Result<Vec<RecordId>> {
        let values = table.texts(column)?;
        let stride = table.len().div_ceil(count).max(1) as u64;
        let is_picked = |row: usize| {
            let start = values.get(row).unwrap_or("").bytes().take(bytes);
            let word = start.fold(0_u64, |word, byte| {
                word.rotate_left(8) ^ u64::from(byte.to_ascii_lowercase())
            });
            mix(word).is_multiple_of(stride)
        };
        let picked: Vec<bool> = (0..table.len()).into_par_iter().map(is_picked).collect();
        let mut rows: Vec<_> = table.order.par_iter().copied().filter(|&row| picked[row]).collect();
        // One value may fill most rows, which would make the sample as large as the table.
        rows.truncate(3 * count);
        Ok(rows)
    }

    pub fn of(table: &Table, column: &str, rows: &[RecordId]) -> Result<Self> {
        const MOST_BYTES: usize = 1000;
        let texts = table.texts_at(column, rows)?;
        let longest = |text: &str| {
            let items = text.rsplit(ITEM_SEPARATOR).filter(|item| !is_placeholder(item));
            let item = items.max_by_key(|item| item.len())?.trim();
            Some(item[..item.floor_char_boundary(MOST_BYTES)].to_owned())
        };
        Ok(Self { rows: texts.iter().map(|text| text.and_then(longest)).collect() })
    }

    pub fn values(&self) -> impl Iterator<Item = &str> + Clone {
        self.rows.iter().flatten().map(String::as_str)
    }

    pub fn distinct(&self) -> HashSet<&str> {
        self.values().collect()
    }

    pub fn codes(&self, kind: Kind) -> Codes {
        self.rows.par_iter().map(|value| code(value.as_deref()?, kind)).collect()
    }

    /// Hashes the first word of each name. Rows that differ in it are taken for strangers.
    pub fn first_words(&self) -> Codes {
        let first_word = |name: &Option<String>| {
            let parsed = organisation::parse(name.as_ref()?, &GENERAL);
            Some(hash_text(parsed.names.first()?.split(' ').next()?))
        };
        self.rows.par_iter().map(first_word).collect()
    }

    /// Hashes each sampled identifier whole, so that two establishments of one firm get different
    /// hashes.
    pub fn whole_identifiers(&self) -> Codes {
        let whole = Cleaner::Of(Kind::Identifier);
        self.rows.par_iter().map(|value| code_by(value.as_deref()?, whole)).collect()
    }

    /// Returns whether this column's value contains the `other` column's value in nearly every row.
    pub fn repeats(&self, other: &Self) -> bool {
        let holds = self.beside(other, |longer, shorter| {
            format!(" {longer} ").contains(&format!(" {shorter} "))
        });
        holds.pairs > 0 && holds.share >= 0.9
    }

    /// Returns whether two columns often have most of their words in common, as two names of one
    /// thing do.
    pub fn resembles(&self, other: &Self) -> bool {
        let share_most_words = |a: &str, b: &str| {
            let shared =
                a.split(' ').filter(|word| b.split(' ').any(|other| other == *word)).count();
            2 * shared >= a.split(' ').count().max(b.split(' ').count())
        };
        self.beside(other, share_most_words).reaches(3, 0.4)
    }

    /// Returns whether most of this column's values begin as the `other` column's do, as a search
    /// key begins like the name that it was made from.
    pub fn abbreviates(&self, other: &Self) -> bool {
        self.beside(other, |a, b| a.chars().zip(b.chars()).take(3).all(|(a, b)| a == b))
            .reaches(3, 0.6)
    }

    /// Measures how often a test holds of two columns' folded values, in the first rows that have
    /// both.
    fn beside(&self, other: &Self, holds: impl Fn(&str, &str) -> bool) -> Agreement {
        const MOST_ROWS: usize = 300;
        let both =
            self.rows.iter().zip(&other.rows).filter_map(|(a, b)| a.as_ref().zip(b.as_ref()));
        both.take(MOST_ROWS).map(|(a, b)| holds(&fold(a), &fold(b))).collect()
    }
}

/// Cleans a value as `kind`, and hashes the result. An establishment's identifier is hashed as its
/// firm's number, which all the firm's offices share.
pub(super) fn code(value: &str, kind: Kind) -> Option<u64> {
    let is_identifier = kind == Kind::Identifier;
    code_by(value, if is_identifier { Cleaner::IdentifierWithRoot } else { Cleaner::Of(kind) })
}

fn code_by(value: &str, cleaner: Cleaner) -> Option<u64> {
    let mut cleaned = Vec::new();
    cleaner.clean(value, &mut cleaned);
    cleaned.first().map(|first| hash_text(first))
}

pub(super) fn count_distinct(codes: impl IntoIterator<Item = Option<u64>>) -> usize {
    codes.into_iter().flatten().collect::<HashSet<_>>().len()
}

/// How often pairs of rows agree in a column. `pairs` counts the pairs in which both rows have a
/// value, and `share` is the fraction of them that agree.
#[derive(Clone, Copy, Default)]
pub(super) struct Agreement {
    pub pairs: usize,
    pub share: f64,
}

impl Agreement {
    /// Returns whether there are at least `pairs` pairs, and at least `share` of them agree.
    pub fn reaches(self, pairs: usize, share: f64) -> bool {
        self.pairs >= pairs && self.share >= share
    }

    /// Returns how far the agreement lies from `chance` towards 1, from 0 to 1. Few pairs count for
    /// less.
    pub fn lift(self, chance: f64) -> f64 {
        const DOUBT: f64 = 2.0;
        let lift = (self.share - chance).max(0.0) / (1.0 - chance).max(f64::EPSILON);
        lift * self.pairs as f64 / (self.pairs as f64 + DOUBT)
    }

    /// Returns whether there are at least `pairs` pairs, and less than `share` of them agree.
    pub fn is_below(self, pairs: usize, share: f64) -> bool {
        self.pairs >= pairs && self.share < share
    }
}

impl FromIterator<bool> for Agreement {
    fn from_iter<I: IntoIterator<Item = bool>>(agreements: I) -> Self {
        let count = |(pairs, agreeing), agrees| (pairs + 1, agreeing + usize::from(agrees));
        let (pairs, agreeing) = agreements.into_iter().fold((0, 0), count);
        Self { pairs, share: agreeing as f64 / pairs.max(1) as f64 }
    }
}

/// Pairs of sampled rows, for testing whether one column determines another. For example, postcodes
/// determine towns if rows that share a postcode agree in their town.
pub(super) struct RowPairs(Vec<(usize, usize)>);

impl RowPairs {
    /// Pairs each row with the latest earlier row that has the same value.
    pub fn sharing(codes: &Codes) -> Self {
        let mut latest = HashMap::default();
        let pair = |(row, code): (usize, &Option<u64>)| Some((latest.insert((*code)?, row)?, row));
        Self(codes.iter().enumerate().filter_map(pair).collect())
    }

    /// Pairs each row with another row whose main name, in `names`, is among the first row's
    /// further names, in `lists`.
    pub fn naming(lists: &Sample, names: &Codes) -> Self {
        let rows = HashMap::from_iter(
            names.iter().zip(0..).filter_map(|(name, row)| Some(((*name)?, row))),
        );
        let pair = |(row, list): (usize, &Option<String>)| {
            let mut listed = Vec::new();
            Cleaner::Of(Kind::NameList).clean(list.as_ref()?, &mut listed);
            let others =
                listed.iter().map(|name| hash_text(name)).filter(|&name| Some(name) != names[row]);
            others.filter_map(|name| Some((row, *rows.get(&name)?))).next()
        };
        Self(lists.rows.iter().enumerate().filter_map(pair).collect())
    }

    pub fn len(&self) -> usize {
        self.0.len()
    }

    pub fn agreeing_in(mut self, codes: &Codes) -> Self {
        self.0.retain(|&(a, b)| codes[a] == codes[b]);
        self
    }

    pub fn differing_in(mut self, codes: &Codes) -> Self {
        self.0.retain(|&(a, b)| codes[a] != codes[b]);
        self
    }

    pub fn agreement(&self, codes: &Codes) -> Agreement {
        self.0.iter().filter_map(|&(a, b)| Some(codes[a]? == codes[b]?)).collect()
    }

    /// Returns how much more often these pairs agree in a column than any two rows do, from 0 to 1.
    pub fn lift(&self, codes: &Codes) -> f64 {
        let half = codes.len() / 2;
        let far_apart = (0..half).filter_map(|row| Some(codes[row]? == codes[row + half]?));
        self.agreement(codes).lift(Agreement::from_iter(far_apart).share)
    }
}
