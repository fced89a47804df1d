//! Finds the register's names in a query, and works out the features by which each is weighed.

use foldhash::HashMap;

use super::{Finder, MOST_HOLDERS};
use crate::base::ids::{EntityId, ProfileId, RecordId, ValueId};
use crate::jobs::lookup::context::Context;
use crate::jobs::lookup::evidence::{Seen, Values, Weighed};
use crate::jobs::lookup::wallets;
use crate::prepare::field::Query;
use crate::score::compare::mention::{Holder, Mention, MentionFeatures, Rivals};

/// When many records share a name, those to be weighed are chosen from the first this many.
const MOST_HOLDERS_READ: usize = 4096;
/// At most this many of one entry's records are weighed for one name. It also limits how many names
/// are weighed for a record that was found by something other than its name.
const MOST_PER_ENTRY: usize = 8;

impl<'a> Finder<'a> {
    /// Calls `look` for each name that a query may mention, once with each profile that has the
    /// name. The names of the `wanted` profiles are included even if the search does not find them.
    pub fn features(&mut self, row: RecordId, wanted: &[ProfileId], mut look: impl FnMut(Seen)) {
        let index = self.index;
        let field = index.name_field();
        let stated_places = self.queries.stated_places(row);
        let mut numbers = 0;
        for (position, raw) in self.queries.names(row).iter().enumerate() {
            let Some((raw, query)) = self.read(raw) else { continue };
            let is_further = position > 0 && query.forms.is_empty();
            let context = Context::of(raw, &query, &stated_places, index, self.model);
            let held = self.held_names(&query, &context, wanted);
            let same_name = || held.chunk_by(|a, b| a.0 == b.0);
            let names = same_name().map(|holders| holders[0].0);
            let gram_shares = index.names.gram_shares(&query, names, &mut self.scratch);
            let by_name = Vec::from_iter(same_name().zip(gram_shares).map(|(holders, shares)| {
                let name = holders[0].0;
                let mention =
                    Mention::of(&query, &field.values[name], &field.words().of_value[name]);
                (mention.with_gram_shares(shares), holders)
            }));
            // A name is no rival to an entry that alone has it. All other entries have the same
            // rivals.
            let only_entry = |(_, holders): &(_, &[(ValueId, ProfileId)])| {
                let mut entries = holders.iter().map(|&(_, profile)| index.entry_of[profile]);
                entries.next().filter(|&first| entries.all(|entry| entry == first))
            };
            let only_entries = Vec::from_iter(by_name.iter().map(only_entry));
            let rivals_of = |mention, sole: Option<EntityId>| {
                let others = by_name.iter().zip(&only_entries);
                let others = others.filter(|(_, only)| sole.is_none() || **only != sole);
                Rivals::of(mention, others.map(|((other, _), _)| other))
            };
            let mut kinds = Vec::<(Holder, Option<EntityId>, Values)>::new();
            for (mention, holders) in &by_name {
                let features = MentionFeatures::of(mention, &query, &context.surroundings);
                let is_sibling = mention.names_a_sibling(&query);
                let first_number = numbers;
                kinds.clear();
                for &(name, profile) in *holders {
                    let holder = context.holder(mention, name, profile);
                    let sole = Some(index.entry_of[profile])
                        .filter(|&entry| only_entries.contains(&Some(entry)));
                    let known = kinds.iter().position(|known| known.0 == holder && known.1 == sole);
                    let kind = known.unwrap_or_else(|| {
                        let rivals = rivals_of(mention, sole);
                        let values = features.values(
                            mention,
                            &query,
                            &context.surroundings,
                            &holder,
                            rivals,
                        );
                        kinds.push((holder, sole, values));
                        numbers += 1;
                        kinds.len() - 1
                    });
                    let is_trading_name = is_further && field.first(profile) != Some(name);
                    look(Seen {
                        query: &query,
                        mention,
                        profile,
                        names: (position, name),
                        values: &kinds[kind].2,
                        number: first_number + kind,
                        is_sibling,
                        needs_support: is_trading_name
                            || context.has_foreign_form(profile)
                            || context.is_abroad(mention, profile),
                    });
                }
            }
        }
    }

    /// Returns the part of a query's name that is looked up, both as written and cleaned. In a
    /// payment through a wallet, that part is the merchant's.
    fn read<'r>(&self, raw: &'r str) -> Option<(&'r str, Query<'a>)> {
        let payment = wallets::passing_through(raw, &self.model.wallets, self.index);
        let part = payment.map_or(raw, |(_, merchant)| merchant);
        // It is the whole line that a field of fixed width cuts short.
        let mut query = self.index.query(part)?;
        query.length = raw.trim().chars().count();
        Some((part, query))
    }

    /// Returns the names to weigh against a query, each paired with a profile that has it, sorted
    /// and without repeats.
    fn held_names(
        &mut self,
        query: &Query,
        context: &Context,
        wanted: &[ProfileId],
    ) -> Vec<(ValueId, ProfileId)> {
        let field = self.index.name_field();
        let (text, names) = &mut self.last_search;
        if *text != query.text {
            let is_wide = self.model.expects_other_names();
            *names = self.index.names.search(query, field, is_wide, &mut self.scratch);
            text.clone_from(&query.text);
        }
        self.index.names.holders.prefetch(self.last_search.1.iter().copied());
        let mut held = Vec::with_capacity(MOST_HOLDERS);
        for &name in &self.last_search.1 {
            match &self.index.names.holders[name] {
                few if few.len() <= MOST_PER_ENTRY => {
                    held.extend(few.iter().map(|&profile| (name, profile)))
                }
                many => {
                    held.extend(self.holders_to_weigh(many, context).map(|profile| (name, profile)))
                }
            }
        }
        for &profile in wanted {
            held.extend(
                field.values_of(profile).iter().take(MOST_PER_ENTRY).map(|&name| (name, profile)),
            );
        }
        held.sort_unstable();
        held.dedup();
        self.index.prefetch(&Vec::from_iter(held.iter().map(|&(_, profile)| profile)));
        held
    }

    /// Chooses which profiles to weigh among the many that share a name. Profiles in the query's
    /// town come first.
    fn holders_to_weigh(
        &self,
        holders: &[ProfileId],
        context: &Context,
    ) -> impl Iterator<Item = ProfileId> {
        let read = holders.iter().copied().take(MOST_HOLDERS_READ);
        let in_town = read.clone().filter(|&profile| context.names_town_of(profile));
        let mut counts = HashMap::<EntityId, usize>::default();
        let is_among_first_of_entry = move |&profile: &ProfileId| {
            let count = counts.entry(self.index.entry_of[profile]).or_default();
            *count += 1;
            *count <= MOST_PER_ENTRY
        };
        in_town.chain(read).filter(is_among_first_of_entry).take(MOST_HOLDERS)
    }

    /// Describes, for a person to read, how a candidate's name appears in the query.
    pub fn describe(&self, row: RecordId, candidate: &Weighed) -> Option<String> {
        let (position, name) = candidate.names?;
        let field = self.index.name_field();
        let raw = &self.queries.names(row)[position];
        let (part, query) = self.read(raw)?;
        let mention = Mention::of(&query, &field.values[name], &field.words().of_value[name]);
        let mut described = mention.describe(&query);
        if let Some((wallet, _)) = wallets::passing_through(raw, &self.model.wallets, self.index) {
            described += &format!(", paid through \"{}\"", wallet.wording());
        }
        let stated_places = self.queries.stated_places(row);
        let context = Context::of(part, &query, &stated_places, self.index, self.model);
        if context.is_abroad(&mention, candidate.profile) {
            described += ", but in another country";
        }
        Some(described)
    }
}
