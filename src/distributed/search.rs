//! Each value's nearest, found among the values that share one of its rarest words or grams.
//!
//! A value is posted, with its vector, to the buckets of those features. It reads as many of their
//! postings as it would on one machine. As in a store, its nearest by words stand in for its canopy.

use std::cmp::Reverse;

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::Task;
use super::counts::Counts;
use super::messages::{Message, Outbox};
use super::plan::SumOf;
use super::values::{Value, distinct_keys};
use crate::Result;
use crate::block::Nearness;
use crate::field::idf;
use crate::seeded::mix;

#[derive(Serialize, Deserialize)]
struct Posting {
    search: usize,
    feature: u64,
    value: u64,
    /// How many of the feature's postings this value reads.
    reads: usize,
    vector: Vector,
}

/// A value that is near another.
#[derive(Serialize, Deserialize)]
struct Near {
    search: usize,
    value: u64,
    other: u64,
    cosine: f32,
}

/// The profiles of a value that has another among its nearest.
#[derive(Serialize, Deserialize)]
struct Link {
    search: usize,
    other: u64,
    members: Vec<u32>,
}

impl Message for Posting {
    const TOPIC: &str = "posting";
}

impl Message for Near {
    const TOPIC: &str = "near";
}

impl Message for Link {
    const TOPIC: &str = "link";
}

/// A TF-IDF vector in four bytes a feature: the top of its hash above its weight.
#[derive(Clone, Serialize, Deserialize)]
struct Vector(Vec<[u8; 4]>);

impl Vector {
    /// The bits of a weight, all set for a weight of 1.
    const WEIGHT: u32 = (1 << 10) - 1;

    fn of(features: impl Iterator<Item = (u64, f32)>) -> Self {
        let entry = |(hash, weight): (u64, f32)| {
            hash as u32 & !Self::WEIGHT | (weight * Self::WEIGHT as f32).round() as u32
        };
        Self(features.map(entry).map(u32::to_le_bytes).collect())
    }

    fn features(&self) -> impl Iterator<Item = (usize, u16)> {
        let entries = self.0.iter().map(|&entry| u32::from_le_bytes(entry));
        entries.map(|entry| ((entry >> Self::WEIGHT.count_ones()) as usize, (entry & Self::WEIGHT) as u16))
    }
}

/// One vector's weight for every feature, so that a cosine with it takes a look-up a feature.
struct Dense<'a> {
    weights: Vec<u16>,
    held: Option<&'a Vector>,
}

impl<'a> Dense<'a> {
    fn new() -> Self {
        Self { weights: vec![0; 1 << Vector::WEIGHT.count_zeros()], held: None }
    }

    fn hold(&mut self, vector: &'a Vector) {
        let before = self.held.replace(vector).into_iter().flat_map(Vector::features);
        before.for_each(|(feature, _)| self.weights[feature] = 0);
        vector.features().for_each(|(feature, weight)| self.weights[feature] = weight);
    }

    fn cosine(&self, other: &Vector) -> f32 {
        let product = |(feature, weight): (usize, u16)| u32::from(self.weights[feature]) * u32::from(weight);
        other.features().map(product).sum::<u32>() as f32 / Vector::WEIGHT.pow(2) as f32
    }
}

struct Search {
    field: usize,
    /// How many there are in that field.
    values: u64,
    terms: Nearness,
}

impl Task<'_> {
    fn searches(&self) -> Vec<Search> {
        let search = |&(rule, field): &(usize, usize)| {
            let rule = &self.plan.config.blocking[rule];
            let values = self.plan.sum(SumOf::Total(field, Nearness::of(rule, 0)?.features));
            Some(Search { field, values, terms: Nearness::of(rule, values as usize)? })
        };
        self.layout.searches.iter().filter_map(search).collect()
    }

    pub(super) fn send_postings(&self, counts: &Counts, out: &mut Outbox) -> Result<()> {
        let values: Vec<Value> = self.inbox.read()?;
        for (search, &Search { field, values: total, terms }) in self.searches().iter().enumerate() {
            for value in values.iter().filter(|value| value.field == field) {
                let counted = |hash| (counts.get(field, terms.features, hash), hash);
                let mut features =
                    Vec::from_iter(distinct_keys(terms.features, value).into_iter().map(counted));
                features.sort_unstable();
                let length =
                    features.iter().map(|&(holders, _)| idf(holders, total).powi(2)).sum::<f32>().sqrt();
                let weight = |holders| idf(holders, total) / length;
                let shared = features.iter().filter(|(holders, _)| *holders > 1);
                let vector = Vector::of(shared.map(|&(holders, hash)| (hash, weight(holders))));

                let mut posting = Posting { search, feature: 0, value: value.id(), reads: 0, vector };
                let (mut budget, mut unread) = (terms.budget, 1.0);
                for &(holders, feature) in features.iter().take(terms.indexed) {
                    // What shares none of the features so far cannot be near enough.
                    let reads = if unread < terms.least.powi(2) { 0 } else { budget.min(holders as usize) };
                    (budget, unread) = (budget - reads, unread - weight(holders).powi(2));
                    if holders > 1 {
                        (posting.feature, posting.reads) = (feature, reads);
                        out.send_by(mix(feature), &posting)?;
                    }
                }
            }
        }
        Ok(())
    }

    /// Tells each value of its nearest among the postings that it reads here.
    pub(super) fn search(&self, out: &mut Outbox) -> Result<()> {
        let (mut postings, searches): (Vec<Posting>, _) = (self.inbox.read()?, self.searches());
        postings.sort_unstable_by_key(|own| (own.search, own.feature, own.value));
        let mut readings = Vec::new();
        for list in postings.chunk_by(|a, b| (a.search, a.feature) == (b.search, b.feature)) {
            for (at, reader) in list.iter().enumerate().filter(|(_, own)| own.reads > 0) {
                // Of too long a list, a value reads those that sort beside it.
                let length = reader.reads.min(list.len());
                let start = at.saturating_sub(length / 2).min(list.len() - length);
                readings.push((reader, &list[start..start + length]));
            }
        }
        readings.sort_unstable_by_key(|(reader, _)| (reader.search, reader.value));
        let mut dense = Dense::new();
        for own in readings.chunk_by(|(a, _), (b, _)| (a.search, a.value) == (b.search, b.value)) {
            let (&Posting { search, value, ref vector, .. }, _) = own[0];
            dense.hold(vector);
            let others = own.iter().flat_map(|(_, read)| *read).filter(|other| other.value != value);
            let near = others.map(|other| Near {
                search,
                value,
                other: other.value,
                cosine: dense.cosine(&other.vector),
            });
            let terms = searches[search].terms;
            let near = near.filter(|near| near.cosine >= terms.least).collect();
            nearest(near, terms.count).iter().try_for_each(|near| out.send_by(value, near))?;
        }
        Ok(())
    }

    /// Keeps each value's nearest of all, and sends them its profiles.
    pub(super) fn choose_nearest(&self, out: &mut Outbox) -> Result<()> {
        let mut found = HashMap::<_, Vec<Near>>::default();
        self.inbox
            .read()?
            .into_iter()
            .for_each(|near: Near| found.entry((near.search, near.value)).or_default().push(near));
        let values: Vec<Value> = self.inbox.read()?;
        for (search, &Search { field, terms, .. }) in self.searches().iter().enumerate() {
            for value in values.iter().filter(|value| value.field == field) {
                for Near { other, .. } in
                    nearest(found.remove(&(search, value.id())).unwrap_or_default(), terms.count)
                {
                    out.send_by(other, &Link { search, other, members: value.members.clone() })?;
                }
            }
        }
        Ok(())
    }

    /// Pairs each value's profiles with each other, and with those that were sent to it.
    pub(super) fn pair_linked(&self, out: &mut Outbox) -> Result<()> {
        let mut links = HashMap::<_, Vec<Vec<u32>>>::default();
        for Link { search, other, members } in self.inbox.read()? {
            links.entry((search, other)).or_default().push(members);
        }
        let (values, mut pairs): (Vec<Value>, _) = (self.inbox.read()?, Vec::new());
        for (search, &Search { field, terms, .. }) in self.searches().iter().enumerate() {
            for value in values.iter().filter(|value| value.field == field) {
                let linked = links.remove(&(search, value.id())).unwrap_or_default();
                pairs.extend(terms.cap.pairs_within(&value.members));
                pairs.extend(linked.iter().flat_map(|others| terms.cap.pairs_across(&value.members, others)));
            }
        }
        self.propose(pairs, out)
    }
}

/// The `count` nearest, each once. Of two as near, the earlier comes first.
fn nearest(mut near: Vec<Near>, count: usize) -> Vec<Near> {
    near.sort_unstable_by_key(|near| (Reverse(near.cosine.to_bits()), near.other));
    near.dedup_by_key(|near| near.other);
    near.truncate(count);
    near
}
