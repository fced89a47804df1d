//! Compares a bucket's pairs, for training and then for their weights, and gathers the components.

use foldhash::HashMap;
use polars::prelude::*;
use serde::{Deserialize, Serialize};

use super::mail::{Letter, Outbox};
use super::plan::Figure;
use super::{Plan, Task, integers};
use crate::Result;
use crate::block::{Population, Sketcher};
use crate::cluster::{self, Rules, UnionFind};
use crate::field::Pair;
use crate::model::Edge;

/// Two profiles of one component. A bucket makes no more of these than it has cards.
#[derive(Serialize, Deserialize)]
pub(super) struct Tie(u32, u32);

impl Letter for Tie {
    const TOPIC: &str = "tie";
}

impl Letter for Edge {
    const TOPIC: &str = "edge";
}

impl Tie {
    pub fn rows(ties: Vec<Self>) -> Result<DataFrame> {
        let (a, b): (Vec<i64>, Vec<i64>) =
            ties.into_iter().map(|Tie(a, b)| (i64::from(a), i64::from(b))).unzip();
        Ok(df!("a" => a, "b" => b)?)
    }
}

impl Plan {
    /// Gives each profile among some ties its component, which goes by its least profile.
    pub fn connect(ties: &DataFrame) -> Result<DataFrame> {
        let (a, b) = (integers(ties, "a")?, integers(ties, "b")?);
        let mut profiles = [&a[..], &b[..]].concat();
        profiles.sort_unstable();
        profiles.dedup();
        let seat = |profile: i64| profiles.partition_point(|&other| other < profile) as u32;
        let labels = UnionFind::labels(profiles.len(), a.into_iter().zip(b).map(|(a, b)| (seat(a), seat(b))));
        let components = Vec::from_iter(labels.into_iter().map(|label| profiles[label as usize]));
        Ok(df!("profile" => profiles, "component" => components)?)
    }
}

impl Task<'_> {
    /// Counts the patterns that training learns from.
    pub(super) fn observe(&self, out: &mut Outbox) -> Result<()> {
        let (hand, pairs, pool) = (self.hand()?, self.pairs()?, self.plan.pool());
        let profiles = self.lay_out(&hand, None);
        let seated = |(a, b): Pair| (hand.seat(a), hand.seat(b));
        let candidates =
            Vec::from_iter(pairs.iter().copied().filter(|pair| pool.learns_from(pair.0)).map(seated));

        // Pairs that only a cap left out are neither candidates nor unrelated.
        let sketcher = Sketcher::of_keys(&self.plan.config, &profiles);
        let share_a_block = |&(a, b): &Pair| {
            let keys = Vec::from_iter(sketcher.whole_keys(a).map(|(key, _)| key));
            sketcher.whole_keys(b).any(|(key, _)| keys.contains(&key))
                || self
                    .survey
                    .searches
                    .iter()
                    .any(|&(_, field)| profiles.field(field).agree(a, b) == Some(true))
        };
        let random = self
            .random_pairs()
            .into_iter()
            .filter(|&(a, b)| pairs.binary_search(&(a.min(b), a.max(b))).is_err());
        let unrelated = Vec::from_iter(random.map(seated).filter(|pair| !share_a_block(pair)));

        let own =
            hand.cards.iter().zip(0..).filter(|(card, _)| self.plan.bucket_of(card.profile) == self.bucket);
        let repeated = Vec::from_iter(own.filter(|(card, _)| card.has_copies).map(|(_, seat)| seat));
        let says = Vec::from_iter(hand.cards.iter().map(|card| card.say));
        let counts = pool.observe(&candidates, &says, &repeated, &unrelated, &self.plan.comparers(&profiles));
        counts.into_iter().try_for_each(|(seen, count)| out.add(Figure::Seen(seen), count))
    }

    /// Keeps the pairs that are strong enough to merge, and ties together all that they connect.
    pub(super) fn score(&self, out: &mut Outbox) -> Result<()> {
        let (hand, config) = (self.hand()?, &self.plan.config);
        let profiles = self.lay_out(&hand, None);
        let (scorer, rules) =
            (self.plan.scorer(&profiles)?, Rules::new(config, &profiles, Default::default(), false));
        let pairs = Vec::from_iter(self.pairs()?.into_iter().map(|(a, b)| (hand.seat(a), hand.seat(b))));
        let weighed = pairs.iter().zip(scorer.comparers.compare_all(&pairs));
        let weighed = weighed.map(|(&(left, right), evidence)| Edge {
            left,
            right,
            weight: scorer.weigh(evidence) as f32,
        });
        let mut edges = Vec::from_iter(weighed.filter(|edge| rules.is_strong(edge)));
        for edge in &edges {
            out.send(
                self.bucket,
                &Edge { left: hand.profile(edge.left), right: hand.profile(edge.right), ..*edge },
            )?;
        }

        cluster::add_keyed(&mut edges, config, &profiles, &Population::Within(profiles.len()));
        let labels = UnionFind::labels(profiles.len(), edges.iter().map(|edge| (edge.left, edge.right)));
        let mut tied = labels.into_iter().zip(0..).filter(|(label, seat)| label != seat);
        tied.try_for_each(|(label, seat)| {
            out.send(self.bucket, &Tie(hand.profile(label), hand.profile(seat)))
        })
    }

    /// Sends each card and edge to its component's bucket. The rows leave out the profiles that are alone.
    pub(super) fn gather(&self, out: &mut Outbox) -> Result<()> {
        let components = integers(self.rows, "profile")?.into_iter().zip(integers(self.rows, "component")?);
        let components =
            HashMap::from_iter(components.map(|(profile, component)| (profile as u32, component as u32)));
        let bucket = |profile| self.plan.bucket_of(components.get(&profile).copied().unwrap_or(profile));
        self.hand()?.cards.iter().try_for_each(|card| out.send(bucket(card.profile), card))?;
        self.inbox.read()?.iter().try_for_each(|edge: &Edge| out.send(bucket(edge.left), edge))
    }
}
