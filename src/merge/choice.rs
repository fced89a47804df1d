//! Takes an entity's records and a merge rule, and gives the record to take a value from. Missing
//! values lose under every rule, and ties go to the canonical record.

use std::cmp::Reverse;
use std::hash::BuildHasher;

use foldhash::quality::FixedState;
use polars::prelude::*;
use rayon::prelude::*;

use crate::config::{DateOrder, MergeRule};
use crate::field::clean::placeholder::is_placeholder;
use crate::field::clean::{date, number};
use crate::ids::RecordId;
use crate::packed::prefetch;
use crate::table::{Table, Texts};
use crate::{Error, Result};

/// A record's values in a group of columns.
#[derive(Clone, Copy)]
pub(super) struct Offer {
    digest: Digest,
    /// Its position in the entity, which breaks ties.
    position: usize,
}

/// In how many of the columns a record has a real value, above a hash of those values.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
struct Digest(u64);

impl Digest {
    const HASH_BITS: u32 = 51;

    /// For each row, which is zero where it has no real value.
    fn of_rows(columns: &[Texts], rows: usize) -> Vec<Self> {
        const AT_ONCE: usize = 1 << 14;
        let mut all = vec![Self(0); rows];
        all.par_chunks_mut(AT_ONCE).enumerate().for_each(|(chunk, digests)| {
            for (column, seed) in columns.iter().zip(0..) {
                let texts = column.slice(chunk * AT_ONCE, digests.len());
                let hasher = FixedState::with_seed(seed);
                for (row, text) in texts
                    .filled_rows()
                    .zip(texts.filled())
                    .filter(|(_, text)| !is_placeholder(text))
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

pub(super) struct Chooser<'a> {
    /// By row, because reading the columns in their own order is several times as fast.
    digests: Vec<Digest>,
    /// In a group that follows one column's own rule, the same for that column.
    leader: Option<Vec<Digest>>,
    rule: &'a MergeRule,
    /// For rules that rank the rows, each row's rank. Higher is better.
    ranks: Vec<i64>,
}

impl<'a> Chooser<'a> {
    pub fn new(
        columns: &[Texts],
        leader: Option<&Texts>,
        rule: &'a MergeRule,
        table: &Table,
    ) -> Result<Self> {
        let rows = 0..table.len();
        let leader = leader.filter(|_| *rule != MergeRule::Collect).map(std::slice::from_ref);
        let ranks = match rule {
            MergeRule::MostFrequent | MergeRule::Collect => Vec::new(),
            MergeRule::First => rows.map(|row| -(row as i64)).collect(),
            MergeRule::Longest => {
                let length = |row, column: &Texts| {
                    column.get(row).map_or(0, |text| text.trim().chars().count())
                };
                rows.map(|row| {
                    leader.unwrap_or(columns).iter().map(|column| length(row, column) as i64).sum()
                })
                .collect()
            }
            MergeRule::Newest(column) => {
                recency(&table.column(column)?, table.date_order_of(column))?
            }
            MergeRule::SourcePriority(names) => source_ranks(names, table)?,
        };
        let leader = leader.map(|column| Digest::of_rows(column, table.len()));
        Ok(Self { digests: Digest::of_rows(columns, table.len()), leader, rule, ranks })
    }

    pub fn prefetch(&self, rows: &[RecordId]) {
        rows.iter()
            .skip(usize::from(rows.len() == 1))
            .for_each(|&row| prefetch(&self.digests, row.index()));
    }

    /// Adds the chosen one of `rows` to `chosen` or, to collect, one for each distinct value.
    pub fn choose(&self, rows: &[RecordId], offers: &mut Vec<Offer>, chosen: &mut Vec<RecordId>) {
        if rows.len() == 1 && *self.rule != MergeRule::Collect {
            return chosen.push(rows[0]);
        }
        offers.clear();
        offers.extend(
            rows.iter()
                .enumerate()
                .map(|(position, &row)| Offer { digest: self.digests[row], position }),
        );
        offers.retain(|offer| offer.digest.filled() > 0);
        self.keep_best_for_leader(rows, offers);
        offers.sort_unstable_by_key(|offer| (offer.digest, offer.position));
        let alike = offers.chunk_by(|a, b| a.digest == b.digest);
        let best = match self.rule {
            MergeRule::Collect => {
                let mut firsts: Vec<usize> = alike.map(|alike| alike[0].position).collect();
                firsts.sort_unstable();
                return chosen.extend(firsts.into_iter().map(|position| rows[position]));
            }
            // A whole address beats a commoner part of one.
            MergeRule::MostFrequent => alike
                .max_by_key(|alike| {
                    (alike[0].digest.filled(), alike.len(), Reverse(alike[0].position))
                })
                .map(|alike| &alike[0]),
            _ => offers.iter().max_by_key(|offer| {
                let fullness = self.leader.as_ref().map(|_| offer.digest.filled());
                (self.ranks[rows[offer.position]], fullness, Reverse(offer.position))
            }),
        };
        chosen.push(rows[best.map_or(0, |offer| offer.position)]);
    }

    /// The leading column's rule is about its own values: a record that lacks one loses, and under
    /// `most_frequent` so does one with a rarer value.
    fn keep_best_for_leader(&self, rows: &[RecordId], offers: &mut Vec<Offer>) {
        let Some(leader) = &self.leader else { return };
        let own = |offer: &Offer| leader[rows[offer.position]];
        if offers.iter().all(|offer| own(offer).filled() == 0) {
            return;
        }
        offers.retain(|offer| own(offer).filled() > 0);
        if *self.rule == MergeRule::MostFrequent {
            offers.sort_unstable_by_key(|offer| (own(offer), offer.position));
            let alike = offers.chunk_by(|a, b| own(a) == own(b));
            let commonest = alike.max_by_key(|alike| (alike.len(), Reverse(alike[0].position)));
            let commonest = commonest.map(|alike| own(&alike[0]));
            offers.retain(|offer| Some(own(offer)) == commonest);
        }
    }
}

fn source_ranks(names: &[String], table: &Table) -> Result<Vec<i64>> {
    let known = || table.sources.iter().map(|source| source.name.as_str());
    if let Some(unknown) = names.iter().find(|name| !known().any(|known| known == *name)) {
        let error = Error::config(format!("no source is called `{unknown}`"));
        return Err(error.at("[merge]").suggest(unknown, known()));
    }
    let rank = |name: &String| {
        -(names.iter().position(|listed| listed == name).unwrap_or(names.len()) as i64)
    };
    Ok(table
        .sources
        .iter()
        .flat_map(|source| source.rows.clone().map(|_| rank(&source.name)))
        .collect())
}

/// Ranks rows by a column of dates, times or numbers, typed or written out. Missing is oldest.
fn recency(column: &Series, order: Option<DateOrder>) -> Result<Vec<i64>> {
    let in_column = |error: Error| error.at(format!("column `{}`", column.name()));
    let texts = Texts::of(&column.to_physical_repr())?;
    let filled = || texts.iter().flatten().filter(|text| !is_placeholder(text));
    let are_numbers = filled().all(|text| text.trim().parse::<f64>().is_ok());
    let order = order.map_or_else(|| date::order_of(filled()), Ok).map_err(in_column)?;
    let rank = |(text, row): (Option<&str>, usize)| match text.filter(|text| !is_placeholder(text))
    {
        None => Ok(i64::MIN),
        Some(text) if are_numbers => Ok(number::parse(text).map_or(i64::MIN, in_order)),
        Some(text) => date::seconds(text, order).ok_or_else(|| {
            let error = Error::input(format!("{text:?} is not a date")).at(format!("row {row}"));
            in_column(error.mend("mend it, or merge by another column"))
        }),
    };
    texts.iter().zip(1..).map(rank).collect()
}

/// An integer that sorts as the number does.
fn in_order(number: f64) -> i64 {
    let bits = number.to_bits() as i64;
    if bits < 0 { bits ^ i64::MAX } else { bits }
}
