//! Pairs the profiles whose values are near each other, such as two spellings of a name.
//!
//! The search itself is [`sharded`](crate::score::block::search::sharded). This module carries its
//! messages: each value's postings go to the buckets of their features (words or character grams),
//! and the similar values that are found there go back to the value's bucket. Canopies are not
//! built. As in a store, each value is paired with its nearest values by words instead.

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

/// A value's posting under one of its features, sent to the bucket that the feature hashes to.
#[derive(Serialize, Deserialize)]
struct Posted {
    search: usize,
    posting: Posting,
}

/// The values nearest to `value` among the postings that one bucket holds.
#[derive(Serialize, Deserialize)]
struct Found {
    search: usize,
    value: u64,
    near: Vec<Near<u64>>,
}

/// A message to the value `other`, from a value that has `other` among its nearest. `members` are
/// the profiles that have the sending value.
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
    /// The position of this search in `Layout::searches`.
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
            let plan = SearchPlan::of(rule, values as usize, self.plan.config.scale)?;
            Some(Search { position, field, plan })
        };
        self.layout.searches.iter().enumerate().filter_map(search).collect()
    }

    /// Calls `each` for every search, with every value in the inbox that belongs to the searched
    /// field.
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

    /// Finds each value's nearest values among the postings in this bucket, and sends them to that
    /// value's bucket.
    pub(super) fn search(&self, out: &mut Outbox) -> Result<()> {
        let mut posted: Vec<Posted> = self.inbox.read()?;
        for Search { position: search, plan, .. } in self.searches() {
            let postings = posted
                .extract_if(.., |posted| posted.search == search)
                .map(|posted| posted.posting);
            for (value, near) in plan.nearest_among(postings.collect()) {
                if !near.is_empty() {
                    out.send_by(value, &Found { search, value, near })?;
                }
            }
        }
        Ok(())
    }

    /// Chooses each value's nearest values from what all the buckets found, and sends the value's
    /// profiles to each of those similar values.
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

    /// Pairs the profiles that have a value with each other, and with the profiles of similar
    /// values.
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
