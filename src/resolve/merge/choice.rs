//! Takes an entity's records and a merge rule, and gives the record to take a value from. Missing
//! values lose under every rule, and ties go to the canonical record.

use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use polars::prelude::*;
use rayon::prelude::*;

use super::Merge;
use super::quantities::is_quantity;
use crate::base::ids::RecordId;
use crate::base::packed::prefetch;
use crate::config::MergeRule;
use crate::io::table::{Source, Table, Texts};
use crate::prepare::field::clean::placeholder::is_placeholder;
use crate::{Error, Result};

/// A record's values in a group of columns.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    digest: Digest,
    /// Of the column whose own rule the group follows, or else the same.
    leading: Digest,
    /// Its position in the entity, which breaks ties.
    position: usize,
}

/// In how many of the columns a record has a real value, above a hash of those values.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Digest(u64);

impl Digest {
    const HASH_BITS: u32 = 51;

    /// For each row, which is zero where it has no real value.
    fn of_rows(columns: &[Texts], rows: usize, is_real: impl Fn(&str) -> bool + Sync) -> Vec<Self> {
        const AT_ONCE: usize = 1 << 14;
        let mut all = vec![Self(0); rows];
        all.par_chunks_mut(AT_ONCE).enumerate().for_each(|(chunk, digests)| {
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
        all
    }

    fn filled(self) -> u64 {
        self.0 >> Self::HASH_BITS
    }
}

/// One rule of a chain. It keeps the best offers, and leaves ties to the next.
enum Step {
    /// By each row's rank, of which higher is better.
    Ranked(Vec<i64>),
    MostFrequent,
}

pub(super) struct Chooser<'a> {
    /// By row, because reading the columns in their own order is several times as fast.
    digests: Vec<Digest>,
    /// In a group that follows one column's own rule, the same for that column.
    leader: Option<Vec<Digest>>,
    rule: &'a MergeRule,
    steps: Vec<Step>,
}

impl<'a> Chooser<'a> {
    /// `leader` is a position among the columns.
    pub fn new(
        merge: &Merge,
        columns: &[&Series],
        leader: Option<usize>,
        rule: &'a MergeRule,
    ) -> Result<Self> {
        let table = merge.table;
        let texts: Vec<Texts> = columns.iter().map(|own| Texts::of(own)).collect::<Result<_>>()?;
        let leader = leader.filter(|_| !rule.combines());
        let leading = leader.map_or(&texts[..], |at| &texts[at..=at]);
        let by_magnitude = |column: &Series, sign: fn(i64) -> i64| {
            let magnitudes = merge.magnitudes(column)?.into_iter();
            Ok::<_, Error>(Step::Ranked(magnitudes.map(|own| own.map_or(i64::MIN, sign)).collect()))
        };
        let mut steps = Vec::new();
        for step in rule.steps() {
            steps.push(match step {
                MergeRule::MostFrequent => Step::MostFrequent,
                MergeRule::First => Step::Ranked((0..table.len() as i64).rev().collect()),
                MergeRule::Longest => Step::Ranked(lengths(leading, table.len())),
                MergeRule::SourcePriority(names) => Step::Ranked(source_ranks(names, table)),
                MergeRule::Newest(column) => by_magnitude(&table.column(column)?, |own| own)?,
                MergeRule::Max => by_magnitude(columns[leader.unwrap_or(0)], |own| own)?,
                MergeRule::Min => by_magnitude(columns[leader.unwrap_or(0)], |own| !own)?,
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

    pub fn prefetch(&self, rows: &[RecordId]) {
        rows.iter()
            .skip(usize::from(rows.len() == 1))
            .for_each(|&row| prefetch(&self.digests, row.index()));
    }

    /// Adds the chosen one of `rows` to `chosen` or, under a rule that combines, all that count.
    pub fn choose(&self, rows: &[RecordId], offers: &mut Vec<Offer>, chosen: &mut Vec<RecordId>) {
        if rows.len() == 1 && !self.rule.combines() {
            return chosen.push(rows[0]);
        }
        let offer = |(position, &row): (usize, &RecordId)| {
            let digest = self.digests[row];
            Offer { digest, leading: self.leader.as_ref().map_or(digest, |own| own[row]), position }
        };
        offers.clear();
        offers.extend(rows.iter().enumerate().map(offer).filter(|own| own.digest.filled() > 0));
        // Records mostly agree, and then the rule of the commonest has nothing to choose between.
        let agree = || offers.iter().all(|offer| offer.digest == offers[0].digest);
        if matches!(self.rule, MergeRule::MostFrequent) && agree() {
            return chosen.push(rows[offers.first().map_or(0, |offer| offer.position)]);
        }
        if self.leader.is_some() {
            keep_best(offers, |offer| offer.leading.filled());
        }
        for step in &self.steps {
            match step {
                Step::Ranked(ranks) => keep_best(offers, |offer| ranks[rows[offer.position]]),
                Step::MostFrequent => keep_commonest(offers, |offer| offer.leading),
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

    /// The leading column's rule has had its say, and the group's other columns break its ties.
    fn choose_followers(&self, offers: &mut Vec<Offer>) {
        if *self.rule.last_step() == MergeRule::MostFrequent {
            let first = offers.iter().min_by_key(|offer| offer.position).map(|own| own.leading);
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

/// A whole address beats a commoner part of one.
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

fn lengths(columns: &[Texts], rows: usize) -> Vec<i64> {
    let length = |row, column: &Texts| column.get(row).map_or(0, |own| own.trim().chars().count());
    (0..rows).map(|row| columns.iter().map(|column| length(row, column) as i64).sum()).collect()
}

fn source_ranks(names: &[String], table: &Table) -> Vec<i64> {
    let rank = |name: &String| {
        -(names.iter().position(|listed| listed == name).unwrap_or(names.len()) as i64)
    };
    let ranks = |source: &Source| std::iter::repeat_n(rank(&source.name), source.rows.len());
    table.sources.iter().flat_map(ranks).collect()
}
