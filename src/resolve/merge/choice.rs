//! Applies a merge rule to an entity's records, to choose the record that supplies a value.
//!
//! Each record makes an offer, and each step of the rule keeps only the best offers. Empty cells
//! and placeholders such as "n/a" lose under every rule. A tie goes to the entity's earliest record
//! in the list, which starts with the record that represents the entity.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use polars::prelude::*;
use rayon::prelude::*;

use super::Merge;
use super::best_name::Names;
use super::quantities::is_quantity;
use crate::base::ids::RecordId;
use crate::base::packed::prefetch;
use crate::config::MergeRule;
use crate::io::table::{Source, Table, Texts};
use crate::prepare::field::clean::placeholder::is_placeholder;
use crate::{Error, Result};

/// The values that one record offers for a group of columns that are merged together.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    digest: Digest,
    /// The digest of the leading column, whose rule the whole group follows. If the group has no
    /// leading column, this equals `digest`.
    leading: Digest,
    /// The record's position among its entity's records. The lowest position wins a tie.
    position: usize,
}

/// A summary of a record's values in some columns. The high bits count the columns that have a real
/// value, and the low `HASH_BITS` bits are a hash of those values.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Digest(u64);

impl Digest {
    const HASH_BITS: u32 = 51;

    /// Returns the digest of each row's values in `columns`. A row with no real value has zero.
    fn of_rows(columns: &[Texts], rows: usize, is_real: impl Fn(&str) -> bool + Sync) -> Vec<Self> {
        const AT_ONCE: usize = 1 << 14;
        let mut of_row = vec![Self(0); rows];
        of_row.par_chunks_mut(AT_ONCE).enumerate().for_each(|(chunk, digests)| {
            for (column, seed) in columns.iter().zip(0..) {
                let texts = column.slice(chunk * AT_ONCE, digests.len());
                let hasher = FixedState::with_seed(seed);
                for (row, text) in
                    texts.filled_rows().zip(texts.filled()).filter(|(_, text)| is_real(text))
                {
                    let hash = hasher.hash_one(text) >> (u64::BITS - Self::HASH_BITS);
                    digests[row].0 = (digests[row].0 + (1 << Self::HASH_BITS)) ^ hash;
                }
            }
        });
        of_row
    }

    /// Returns how many of the columns have a real value.
    fn filled(self) -> u64 {
        self.0 >> Self::HASH_BITS
    }
}

/// One step of a merge rule. It keeps the best offers, and leaves any tie to the next step.
enum Step {
    /// Keeps the offers of the highest rank. The list has a rank for every row of the table.
    Ranked(Vec<i64>),
    MostFrequent,
    BestName(Names),
}

/// Chooses the record that supplies one group of columns, for any entity.
pub(super) struct Chooser<'a> {
    /// The digest of every row's values. All are made beforehand, because reading a column from top
    /// to bottom is several times as fast as reading it entity by entity.
    digests: Vec<Digest>,
    /// The digest of every row's value in the leading column, if the group follows one column's
    /// rule.
    leader: Option<Vec<Digest>>,
    rule: &'a MergeRule,
    steps: Vec<Step>,
}

impl<'a> Chooser<'a> {
    /// Prepares to merge `columns` by `rule`. If the rule belongs to one of the columns, `leader`
    /// is that column's position in `columns`.
    pub fn new(
        merge: &Merge,
        columns: &[&Series],
        leader: Option<usize>,
        rule: &'a MergeRule,
    ) -> Result<Self> {
        let table = merge.table;
        let texts: Vec<Texts> =
            columns.iter().map(|column| Texts::of(column)).collect::<Result<_>>()?;
        let leader = leader.filter(|_| !rule.combines());
        let leading = leader.map_or(&texts[..], |at| &texts[at..=at]);
        let by_magnitude = |column: &Series, sign: fn(i64) -> i64| {
            let magnitudes = merge.magnitudes(column)?.into_iter();
            Ok::<_, Error>(Step::Ranked(
                magnitudes.map(|magnitude| magnitude.map_or(i64::MIN, sign)).collect(),
            ))
        };
        let mut steps = Vec::new();
        for step in rule.steps() {
            steps.push(match step {
                MergeRule::MostFrequent => Step::MostFrequent,
                MergeRule::BestName => {
                    Step::BestName(Names::new(leading[0].clone(), merge.worth_of_rows()?))
                }
                MergeRule::First => Step::Ranked((0..table.len() as i64).rev().collect()),
                MergeRule::Longest => Step::Ranked(lengths(leading, table.len())),
                MergeRule::SourcePriority(names) => Step::Ranked(source_ranks(names, table)),
                MergeRule::Newest(column) => {
                    by_magnitude(&table.column(column)?, |magnitude| magnitude)?
                }
                MergeRule::Max => {
                    by_magnitude(columns[leader.unwrap_or(0)], |magnitude| magnitude)?
                }
                MergeRule::Min => {
                    by_magnitude(columns[leader.unwrap_or(0)], |magnitude| !magnitude)?
                }
                MergeRule::Collect | MergeRule::Sum | MergeRule::Count | MergeRule::Chain(_) => {
                    break;
                }
            });
        }
        let digests = |columns: &[Texts]| match rule.reads_amounts() {
            true => Digest::of_rows(columns, table.len(), is_quantity),
            false => Digest::of_rows(columns, table.len(), |text| !is_placeholder(text)),
        };
        Ok(Self { digests: digests(&texts), leader: leader.map(|_| digests(leading)), rule, steps })
    }

    /// Makes the records of some sources come before all others, whatever the rule says.
    pub fn led_by(mut self, sources: &[String], table: &Table) -> Self {
        self.steps.insert(0, Step::Ranked(source_ranks(sources, table)));
        self
    }

    /// Asks the processor to load what `choose` will read for two entities that are still to come.
    /// An entity of one record has nothing to choose from.
    pub fn prefetch(&self, soon: &[RecordId], later: &[RecordId]) {
        let [soon, later] = [soon, later].map(|rows| if rows.len() > 1 { rows } else { &[] });
        later.iter().for_each(|&row| prefetch(&self.digests, row.index()));
        if let Some(Step::BestName(names)) = self.steps.last() {
            names.prefetch(soon, later);
        }
    }

    /// Chooses among an entity's `rows`, and adds the winner to `chosen`. Under a rule that
    /// combines values, such as `sum`, every row that contributes is added. `offers` is scratch
    /// space.
    pub fn choose(&self, rows: &[RecordId], offers: &mut Vec<Offer>, chosen: &mut Vec<RecordId>) {
        if rows.len() == 1 && !self.rule.combines() {
            return chosen.push(rows[0]);
        }
        let offer = |(position, &row): (usize, &RecordId)| {
            let digest = self.digests[row];
            Offer {
                digest,
                leading: self.leader.as_ref().map_or(digest, |leading| leading[row]),
                position,
            }
        };
        offers.clear();
        offers.extend(rows.iter().enumerate().map(offer).filter(|offer| offer.digest.filled() > 0));
        // An entity's records usually agree, and then the most frequent value needs no counting.
        let agree = || offers.iter().all(|offer| offer.digest == offers[0].digest);
        if matches!(self.rule, MergeRule::MostFrequent | MergeRule::BestName) && agree() {
            return chosen.push(rows[offers.first().map_or(0, |offer| offer.position)]);
        }
        if self.leader.is_some() {
            keep_best(offers, |offer| offer.leading.filled());
        }
        for step in &self.steps {
            match step {
                Step::Ranked(ranks) => keep_best(offers, |offer| ranks[rows[offer.position]]),
                Step::MostFrequent => keep_commonest(offers, |offer| offer.leading),
                Step::BestName(names) => {
                    offers.sort_unstable_by_key(|offer| (offer.leading, offer.position));
                    let alike = offers.chunk_by(|a, b| a.leading == b.leading);
                    let spellings = alike.map(|alike| {
                        (alike[0].leading, alike.iter().map(|offer| rows[offer.position]))
                    });
                    let best = names.best(spellings);
                    offers.retain(|offer| Some(offer.leading) == best);
                }
            }
        }
        if *self.rule.last_step() == MergeRule::Collect {
            offers.sort_unstable_by_key(|offer| (offer.digest, offer.position));
            offers.dedup_by_key(|offer| offer.digest);
        } else if self.leader.is_some() {
            self.choose_followers(offers);
        }
        if self.rule.combines() {
            offers.sort_unstable_by_key(|offer| offer.position);
            chosen.extend(offers.iter().map(|offer| rows[offer.position]));
        } else {
            chosen.push(rows[offers.iter().map(|offer| offer.position).min().unwrap_or(0)]);
        }
    }

    /// Breaks a tie that the leading column's rule has left, by looking at the group's other
    /// columns.
    fn choose_followers(&self, offers: &mut Vec<Offer>) {
        if matches!(self.rule.last_step(), MergeRule::MostFrequent | MergeRule::BestName) {
            let first = offers.iter().min_by_key(|offer| offer.position).map(|offer| offer.leading);
            offers.retain(|offer| Some(offer.leading) == first);
            keep_commonest(offers, |offer| offer.digest);
        } else {
            keep_best(offers, |offer| offer.digest.filled());
        }
    }
}

fn keep_best<K: Ord>(offers: &mut Vec<Offer>, merit: impl Fn(&Offer) -> K) {
    let best = offers.iter().map(&merit).max();
    offers.retain(|offer| Some(merit(offer)) == best);
}

/// Keeps the offers with the most frequent value, among those that fill the most columns. So a
/// whole address beats a partial address, even if the partial one is more frequent.
fn keep_commonest(offers: &mut Vec<Offer>, value: impl Fn(&Offer) -> Digest) {
    keep_best(offers, |offer| value(offer).filled());
    offers.sort_unstable_by_key(&value);
    let is_alike = |a: &Offer, b: &Offer| value(a) == value(b);
    let most = offers.chunk_by(is_alike).map(<[_]>::len).max().unwrap_or(0);
    for alike in offers.chunk_by_mut(is_alike).filter(|alike| alike.len() < most) {
        alike.iter_mut().for_each(|offer| offer.position = usize::MAX);
    }
    offers.retain(|offer| offer.position != usize::MAX);
}

/// Returns how many characters each row has in all the `columns` together.
fn lengths(columns: &[Texts], rows: usize) -> Vec<i64> {
    let length =
        |row, column: &Texts| column.get(row).map_or(0, |text| text.trim().chars().count());
    (0..rows).map(|row| columns.iter().map(|column| length(row, column) as i64).sum()).collect()
}

/// Ranks each row by its source. The first source in `names` ranks highest, and unlisted ones
/// lowest.
fn source_ranks(names: &[String], table: &Table) -> Vec<i64> {
    let rank = |name: &String| {
        -(names.iter().position(|listed| listed == name).unwrap_or(names.len()) as i64)
    };
    let ranks = |source: &Source| std::iter::repeat_n(rank(&source.name), source.rows.len());
    table.sources.iter().flat_map(ranks).collect()
}
