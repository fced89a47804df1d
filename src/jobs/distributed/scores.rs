//! The steps that compare a bucket's pairs: counting their patterns for training, scoring them, and
//! bringing each connected component of strong pairs into one bucket.

use foldhash::HashMap;
use polars::prelude::*;
use serde::{Deserialize, Serialize};

use super::messages::{Message, Outbox};
use super::plan::SumOf;
use super::{Plan, Task, integers};
use crate::Result;
use crate::base::ids::{Pair, ProfileId, ordered};
use crate::resolve::cluster::{self, Rules, UnionFind};
use crate::score::block::Population;
use crate::score::model::Edge;

/// A message which says that two profiles are in the same connected component. A bucket sends no
/// more connections than it holds profiles, however many strong pairs it has.
#[derive(Serialize, Deserialize)]
pub(super) struct Connection(pub ProfileId, pub ProfileId);

impl Message for Connection {
    const TOPIC: &str = "connection";
}

impl Message for Edge {
    const TOPIC: &str = "edge";
}

impl Connection {
    pub fn rows(connections: Vec<Self>) -> Result<DataFrame> {
        let (a, b): (Vec<i64>, Vec<i64>) = connections
            .into_iter()
            .map(|Connection(a, b)| (i64::from(a.0), i64::from(b.0)))
            .unzip();
        Ok(df!("a" => a, "b" => b)?)
    }
}

impl Plan {
    /// Finds the connected components of some connections. Returns each `profile` with its
    /// `component`, which is named by the lowest profile id in that component.
    pub fn connect(connections: &DataFrame) -> Result<DataFrame> {
        let a = integers(connections, "a")?;
        let b = integers(connections, "b")?;
        let mut profiles = [&a[..], &b[..]].concat();
        profiles.sort_unstable();
        profiles.dedup();
        let position = |profile: i64| profiles.partition_point(|&other| other < profile) as u32;
        let labels = UnionFind::labels(
            profiles.len(),
            a.into_iter().zip(b).map(|(a, b)| (position(a), position(b))),
        );
        let components = Vec::from_iter(labels.into_iter().map(|label| profiles[label as usize]));
        Ok(df!("profile" => profiles, "component" => components)?)
    }
}

impl Task<'_> {
    /// Counts the patterns of comparison levels among the bucket's pairs, for training to learn
    /// from.
    pub(super) fn observe(&self, out: &mut Outbox) -> Result<()> {
        let local = self.profiles_in_inbox()?;
        let pairs = self.pairs()?;
        let pool = self.plan.pool();
        let profiles = self.unpack(&local, None);
        let localise = |pair| local.local_pair(pair);
        let candidates = Vec::from_iter(
            pairs.iter().copied().filter(|pair| pool.learns_from(pair.0)).map(localise),
        );

        // Two profiles can share a block and yet be no candidate pair, because the block was too
        // large. Such a pair must not be counted as unrelated either.
        let generator = self.key_generator(&profiles);
        let share_a_block = |&(a, b): &Pair| {
            let keys = Vec::from_iter(generator.keys(a).map(|key| key.hash));
            generator.keys(b).any(|key| keys.contains(&key.hash))
                || self
                    .layout
                    .searches
                    .iter()
                    .any(|search| profiles.field(search.field).agree(a, b) == Some(true))
        };
        let random = self
            .random_pairs()
            .into_iter()
            .filter(|&(a, b)| pairs.binary_search(&ordered(a, b)).is_err());
        let unrelated = Vec::from_iter(random.map(localise).filter(|pair| !share_a_block(pair)));

        let of_bucket = ProfileId::each(&local.packed_profiles)
            .filter(|(_, packed)| self.plan.bucket_of(packed.profile) == self.bucket);
        let repeated = Vec::from_iter(
            of_bucket.filter(|(_, packed)| packed.has_copies).map(|(local, _)| local),
        );
        let training_weights =
            Vec::from_iter(local.packed_profiles.iter().map(|packed| packed.training_weight));
        let counts = pool.observe(
            &candidates,
            &training_weights,
            &repeated,
            &unrelated,
            &self.plan.comparers(&profiles),
        );
        counts.into_iter().try_for_each(|(seen, count)| out.add(SumOf::Seen(seen), count))
    }

    /// Scores the bucket's pairs, keeps those that are strong enough to merge, and reports which
    /// profiles they connect.
    pub(super) fn score(&self, out: &mut Outbox) -> Result<()> {
        let local = self.profiles_in_inbox()?;
        let config = &self.plan.config;
        let profiles = self.unpack(&local, None);
        let scorer = self.plan.matcher()?.scorer(&profiles)?;
        let rules = Rules::new(config, &profiles, Default::default(), false);
        let pairs = Vec::from_iter(self.pairs()?.into_iter().map(|pair| local.local_pair(pair)));
        let weighed = pairs.iter().zip(scorer.weigh_all(&pairs));
        let weighed =
            weighed.map(|(&(left, right), weight)| Edge { left, right, weight: weight as f32 });
        let mut edges = Vec::from_iter(weighed.filter(|edge| rules.is_strong(edge)));
        for edge in &edges {
            out.send(
                self.bucket,
                &Edge {
                    left: local.global_id(edge.left),
                    right: local.global_id(edge.right),
                    ..*edge
                },
            )?;
        }

        cluster::add_keyed(&mut edges, config, &profiles, &Population::Within(profiles.len()));
        let labels = UnionFind::labels(profiles.len(), edges.iter().map(Edge::ends));
        let mut connected = ProfileId::each(labels).filter(|(member, label)| member != label);
        connected.try_for_each(|(member, label)| {
            out.send(self.bucket, &Connection(local.global_id(label), local.global_id(member)))
        })
    }

    /// Sends each profile and each strong pair to the bucket of its connected component. The task's
    /// rows give each profile's component, and leave out the profiles that are connected to no
    /// other.
    pub(super) fn gather(&self, out: &mut Outbox) -> Result<()> {
        let components =
            integers(self.rows, "profile")?.into_iter().zip(integers(self.rows, "component")?);
        let components =
            HashMap::from_iter(components.map(|(profile, component)| {
                (ProfileId(profile as u32), ProfileId(component as u32))
            }));
        let bucket =
            |profile| self.plan.bucket_of(components.get(&profile).copied().unwrap_or(profile));
        self.profiles_in_inbox()?
            .packed_profiles
            .iter()
            .try_for_each(|packed| out.send(bucket(packed.profile), packed))?;
        self.inbox.read()?.iter().try_for_each(|edge: &Edge| out.send(bucket(edge.left), edge))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_component_goes_by_its_least_profile() {
        let connections = df!("a" => [90_i64, 7, 40], "b" => [40_i64, 8, 12]).unwrap();
        let components = Plan::connect(&connections).unwrap();
        assert_eq!(integers(&components, "profile").unwrap(), [7, 8, 12, 40, 90]);
        assert_eq!(integers(&components, "component").unwrap(), [7, 7, 12, 12, 12]);
    }
}
