//! Takes each bucket's values, and gives the pairs of profiles whose values are near.
//!
//! The search is [`block::search::sharded`](crate::score::block::search::sharded). This only carries its
//! postings to the buckets of their features, and what it finds back to the values. As in a store,
//! a value's nearest by words stand in for its canopy.

use foldhash::HashMap;
use serde::{Deserialize, Serialize};

use super::Task;
use super::counts::Counts;
use super::messages::{Message, Outbox};
use super::plan::{SearchedField, SumOf};
use super::values::{Value, distinct_keys};
use crate::Result;
use crate::base::ids::ProfileId;
use crate::base::seeded::mix;
use crate::score::block::search::sharded::Posting;
use crate::score::block::search::{Near, SearchPlan, keep_nearest};

#[derive(Serialize, Deserialize)]
struct Posted {
    search: usize,
    posting: Posting,
}

/// A value's nearest among the postings of one bucket.
#[derive(Serialize, Deserialize)]
struct Found {
    search: usize,
    value: u64,
    near: Vec<Near<u64>>,
}

/// The profiles of a value that has another among its nearest.
#[derive(Serialize, Deserialize)]
struct Link {
    search: usize,
    other: u64,
    members: Vec<ProfileId>,
}

impl Message for Posted {
    const TOPIC: &str = "posting";
}

impl Message for Found {
    const TOPIC: &str = "near";
}

impl Message for Link {
    const TOPIC: &str = "link";
}

struct Search {
    /// Among the searches.
    position: usize,
    field: usize,
    plan: SearchPlan,
}

impl Task<'_> {
    fn searches(&self) -> Vec<Search> {
        let search = |(position, &SearchedField { rule, field }): (usize, &SearchedField)| {
            let rule = &self.plan.config.blocking[rule];
            let values =
                self.plan.sum(SumOf::Total(field, SearchPlan::possible_features(rule).next()?));
            Some(Search { position, field, plan: SearchPlan::of(rule, values as usize)? })
        };
        self.layout.searches.iter().enumerate().filter_map(search).collect()
    }

    /// Calls `each` with every search, and every value in the inbox that it searches.
    fn for_searched_values(
        &self,
        mut each: impl FnMut(&Search, &Value) -> Result<()>,
    ) -> Result<()> {
        let values: Vec<Value> = self.inbox.read()?;
        self.searches().iter().try_for_each(|search| {
            values
                .iter()
                .filter(|value| value.field == search.field)
                .try_for_each(|value| each(search, value))
        })
    }

    pub(super) fn send_postings(&self, counts: &Counts, out: &mut Outbox) -> Result<()> {
        self.for_searched_values(|&Search { position, field, plan }, value| {
            let counted = |hash| (counts.get(field, plan.features, hash), hash);
            let features = distinct_keys(plan.features, value).into_iter().map(counted).collect();
            let mut postings = plan.postings(value.id(), features).into_iter();
            postings.try_for_each(|posting| {
                out.send_by(mix(posting.feature), &Posted { search: position, posting })
            })
        })
    }

    /// Tells each value of its nearest among the postings that it reads here.
    pub(super) fn search(&self, out: &mut Outbox) -> Result<()> {
        let mut posted: Vec<Posted> = self.inbox.read()?;
        for Search { position: search, plan, .. } in self.searches() {
            let postings = posted.extract_if(.., |own| own.search == search).map(|own| own.posting);
            for (value, near) in plan.nearest_among(postings.collect()) {
                if !near.is_empty() {
                    out.send_by(value, &Found { search, value, near })?;
                }
            }
        }
        Ok(())
    }

    /// Keeps each value's nearest of all, and sends them its profiles.
    pub(super) fn choose_nearest(&self, out: &mut Outbox) -> Result<()> {
        let mut found = HashMap::<_, Vec<_>>::default();
        for Found { search, value, near } in self.inbox.read()? {
            found.entry((search, value)).or_default().extend(near);
        }
        self.for_searched_values(|&Search { position: search, plan, .. }, value| {
            let mut near = found.remove(&(search, value.id())).unwrap_or_default();
            keep_nearest(&mut near, plan.count);
            near.into_iter().try_for_each(|Near { value: other, .. }| {
                out.send_by(other, &Link { search, other, members: value.members.clone() })
            })
        })
    }

    /// Pairs each value's profiles with each other, and with those that were sent to it.
    pub(super) fn pair_linked(&self, out: &mut Outbox) -> Result<()> {
        let mut links = HashMap::<_, Vec<_>>::default();
        for Link { search, other, members } in self.inbox.read()? {
            links.entry((search, other)).or_default().push(members);
        }
        let mut pairs = Vec::new();
        self.for_searched_values(|&Search { position, plan, .. }, value| {
            let linked = links.remove(&(position, value.id())).unwrap_or_default();
            pairs.extend(plan.cap.pairs_within(&value.members));
            pairs.extend(
                linked.iter().flat_map(|others| plan.cap.pairs_across(&value.members, others)),
            );
            Ok(())
        })?;
        self.propose(pairs, out)
    }
}
