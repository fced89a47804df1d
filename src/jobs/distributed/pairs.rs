//! Turns blocking keys into candidate pairs, and fetches the profiles that those pairs need.
//!
//! Each pair is sent to the bucket of its first profile. Repeats are dropped there, so a pair is
//! scored once however many blocking rules propose it.

use serde::{Deserialize, Serialize};

use super::Task;
use super::messages::{Message, Outbox};
use super::plan::SumOf;
use super::profiles::PackedProfile;
use crate::Result;
use crate::base::ids::{Pair, ProfileId};
use crate::prepare::field::Profiles;
use crate::score::block::{Cap, KeyGenerator};

/// A message which says that a profile belongs to the block with this key.
#[derive(Serialize, Deserialize)]
struct BlockMember {
    key: u64,
    profile: ProfileId,
    cap: Cap,
}

/// A profile, and the higher-numbered profiles that it is to be compared with.
#[derive(Serialize, Deserialize)]
struct Partners {
    left: ProfileId,
    rights: Vec<ProfileId>,
}

/// A request from `bucket` for a copy of a profile that another bucket holds.
#[derive(Serialize, Deserialize)]
struct Request {
    profile: ProfileId,
    bucket: u32,
}

impl Message for BlockMember {
    const TOPIC: &str = "block member";
}

impl Message for Partners {
    const TOPIC: &str = "partners";
}

impl Message for Request {
    const TOPIC: &str = "request";
}

impl Task<'_> {
    /// Returns the generator of blocking keys, without the rules that search for similar values.
    /// The search pairs the profiles that share a value, so those rules need no keys.
    pub(super) fn key_generator<'p>(&self, profiles: &'p Profiles) -> KeyGenerator<'p> {
        self.layout.matching.keys(profiles).without_searches(&self.plan.config)
    }

    pub(super) fn send_block_members(
        &self,
        packed_profiles: &[PackedProfile],
        profiles: &Profiles,
        out: &mut Outbox,
    ) -> Result<()> {
        let generator = self.key_generator(profiles);
        for (local, &PackedProfile { profile, .. }) in ProfileId::each(packed_profiles) {
            for key in generator.keys(local) {
                out.send_by(key.hash, &BlockMember { key: key.hash, profile, cap: key.cap })?;
            }
        }
        Ok(())
    }

    /// Pairs the members of each block. In a block that is too large, each member is paired only
    /// with its neighbours in sorted order.
    pub(super) fn pair_block_members(&self, out: &mut Outbox) -> Result<()> {
        let mut members: Vec<BlockMember> = self.inbox.read()?;
        let mut pairs = Vec::new();
        members.sort_unstable_by_key(|member| (member.key, member.profile));
        members.dedup_by_key(|member| (member.key, member.profile));
        for block in members.chunk_by(|a, b| a.key == b.key).filter(|block| block.len() > 1) {
            pairs.extend(
                block[0]
                    .cap
                    .pairs_within(&Vec::from_iter(block.iter().map(|member| member.profile))),
            );
        }
        self.propose(pairs, out)
    }

    /// Sends each candidate pair to the bucket of its first profile.
    pub(super) fn propose(&self, mut pairs: Vec<Pair>, out: &mut Outbox) -> Result<()> {
        out.add(SumOf::Proposed, pairs.len() as u64)?;
        pairs.sort_unstable();
        pairs.dedup();
        for of_left in pairs.chunk_by(|a, b| a.0 == b.0) {
            out.send(
                self.plan.bucket_of(of_left[0].0),
                &Partners {
                    left: of_left[0].0,
                    rights: of_left.iter().map(|pair| pair.1).collect(),
                },
            )?;
        }
        Ok(())
    }

    /// Returns the bucket's candidate pairs, sorted and without repeats.
    pub(super) fn pairs(&self) -> Result<Vec<Pair>> {
        let mut pairs = Vec::new();
        for Partners { left, rights } in self.inbox.read()? {
            pairs.extend(rights.into_iter().map(|right| (left, right)));
        }
        pairs.sort_unstable();
        pairs.dedup();
        Ok(pairs)
    }

    /// Returns this bucket's share of the random pairs that training needs. There are none if the
    /// plan already has a model.
    pub(super) fn random_pairs(&self) -> Vec<Pair> {
        let pool = self.plan.pool();
        let trains = self.plan.model.is_none();
        let drawn = pool.random_pairs().take_while(|_| trains);
        drawn.filter(|&(a, b)| self.plan.bucket_of(a.min(b)) == self.bucket).collect()
    }

    /// Asks other buckets for the profiles that this bucket's pairs need and that it does not hold.
    pub(super) fn ask(&self, out: &mut Outbox) -> Result<()> {
        let pairs = self.pairs()?.into_iter().chain(self.random_pairs());
        let mut wanted = Vec::from_iter(pairs.map(|(a, b)| a.max(b)));
        wanted.retain(|&profile| self.plan.bucket_of(profile) != self.bucket);
        wanted.sort_unstable();
        wanted.dedup();
        wanted.into_iter().try_for_each(|profile| {
            out.send(self.plan.bucket_of(profile), &Request { profile, bucket: self.bucket })
        })
    }

    /// Sends each requested profile to the bucket that asked for it.
    pub(super) fn answer(&self, out: &mut Outbox) -> Result<()> {
        let local = self.profiles_in_inbox()?;
        let requests: Vec<Request> = self.inbox.read()?;
        requests.into_iter().try_for_each(|request| {
            out.send(request.bucket, &local.packed_profiles[local.local_id(request.profile)])
        })
    }
}
