//! From keys to pairs, each of which goes to its left profile's bucket and is scored there once.

use serde::{Deserialize, Serialize};

use super::Task;
use super::cards::Card;
use super::mail::{Letter, Outbox};
use super::plan::Figure;
use crate::Result;
use crate::block::{Cap, Sketcher};
use crate::field::{Pair, Profiles};

/// A profile's place in a block.
#[derive(Serialize, Deserialize)]
struct Seat {
    key: u64,
    profile: u32,
    cap: Cap,
}

/// A profile, and later ones to compare it with.
#[derive(Serialize, Deserialize)]
struct Partners(u32, Vec<u32>);

/// A bucket's call for the card of another's profile.
#[derive(Serialize, Deserialize)]
struct Call {
    profile: u32,
    bucket: u32,
}

impl Letter for Seat {
    const TOPIC: &str = "seat";
}

impl Letter for Partners {
    const TOPIC: &str = "partners";
}

impl Letter for Call {
    const TOPIC: &str = "call";
}

impl Task<'_> {
    pub(super) fn send_seats(&self, cards: &[Card], profiles: &Profiles, out: &mut Outbox) -> Result<()> {
        let sketcher = Sketcher::of_keys(&self.plan.config, profiles);
        for (&Card { profile, .. }, seat) in cards.iter().zip(0..) {
            sketcher
                .whole_keys(seat)
                .try_for_each(|(key, cap)| out.send_by(key, &Seat { key, profile, cap }))?;
        }
        Ok(())
    }

    /// Pairs the members of each block. One that is too large is split into windows.
    pub(super) fn pair_seated(&self, out: &mut Outbox) -> Result<()> {
        let (mut seats, mut pairs): (Vec<Seat>, _) = (self.inbox.read()?, Vec::new());
        seats.sort_unstable_by_key(|seat| (seat.key, seat.profile));
        seats.dedup_by_key(|seat| (seat.key, seat.profile));
        for block in seats.chunk_by(|a, b| a.key == b.key).filter(|block| block.len() > 1) {
            pairs.extend(block[0].cap.pairs_within(&Vec::from_iter(block.iter().map(|seat| seat.profile))));
        }
        self.propose(pairs, out)
    }

    pub(super) fn propose(&self, mut pairs: Vec<Pair>, out: &mut Outbox) -> Result<()> {
        out.add(Figure::Proposed, pairs.len() as u64)?;
        pairs.sort_unstable();
        pairs.dedup();
        for own in pairs.chunk_by(|a, b| a.0 == b.0) {
            out.send(
                self.plan.bucket_of(own[0].0),
                &Partners(own[0].0, own.iter().map(|pair| pair.1).collect()),
            )?;
        }
        Ok(())
    }

    /// The bucket's pairs, each once and in order.
    pub(super) fn pairs(&self) -> Result<Vec<Pair>> {
        let mut pairs = Vec::new();
        for Partners(left, rights) in self.inbox.read()? {
            pairs.extend(rights.into_iter().map(|right| (left, right)));
        }
        pairs.sort_unstable();
        pairs.dedup();
        Ok(pairs)
    }

    /// The bucket's share of the random pairs that training needs.
    pub(super) fn random_pairs(&self) -> Vec<Pair> {
        let (pool, trains) = (self.plan.pool(), self.plan.model.is_none());
        let all = pool.random_pairs().take_while(|_| trains);
        all.filter(|&(a, b)| self.plan.bucket_of(a.min(b)) == self.bucket).collect()
    }

    /// Calls for each card of another bucket that this one's pairs need.
    pub(super) fn ask(&self, out: &mut Outbox) -> Result<()> {
        let pairs = self.pairs()?.into_iter().chain(self.random_pairs());
        let mut wanted = Vec::from_iter(pairs.map(|(a, b)| a.max(b)));
        wanted.retain(|&profile| self.plan.bucket_of(profile) != self.bucket);
        wanted.sort_unstable();
        wanted.dedup();
        wanted.into_iter().try_for_each(|profile| {
            out.send(self.plan.bucket_of(profile), &Call { profile, bucket: self.bucket })
        })
    }

    pub(super) fn answer(&self, out: &mut Outbox) -> Result<()> {
        let (hand, calls): (_, Vec<Call>) = (self.hand()?, self.inbox.read()?);
        calls
            .into_iter()
            .try_for_each(|call| out.send(call.bucket, &hand.cards[hand.seat(call.profile) as usize]))
    }
}
