//! The samples and statistics that inference works from.
//!
//! A [`Sample`] is a few thousand values of a column, the same ones whatever the input's order.
//! [`RowPairs`] and [`Namesakes`] are pairs of rows, within which a column's [`Agreement`] shows
//! what the column depends on.

use foldhash::{HashMap, HashSet};
use rayon::prelude::*;

use crate::Result;
use crate::base::ids::RecordId;
use crate::base::seeded::hash_text;
use crate::config::Kind;
use crate::io::table::{ITEM_SEPARATOR, Table, Texts};
use crate::prepare::field::Cleaner;
use crate::prepare::field::clean::fold::fold;
use crate::prepare::field::clean::placeholder::is_placeholder;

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

    /// Returns the total length of the distinct values, as a rough measure of how much the column
    /// can tell records apart.
    pub fn distinct_bytes(&self) -> usize {
        self.distinct().iter().map(|value| value.len().min(60)).sum()
    }

    pub fn codes(&self, kind: Kind) -> Codes {
        self.rows.par_iter().map(|value| code(value.as_deref()?, kind)).collect()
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
#[derive(Clone, Copy)]
pub(super) struct Agreement {
    pub pairs: usize,
    pub share: f64,
}

impl Agreement {
    /// Returns whether there are at least `pairs` pairs, and at least `share` of them agree.
    pub fn reaches(self, pairs: usize, share: f64) -> bool {
        self.pairs >= pairs && self.share >= share
    }

    /// Returns whether there are at least `pairs` pairs, and less than `share` of them agree.
    pub fn is_below(self, pairs: usize, share: f64) -> bool {
        self.pairs >= pairs && self.share < share
    }
}

impl FromIterator<bool> for Agreement {
    fn from_iter<I: IntoIterator<Item = bool>>(agreements: I) -> Self {
        let outcomes = Vec::from_iter(agreements);
        let agreeing = outcomes.iter().filter(|&&agrees| agrees).count();
        Self { pairs: outcomes.len(), share: agreeing as f64 / outcomes.len().max(1) as f64 }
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

    /// Pairs rows that lie half a sample apart, to show how often a column agrees by chance.
    pub fn unrelated(rows: usize) -> Self {
        Self((0..rows / 2).map(|row| (row, row + rows / 2)).collect())
    }

    pub fn differing_in(mut self, codes: &Codes) -> Self {
        self.0.retain(|&(a, b)| codes[a] != codes[b]);
        self
    }

    pub fn agreement(&self, codes: &Codes) -> Agreement {
        self.0.iter().filter_map(|&(a, b)| Some(codes[a]? == codes[b]?)).collect()
    }
}

/// Pairs of rows with the same name. Most such pairs are matches, so they show how often matches
/// agree in each other column.
pub(super) struct Namesakes {
    /// The sampled rows that have a name, each with the hash of that name, in canonical order.
    pub named: Vec<(u64, RecordId)>,
    lefts: Vec<RecordId>,
    rights: Vec<RecordId>,
}

impl Namesakes {
    pub fn find(table: &Table, columns: &[&str]) -> Result<Self> {
        let names: Vec<Texts> =
            columns.iter().map(|column| table.texts(column)).collect::<Result<_>>()?;
        let name_of = |&row: &RecordId| {
            let mut parts = Vec::new();
            for column in &names {
                Cleaner::Of(Kind::OrganisationName).clean(column.get(row.index())?, &mut parts);
            }
            (!parts.is_empty()).then(|| (hash_text(&parts.join(" ")), row))
        };
        let named: Vec<(u64, RecordId)> = Self::sampled_rows(table, &names[0], 10 * ROWS)
            .par_iter()
            .filter_map(name_of)
            .collect();

        let mut latest = HashMap::default();
        let pairs = named.iter().filter_map(|&(name, row)| Some((latest.insert(name, row)?, row)));
        let (lefts, rights) = pairs.take(ROWS).unzip();
        Ok(Self { named, lefts, rights })
    }

    /// Samples about `count` rows, in canonical order. Rows are chosen by a hash of the first eight
    /// bytes of their name, which is quick and keeps rows with the same name together.
    pub fn sampled_rows(table: &Table, names: &Texts, count: usize) -> Vec<RecordId> {
        let stride = table.len().div_ceil(count).max(1) as u64;
        let is_sampled = |row: usize| {
            let start =
                names.get(row).unwrap_or("").bytes().take(8).map(|byte| byte.to_ascii_lowercase());
            crate::base::seeded::mix(start.fold(0, |word, byte| word << 8 | u64::from(byte)))
                .is_multiple_of(stride)
        };
        let sampled: Vec<bool> = (0..table.len()).into_par_iter().map(is_sampled).collect();
        table.order.par_iter().copied().filter(|&row| sampled[row]).collect()
    }

    pub fn agreement(&self, table: &Table, column: &str, kind: Kind) -> Result<Agreement> {
        let lefts = Sample::of(table, column, &self.lefts)?.codes(kind);
        let rights = Sample::of(table, column, &self.rights)?.codes(kind);
        Ok(lefts
            .into_iter()
            .zip(rights)
            .filter_map(|(left, right)| Some(left? == right?))
            .collect())
    }
}
