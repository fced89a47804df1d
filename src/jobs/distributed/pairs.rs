//! Takes blocking keys, and gives pairs. Each pair goes to its left profile's bucket, so it is
//! scored once however many rules propose it.

use serde::{Deserialize, Serialize};

use super::Task;
use super::messages::{Message, Outbox};
use super::plan::SumOf;
use super::profiles::PackedProfile;
use crate::Result;
use crate::base::ids::{Pair, ProfileId};
use crate::prepare::field::Profiles;
use crate::score::block::{Cap, KeyGenerator};

/// A profile's place in a block.
#[derive(Serialize, Deserialize)]
struct BlockMember {
    key: u64,
    profile: ProfileId,
    cap: Cap,
}

/// A profile, and later ones to compare it with.
#[derive(Serialize, Deserialize)]
struct Partners {
    left: ProfileId,
    rights: Vec<ProfileId>,
}

/// A bucket's request for another's profile.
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
    /// The search pairs the holders of its values itself.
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

    /// Pairs the members of each block. One that is too large is split into windows.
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

    pub(super) fn propose(&self, mut pairs: Vec<Pair>, out: &mut Outbox) -> Result<()> {
        out.add(SumOf::Proposed, pairs.len() as u64)?;
        pairs.sort_unstable();
        pairs.dedup();
        for own in pairs.chunk_by(|a, b| a.0 == b.0) {
            out.send(
                self.plan.bucket_of(own[0].0),
                &Partners { left: own[0].0, rights: own.iter().map(|pair| pair.1).collect() },
            )?;
        }
        Ok(())
    }

    /// The bucket's pairs, each once and in order.
    pub(super) fn pairs(&self) -> Result<Vec<Pair>> {
        let mut pairs = Vec::new();
        for Partners { left, rights } in self.inbox.read()? {
            pairs.extend(rights.into_iter().map(|right| (left, right)));
        }
        pairs.sort_unstable();
        pairs.dedup();
        Ok(pairs)
    }

    /// The bucket's share of the random pairs that training needs.
    pub(super) fn random_pairs(&self) -> Vec<Pair> {
        let pool = self.plan.pool();
        let trains = self.plan.model.is_none();
        let all = pool.random_pairs().take_while(|_| trains);
        all.filter(|&(a, b)| self.plan.bucket_of(a.min(b)) == self.bucket).collect()
    }

    /// Asks for each profile of another bucket that this one's pairs need.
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

    pub(super) fn answer(&self, out: &mut Outbox) -> Result<()> {
        let local = self.local()?;
        let requests: Vec<Request> = self.inbox.read()?;
        requests.into_iter().try_for_each(|request| {
            out.send(request.bucket, &local.packed_profiles[local.local_id(request.profile)])
        })
    }
}
